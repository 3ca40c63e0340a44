"""What a published game expects of its server: a base path, precompressed files, and isolation."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import brotli

ENCODINGS = {".gz": "gzip", ".br": "br"}
ISOLATION_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
MAX_UNPACKED_TEXT = 256 * 1024 * 1024
_ROOTED_LINK = re.compile(
    r"""<(script|link|base)\b[^<>]*?\s(?:src|href)\s*=\s*["']?(/(?!/)[^\s"'<>?#]+)""", re.IGNORECASE
)
_INFLATER = re.compile(rb"pako|fflate|DecompressionStream|gunzip|zlib\.inflate", re.IGNORECASE)


class Hosting(NamedTuple):
    """What a game expects of the server that it is published on. None is found from its files."""

    # The page that play starts on.
    entry: str = "index.html"
    base_path: str | None = None
    precompressed: bool | None = None
    cross_origin_isolated: bool = False


def find_base_path(html: str, exists: Callable[[str], bool]) -> str:
    """The path that a page was built to be served under: what its links have in front of the files' own."""
    for tag, path in _ROOTED_LINK.findall(html):
        if exists(path):
            continue
        if tag.lower() == "base":
            return str(path[: path.rindex("/") + 1])
        for slash in re.finditer("/", path[1:]):
            if exists(path[slash.end() :]):
                return str(path[: slash.end() + 1])
    return "/"


def unpacks_itself(folders: Iterable[Path]) -> bool:
    """Whether the pages and scripts in these folders bring an inflater, and so want packed files as they are.

    Unity's loader names one for other files than these.
    """
    files = [file for folder in folders for file in folder.iterdir() if file.is_file()]
    if any(file.name.endswith(".loader.js") for file in files):
        return False
    return any(_INFLATER.search(file.read_bytes()) for file in files if file.suffix in (".html", ".js"))


def unpack(body: bytes, encoding: str) -> bytes | None:
    """The content of a packed file, or None if it is not packed so, or is over the limit."""
    try:
        if encoding == "br":
            unpacked = brotli.Decompressor().process(body, output_buffer_limit=MAX_UNPACKED_TEXT)
        else:
            unpacked = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_UNPACKED_TEXT)
    except (OSError, EOFError, zlib.error, brotli.error):
        return None
    return bytes(unpacked) if len(unpacked) < MAX_UNPACKED_TEXT else None
