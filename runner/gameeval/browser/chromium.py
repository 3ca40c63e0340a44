"""One browser process, and the tabs that its episodes take turns with."""

import asyncio
import os
import sys
from contextlib import suppress
from typing import Self

from playwright.async_api import Browser, Playwright, async_playwright

from gameeval.browser import launch
from gameeval.browser.cdp import BrowserError, bounded
from gameeval.browser.tab import Tab, Venue
from gameeval_projections.errors import EnvError, InputError

_START_SECONDS = 90
_MAX_IDLE_TABS = 4
# A renderer grows a little with each document.
_MAX_LOADS_A_TAB = 50


def _wants_frame_control() -> bool:
    setting = os.environ.get("GAMEEVAL_FRAMES") or "auto"
    if setting not in ("auto", "portable"):
        raise InputError(f"GAMEEVAL_FRAMES is {setting!r}. It can be auto or portable.")
    return setting == "auto" and sys.platform != "darwin"


class Chromium:
    """Starts when it is first needed, and again if it has died. Any number of episodes may share it."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._frame_lock: asyncio.Lock | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Tab] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def version(self) -> str:
        return (await self._running()).version

    async def take(self, venue: Venue) -> Tab:
        browser = await self._running()
        while tab := next((idle for idle in self._idle if idle.venue == venue), None):
            self._idle.remove(tab)
            if tab.reusable and not tab.site.is_stale():
                return tab
            await tab.close()
        try:
            return await Tab.open(browser, venue, self._frame_lock)
        except BrowserError:
            # A browser whose driver has died still calls itself connected.
            return await Tab.open(await self._running(dead=browser), venue, self._frame_lock)

    async def give_back(self, tab: Tab) -> None:
        if isinstance(tab.connection.broken, BrowserError):
            for idle in self._idle:
                idle.reusable = False
        if tab.connection.broken or not tab.reusable or tab.loads >= _MAX_LOADS_A_TAB:
            await tab.close()
            return
        self._idle.append(tab)
        if len(self._idle) > _MAX_IDLE_TABS:
            await self._idle.pop(0).close()

    async def _running(self, dead: Browser | None = None) -> Browser:
        async with self._starting:
            if self._browser is None or self._browser is dead or not self._browser.is_connected():
                await self.close()
                self._browser = await bounded(self._start(), _START_SECONDS)
            return self._browser

    async def _start(self) -> Browser:
        path, frame_control = launch.find_browser(), _wants_frame_control()
        self._playwright = playwright = await async_playwright().start()

        async def start(flags: list[str]) -> Browser:
            flags = [*launch.OFFLINE_FLAGS, *launch.REPEATABLE_FLAGS, *flags]
            return await playwright.chromium.launch(executable_path=path, args=flags, handle_sigint=False)

        if frame_control:
            browser = await start(launch.FRAME_CONTROL_FLAGS)
            if await _has_frame_control(browser):
                self._frame_lock = asyncio.Lock()
                return browser
            await browser.close()
        self._frame_lock = None
        return await start([])

    async def close(self) -> None:
        browser, playwright, tabs = self._browser, self._playwright, self._idle
        self._browser, self._playwright, self._idle = None, None, []
        for tab in tabs:
            await tab.server.close()
        for stop in browser and browser.close, playwright and playwright.stop:
            if stop:
                with suppress(EnvError):
                    await bounded(stop(), 15)


async def _has_frame_control(browser: Browser) -> bool:
    """Only the headless shell has it."""
    session = await browser.new_browser_cdp_session()
    product: str = (await session.send("Browser.getVersion"))["product"]
    return product.startswith("HeadlessChrome")
