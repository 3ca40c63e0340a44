"""The oracle that each scan plants and must find, as js/canary.js makes it."""

import zlib
from collections.abc import Collection

from gameeval.scan.snapshots import LoadSeed

CANARY = 'window["gameeval canary"]'
# Each form of it, and what the scan cannot do if that form is not found.
_FORMS = {
    "value": "read the page's globals",
    "counted": "read a function's variables",
    "matches": "call a function with arguments",
    "touches": "call a function that has side effects",
}


def canary_secret(seed: LoadSeed) -> int:
    """A number that differs between loads, and is too large to be guessed or taken for a clock's reading."""
    return 10**7 + zlib.crc32(repr(seed).encode()) % 10**7


def missed_canary(found: Collection[str], forms: Collection[str]) -> str | None:
    """Why the scan is blind, if any of `forms` is not among the paths that it `found`."""
    for form in forms:
        if not any(path.startswith(f"{CANARY}.{form}") for path in found):
            return f"The scan missed an oracle that it had planted, so it could not {_FORMS[form]}."
    return None
