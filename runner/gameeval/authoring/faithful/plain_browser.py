"""A browser as a player has it: offline like ours, but with none of the flags that make a game repeat."""

from typing import Self

from playwright.async_api import Playwright, async_playwright

from gameeval.browser.cdp.connection import attempt, with_deadline
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import HEAP_LIMIT_MB, OFFLINE_FLAGS
from gameeval.browser.launch.process import BrowserProcess

_FLAGS = [
    *OFFLINE_FLAGS,
    "--autoplay-policy=no-user-gesture-required",
    "--disable-smooth-scrolling",
    "--enable-unsafe-swiftshader",
    f"--js-flags=--max-old-space-size={HEAP_LIMIT_MB}",
]
_START_SECONDS, _STOP_SECONDS = 90, 15


class PlainBrowser:
    """It starts when it is first needed, and stops at the end of its block."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._process: BrowserProcess | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._process:
            await attempt(self._process.close(), _STOP_SECONDS)
        if self._playwright:
            await attempt(self._playwright.stop(), _STOP_SECONDS)

    async def running(self) -> BrowserProcess:
        self._playwright = self._playwright or await with_deadline(async_playwright().start(), _START_SECONDS)
        if not (self._process and self._process.browser.is_connected()):
            starting = BrowserProcess.start(self._playwright, find_browser(), _FLAGS, shares_pipe=False)
            self._process = await with_deadline(starting, _START_SECONDS)
        return self._process
