"""The seeds and the input that a page is put through."""

import datetime as dt
from typing import Protocol

from gameeval.engine.seeds import episode_seeds
from gameeval.explore.sample import click_round, key_round
from gameeval.explore.targets import parse_targets
from gameeval.scan.inspector import Inspector
from gameeval.scan.snapshots import Load, LoadSeed, Snapshot
from gameeval.scan.targets import ScanPage
from gameeval_projections.actions import Click, Input, Wait
from gameeval_projections.keys import find_key

_TICKS = 8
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


async def play(driver: PageDriver, load: Load, page: ScanPage, rounds: int, with_wait: bool) -> None:
    """Take a snapshot when the page has loaded, after each round of input, and after a long wait."""
    load.snapshots.append(await driver.snapshot())
    for number in range(rounds):
        load.rounds.append(0)
        controls = page.game.manifest.controls.values() if page.game else ()
        await _perform(driver, load, key_round(number, controls))
        targets = parse_targets(await (await driver.inspector.top()).ask("findTargets"))
        await _perform(driver, load, click_round(number, targets, page.viewport))
        load.snapshots.append(await driver.snapshot())
    if with_wait:
        await driver.wait_long()
        load.snapshots.append(await driver.snapshot())


async def play_idle(driver: PageDriver, load: Load, played: Load) -> None:
    """Let the same time pass as in `played`, with no input."""
    load.snapshots.append(await driver.snapshot())
    for ticks in played.rounds:
        await driver.perform(Wait(ticks=ticks))
        load.snapshots.append(await driver.snapshot())
    await driver.wait_long()
    load.snapshots.append(await driver.snapshot())


async def _perform(driver: PageDriver, load: Load, actions: list[Input]) -> None:
    for given in actions:
        action = given.model_copy(update={"ticks": _TICKS})
        load.rounds[-1] += _TICKS
        if isinstance(action, Click):
            load.echoes.update(f"{number:g}" for number in (action.x, action.y))
        for key in filter(None, map(find_key, action.key_names)):
            load.echoes.update((f'"{key.key}"', f'"{key.code}"'))
        await driver.perform(action)
