"""A game's files, served as they are published. Nothing of the host's, and nothing outside the root."""

import mimetypes
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from gameeval.browser.serve.copies import Copies
from gameeval.browser.serve.server import ORIGIN, Request, Response

# Manifests, solvers and traces, and the copies that editors leave of them.
_PRIVATE = re.compile(r"\.(toml|py[cio]?)(\W.*)?$|^(host|agent)\.jsonl$|^\.", re.IGNORECASE)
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


class Hosting(NamedTuple):
    """What a game expects of the server that it is published on."""

    # The page that play starts on. A base path is found from its links.
    entry: str = "index.html"
    base_path: str | None = None
    precompressed: bool | None = None
    cross_origin_isolated: bool = False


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

    def address(self, entry: str) -> str:
        """The address at which the browser opens a page of the folder."""
        return urljoin(f"{ORIGIN}/", entry.replace("\\", "/"))

    def locate(self, path: str) -> Path | None:
        """The file for the path of an address, or None if there is none that may be served."""
        try:
            file = (self.root / unquote(path).lstrip("/")).resolve()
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
        if request.method not in ("GET", "HEAD"):
            return Response(405)
        if (file := self.locate(request.path)) is None:
            return Response(404)
        try:
            body = file.read_bytes()
        except OSError:
            return Response(404)
        self.served.add(file)
        for edit in (edit for edit in sorted(self.edits, reverse=True) if edit.file == file):
            body = body[: edit.start] + edit.replacement + body[edit.end :]
        kind = _TYPES.get(file.suffix.lower()) or mimetypes.guess_type(file.name)[0]
        if kind and kind.startswith(("text/", "application/json")):
            body = self._copies.apply(body)
        headers = {"Content-Type": kind or "application/octet-stream", "Cache-Control": "no-store"}
        if wanted := re.fullmatch(r"bytes=(\d{1,18})-(\d{0,18})", request.headers.get("range", "")):
            first, last = int(wanted[1]), min(int(wanted[2] or len(body)), len(body) - 1)
            if first > last:
                return Response(416, headers={"Content-Range": f"bytes */{len(body)}"})
            headers |= {"Content-Range": f"bytes {first}-{last}/{len(body)}", "Accept-Ranges": "bytes"}
            return Response(206, body[first : last + 1], headers)
        return Response(200, body, headers)
