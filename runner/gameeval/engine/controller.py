"""Drives one game through one episode: loads it, sends input, runs ticks, and reads its state."""

import datetime as dt
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from gameeval._util.images import Box
from gameeval.browser.camera import Camera
from gameeval.browser.input_events import InputEvent
from gameeval.browser.page_log import PageLog
from gameeval.browser.serve.hosting import Hosting
from gameeval.browser.tab import Tab, TabConfig
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.input_player import InputPlayer
from gameeval.engine.oracle import OracleError, OracleOutput
from gameeval.engine.page_history import PageHistory, Transition
from gameeval.engine.plan import NO_INSTRUMENTS, Instruments
from gameeval.engine.seeds import reloaded, start_time
from gameeval.engine.setup import SetUp, runtime_settings
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import Input
from gameeval_projections.errors import GameError
from gameeval_projections.models import Json
from gameeval_projections.trace import Seeds


def hosting(task: Task) -> Hosting:
    return Hosting(task.entry, task.base_path, task.precompressed, task.cross_origin_isolated)


def tab_config(game: Game, task: Task, instruments: Instruments = NO_INSTRUMENTS) -> TabConfig:
    viewport, takes_edits = game.manifest.viewport, bool(instruments.edits)
    return TabConfig(game.root, game.path, viewport, game.copies, takes_edits, hosting(task), task.touch)


