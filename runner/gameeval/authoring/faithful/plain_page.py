"""Plays a game in a plain page: in its own world and on the real clock, with an episode's seeds."""

import asyncio
import base64
import json
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Page, Route
from playwright.async_api import Request as PageRequest

from gameeval._util.concurrency import gather_all
from gameeval._util.images import Size, as_png, open_png
from gameeval.authoring.faithful.observed import SCRIPTS, ObservedPlay
from gameeval.authoring.faithful.plain_browser import PlainBrowser
from gameeval.browser.bundle import bundle
from gameeval.browser.cdp.connection import BrowserError, Connection, ScriptError, attempt, with_deadline
from gameeval.browser.input_events import InputEvent
from gameeval.browser.input_sender import InputSender
from gameeval.browser.screenshots import Screen
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import ORIGIN, GameServer, Request, Response
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.controller import hosting
from gameeval.engine.input_player import InputPlayer
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import reloaded, start_time
from gameeval.engine.setup import runtime_settings
from gameeval.scan.setup import PublishedSetUp
from gameeval_projections.actions import TICKS_PER_SECOND, Input
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json

_BINDING = "reportToGameeval"
_CONTROLS = 'globalThis[Symbol.for("gameeval")]'
# A sealed page has a clipboard of its own, and is never refused it.
_PERMISSIONS = ["clipboard-read", "clipboard-write"]
_OPEN_SECONDS, _CLOSE_SECONDS = 60, 10
# A page that draws slowly plays only the steps that fit in this.
_PLAY_SECONDS = 30
_MAX_LOAD_TICKS = 180
_MAX_LATE_TICKS = 6
_TRIES_WHILE_LEAVING = 3


async def play_plain(
    browser: PlainBrowser, plan: EpisodePlan, steps: Sequence[tuple[int, Input | None]], size: Size
) -> ObservedPlay:
    """Play each action after its ticks of waiting. `size` is that of a screenshot."""
    page = _PlainPage(plan, size)
    try:
        async with AsyncExitStack() as stack:
            await page.open(browser, stack)
            await page.run(steps)
    except EnvError as error:
        page.play.error = str(error)
    return page.play


def _ticks_since(moment: float) -> int:
    return round((time.monotonic() - moment) * TICKS_PER_SECOND)


