"""Serves a game so that none of its scripts can run in the page's own world."""

import json
import re
from dataclasses import replace
from pathlib import Path

from gameeval.browser.serve import javascript, markup
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import ORIGIN, Request, Response
from gameeval_projections.errors import InputError

_PAGE_POLICY = (
    "script-src 'self' 'unsafe-eval' 'wasm-unsafe-eval'; worker-src 'self' blob: data:; "
    "sandbox allow-scripts allow-same-origin allow-forms allow-pointer-lock"
)
# The runtime marks its own requests with a last query parameter.
_MARK = re.compile(r"(?:^|&)sealed=(source|raw|imports|inline-\d+)$")
_SCRIPT = {"Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "no-store"}
_CACHED = {"Cache-Control": "max-age=86400", "Vary": "Sec-Fetch-Dest, Sec-Fetch-Mode"}


def _javascript(source: str) -> Response:
    return Response(200, source.encode(), _SCRIPT)


class SealedSite:
    """A game's folder, as it is served to a sealed page."""

    def __init__(self, folder: Folder) -> None:
        self.unsealable: list[str] = []
        self.missing: list[str] = []
        self.folder = folder
        self._charset = "utf-8"
        self._imports: dict[str, str] = {}
        self._inline: dict[str, str] = {}
        self._cached: dict[Path, int] = {}

    def begin(self, path: str) -> str:
        """Get ready for the page at `path`, and give its HTML, which the runtime writes into a blank one."""
        page = self.folder.respond(Request("GET", path, "", {}))
        if page.status != 200:
            raise InputError(f"The entry {path} is not a file that may be served from {self.folder.root}.")
        self._charset = markup.page_charset(page.body)
        self._imports, self._inline, self.unsealable, self.missing = {}, {}, [], []
        return markup.page_source(markup.decode(page.body, self._charset))

    def is_stale(self) -> bool:
        """Whether a file that the browser has cached was edited since."""
        try:
            return any(file.stat().st_mtime_ns != changed for file, changed in self._cached.items())
        except OSError:
            return True

    def respond(self, request: Request) -> Response:
        destination = request.headers.get("sec-fetch-dest")
        if destination == "document":
            headers = {"Content-Type": f"text/html; charset={self._charset}", "Cache-Control": "no-store"}
            return Response(200, b"<!doctype html>", headers | {"Content-Security-Policy": _PAGE_POLICY})
        if destination == "serviceworker":
            return Response(403)
        mark = found[1] if (found := _MARK.search(request.query)) else ""
        if mark == "imports" or mark.startswith("inline"):
            return self._exchange(request, mark)
        response = self.folder.respond(request)
        if response.status == 404 and request.path not in self.missing and len(self.missing) < 200:
            self.missing.append(request.path)
        if response.status != 200 or mark == "raw":
            return response
        if mark == "source":
            source = javascript.classic_source(markup.decode(response.body, self._charset))
            return self._cache(request, _javascript(source))
        if destination == "script":
            return self._script(request, response.body)
        if destination in ("iframe", "frame", "object", "embed"):
            return self._frame(request, response)
        return self._cache(request, response) if destination == "style" else response

    def _exchange(self, request: Request, mark: str) -> Response:
        """Take inline scripts and the import map from the runtime, and give inline modules back."""
        text = request.body.decode(errors="replace")
        if request.method != "PUT":
            return self._module(request, self._inline[mark]) if mark in self._inline else Response(404)
        if mark != "imports":
            self._inline[mark] = text
            return _javascript(javascript.classic_source(text))
        try:
            self._imports = {name: str(target) for name, target in json.loads(text).items()}
        except (ValueError, AttributeError):
            return Response(400)
        return Response()

    def _module(self, request: Request, source: str) -> Response:
        return _javascript(javascript.module_source(source, ORIGIN + request.path, self._imports))

    def _script(self, request: Request, body: bytes) -> Response:
        if request.headers.get("sec-fetch-mode") == "no-cors":
            # A worker may have it. A page that asks for itself has got round the runtime, and gets nothing.
            address = json.dumps(f"{ORIGIN}{request.path}?sealed=raw")
            return _javascript(f'if(typeof importScripts=="function")importScripts({address})')
        module = self._module(request, markup.decode(body, "utf-8"))
        return module if self._imports else self._cache(request, module)

    def _frame(self, request: Request, page: Response) -> Response:
        is_markup = any(kind in page.headers["Content-Type"] for kind in ("html", "xml"))
        if is_markup and markup.has_scripts(markup.decode(page.body, self._charset)):
            self.unsealable.append(f"it has an iframe with scripts, {request.path}. Make that page the entry")
        return replace(page, headers=page.headers | {"Content-Security-Policy": "script-src 'none'"})

    def _cache(self, request: Request, response: Response) -> Response:
        if self.folder.edits:
            return response
        if file := self.folder.locate(request.path):
            self._cached.setdefault(file, file.stat().st_mtime_ns)
        return replace(response, headers=response.headers | _CACHED)
