"""The seeds and the input that a page is put through."""

import datetime as dt
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from gameeval.engine.seeds import episode_seeds
from gameeval.explore.sample import click_round, key_round
from gameeval.explore.targets import parse_targets
from gameeval.scan.canary import canary_secret
from gameeval.scan.findings import GLOBAL_SURFACES
from gameeval.scan.inspector import Inspector
from gameeval.scan.probe import value
from gameeval.scan.snapshots import Load, LoadSeed, Snapshot
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage
from gameeval.scan.trials import Plans, Settle, TrialRunner
from gameeval_projections.actions import Click, Input, Wait
from gameeval_projections.keys import find_key

_TICKS = 8
_MAX_BUTTONS = 10
# Every field of the date differs. Later and not earlier, or the page's cookies would have expired.
_LATER = [
    dt.timedelta(),
    dt.timedelta(days=1, hours=7, minutes=17, seconds=31, milliseconds=777),
    dt.timedelta(days=397, hours=14, minutes=44, seconds=8, milliseconds=412),
]


class PageDriver(Protocol):
    """One run of a page, as published or sealed."""

    inspector: Inspector

    async def describe_blank(self) -> str: ...
    async def open(self) -> None: ...
    async def perform(self, action: Input) -> None: ...
    async def wait_long(self) -> None: ...
    async def settle(self, is_settled: Callable[[], Awaitable[bool]]) -> None: ...
    async def snapshot(self) -> Snapshot: ...
    async def close(self) -> None: ...


def load_seeds(page: ScanPage, sealed: bool) -> list[LoadSeed]:
    """The seeds of a page's three loads. They are the same in every scan, so that a result repeats."""
    now = dt.datetime.now(dt.UTC).replace(microsecond=0)
    starts = [now + later for later in _LATER]
    if page.task and page.task.start_date:
        first, last = page.task.start_date
        starts = [first, min(first + _LATER[1], last), last]
    first_seeds, second_seeds, third_seeds = (episode_seeds("scan", "", "", index) for index in range(3))
    second = LoadSeed(second_seeds, starts[1]) if sealed else LoadSeed(first_seeds, starts[1], shifted=True)
    return [LoadSeed(first_seeds, starts[0]), second, LoadSeed(third_seeds, starts[2])]


@dataclass(frozen=True)
class Playthrough:
    """What is done with one load. The load that `leads` chooses the arguments of the trials in `plans`."""

    driver: PageDriver
    load: Load
    page: ScanPage
    state: ScanState
    plans: Plans
    leads: bool

    async def in_full(self, send_input: bool) -> None:
        """Look when the page has loaded, after each round of input, and after a long wait."""
        await self.in_short(send_input)
        if send_input:
            await self._press_keys(1)
            await self._click_about(1)
            await self._look()
            if await self._has_suspects("later"):
                for _ in range(_MAX_BUTTONS):
                    await self._click_button("any")
                await self._look()
        await self._wait_and_end()

    async def in_short(self, send_input: bool) -> None:
        await self._look()
        if not send_input:
            return
        if has_suspects := await self._has_suspects("at first"):
            await self._click_button("start")
        await self._press_keys(0)
        if has_suspects:
            # A click may show a secret, or end the game and wipe it, so there is a look before each kind.
            await self._look()
            await self._click_button("board")
            await self._look()
        await self._click_about(0)
        await self._look()

    async def _has_suspects(self, moment: str) -> bool:
        """Whether anything in the page could be an error, so that it is worth more input."""
        if self.leads:
            roots = self.load.snapshots[-1].roots.items()
            suspects = (
                key.surface in GLOBAL_SURFACES or root.framework for key, root in roots if not root.library
            )
            self.plans.give(moment, any(suspects))
        return bool(await self.plans.take(moment))

    async def _press_keys(self, number: int) -> None:
        await self._perform(
            key_round(number, self.page.game.manifest.controls.values() if self.page.game else ())
        )

    async def _click_about(self, number: int) -> None:
        targets = parse_targets(await (await self.driver.inspector.top()).ask("findTargets"))
        await self._perform(click_round(number, targets, self.page.viewport))

    async def _click_button(self, kind: Literal["start", "board", "any"]) -> None:
        point = await (await self.driver.inspector.top()).ask("nextButton", value(kind))
        # Time passes either way, so that every load is looked at after as long.
        await self._perform([Click(x=point[0], y=point[1]) if point else Wait()])

    async def idle(self, played: Load) -> None:
        """Let the same time pass as in `played`, with no input."""
        await self._look()
        for ticks in filter(None, played.rounds):
            await self.driver.perform(Wait(ticks=ticks))
            await self._look()
        if self.state.needs_throwaway:
            await self._wait_and_end()
        else:
            await self.driver.wait_long()
            await self._look()

    async def throwaway(self) -> None:
        """Make the calls that may change the page, as soon as it has loaded."""
        trials = await self._look()
        self.load.trials["start"] = await trials.run_last("start", self._settle)

    @property
    def _settle(self) -> Settle | None:
        return self.driver.settle if self.state.may_change_page else None

    async def _wait_and_end(self) -> None:
        await self.driver.wait_long()
        trials = await self._look(is_last=True)
        self.load.trials["end"] = await trials.run_last("end", self._settle)

    async def _look(self, is_last: bool = False) -> TrialRunner:
        inspector = self.driver.inspector
        inspector.canary = canary_secret(self.load.seed) if is_last else None
        snapshot = await self.driver.snapshot()
        self.load.snapshots.append(snapshot)
        self.load.rounds.append(0)
        trials = TrialRunner(inspector.probes, snapshot, self.state, self.plans, self.leads)
        await trials.run_harmless(len(self.load.snapshots), with_libraries=is_last)
        return trials

    async def _perform(self, actions: list[Input]) -> None:
        for given in actions:
            action = given.model_copy(update={"ticks": _TICKS})
            self.load.rounds[-1] += _TICKS
            if isinstance(action, Click):
                self.load.echoes.update(f"{number:g}" for number in (action.x, action.y))
            for key in filter(None, map(find_key, action.key_names)):
                self.load.echoes.update((f'"{key.key}"', f'"{key.code}"'))
            await self.driver.perform(action)