class _PlainPage:
    _page: Page
    _connection: Connection
    _sender: InputSender
    _setup: PublishedSetUp

    def __init__(self, plan: EpisodePlan, size: Size) -> None:
        self.play = ObservedPlay()
        self._plan, self._size = plan, size
        self._folder = Folder(plan.game.root, plan.game.path, plan.game.copies, hosting(plan.task))
        self._player = InputPlayer(plan.task, self._run_ticks)
        # The main world of each document that the page has shown, and the one that the oracle reads.
        self._documents: list[int] = []
        self._attached: int | None = None
        self._frame_id = self._script_id = ""
        self._loading: set[PageRequest] = set()

    async def open(self, browser: PlainBrowser, stack: AsyncExitStack) -> None:
        task, server = self._plan.task, GameServer(self._respond)
        await server.start()
        stack.push_async_callback(server.close)
        process = await browser.running()
        options = server.context_options()
        opening = process.new_context(self._plan.game.manifest.viewport, permissions=_PERMISSIONS, **options)
        context = await with_deadline(opening, _OPEN_SECONDS)
        stack.push_async_callback(lambda: attempt(context.close(), _CLOSE_SECONDS))

        async def add_headers(route: Route) -> None:
            await route.continue_(headers=route.request.headers | options["extra_http_headers"])

        # A service worker's script is asked for without the context's headers, which the server needs.
        await with_deadline(context.route(f"{ORIGIN}/**.js*", add_headers), _OPEN_SECONDS)
        self._page = page = await with_deadline(context.new_page(), _OPEN_SECONDS)
        page.on("request", self._asked)
        page.on("requestfinished", lambda request: self._loading.discard(request))
        page.on("requestfailed", lambda request: self._loading.discard(request))
        session = await with_deadline(context.new_cdp_session(page), _OPEN_SECONDS)
        self._connection = connection = Connection(session, recovers=True)
        await gather_all(connection.send("Page.enable"), connection.send("Runtime.enable"))
        self._sender = InputSender(connection, Screen(connection, None, self._plan.game.manifest.viewport))
        await self._sender.open(task.touch)
        await connection.send("Runtime.addBinding", name=_BINDING)
        self._frame_id = (await connection.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Runtime.bindingCalled", self._reported)
        session.on("Runtime.executionContextCreated", self._context_created)
        await self._prepare_next_document()
        await connection.wait_for(page.goto(self._folder.address(task.entry), wait_until="commit", timeout=0))
        await self._attach(sets_up=True)

    async def run(self, steps: Sequence[tuple[int, Input | None]]) -> None:
        began = time.monotonic()
        await self._sample(0)
        for waiting, action in steps:
            if time.monotonic() > began + _PLAY_SECONDS:
                return
            await self._player.wait(waiting)
            pressed = time.monotonic()
            await self._player.play(action)
            self.play.actions.append(action)
            self.play.durations.append(duration := _ticks_since(pressed))
            self.play.kept_up &= duration <= ((action and action.ticks) or 0) + _MAX_LATE_TICKS
            await self._sample(_ticks_since(began))

    def _respond(self, request: Request) -> Response:
        response, workers = self._folder.respond(request), self.play.reports["service worker"]
        file = self._folder.locate(request.path)
        if request.headers.get("sec-fetch-dest") == "serviceworker":
            self.play.report("service worker", request.path)
        # What a service worker stores for later is not the game's own loading.
        elif file and urlsplit(request.headers.get("referer", "")).path not in workers:
            self.play.files.add(file.relative_to(self._folder.root).as_posix())
        return response

    def _asked(self, request: PageRequest) -> None:
        # Sound and video arrive as they are played.
        if request.resource_type != "media":
            self._loading.add(request)

    def _reported(self, event: dict[str, Any]) -> None:
        kind, _, text = event["payload"].partition(" ")
        self.play.report(kind, text)

    def _context_created(self, event: dict[str, Any]) -> None:
        about = event["context"].get("auxData", {})
        if about.get("isDefault") and about.get("frameId") == self._frame_id:
            self._documents.append(event["context"]["id"])

    async def _prepare_next_document(self) -> None:
        """Give the page's next document the seeds that a sealed one gets."""
        plan, send = self._plan, self._connection.send
        seeds = reloaded(plan.seeds, len(self._documents)) if self._documents else plan.seeds
        start = start_time(plan.task, plan.seeds)
        settings = runtime_settings(plan.game.manifest.oracle, plan.task, seeds, start)
        prepare = bundle(SCRIPTS / "plain.js", "preparePlainPage")
        source = f"{prepare}({json.dumps(settings | {'binding': _BINDING})})"
        if self._script_id:
            await send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._script_id)
        self._script_id = (await send("Page.addScriptToEvaluateOnNewDocument", source=source))["identifier"]

    async def _attach(self, sets_up: bool) -> None:
        """Wait for the page's document to load, and get ready to read its state."""
        game, task, connection = self._plan.game, self._plan.task, self._connection
        await connection.wait_for(self._page.wait_for_load_state(timeout=0))
        await self._until_loaded()
        await self._prepare_next_document()
        self._attached = self._documents[-1]
        world = await IsolatedWorld.attach(connection, self._attached)
        player = InputPlayer(task, self._run_ticks, for_setup=True)
        self._setup = PublishedSetUp(world, game, task, player.wait, player.play)
        if sets_up:
            for stage in self._setup.stages:
                await stage()
                await self._until_loaded()
            await player.end_setup()
        await self._setup.bind_all_anew()
        await self._control("corner(true)")

    async def _until_loaded(self) -> None:
        """Wait for the page's requests, which in a sealed page take no time."""
        for _ in range(_MAX_LOAD_TICKS):
            if not self._loading:
                return
            await self._run_ticks(1)
        self._loading.clear()

    async def _control(self, call: str) -> Json:
        options = {"expression": f"{_CONTROLS}.{call}", "awaitPromise": True, "returnByValue": True}
        return (await self._connection.evaluate("Runtime.evaluate", **options)).get("value")

    async def _run_ticks(self, ticks: int, events: Sequence[InputEvent] = (), _: bool = False) -> None:
        await self._sender.deliver(events)
        for done in range(0, ticks, TICKS_PER_SECOND):
            some = min(ticks - done, TICKS_PER_SECOND)
            try:
                self.play.kept_up &= await self._control(f"passTicks({some})")
            except (BrowserError, ScriptError):
                # The page has gone on to another document. If it is the browser, the next call tells.
                await asyncio.sleep(some / TICKS_PER_SECOND)

    async def _sample(self, tick: int) -> None:
        for _ in range(_TRIES_WHILE_LEAVING):
            with suppress(BrowserError):
                return await self._take_sample(tick)
            await self._run_ticks(6)
        return await self._take_sample(tick)

    async def _take_sample(self, tick: int) -> None:
        await self._until_loaded()
        if self._attached != self._documents[-1]:
            entry = self._folder.address(self._plan.task.entry)
            await self._attach(sets_up=urlsplit(self._page.url).path == urlsplit(entry).path)
        state = await self._read_state()
        corner = await self._control("corner(false)")
        (width, height), (full_width, full_height) = self._size, self._plan.game.manifest.viewport
        left = max(0, min(round(corner[0]), full_width - width))
        top = max(0, min(round(corner[1]), full_height - height))
        self._player.inputs.origin = (left, top)
        shot = await self._connection.send("Page.captureScreenshot", optimizeForSpeed=True)
        picture = open_png(base64.b64decode(shot["data"])).crop((left, top, left + width, top + height))
        await self._control("look()")
        self.play.add_sample(state, as_png(picture), tick)

    async def _read_state(self) -> Json:
        """The value of `oracle.state`, which is an expression or statements, as an episode would read it."""
        source = json.dumps(self._plan.game.manifest.oracle.state)
        reading = f"{_CONTROLS}.asJson(eval({_CONTROLS}.forEval({source})))"
        return json.loads(await self._setup.world.call("evaluate", reading))
