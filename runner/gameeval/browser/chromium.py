"""The browser in which episodes are played, and the tabs that they take turns with."""

from typing import Self

from gameeval.browser.cdp.connection import BrowserError
from gameeval.browser.cdp.stalls import BrowserStalled
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.browser.launch.launcher import Launcher
from gameeval.browser.launch.process import BrowserProcess
from gameeval.browser.tab import Tab, TabConfig

_MAX_IDLE_TABS = 4
# A renderer grows a little with each document.
_MAX_LOADS_PER_TAB = 50


class Chromium:
    """A pool of tabs in one browser, which starts when first needed. Any number of episodes may share it."""

    def __init__(self) -> None:
        self._launcher = Launcher(OFFLINE_FLAGS, frame_control=True)
        self._idle: list[Tab] = []
        self._in_use = 0
        self._stalled: BrowserProcess | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def version(self) -> str:
        return (await self._launcher.running()).browser.version

    async def acquire(self, config: TabConfig) -> Tab:
        """An idle tab with this configuration, or a new one. Give it back with `release`."""
        tab = await self._idle_or_new(config)
        self._in_use += 1
        return tab

    async def _idle_or_new(self, config: TabConfig) -> Tab:
        # A stall may outlast its tab, so that browser is replaced once no episode would be lost with it.
        process = await self._launcher.running(dead=None if self._in_use else self._stalled)
        while tab := next((idle for idle in self._idle if idle.config == config), None):
            self._idle.remove(tab)
            if tab.process is process and tab.reusable and not tab.site.is_stale():
                return tab
            await tab.close()
        try:
            return await Tab.open(process, config)
        except BrowserError:
            return await Tab.open(await self._launcher.running(dead=process), config)

    async def release(self, tab: Tab) -> None:
        self._in_use -= 1
        if isinstance(tab.connection.broken, BrowserStalled):
            self._stalled = tab.process
        if isinstance(tab.connection.broken, BrowserError):
            for idle in self._idle:
                idle.reusable = False
        if tab.connection.broken or not tab.reusable or tab.loads >= _MAX_LOADS_PER_TAB:
            await tab.close()
            return
        self._idle.append(tab)
        # The episodes of a vector may all end at once, and each will want a tab again.
        while len(self._idle) > max(_MAX_IDLE_TABS, self._in_use):
            await self._idle.pop(0).close()

    async def close(self) -> None:
        """Stop the browser. It starts again if it is needed again."""
        tabs, self._idle = self._idle, []
        await self._launcher.close()
        for tab in tabs:
            await tab.server.close()
