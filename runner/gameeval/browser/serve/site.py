"""Serves a game so that none of its scripts can run in the page's own world."""

import json
import re
from dataclasses import replace
from pathlib import Path

from gameeval.browser.bundle import worker_source
from gameeval.browser.serve import javascript, markup
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.hosting import ISOLATION_HEADERS
from gameeval.browser.serve.server import ORIGIN, Request, Response
from gameeval_projections.errors import InputError

_SCRIPT_POLICY = "script-src 'self' 'unsafe-eval' 'wasm-unsafe-eval'; worker-src 'self' blob: data:"
_SANDBOX = "sandbox allow-scripts allow-same-origin allow-forms allow-pointer-lock allow-top-navigation"
# The runtime marks its own requests with a last query parameter.
_MARK = re.compile(r"(?:^|&)sealed=(source|page|worker|imports|inline-[\w-]+)$")
_SCRIPT = {"Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "no-store"}
_CACHED = {"Cache-Control": "max-age=86400", "Vary": "Sec-Fetch-Dest, Sec-Fetch-Mode"}


def _javascript(source: str) -> Response:
    return Response(200, source.encode(), _SCRIPT)


def _blank_page(charset: str, policy: str) -> Response:
    headers = {"Content-Type": f"text/html; charset={charset}", "Cache-Control": "no-store"}
    return Response(200, b"<!doctype html>", headers | {"Content-Security-Policy": policy})


def _is_page(response: Response) -> bool:
    return response.status == 200 and response.headers["Content-Type"].startswith("text/html")


def _page_source(page: Response) -> str:
    return markup.page_source(markup.decode(page.body, markup.page_charset(page.body)))


class SealedSite:
    """A game's folder, as it is served to a sealed page."""

    def __init__(self, folder: Folder) -> None:
        self.unsealable: list[str] = []
        self.missing: list[str] = []
        self.folder = folder
        self._charset = "utf-8"
        self._html = ""
        self._imports: dict[str, str] = {}
        self._inline: dict[str, str] = {}
        self._cached: dict[Path, int] = {}

    def begin(self, path: str, is_reload: bool = False) -> str:
        """Get ready for the page at `path`, and give its HTML, which the runtime writes into a blank one.

        A page may have given itself an address that has no file, and is then loaded again as it was.
        """
        page = self.folder.respond(Request("GET", path, "", {}))
        if page.status == 200:
            self._charset = markup.page_charset(page.body)
            self._html = _page_source(page)
        elif not is_reload:
            raise InputError(f"The entry {path} is not a file that may be served from {self.folder.root}.")
        self._imports, self._inline = {}, {}
        return self._html

    def forget_episode(self) -> None:
        self.unsealable, self.missing = [], []

    def is_stale(self) -> bool:
        """Whether a file that the browser has cached was edited since."""
        try:
            return any(file.stat().st_mtime_ns != changed for file, changed in self._cached.items())
        except OSError:
            return True

    def respond(self, request: Request) -> Response:
        response = self._respond(request)
        if self.folder.hosting.cross_origin_isolated:
            return replace(response, headers=response.headers | ISOLATION_HEADERS)
        return response

    def _respond(self, request: Request) -> Response:
        destination = request.headers.get("sec-fetch-dest")
        if destination == "document":
            # A browser refuses to isolate a page that has a sandbox.
            is_isolated = self.folder.hosting.cross_origin_isolated
            return _blank_page(
                self._charset, _SCRIPT_POLICY if is_isolated else f"{_SCRIPT_POLICY}; {_SANDBOX}"
            )
        if destination == "serviceworker":
            return Response(403)
        mark = found[1] if (found := _MARK.search(request.query)) else ""
        if mark == "imports" or mark.startswith("inline"):
            return self._exchange(request, mark)
        if mark == "worker":
            return _javascript(worker_source())
        response = self.folder.respond(request)
        if response.status == 404 and request.path not in self.missing and len(self.missing) < 200:
            self.missing.append(request.path)
        if mark == "page":
            return Response(200, _page_source(response).encode()) if _is_page(response) else Response(404)
        if response.status != 200:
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
            self._imports |= {name: str(target) for name, target in json.loads(text).items()}
        except (ValueError, AttributeError):
            return Response(400)
        return Response()

    def _module(self, request: Request, source: str) -> Response:
        return _javascript(javascript.module_source(source, ORIGIN + request.path, self._imports))

    def _script(self, request: Request, body: bytes) -> Response:
        if request.headers.get("sec-fetch-mode") == "no-cors":
            # A page that asks for a script itself has got round the runtime, and gets nothing.
            return _javascript("")
        module = self._module(request, markup.decode(body, "utf-8"))
        return module if self._imports else self._cache(request, module)

    def _frame(self, request: Request, page: Response) -> Response:
        is_markup = any(kind in page.headers["Content-Type"] for kind in ("html", "xml"))
        if is_markup and markup.has_scripts(markup.decode(page.body, self._charset)):
            if _is_page(page) and request.headers["sec-fetch-dest"] in ("iframe", "frame"):
                return _blank_page(markup.page_charset(page.body), _SCRIPT_POLICY)
            self.unsealable.append(f"it embeds {request.path}, which has scripts and is no page in an iframe")
        body = _page_source(page).encode() if _is_page(page) else page.body
        kind = {"Content-Type": "text/html; charset=utf-8"} if _is_page(page) else {}
        return Response(200, body, page.headers | kind | {"Content-Security-Policy": _SCRIPT_POLICY})

    def _cache(self, request: Request, response: Response) -> Response:
        if self.folder.edits:
            return response
        if file := self.folder.locate(request.path):
            self._cached.setdefault(file, file.stat().st_mtime_ns)
        return replace(response, headers=response.headers | _CACHED)
