"""Runs a page as it is published: its scripts in its own world, on the scanner's clock."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import groupby
from math import ceil
from urllib.parse import urljoin, urlsplit

from playwright.async_api import BrowserContext, Dialog, Page, Request, Response

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import Connection, PageHung, ScriptError, attempt, with_deadline
from gameeval.browser.inputs import Inputs
from gameeval.browser.launch.process import BrowserProcess
from gameeval.browser.serve.server import GameServer
from gameeval.browser.world import IsolatedWorld
from gameeval.scan.inspector import Inspector
from gameeval.scan.probe import value
from gameeval.scan.setup import PublishedSetUp
from gameeval.scan.snapshots import LoadSeed, Snapshot
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage
from gameeval_projections.actions import TICKS_PER_SECOND, Input
from gameeval_projections.errors import EnvError, GameError

_TICK_MS = 1000 / TICKS_PER_SECOND
_REQUEST_SECONDS = 3
_PICTURES = 2
_MOST_RETAKES = 3
# The real seconds between looks at a late answer, which may come from a worker or a database.
_SETTLING_SECONDS = (0, 0, 0, 0.02, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


class PublishedDriver:
    """One load of a page as it is published."""

    inspector: Inspector
    _context: BrowserContext
    _page: Page

    def __init__(
        self, process: BrowserProcess, target: ScanPage, state: ScanState, deadline: float, seed: LoadSeed
    ) -> None:
        self._process, self._target, self._seed, self._state = process, target, seed, state
        self._deadline = deadline
        folder = target.folder()
        self._server = GameServer(folder.respond) if folder else None
        # Where the page is opened, which is below its base path if it has one.
        self._address = folder.address(folder.hosting.entry) if folder else target.address
        self._inputs = Inputs()
        self._pictures = 0
        # The game time since the set-up.
        self._elapsed_ms = 0.0
        self._is_stopped = False
        self._is_loaded = True
        self._is_set_up = True
        self._setup: PublishedSetUp | None = None
        self._loading: set[Request] = set()
        self._late: set[Request] = set()
        self._idle = asyncio.Event()
        # Counts the starts and the ends of requests.
        self._traffic = 0

    async def _start(self) -> None:
        if self._server:
            await self._server.start()
        options = self._server.context_options() if self._server else {}
        self._context = await with_deadline(self._process.new_context(self._target.viewport, **options), 60)
        self._page = await with_deadline(self._context.new_page(), 60)
        self.inspector = await Inspector.open(self._page, self._state, self._deadline, self._process)
        await self.inspector.install(self._seed)

    async def describe_blank(self) -> str:
        """In place of `open`: what a page at this address has before any script of its own."""
        await self._start()
        blanking = self._page.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        await with_deadline(blanking, 60)
        await with_deadline(self._page.goto(urljoin(self._target.address, "/"), timeout=0), 60)
        return await self.inspector.describe_blank()

    async def open(self) -> None:
        await self._start()
        page = self._page
        self.inspector.keep_fetched_json()
        page.on("request", self._asked)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._failed)
        page.on("response", self._answered)
        page.on("dialog", self._dialog)
        page.on("crash", self._crashed)
        going = page.goto(self._address, wait_until="commit", timeout=0)
        response = await self.inspector.connection.wait_for(going)
        if response and response.status >= 400:
            raise EnvError(f"{self._target.name} answered with HTTP status {response.status}.")
        await self._until_loaded()
        for _ in range(3):
            await self._advance(4, 125 / 3)
            # For what takes real time and is no request, such as decoding an image or opening a database.
            await asyncio.sleep(0.02)
        # It may have gone on to another page by now.
        if self._is_loaded:
            await self._until_idle()
            await self._until_loaded()
        await self.inspector.call_in_each_frame("stay")
        if self._target.game:
            await self._set_up()
        self._elapsed_ms = 0
        self._state.check_start(self.inspector.thrown)

    async def _until_loaded(self) -> None:
        try:
            await self.inspector.connection.wait_for(self._page.wait_for_load_state(timeout=0))
        except PageHung:
            self._is_loaded = False
            self._state.add_gap(f"The page did not finish loading within {self._deadline:g} seconds.")
            await self.inspector.connection.send("Page.stopLoading")

    async def _set_up(self) -> None:
        game, task = self._target.game, self._target.task
        assert game and task
        # A session of its own, because binding a closure's variable switches the debugger on and off.
        session = await with_deadline(self._context.new_cdp_session(self._page), self._deadline)
        world = await IsolatedWorld.attach(Connection(session), (await self.inspector.top()).context_id)
        advance, perform = partial(self._advance, ms=_TICK_MS), partial(self.perform, every_tick=True)
        self._setup = PublishedSetUp(world, game, task, advance, perform)
        for stage in self._setup.stages:
            try:
                await stage()
            except GameError as error:
                # What the page exposes without it can still be found.
                self._state.add_gap(str(error))
                self._is_set_up = False

    async def perform(self, action: Input, every_tick: bool = False) -> None:
        """Play an action. A frame lasts two ticks, which halves the work, unless `every_tick` is set."""
        if self._is_stopped:
            return
        ticks = action.ticks or 1
        frames = ticks if every_tick else ceil(ticks / 2)
        events, send, done = self._inputs.events(action), self.inspector.connection.send, 0
        for frame, batch in groupby(events, lambda event: min(frames - 1, ceil(event.tick * frames / ticks))):
            await self._advance(frame - done, ticks * _TICK_MS / frames)
            await gather_all(*(send(event.method, **event.params) for event in batch))
            done = frame
        await self._advance(frames - done, ticks * _TICK_MS / frames)

    async def wait_long(self) -> None:
        await self._advance(12, 1000)
        # In a game that did not start, what changes later than this belongs to its loader.
        if self._is_set_up:
            await self._advance(4, 15_000)

    async def settle(self, is_settled: Callable[[], Awaitable[bool]]) -> None:
        """Give late answers what they may wait for: frames, timeouts, requests and a little real time."""
        for seconds in _SETTLING_SECONDS:
            await asyncio.sleep(seconds)
            await self.inspector.call_in_each_frame("advance", value(2), value(500))
            await self.inspector.call_in_each_frame("runTimeouts")
            await self._until_idle()
            if await is_settled():
                return

    async def snapshot(self) -> Snapshot:
        await self._until_idle()
        for request in self._late:
            if request.resource_type in ("script", "document"):
                self._state.add_gap(f"{request.url[:200]} was still loading.")
        is_drawn = self._is_stopped or all(await self.inspector.call_in_each_frame("pose"))
        # Later screens are seldom the same, and a picture costs as much as all the rest.
        snapshot = await self._at_one_moment(with_picture=is_drawn and self._pictures < _PICTURES)
        self._pictures += 1
        snapshot.tick = round(self._elapsed_ms / _TICK_MS)
        if self._setup and self._setup.game.manifest.secrets:
            try:
                snapshot.state = await self._setup.read_state()
            except ScriptError as error:
                self._state.oracle_fault = str(error)
        return snapshot

    async def _at_one_moment(self, with_picture: bool) -> Snapshot:
        """The page's values and its picture. A real server may answer between the two, and change both."""
        for _ in range(_MOST_RETAKES):
            traffic = self._traffic
            before = await self._picture() if with_picture and not self._server else None
            snapshot = await self.inspector.snapshot(with_tree=self._pictures < _PICTURES)
            after = await self._picture() if with_picture else None
            snapshot.screen = after if self._server or after == before else None
            if self._server or traffic == self._traffic:
                break
            await self._until_idle()
        return snapshot

    async def _picture(self) -> int:
        picture = await self.inspector.connection.send("Page.captureScreenshot", optimizeForSpeed=True)
        return hash(picture["data"])

    async def close(self) -> None:
        if hasattr(self, "_context"):
            await attempt(self._context.close(), 5)
        if self._server:
            await self._server.close()

    async def _advance(self, frames: int, ms: float) -> None:
        if not frames or self._is_stopped:
            return
        await self._until_idle()
        self._elapsed_ms += frames * ms
        try:
            await self.inspector.call_in_each_frame("advance", value(frames), value(ms))
        except (PageHung, ScriptError) as error:
            # What it has exposed so far can still be looked at.
            self._is_stopped = True
            self._state.add_gap(f"The page's time could not be run: {str(error).splitlines()[0]}")

    async def _until_idle(self) -> None:
        """Wait for the page's requests. They take no game time, so that every load gets them alike."""
        await with_deadline(self._process.catch_up(), self._deadline)
        if self._loading:
            self._idle.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), _REQUEST_SECONDS)
            self._late |= self._loading
            self._loading.clear()

    def _asked(self, request: Request) -> None:
        if request.resource_type not in ("media", "eventsource", "websocket", "ping"):
            self._loading.add(request)
            self._traffic += 1

    def _ended(self, request: Request) -> None:
        self._traffic += 1
        self._loading.discard(request)
        self._late.discard(request)
        if not self._loading:
            self._idle.set()

    def _failed(self, request: Request) -> None:
        self._ended(request)
        self._miss(request)

    def _answered(self, response: Response) -> None:
        if response.status >= 400:
            self._miss(response.request)

    def _miss(self, request: Request) -> None:
        is_own = urlsplit(request.url).netloc == urlsplit(self._target.address).netloc
        name = (urlsplit(request.url).path if is_own else request.url)[:200]
        if request.resource_type == "script":
            self._state.add_missing([name])

    async def _dialog(self, dialog: Dialog) -> None:
        accepts = self._target.task and self._target.task.dialogs == "accept"
        await attempt(dialog.accept() if accepts else dialog.dismiss(), self._deadline)

    async def _crashed(self, _: Page) -> None:
        self._state.add_gap("The page crashed, as it does when it uses up its memory.")
        # Calls to a crashed page are never answered. Closing it ends them.
        await self.close()
