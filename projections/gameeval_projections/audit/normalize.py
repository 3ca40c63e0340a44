"""One spelling for values and for text, so that a value is found however it was written out or encoded.

A spelling is lower-case words and numbers between spaces. Of all punctuation, only brackets are kept.
"""

import base64
import binascii
import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import unquote_plus

from gameeval_projections.models import Json
from gameeval_projections.paths import is_scalar, leaves

_TOKEN = re.compile(r"(?<![^\W_])-?\d+(?:\.\d+)?(?![^\W_])|[^\W_]+|[()]")
_BRACKETS = str.maketrans("[]{}", "()()")
_JSON_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_IMAGE = re.compile(r"(?:iVBORw0KGgo|/9j/|UklGR)[A-Za-z0-9+/]{20,}|frame:[0-9a-f]{24}")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{6,}|[A-Za-z0-9+/]{2,}(?==)|^[A-Za-z0-9+/]{4}$")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2}){3,}")
_READABLE = re.compile(r"[^\x00-\x08\x0e-\x1f\x7f]+")
_MAX_LAYERS = 2


class Rarity(IntEnum):
    """How unlikely a value is to turn up by chance."""

    SMALL = 0  # 7, "up", [0, 0]
    PLAIN = 1  # "crane", {"x": 8, "y": 3}
    RARE = 2  # 4821, "swordfish", [3, 1, 4, 2]
    UNIQUE = 3  # a token or a seed


class SearchTerm(NamedTuple):
    """A value to search for. `spellings` count anywhere, and `in_prose` only within one string."""

    spellings: tuple[str, ...]
    in_prose: tuple[str, ...]
    rarity: Rarity
    is_word: bool = False


def normalize(value: Json, sort: bool = True) -> str:
    """A value as plain words. With a space at each end, so that `in` matches whole words only."""
    return f" {' '.join(_tokens(value, sort))} "


def _tokens(value: Json, sort: bool, keys: bool = True) -> Iterator[str]:
    if isinstance(value, dict | list):
        yield "("
        for key in (sorted if sort else list)(value) if isinstance(value, dict) else range(len(value)):
            if keys and isinstance(key, str):
                yield from _tokens(key, sort)
            yield from _tokens(value[key], sort, keys)
        yield ")"
    elif isinstance(value, str) or not is_scalar(value):
        text = _IMAGE.sub(" ", str(value))
        text = _JSON_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
        tokens = _TOKEN.findall(text.casefold().translate(_BRACKETS))
        yield from (token.removesuffix(".0") for token in tokens)
    else:
        yield "null" if value is None else str(value).lower().removesuffix(".0")


def search_term(value: Json) -> SearchTerm | None:
    """The term for a value. None for what cannot be searched for: true, false, null and the empty."""
    scalars = [leaf for _, leaf in leaves(value)]
    words = [token for leaf in scalars for token in _tokens(leaf, False)]
    if not words or (len(scalars) == 1 and (scalars[0] is None or isinstance(scalars[0], bool))):
        return None
    if is_scalar(value):
        text = normalize(value)
        rarity = _rarity("".join(words))
        forms = [text.strip() if rarity is Rarity.UNIQUE else text]
        if isinstance(value, int) and rarity >= Rarity.RARE:
            forms += [f" 0x{value:x} ", *([] if f"{value:x}".isdigit() else [f" {value:x} "])]
        return SearchTerm(tuple(forms), (), rarity, "".join(words).isalpha())
    # A mapping is found among other fields too. A list is found only whole.
    forms = [normalize(value, sort)[2:-2] for sort in (True, False)] if isinstance(value, dict) else []
    loose = []
    if len(scalars) > 1 or not forms:
        forms += [normalize(value), f" {' '.join(_tokens(value, False, keys=False))} "]
        loose = [normalize(" ".join(words))]
    if isinstance(value, list) and len(words) >= 4 and all(len(word) == 1 for word in words):
        loose.append(normalize("".join(words)))
    if len(scalars) == 1:
        rarity = _rarity("".join(words))
    elif set(words) <= {"0", "-1", "null", "false"} or (len(words) < 8 and set(words) <= {"true", "false"}):
        rarity = Rarity.SMALL
    else:
        rarity = Rarity.RARE if len(words) >= 4 and len(set(words)) >= 3 else Rarity.PLAIN
    return SearchTerm(tuple(dict.fromkeys(forms)), tuple(loose), rarity)


def _rarity(text: str) -> Rarity:
    if text.isalpha():
        return Rarity.SMALL if len(text) < 5 else Rarity.PLAIN if len(text) < 8 else Rarity.RARE
    digits = re.sub(r"\W", "", text)
    if len(digits) >= 12 and len(set(digits)) >= 6:
        return Rarity.UNIQUE
    return Rarity.RARE if len(digits) >= 4 and len(digits.strip("0")) >= 3 else Rarity.SMALL


def decodings(text: str, layers: int = _MAX_LAYERS) -> Iterator[tuple[str, str]]:
    """The name of each encoding that hides readable text in `text`, with that text."""
    text = _IMAGE.sub(" ", text)
    found = [("URL encoding", unquote_plus(text))] if re.search("%[0-9a-fA-F]{2}", text) else []
    for run in dict.fromkeys(_HEX.findall(text)):
        found += [("hex", plain) for plain in _readable(bytes.fromhex(run))]
    for run in dict.fromkeys(_BASE64.findall(text)):
        # A prefix such as "id-" may have joined the run.
        for part in {run, *re.split("[-_/]", run)}:
            try:
                found += [("base64", plain) for plain in _readable(base64.urlsafe_b64decode(f"{part}=="))]
            except binascii.Error:
                continue
    for encoding, plain in found:
        yield encoding, plain
        if layers > 1:
            yield from decodings(plain, layers - 1)


def _readable(data: bytes) -> list[str]:
    text = data.decode(errors="replace")
    return [text] if "\ufffd" not in text and _READABLE.fullmatch(text) else []
