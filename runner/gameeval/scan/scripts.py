"""The scripts that a page has run, and which of them are libraries."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gameeval.browser.cdp.connection import Connection
from gameeval_projections.errors import EnvError

_MAX_SCRIPTS = 1000
_BANNER = re.compile(r"/\*!|@license|@preserve|copyright|licen[sc]e", re.IGNORECASE)
_PACKAGED = re.compile(
    r"/(node_modules|bower_components|vendors?|libs?|third.?party|npm)/|[.-]min\.js|[@-]\d+\.\d+",
    re.IGNORECASE,
)
_LOOKUP = re.compile(r"""getElementById\(\s*["'`]([\w-]+)["'`]|\(\s*["'`]#([\w-]+)["'`]""")
_MEDIA = re.compile(r"""(?<=["'`/])[\w-]+\.(?:png|jpe?g|webp|mp3|ogg|wav)(?=["'`])""")
_HARNESS = re.compile(r"describeBlankPage|packages/injected/src|class UtilityScript")
_SURELY_LARGE = 100_000
_LARGE = 5000


@dataclass
class PageScript:
    url: str
    first_line: int
    source: str

    @cached_property
    def looks_packaged(self) -> bool:
        marked = _BANNER.search(self.source, 0, 2000) or _PACKAGED.search(self.url)
        return len(self.source) > (_LARGE if marked else _SURELY_LARGE) and self.source.count("(") > 200

    @cached_property
    def names(self) -> set[str]:
        """The ids that it looks up and, unless it is large, the pictures and sounds that it names."""
        ids = {by_id or by_selector for by_id, by_selector in _LOOKUP.findall(self.source)}
        return ids.union(_MEDIA.findall(self.source) if len(self.source) < _SURELY_LARGE else ())

    @cached_property
    def keys(self) -> set[str]:
        """The words that it may use as the keys of objects."""
        return {
            *re.findall(r"""[.'"]([\w$]+)""", self.source),
            *re.findall(r"[{,]\s*([\w$]+)\s*[:,}]", self.source),
        }


class Scripts:
    """A page's scripts. A library is packaged as one, and knows none of the page's elements or files."""

    def __init__(self) -> None:
        self._scripts: dict[str, PageScript] = {}
        self._waiting: dict[str, tuple[Connection, dict[str, Any]]] = {}
        self._page_names: set[str] = set()
        self._holders: dict[str, PageScript | None] = {}
        self._only_libraries: dict[str, bool] = {}
        self._fetching = asyncio.Lock()

    def announce(self, connection: Connection, parsed: dict[str, Any]) -> None:
        if parsed["hash"] not in self._scripts and len(self._scripts) + len(self._waiting) < _MAX_SCRIPTS:
            self._waiting[parsed["hash"]] = connection, parsed

    async def fetch(self, page_ids: list[str], files: list[str]) -> None:
        self._page_names.update(page_ids, files)
        async with self._fetching:
            while self._waiting:
                name, (connection, parsed) = next(iter(self._waiting.items()))
                with suppress(EnvError):  # Its frame has gone.
                    reply = await connection.send("Debugger.getScriptSource", scriptId=parsed["scriptId"])
                    source = reply["scriptSource"]
                    if parsed["url"] or not _HARNESS.search(source):
                        self._scripts[name] = PageScript(parsed["url"], parsed["startLine"], source)
                        self._holders = {code: held for code, held in self._holders.items() if held}
                        self._only_libraries.clear()
                del self._waiting[name]

    def _is_library(self, script: PageScript | None) -> bool:
        return script is not None and script.looks_packaged and not script.names & self._page_names

    @property
    def own(self) -> list[PageScript]:
        return [script for script in self._scripts.values() if not self._is_library(script)]

    def is_library(self, *functions: str) -> bool:
        """Whether most of these sources of functions are from libraries."""
        for code in set(functions) - self._holders.keys():
            by_size = sorted(self._scripts.values(), key=lambda script: len(script.source))
            self._holders[code] = next((script for script in by_size if code in script.source), None)
        return 2 * sum(self._is_library(self._holders[code]) for code in functions) > len(functions)

    def library_has(self, word: str) -> bool:
        return any(word in script.keys for script in self._scripts.values() if self._is_library(script))

    def only_libraries_name(self, name: str) -> bool:
        if name not in self._only_libraries:
            naming = [script for script in self._scripts.values() if name in script.source]
            self._only_libraries[name] = bool(naming) and all(map(self._is_library, naming))
        return self._only_libraries[name]

    def has_string(self, text: str) -> bool:
        """Whether the page's own code has this text in quotes."""
        return any(f"{mark}{text}{mark}" in script.source for script in self.own for mark in "\"'`")

    def starts_as(self, text: str) -> bool:
        """Whether the page's own code gives a field, or a component's state, this value to begin with."""
        literal = re.escape(text.strip('"'))
        pattern = re.compile(rf"""(?:useState\(|[rR]ef\(|[{{,]\s*\w+\s*:)\s*["'`]?{literal}["'`]?\s*[,)}}]""")
        # Any number is some field's, in a bundle.
        small = (script for script in self.own if text.startswith('"') or len(script.source) < _LARGE)
        return text != "true" and any(pattern.search(script.source) for script in small)

    def library_assigns(self, member: str) -> bool:
        pattern = re.compile(rf"\.{re.escape(member)}\s*=(?!=)")
        libraries = filter(self._is_library, self._scripts.values())
        return any(pattern.search(script.source) for script in libraries)

    def locate(self, name: str) -> tuple[str, int] | None:
        """The address and line at which the page's own code first defines `name`."""
        word = re.escape(name)
        pattern = re.compile(
            rf"""(?:function|class|let|var)\s+{word}\b|(?<![\w$]){word}["'\]]*\s*=(?!=)|["']{word}["']"""
        )
        for script in self.own:
            if script.url and (found := pattern.search(script.source)):
                return script.url, script.first_line + script.source.count("\n", 0, found.start()) + 1
        return None
