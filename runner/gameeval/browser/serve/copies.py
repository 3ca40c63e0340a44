"""Points a game at local copies of what it would load from other hosts, as its text is served."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from gameeval.browser.serve.server import ORIGIN

_HOST = ORIGIN.removeprefix("http://")


class Copies:
    """A manifest's `copies`.

    Pairs of an address with no scheme and a path in the root. Both end in a slash for a whole folder.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._paths = {address.encode(): f"//{_HOST}/{quote(path)}".encode() for address, path in pairs}
        choices = [
            re.escape(address) + (b"" if address.endswith(b"/") else rb"(?![\w.@/-])")
            for address in sorted(self._paths, key=len, reverse=True)
        ]
        self._pattern = re.compile(rb"(https?:)?//(%b)" % b"|".join(choices))

    def apply(self, text: bytes) -> bytes:
        if not self._paths:
            return text
        return self._pattern.sub(lambda found: (b"http:" if found[1] else b"") + self._paths[found[2]], text)
