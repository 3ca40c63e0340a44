"""One page in a browser context of its own, with the server that is all its network."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import urljoin, urlsplit

from playwright.async_api import BrowserContext, Page

from gameeval.browser.cdp import BrowserError, Connection, PageHung, bounded, deadline_seconds, together
from gameeval.browser.folder import Folder
from gameeval.browser.frames import Frames
from gameeval.browser.isolation import Listing, added_names, list_globals
from gameeval.browser.memory import limit_renderers
from gameeval.browser.process import BrowserProcess
from gameeval.browser.server import ORIGIN, GameServer
from gameeval.browser.site import SealedSite
from gameeval.browser.world import World
from gameeval_games.catalogue import Game
from gameeval_projections.errors import EnvError, InputError

_CLOSE_SECONDS = 10


class Venue(NamedTuple):
    """What a tab is fixed to. Episodes with the same venue can use it one after another."""

    root: Path
    manifest: Path
    viewport: tuple[int, int]
    copies: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(game.root, game.path, game.manifest.viewport, game.copies)


class Tab:
    context: BrowserContext
    page: Page
    connection: Connection
    frames: Frames

    def __init__(self, process: BrowserProcess, venue: Venue) -> None:
        self.process = process
        self.venue = venue
        self.site = SealedSite(Folder(venue.root, venue.manifest, venue.copies))
        self.server = GameServer(self.site.respond)
        self.loads = 0
        self.pointer_is_inside = False
        # False once something may carry over to another episode.
        self.reusable = True
        self._blank: Listing = {}

    @classmethod
    async def open(cls, process: BrowserProcess, venue: Venue) -> Self:
        tab = cls(process, venue)
        try:
            await tab.server.start()
            await bounded(tab._open(), max(deadline_seconds(), 60))
        except BaseException:
            await tab.close()
            raise
        return tab

    async def _open(self) -> None:
        width, height = self.venue.viewport
        self.context = await self.process.browser.new_context(
            viewport={"width": width, "height": height},
            locale="en-US",
            timezone_id="UTC",
            accept_downloads=False,
            **self.server.context_options(),
        )
        self.page = await self.context.new_page()
        self.page.on("crash", self._crashed)
        self.connection = Connection(await self.process.connect(self.page))
        self.frames = Frames(self.connection, self.process.frame_lock, self.venue.viewport)

    async def _crashed(self, _: Page) -> None:
        self.connection.broken = PageHung("The page crashed, as it does when a game uses up its memory.")
        # Calls to a crashed page are never answered. Closing it ends them.
        await self.close()

    async def seal(self, entry: str, settings: dict[str, Any]) -> World:
        """Load the page at `entry` with all its scripts in a new isolated world."""
        address = urljoin(f"{ORIGIN}/", entry.replace("\\", "/"))
        html = self.site.begin(urlsplit(address).path)
        if self.loads:
            await self._leave_page(address)
        self.loads += 1
        navigation = await self.connection.send("Page.navigate", url=address)
        if failure := navigation.get("errorText"):
            raise BrowserError(f"The browser could not open the game's page: {failure}.")
        if not self._blank:
            limiting = bounded(limit_renderers(self.process.session), self.connection.deadline)
            self._blank, _ = await together(list_globals(self.connection), limiting)
        replies = await together(
            World.create(self.connection, navigation["frameId"]),
            self.connection.send("Animation.setPlaybackRate", playbackRate=0),
            self.connection.send("Page.resetNavigationHistory"),
        )
        world: World = replies[0]
        if fault := await world.call("load", settings, html):
            raise InputError(f"{self.venue.manifest}: {fault}.")
        await together(self.frames.watch_assets(True), world.call("announceLoad"))
        return world

    async def _leave_page(self, following: str) -> None:
        await together(self.frames.watch_assets(False), self.frames.show_only(None))
        if self.pointer_is_inside:
            # Or the next page would open with the pointer over it.
            leave = self.connection.send("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1)
            await self.frames.drawing_until(leave)
            self.pointer_is_inside = False
        if "#" in following:
            # Or the browser would only scroll to the fragment.
            await self.connection.send("Page.navigate", url=f"{ORIGIN}/?")

    async def exposed_globals(self) -> list[str]:
        """What the page's own window has that a blank page's has not."""
        return added_names(await list_globals(self.connection), self._blank)

    async def close(self) -> None:
        self.reusable = False
        if hasattr(self, "context"):
            with suppress(EnvError):
                await bounded(self.context.close(), _CLOSE_SECONDS)
        await self.server.close()
