"""Runs a page as an episode does, and looks at it from the page's own world."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from gameeval.browser.chromium import Chromium
from gameeval.browser.serve.server import ORIGIN
from gameeval.browser.tab import Tab
from gameeval.engine.controller import Controller, tab_config
from gameeval.scan.inspector import Inspector
from gameeval.scan.snapshots import LoadSeed, Snapshot
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Manifest
from gameeval_projections.actions import Input

_LONG_WAIT_TICKS = 60


def _as_game(page: ScanPage) -> Game:
    """A page with no manifest, as a game with no state."""
    assert page.root
    manifest = {
        "format": 1,
        "name": "page",
        "root": str(page.root),
        "entry": page.address.removeprefix(ORIGIN),
        "viewport": page.viewport,
        "oracle": {"state": "null"},
        "tasks": [{"id": "scan", "goal": "None.", "success": "false", "max_steps": 1}],
    }
    return Game(Manifest.model_validate(manifest), page.root / Path(page.name))


class SealedDriver:
    """One load of a page as an episode runs it."""

    inspector: Inspector
    _tab: Tab
    _controller: Controller

    def __init__(
        self, chromium: Chromium, page: ScanPage, state: ScanState, deadline: float, seed: LoadSeed
    ) -> None:
        self._chromium, self._seed, self._state, self._deadline = chromium, seed, state, deadline
        self._game = page.game or _as_game(page)
        changes = {"start_date": (seed.start, seed.start), "hold_keys": False, "crop": None}
        self._task = (page.task or self._game.task()).model_copy(update=changes)
        origin = self._game.path if page.game else Path()
        self._config = tab_config(self._game, self._task)._replace(origin=origin)

    async def _start(self) -> None:
        self._tab = await self._chromium.acquire(self._config)
        self.inspector = await Inspector.open(self._tab.page, self._state, self._deadline, self._tab.process)

    async def describe_blank(self) -> str:
        await self._start()
        # Every document of a sealed site is blank until the runtime writes to it.
        await self._tab.connection.send("Page.navigate", url=f"{ORIGIN}/")
        return await self.inspector.describe_blank()

    async def open(self) -> None:
        await self._start()
        self.inspector.keep_fetched_json()
        self._controller = Controller(self._tab, self._game, self._task, self._seed.seeds, lambda *_: None)
        await self._controller.open()
        await self._controller.advance(30)

    async def perform(self, action: Input) -> None:
        await self._controller.perform(action)

    async def wait_long(self) -> None:
        await self._controller.advance(_LONG_WAIT_TICKS)

    async def settle(self, is_settled: Callable[[], Awaitable[bool]]) -> None:
        """Nothing is awaited, since the page's own world runs no script."""

    async def snapshot(self) -> Snapshot:
        notes = (await self._controller.read()).notes
        blocked = [note.text for note in notes if note.kind == "blocked"]
        missing = self._controller.missing_files + blocked
        self._state.add_missing([address for address in missing if address.endswith((".js", ".mjs"))])
        self._state.check_start([note.text for note in notes if note.kind == "error"])
        screen = hash(await self._controller.plain_screenshot())
        snapshot = await self.inspector.snapshot()
        snapshot.screen, snapshot.state, snapshot.tick = screen, self._controller.state, self._controller.tick
        if self._controller.fault:
            self._state.oracle_fault = str(self._controller.fault)
        return snapshot

    async def close(self) -> None:
        if hasattr(self, "_tab"):
            await self._tab.close()
