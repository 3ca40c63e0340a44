"""One browser process, and the tabs that its episodes take turns with."""

import asyncio
import os
import sys
from contextlib import suppress
from typing import Self

from playwright.async_api import Playwright, async_playwright

from gameeval.browser import launch
from gameeval.browser.cdp import BrowserError, bounded
from gameeval.browser.process import BrowserProcess
from gameeval.browser.tab import Tab, Venue
from gameeval_projections.errors import EnvError, InputError

_START_SECONDS = 90
_MAX_IDLE_TABS = 4
# A renderer grows a little with each document.
_MAX_LOADS_A_TAB = 50


def _is_portable() -> bool:
    setting = os.environ.get("GAMEEVAL_FRAMES") or "auto"
    if setting not in ("auto", "portable"):
        raise InputError(f"GAMEEVAL_FRAMES is {setting!r}. It can be auto or portable.")
    return setting == "portable" or sys.platform == "darwin"


class Chromium:
    """Starts when it is first needed, and again if it has died. Any number of episodes may share it."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._process: BrowserProcess | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Tab] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def version(self) -> str:
        return (await self._running()).browser.version

    async def take(self, venue: Venue) -> Tab:
        process = await self._running()
        while tab := next((idle for idle in self._idle if idle.venue == venue), None):
            self._idle.remove(tab)
            if tab.reusable and not tab.site.is_stale():
                return tab
            await tab.close()
        try:
            return await Tab.open(process, venue)
        except BrowserError:
            # A browser whose driver has died still calls itself connected.
            return await Tab.open(await self._running(dead=process), venue)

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

    async def _running(self, dead: BrowserProcess | None = None) -> BrowserProcess:
        async with self._starting:
            if self._process is None or self._process is dead or not self._process.browser.is_connected():
                await self.close()
                self._process = await bounded(self._start(), _START_SECONDS)
            return self._process

    async def _start(self) -> BrowserProcess:
        path, portable = launch.find_browser(), _is_portable()
        self._playwright = await async_playwright().start()
        flags = [*launch.OFFLINE_FLAGS, *launch.REPEATABLE_FLAGS]
        if not portable:
            process = await BrowserProcess.start(self._playwright, path, flags + launch.FRAME_CONTROL_FLAGS)
            # Only the headless shell has frame control.
            if (await process.session.send("Browser.getVersion"))["product"].startswith("HeadlessChrome"):
                process.frame_lock = asyncio.Lock()
                return process
            await process.close()
        return await BrowserProcess.start(self._playwright, path, flags)

    async def close(self) -> None:
        process, playwright, tabs = self._process, self._playwright, self._idle
        self._process, self._playwright, self._idle = None, None, []
        for tab in tabs:
            await tab.server.close()
        for stop in process and process.close, playwright and playwright.stop:
            if stop:
                with suppress(EnvError):
                    await bounded(stop(), 15)
