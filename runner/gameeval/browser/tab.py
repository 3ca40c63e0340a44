"""One page in a browser context of its own, with the server that is all its network."""

from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Page

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import (
    BrowserError,
    Connection,
    PageCrashed,
    attempt,
    deadline_seconds,
    with_browser_deadline,
)
from gameeval.browser.cdp.stalls import WatchedConnection
from gameeval.browser.input_sender import InputSender
from gameeval.browser.isolation import GlobalNames, added_names, list_frame_globals, list_globals
from gameeval.browser.launch.memory import limit_renderers
from gameeval.browser.launch.process import BrowserProcess
from gameeval.browser.screenshots import Screen
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.hosting import Hosting
from gameeval.browser.serve.server import ORIGIN, GameServer
from gameeval.browser.serve.site import SealedSite
from gameeval.browser.world import IsolatedWorld
from gameeval_projections.errors import InputError

_CLOSE_SECONDS = 10
# Of a call's deadline, so that the error names the worker and not the page.
_WORKER_SHARE = 0.9


class TabConfig(NamedTuple):
    """What a tab is fixed to. Episodes with the same configuration can use it one after another.

    `origin` is the file that describes the game: errors name it, and it is never served.
    """

    root: Path
    origin: Path
    viewport: tuple[int, int]
    copies: tuple[tuple[str, str], ...]
    # Such a tab caches no file, since each episode may be served other edits of them.
    takes_edits: bool = False
    hosting: Hosting = Hosting()
    touch: bool = False


class Tab:
    """A page with its context, server and screen. Episodes use it one after another."""

    context: BrowserContext
    page: Page
    connection: Connection
    screen: Screen
    input_sender: InputSender

    def __init__(self, process: BrowserProcess, config: TabConfig) -> None:
        self.process = process
        self.config = config
        self.site = SealedSite(Folder(config.root, config.origin, config.copies, config.hosting))
        self.server = GameServer(self.site.respond)
        self.loads = 0
        # Whether the page has had a frame, whose window must then be examined too.
        self.has_frames = False
        # Whether the renderer holds something that the next page would get at once, where a new tab waits.
        self.has_warm_cache = False
        # Whether a picture that was read from its canvas has been seen to equal the screenshot.
        self.has_true_canvas = False
        # False once something may carry over to another episode.
        self.reusable = True
        self._blank: GlobalNames = {}

    @classmethod
    async def open(cls, process: BrowserProcess, config: TabConfig) -> Self:
        tab = cls(process, config)
        try:
            await tab.server.start()
            await with_browser_deadline(tab._open(), max(deadline_seconds(), 60))
        except BaseException:
            await tab.close()
            raise
        return tab

    async def _open(self) -> None:
        self.context = await self.process.new_context(self.config.viewport, **self.server.context_options())
        self.page = await self.context.new_page()
        self.page.on("crash", self._crashed)
        self.connection = WatchedConnection(await self.process.connect(self.page), self.process.gpu_seconds)
        self.screen = Screen(self.connection, self.process.frame_lock, self.config.viewport, self._close_page)
        self.input_sender = InputSender(self.connection, self.screen)
        await IsolatedWorld.prepare(self.connection)
        await self.input_sender.open(self.config.touch)

    async def _crashed(self, _: Page) -> None:
        self.connection.broken = PageCrashed("The page crashed, as it does when a game uses up its memory.")
        # Calls to a crashed page are never answered. Closing it ends them.
        await self.close()

    async def seal(self, entry: str, settings: dict[str, Any], is_reload: bool = False) -> IsolatedWorld:
        """Load the page at `entry` with all its scripts in a new isolated world."""
        address = self.site.folder.address(entry)
        html = self.site.begin(urlsplit(address).path, is_reload)
        if self.loads:
            await self._leave_page(address)
        self.loads += 1
        self.has_frames = False
        settings = settings | {"workerSeconds": round(self.connection.deadline * _WORKER_SHARE, 1)}
        navigation = await self.connection.send("Page.navigate", url=address)
        if failure := navigation.get("errorText"):
            raise BrowserError(f"The browser could not open the game's page: {failure}.")
        if not self._blank:
            limiting = with_browser_deadline(limit_renderers(self.process.session), self.connection.deadline)
            self._blank, _ = await gather_all(list_globals(self.connection), limiting)
        replies = await gather_all(
            IsolatedWorld.create(self.connection, navigation["frameId"]),
            self.connection.send("Animation.setPlaybackRate", playbackRate=0),
        )
        world: IsolatedWorld = replies[0]
        # Only now has the page surely arrived. Any sooner, the last page could be the one that is kept.
        await self.connection.send("Page.resetNavigationHistory")
        if fault := await world.call("load", settings, html):
            raise InputError(f"{self.config.origin}: {fault}.")
        await gather_all(self.screen.watch_assets(True), world.call("announceLoad"))
        return world

    async def _empty_cache(self) -> None:
        """Empty the renderer's own cache. The next load is slower for it, so this is done only at need."""
        self.has_warm_cache = False
        await gather_all(
            self.connection.send("Network.setCacheDisabled", cacheDisabled=True),
            self.connection.send("Network.setCacheDisabled", cacheDisabled=False),
        )

    async def _leave_page(self, following: str) -> None:
        if self.has_warm_cache:
            await self._empty_cache()
        await gather_all(self.screen.watch_assets(False), self.screen.show_only(None))
        await self.input_sender.leave_page()
        if "#" in following:
            # Or the browser would only scroll to the fragment.
            await self.connection.send("Page.navigate", url=f"{ORIGIN}/?")

    async def exposed_globals(self) -> list[str]:
        """What the page's own window, or a frame's, has that a blank page's has not."""
        exposed = added_names(await list_globals(self.connection), self._blank)
        if self.has_frames:
            for names in await list_frame_globals(self.connection):
                exposed += [f"{name} in a frame" for name in added_names(names, self._blank)]
        return exposed

    async def close(self) -> None:
        await self._close_page()
        await self.server.close()

    async def _close_page(self) -> None:
        self.reusable = False
        if hasattr(self, "context"):
            await attempt(self.context.close(), _CLOSE_SECONDS)
