"""The few changes that sealing makes to a game's text on its way to the browser. Files are never edited."""

import codecs
import re
from collections.abc import Mapping
from urllib.parse import urljoin

from w3lib.encoding import html_to_unicode, resolve_encoding

_DECLARED_CHARSET = re.compile(rb"<meta\b[^>]*?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_PRAGMA = re.compile(
    r"(<meta\b[^<>]*?\bhttp-equiv\s*=\s*[\"']?)(?=content-security-policy|refresh)", re.IGNORECASE
)
_DYNAMIC_IMPORT = re.compile(r"import(?<![\w$@#'\"`]import)(?<![^.]\.import)(?=\s*\((?![\w$\s,=]*\)\s*\{))")
_STATIC_IMPORT = re.compile(r"""(\b(?:from|import)\s*)(["'])([^"'\n]{1,500})\2""")
_SCRIPTED = re.compile(r"<script\b|<[^<>]*\son[a-z]+\s*=", re.IGNORECASE)

# In the page's own world there is no enterModule, so a module that got there stops before its first line.
_MODULE_GUARD = (
    'if(typeof document=="object")Function.enterModule(import.meta.url);'
    "else Function.trackImport??=s=>import(s);"
)


def page_charset(html: bytes) -> str:
    """The label of the encoding that a page declares, or else of the one that fits."""
    declared = _DECLARED_CHARSET.search(html[:4096])
    label = declared[1].decode() if declared and not html.startswith(codecs.BOM_UTF8) else ""
    if not (resolve_encoding(label) or "utf-16").startswith("utf-16"):
        return label
    return "utf-8" if _is_utf8(html) else "windows-1252"


def decode(data: bytes, charset: str) -> str:
    """The text of a game's file. One that is UTF-8 is read so, whatever `charset` its page declares."""
    return html_to_unicode(f"text/html; charset={'utf-8' if _is_utf8(data) else charset}", data)[1]


def _is_utf8(data: bytes) -> bool:
    is_iso_2022 = data.isascii() and b"\x1b$" in data
    return not is_iso_2022 and data.decode(errors="ignore").encode() == data


def page_source(html: str) -> str:
    """A page with its own policy and its refresh disabled. One stops our scripts, and one uses real time."""
    return _PRAGMA.sub(r"\1x-", html)


def has_scripts(html: str) -> bool:
    return _SCRIPTED.search(html) is not None


def classic_source(source: str) -> str:
    """A script in which each `import()` goes through the runtime."""
    return _DYNAMIC_IMPORT.sub("Function.trackImport", source)


def module_source(source: str, address: str, imports: Mapping[str, str]) -> str:
    """A module with its guard, and with `imports` applied, since an isolated world has no import map."""

    def mapped(statement: re.Match[str]) -> str:
        opening, quote, specifier = statement.groups()
        wanted = urljoin(address, specifier) if re.match(r"\.{0,2}/", specifier) else specifier
        folders = [name for name in imports if name.endswith("/") and wanted.startswith(name)]
        if not (name := wanted if wanted in imports else max(folders, key=len, default="")):
            return statement[0]
        return f"{opening}{quote}{imports[name]}{wanted[len(name) :]}{quote}"

    if imports:
        source = _STATIC_IMPORT.sub(mapped, source)
    return _MODULE_GUARD + classic_source("//" + source if source.startswith("#!") else source)
