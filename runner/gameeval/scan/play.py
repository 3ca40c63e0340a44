"""The chance and the input that a page is put through."""

import datetime as dt
from typing import Protocol

from gameeval.scan.inspector import Inspector
from gameeval.scan.looks import Chance, Load, Look
from gameeval.scan.probe import value
from gameeval.scan.targets import Subject
from gameeval.seeds import episode_seeds
from gameeval_games.catalogue import Game
from gameeval_projections.actions import Click, Input, Press, Type, Wait
from gameeval_projections.keys import find_key

_CLICKS_A_ROUND = 8
_MAX_CONTROLS = 8
_TICKS = 8
# More to the right and down than back, so that the moves do not cancel out.
_KEYS = (
    ["Enter", "ArrowRight", "ArrowDown", "Space", "ArrowRight"],
    ["Space", "ArrowUp", "ArrowLeft", "ArrowUp", "ArrowRight", "d", "s"],
)
_WORD, _NUMBER = "crane", "5"
# Every field of the date differs. Later and not earlier, or the page's cookies would have expired.
_LATER = [
    dt.timedelta(),
    dt.timedelta(days=1, hours=7, minutes=17, seconds=31, milliseconds=777),
    dt.timedelta(days=397, hours=14, minutes=44, seconds=8, milliseconds=412),
]


class Visit(Protocol):
    """One run of a page, as published or sealed."""

    inspector: Inspector

    async def describe_blank(self) -> str: ...
    async def open(self) -> None: ...
    async def perform(self, action: Input) -> None: ...
    async def wait_long(self) -> None: ...
    async def look(self) -> Look: ...
    async def close(self) -> None: ...


def chances(subject: Subject, sealed: bool) -> list[Chance]:
    """Three, with the same seeds in every scan, so that a result can be had again."""
    now = dt.datetime.now(dt.UTC).replace(microsecond=0)
    starts = [now + later for later in _LATER]
    if subject.task and subject.task.start_date:
        first, last = subject.task.start_date
        starts = [first, min(first + _LATER[1], last), last]
    first_seeds, second_seeds, third_seeds = (episode_seeds("scan", "", "", index) for index in range(3))
    second = Chance(second_seeds, starts[1]) if sealed else Chance(first_seeds, starts[1], shifted=True)
    return [Chance(first_seeds, starts[0]), second, Chance(third_seeds, starts[2])]


async def play(visit: Visit, load: Load, game: Game | None, rounds: int, with_wait: bool) -> None:
    """Look when the page has loaded, after each round of input, and after a long wait."""
    load.looks.append(await visit.look())
    for index, keys in enumerate(_KEYS[:rounds]):
        actions: list[Input] = [Press(keys=[key]) for key in keys]
        if index and game:
            controls = list(game.manifest.controls.values())[:_MAX_CONTROLS]
            sent = [[key] for each_round in _KEYS for key in each_round]
            actions += [it for it in controls if not (isinstance(it, Press) and it.keys in sent)]
        load.rounds.append(0)
        await _perform(visit, load, [*actions, Type(text=f"{_WORD}\n")] if index else actions)
        targets = await (await visit.inspector.top()).ask("findTargets", value(_CLICKS_A_ROUND))
        for x, y in targets["fields"]:
            await _perform(visit, load, [Click(x=x, y=y), Type(text=f"{_WORD if index else _NUMBER}\n")])
        await _perform(visit, load, [Click(x=x, y=y) for x, y in targets["points"] or [targets["middle"]]])
        load.looks.append(await visit.look())
    if with_wait:
        await visit.wait_long()
        load.looks.append(await visit.look())


async def stand_by(visit: Visit, load: Load, played: Load) -> None:
    """Let the same time pass as in `played`, with no input."""
    load.looks.append(await visit.look())
    for ticks in played.rounds:
        await visit.perform(Wait(ticks=ticks))
        load.looks.append(await visit.look())
    await visit.wait_long()
    load.looks.append(await visit.look())


async def _perform(visit: Visit, load: Load, actions: list[Input]) -> None:
    for given in actions:
        action = given.model_copy(update={"ticks": _TICKS})
        load.rounds[-1] += _TICKS
        if isinstance(action, Click):
            load.echoes.update(f"{number:g}" for number in (action.x, action.y))
        names = action.keys if isinstance(action, Press) else action.text if isinstance(action, Type) else ""
        for key in filter(None, map(find_key, names)):
            load.echoes.update((f'"{key.key}"', f'"{key.code}"'))
        await visit.perform(action)
