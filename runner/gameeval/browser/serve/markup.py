"""A page's text as the browser would read it, and the change that sealing makes to it."""

import codecs
import re

from w3lib.encoding import html_to_unicode, resolve_encoding

_DECLARED_CHARSET = re.compile(rb"<meta\b[^>]*?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# The first choices pass over places where a tag is only text.
_PRAGMA = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|textarea|style|title)\b.*?(?:</\1|\Z)"
    r"|(<meta\b[^<>]*?\bhttp-equiv\s*=\s*[\"']?)(?=content-security-policy|refresh)",
    re.IGNORECASE | re.DOTALL,
)
_SCRIPTED = re.compile(r"<script\b|<[^<>]*\son[a-z]+\s*=", re.IGNORECASE)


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
    return _PRAGMA.sub(lambda found: found[0] + ("x-" if found[2] else ""), html)


def has_scripts(html: str) -> bool:
    return _SCRIPTED.search(html) is not None
