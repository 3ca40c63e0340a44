"""Runs a page as an episode does, and looks at it from the page's own world."""

from pathlib import Path

from gameeval.browser.chromium import Chromium
from gameeval.browser.serve.server import ORIGIN
from gameeval.browser.tab import Tab
from gameeval.engine.controller import Controller, tab_config
from gameeval.scan.inspector import Inspector
from gameeval.scan.probe import ScanState
from gameeval.scan.snapshots import LoadSeed, Snapshot
from gameeval.scan.targets import ScanPage
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Manifest
from gameeval_projections.actions import Input

_LONG_WAIT_TICKS = 60


def _as_game(subject: ScanPage) -> Game:
    """A page with no manifest, as a game with no state."""
    assert subject.root
    manifest = {
        "format": 1,
        "name": "page",
        "root": str(subject.root),
        "entry": subject.address.removeprefix(ORIGIN),
        "viewport": subject.viewport,
        "oracle": {"state": "null"},
        "tasks": [{"id": "scan", "goal": "None.", "success": "false", "max_steps": 1}],
    }
    return Game(Manifest.model_validate(manifest), subject.root / Path(subject.name))


class SealedDriver:
    inspector: Inspector
    _tab: Tab
    _controller: Controller

    def __init__(
        self, chromium: Chromium, subject: ScanPage, known: ScanState, patience: float, chance: LoadSeed
    ) -> None:
        self._chromium, self._chance, self._known, self._patience = chromium, chance, known, patience
        self._game = subject.game or _as_game(subject)
        changes = {"start_date": (chance.start, chance.start), "hold_keys": False, "crop": None}
        self._task = (subject.task or self._game.task()).model_copy(update=changes)
        self._config = tab_config(self._game)._replace(origin=self._game.path if subject.game else Path())

    async def _start(self) -> None:
        self._tab = await self._chromium.acquire(self._config)
        self.inspector = await Inspector.open(self._tab.page, self._known, self._patience, self._tab.process)

    async def describe_blank(self) -> str:
        await self._start()
        # Every document of a sealed site is blank until the runtime writes to it.
        await self._tab.connection.send("Page.navigate", url=f"{ORIGIN}/")
        return await self.inspector.describe_blank()

    async def open(self) -> None:
        await self._start()
        self._controller = Controller(self._tab, self._game, self._task, self._chance.seeds, lambda *_: None)
        await self._controller.open()
        await self._controller.advance(30)

    async def perform(self, action: Input) -> None:
        await self._controller.perform(action)

    async def wait_long(self) -> None:
        await self._controller.advance(_LONG_WAIT_TICKS)

    async def look(self) -> Snapshot:
        notes = (await self._controller.read()).notes
        blocked = [note.text for note in notes if note.kind == "blocked"]
        self._known.miss(
            [it for it in self._controller.missing_files + blocked if it.endswith((".js", ".mjs"))]
        )
        self._known.check_start([note.text for note in notes if note.kind == "error"])
        screen = hash(await self._controller.screenshot())
        look = await self.inspector.look()
        look.screen, look.state = screen, self._controller.state
        if self._controller.fault:
            self._known.oracle_fault = str(self._controller.fault)
        return look

    async def close(self) -> None:
        if hasattr(self, "_tab"):
            await self._tab.close()
