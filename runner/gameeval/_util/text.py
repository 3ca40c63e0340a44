"""Pieces of sentences, and text that is safe to show or store."""

import re
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """A number with its noun, as in "1 step" and "2 steps"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first_few(names: Iterable[str], most: int = 5) -> str:
    """Distinct names as a list, such as "a, b and 7 more"."""
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if distinct[most:] else "")


def escape(characters: re.Pattern[str], text: str) -> str:
    """`text` with these characters written as backslash escapes."""
    return characters.sub(lambda found: ascii(found[0])[1:-1], text)


def readable(name: str) -> str:
    """A path or an argument as valid Unicode. Bytes that the locale could not decode are read as UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def storable(text: str, limit: int = 500) -> str:
    """A stranger's text, short and with no lone surrogate, which JSON in UTF-8 cannot hold."""
    return text[:limit].encode(errors="replace").decode()