class Controller:
    """The host's hold on one game.

    `watch(state, tick)` hears of the state at every tick, and when input changes it between ticks.
    `takes_pictures` says that each step's picture will be asked for.
    """

    world: IsolatedWorld
    _setup: SetUp
    # The WebGL draws that are never dropped, for tests and benchmarks to compare with.
    kept_draws: Literal["needed", "to textures", "all"] = "needed"

    def __init__(
        self,
        tab: Tab,
        game: Game,
        task: Task,
        seeds: Seeds,
        watch: Callable[[Json, int], None],
        camera: Camera | None = None,
        takes_pictures: bool = False,
    ) -> None:
        self.tab = tab
        self.log = PageLog(tab)
        self.camera, self._takes_pictures = camera or Camera(tab), takes_pictures
        self.tick = 0
        self.state: Json = None
        self._player = InputPlayer(task, self._advance)
        self.inputs = self._player.inputs
        # The oracle's first fault. State is not read after it, but the step is played to its end.
        self.fault: OracleError | None = None
        self._game, self._task, self._seeds, self._watch = game, task, seeds, watch
        self._instruments = NO_INSTRUMENTS
        self._watching = False
        self._crop: Box | None = None
        self._history = PageHistory(tab.site.folder.address(task.entry))
        self._is_on_entry = True
        self._is_setting_up = self._wants_next_page = False
        self._ending: dict[str, Any] | None = None
        # The picture that the page took as the step ended, if it did.
        self._picture: Json = None
        self._step_ended = False

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of a plain screenshot."""
        return (self._crop.width, self._crop.height) if self._crop else self._game.manifest.viewport

    @property
    def is_at_rest(self) -> bool:
        """Whether it is between steps with nothing held down, so that another episode can have the tab."""
        return self._step_ended and self.inputs.all_released

    @property
    def missing_files(self) -> list[str]:
        """The paths that the page has asked for, and that the game's root lacks."""
        return list(self.tab.site.missing)

    @property
    def served_files(self) -> list[Path]:
        """The files of the game that this tab has been served."""
        return sorted(self.tab.site.folder.served)

    async def open(self, instruments: Instruments = NO_INSTRUMENTS) -> None:
        """Bring the game to tick 0."""
        self._instruments, self.tab.site.folder.edits = instruments, instruments.edits
        await self._load(self._task.entry, start_time(self._task, self._seeds))
        await self._set_up()
        if instruments.twin_js:
            await self.world.call("run", "twin_js", instruments.twin_js)
        if self._task.crop and not await self.world.call("showCrop"):
            raise GameError(f"crop is {self._task.crop!r}, but no such element is on the screen.")
        self._watching = True

    async def read_json(self, key: str, source: str) -> Json:
        """The value of the JavaScript that the manifest has under `key`."""
        return json.loads(await self.world.call("readJson", key, source))

    async def goal(self) -> str:
        if not self._task.goal_from:
            return self._task.goal
        text = await self.read_json("goal_from", self._task.goal_from)
        if not isinstance(text, str):
            raise OracleError(f"goal_from gave {text!r:.60}, which is not text.")
        return text

    async def perform(self, action: Input | None, ends_step: bool = False) -> None:
        """Send the action's input and run exactly its ticks. With no action, only release what is held."""
        await self._player.play(action, ends_step)

    async def advance(self, ticks: int) -> None:
        """Run `ticks` ticks with no new input."""
        await self._player.wait(ticks)

    async def _advance(self, ticks: int, inputs: Sequence[InputEvent] = (), ends_step: bool = False) -> None:
        """Send `inputs`, and run `ticks` ticks. With 0, only what input has started is finished."""
        self._step_ended, self._ending, self._picture = False, None, None
        while True:
            report = await self._send_and_run(ticks, inputs, ends_step)
            inputs = ()
            for index, text in enumerate(report["states"]):
                if index == len(report["states"]) - 1:
                    self._note_fault(report)
                self.tick += self._watching and index > 0
                self._see(text)
            ticks -= len(report["states"]) - 1
            self._ending = report["end"]
            if report["nextPage"]:
                await self._go_on(**report["nextPage"])
            elif ticks <= 0:
                self._history.rest()
                return

    async def read(self) -> OracleOutput:
        """End the step, and give its effect, events and errors."""
        if not self._ending:
            await self._advance(0, ends_step=True)
        assert self._ending
        ending, self._ending = self._ending, None
        self._take_report(ending)
        self._note_fault(ending)
        self._picture = ending["picture"]
        if ending["isUnread"]:
            await self._setup.bind_missing()
        self._step_ended = True
        return OracleOutput.parse(ending.get("channels"), self.log.take())

    async def screenshot(self) -> str:
        """The screen now as the agent gets it, a PNG in base64."""
        taken, self._picture = self._picture, None
        return await self.camera.picture(self.world, self._crop, taken)

    async def plain_screenshot(self, cropped: bool = True) -> str:
        """The screen now as the browser draws it, in colour and at its own size."""
        return await self.camera.screenshot(self._crop if cropped else None)

    async def _send_and_run(self, ticks: int, inputs: Sequence[InputEvent], ends: bool) -> dict[str, Any]:
        options: dict[str, Any] = {"watch": self._watching and not self.fault, "ends": ends}
        options["picture"] = self.camera.request(self._crop) if ends and self._takes_pictures else None
        return await self.tab.input_sender.send(
            inputs, lambda count: self.world.call("advance", ticks, options | {"inputs": count})
        )

    def _see(self, text: str | None) -> None:
        if self._watching and not self.fault:
            if text is not None:
                self.state = json.loads(text)
            self._watch(self.state, self.tick)

    def _note_fault(self, report: dict[str, Any]) -> None:
        if fault := report.get("fault"):
            self.fault = self.fault or OracleError(f"{fault}.")

    async def _go_on(self, address: str, how: Transition) -> None:
        """Load the page that the game has asked for. Only the entry is set up, and only once at a time."""
        self._history.go(address, how)
        leaving = await self.world.call("leave")
        self._take_report(leaving)
        is_entry = self.tab.site.folder.is_entry(address) or (how == "reload" and self._is_on_entry)
        self._is_on_entry = is_entry
        watching, self._watching = self._watching, False
        now = dt.datetime.fromtimestamp(leaving["now"] / 1000, dt.UTC)
        await self._load(address, now, may_lack_state=not is_entry and not self._is_setting_up)
        if is_entry and not self._is_setting_up:
            await self._set_up()
        elif not self._is_setting_up:
            await self._setup.bind_missing()
        self._watching = watching

    def _take_report(self, report: dict[str, Any]) -> None:
        self.log.add(report["notes"])
        self.tab.has_frames |= report["hasHadFrames"]
        self.tab.has_warm_cache |= report["hasWarmCache"]
        self._wants_next_page = report["wantsNextPage"]
        self.camera.is_scrolled = report["isScrolled"]
        if report["storedMore"]:
            self.tab.reusable = False
        if report["crop"]:
            self._follow_crop(*map(round, report["crop"]))

    def _follow_crop(
        self, left: int, top: int, width: int, height: int, scroll_x: int, scroll_y: int
    ) -> None:
        """Move the crop with its element, within the viewport. Its size is fixed at tick 0."""
        full_width, full_height = self._game.manifest.viewport
        if not width or not height or not self._watching:
            return
        width, height = self.size if self._crop else (min(width, full_width), min(height, full_height))
        left, top = max(0, min(left, full_width - width)), max(0, min(top, full_height - height))
        self._crop = Box(left + scroll_x, top + scroll_y, width, height)
        self.inputs.origin = (left, top)

    async def _load(self, address: str, start: dt.datetime, may_lack_state: bool = False) -> None:
        later = self._history.later_loads
        seeds = reloaded(self._seeds, later) if later else self._seeds
        settings = runtime_settings(self._game.manifest.oracle, self._task, seeds, start)
        settings |= {"fresh": not later, "keptDraws": self.kept_draws}
        settings |= {"previousPage": self._history.previous, "mayLackState": may_lack_state}
        # A later page has other seeds, so only the first one's draws are told apart.
        settings |= {
            "masks": self._instruments.masks,
            "observer": self._instruments.observer,
            "draws": None if later else self._instruments.draws,
        }
        self.world = await self.tab.seal(address, settings, is_reload=bool(later))
        if later:
            self._setup.move_to(self.world)
        # Until a page has been drawn it gets no input, and its resize observers are silent.
        await self.tab.screen.draw()
        self._take_report(await self.world.call("firstFrame"))

    async def _set_up(self) -> None:
        player = InputPlayer(self._task, self._advance, for_setup=True)
        self._setup = SetUp(self.world, self._game, self._task, player.wait, player.play)
        self._is_setting_up = True
        # The page may have asked for another while it loaded.
        if self._wants_next_page:
            await player.wait(0)
        for stage in self._setup.stages:
            await stage()
        await player.end_setup()
        await self._setup.bind_all_anew()
        self._is_setting_up = False
