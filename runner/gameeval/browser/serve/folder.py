"""A game's files, served as they are published. Nothing of the host's, and nothing outside the root."""

import mimetypes
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from gameeval.browser.serve.copies import Copies
from gameeval.browser.serve.hosting import (
    ENCODINGS,
    ISOLATION_HEADERS,
    Hosting,
    find_base_path,
    unpack,
    unpacks_itself,
)
from gameeval.browser.serve.markup import page_charset
from gameeval.browser.serve.server import ORIGIN, Request, Response

# Manifests, solvers and traces, and the copies that editors leave of them.
_PRIVATE = re.compile(r"\.(toml|py[cio]?)(\W.*)?$|^(host|agent)\.jsonl(\.|$)|^\.", re.IGNORECASE)
_RUN_MARK = ".gameeval.lock"
_RUN_FILES = re.compile(r"(run|results)\.json|episodes(\.csv)?|summary\.(csv|md)|junit\.xml|report")
# Python's table comes partly from the system, which may lack these or have them wrong.
_TYPES = {
    ".js": "text/javascript", ".mjs": "text/javascript", ".cjs": "text/javascript", ".css": "text/css",
    ".json": "application/json", ".wasm": "application/wasm", ".svg": "image/svg+xml", ".html": "text/html",
}  # fmt: skip


class SourceEdit(NamedTuple):
    """Bytes to serve in place of those from `start` to `end` of a file. The file itself is left alone."""

    file: Path
    start: int
    end: int
    replacement: bytes


class Folder:
    """A folder as a web site. `private` is one more file to keep back: a manifest may have any name."""

    def __init__(
        self,
        root: Path,
        private: Path | None = None,
        copies: Iterable[tuple[str, str]] = (),
        hosting: Hosting | None = None,
    ) -> None:
        self.hosting = hosting or Hosting()
        self.root = root.resolve()
        self._private = private and private.resolve()
        self._copies = Copies(copies)
        self.edits: Sequence[SourceEdit] = ()
        self.served: set[Path] = set()
        self._unpacks_itself = cache(unpacks_itself)

    @cached_property
    def base_path(self) -> str:
        """The path at which the root is served, with a slash at each end. Its files are at / as well."""
        if self.hosting.base_path is not None:
            return re.sub("/+", "/", f"/{quote(unquote(self.hosting.base_path))}/")
        html = self._entry.read_text(errors="replace") if self._entry else ""
        return find_base_path(html, lambda path: self._locate_in_root(path) is not None)

    @cached_property
    def _entry(self) -> Path | None:
        return self._locate_in_root(urlsplit(self.hosting.entry.replace("\\", "/")).path)

    def is_entry(self, address: str) -> bool:
        return self.locate(urlsplit(address).path) == self._entry

    def address(self, entry: str) -> str:
        """The address at which the browser opens a page of the folder."""
        page = entry.replace("\\", "/").lstrip("/")
        if self.base_path != "/":
            # A router that is built for a base path knows no route named index.html.
            page = re.sub(r"^index\.html(?![^?#])", "", page)
        return urljoin(ORIGIN + self.base_path, page)

    def locate(self, path: str) -> Path | None:
        """The file for the path of an address, or None if there is none that may be served."""
        below_base = path.removeprefix(self.base_path.removesuffix("/"))
        is_below = below_base != path and below_base[:1] in ("", "/")
        return (self._locate_in_root(below_base) if is_below else None) or self._locate_in_root(path)

    def _locate_in_root(self, path: str) -> Path | None:
        try:
            file = (self.root / os.fsdecode(unquote_to_bytes(path)).lstrip("/")).resolve()
            if file.is_dir():
                file = (file / "index.html").resolve()
            hidden = _PRIVATE.search(file.name) or self._is_part_of_a_run(file.relative_to(self.root))
            dotted = any(part.startswith(".") for part in Path(unquote(path)).parts)
            return file if file.is_file() and not hidden and not dotted and file != self._private else None
        except (OSError, ValueError, RuntimeError):
            return None

    def _is_part_of_a_run(self, path: Path) -> bool:
        """Whether a file is a run's. A run folder holds seeds, and may be inside a game's root, or be it."""
        *inner, _ = path.parents
        in_root = _RUN_FILES.fullmatch(path.parts[0]) and (self.root / _RUN_MARK).exists()
        return bool(in_root) or any((self.root / folder / _RUN_MARK).exists() for folder in inner)

    def respond(self, request: Request) -> Response:
        response = self._read(request) if request.method in ("GET", "HEAD") else Response(405)
        if self.hosting.cross_origin_isolated:
            response.headers |= ISOLATION_HEADERS
        return response

    def _read(self, request: Request) -> Response:
        try:
            file, encoding = self._find(request.path)
            body = file.read_bytes()
        except OSError:
            return Response(404)
        self.served.add(file)
        for edit in (edit for edit in sorted(self.edits, reverse=True) if edit.file == file):
            body = body[: edit.start] + edit.replacement + body[edit.end :]
        if encoding == "gzip" and not body.startswith(b"\x1f\x8b"):
            # It was unpacked when it was downloaded, and kept its name.
            kind, encoding = _content_type(file.with_suffix("")), None
        else:
            kind = _content_type(file.with_suffix("") if encoding else file)
        headers = {"Content-Type": kind, "Cache-Control": "no-store"}
        if kind.startswith(("text/", "application/json")):
            # Text is unpacked here, since it may have to be changed.
            body = self._copies.apply((unpack(body, encoding) or body) if encoding else body)
            if kind == "text/html":
                headers["Content-Type"] += f"; charset={page_charset(body)}"
        elif encoding:
            return Response(200, body, headers | {"Content-Encoding": encoding})
        return _in_range(Response(200, body, headers), request.headers.get("range", ""))

    def _find(self, path: str) -> tuple[Path, str | None]:
        """The file that answers a path, and the encoding to unpack it by. Raises `OSError`."""
        if file := self.locate(path):
            return file, ENCODINGS[file.suffix] if self._is_precompressed(file) else None
        for suffix, encoding in ENCODINGS.items() if self.hosting.precompressed is not False else ():
            if file := self.locate(path + suffix):
                return file, encoding
        raise FileNotFoundError(path)

    def _is_precompressed(self, file: Path) -> bool:
        if file.suffix not in ENCODINGS or self.hosting.precompressed is not None:
            return file.suffix in ENCODINGS and bool(self.hosting.precompressed)
        folders = frozenset(page.parent for page in (file, self._entry) if page)
        return file.stem.endswith((".js", ".css")) or not self._unpacks_itself(folders)


def _content_type(file: Path) -> str:
    kind, encoding = mimetypes.guess_type(file.name)
    return _TYPES.get(file.suffix.lower()) or (None if encoding else kind) or "application/octet-stream"


def _in_range(whole: Response, wanted: str) -> Response:
    """The part of a response that a Range header asks for."""
    if not (bounds := re.fullmatch(r"bytes=(\d{1,18})-(\d{0,18})", wanted)):
        return whole
    size = len(whole.body)
    first, last = int(bounds[1]), min(int(bounds[2] or size), size - 1)
    if first > last:
        return Response(416, headers={"Content-Range": f"bytes */{size}"})
    headers = whole.headers | {"Content-Range": f"bytes {first}-{last}/{size}", "Accept-Ranges": "bytes"}
    return Response(206, whole.body[first : last + 1], headers)
