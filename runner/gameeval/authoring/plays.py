"""Short plays of a game, kept whole so that they can be compared."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import cycle
from typing import TypeAlias

from gameeval.authoring import page
from gameeval.browser.chromium import Chromium
from gameeval.browser.frames import Box
from gameeval.episode import Episode, EpisodePlan
from gameeval_projections.actions import Input, Wait
from gameeval_projections.errors import EnvError
from gameeval_projections.trace import Note, StepRecord, Trace

# Gives the next action, or None to end the play.
Chooser: TypeAlias = Callable[[Episode], Awaitable[object]]
# Called at the start and after each step.
Watcher: TypeAlias = Callable[[Episode], Awaitable[None]]


@dataclass
class Play:
    """`error` says why the game stopped, if it did. With no `steps`, it never loaded."""

    trace: Trace = field(default_factory=Trace)
    goal: str = ""
    # As they were given. A control's own input, which `actions` holds, may be forbidden by itself.
    answers: list[object] = field(default_factory=list)
    error: EnvError | None = None
    notes: list[Note] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    # What the page's own window had gained by the end. None if it could not be examined.
    exposed: list[str] | None = None
    canvas: Box | None = None

    @property
    def steps(self) -> list[StepRecord]:
        return self.trace.steps

    @property
    def actions(self) -> list[Input | None]:
        return [step.action for step in self.steps[1:]]

    def png(self, step: int) -> bytes:
        return self.trace.frames[self.steps[step].frame or ""]

    def state_differs(self, other: "Play") -> list[int]:
        """The steps at which the host read something else in `other`."""
        return [a.step for a, b in zip(self.steps, other.steps, strict=False) if a.host != b.host]

    def screen_differs(self, other: "Play") -> list[int]:
        return [a.step for a, b in zip(self.steps, other.steps, strict=False) if a.frame != b.frame]

    def parts_from(self, other: "Play") -> int | None:
        """The first step at which anything differs."""
        return min(self.state_differs(other) + self.screen_differs(other), default=None)


def in_turn(actions: Iterable[object], pauses: Iterable[float] = (0,)) -> Chooser:
    """Plays `actions`, each after the next of `pauses`, in real seconds. None stands for a refused action."""
    remaining = zip(actions, cycle(pauses))

    async def choose(_: Episode) -> object:
        for action, pause in remaining:
            await asyncio.sleep(pause)
            return "" if action is None else action
        return None

    return choose


def one_round(choose: Chooser, length: int, wait: int = 45) -> Chooser:
    """Up to `length` actions, then some waiting, for what a game does a while after the input."""
    aftermath = in_turn([Wait(ticks=15), Wait(ticks=wait)])
    remaining = length

    async def next_action(episode: Episode) -> object:
        nonlocal remaining
        action = await choose(episode) if remaining else None
        remaining = 0 if action is None else remaining - 1
        return await aftermath(episode) if action is None else action

    return next_action


def without_input(played: Play) -> Chooser:
    """Lets the same time pass."""
    return in_turn(action and Wait(ticks=action.ticks) for action in played.actions)


async def play(
    chromium: Chromium,
    plan: EpisodePlan,
    choose: Chooser,
    watch: Watcher | None = None,
    until: Callable[[Play], object] = lambda _: False,
) -> Play:
    """A fault of the game's is part of the result."""
    played = Play()
    episode = Episode(chromium, plan, [played.trace])
    try:
        try:
            await episode.open()
            played.goal = episode.start.goal
            while True:
                if watch:
                    await watch(episode)
                if episode.result or until(played) or (action := await choose(episode)) is None:
                    break
                played.answers.append(deepcopy(action))
                await episode.step(action)
        except EnvError as error:
            played.error = error
        await episode.finish()
        await _gather(episode, played)
    finally:
        await episode.close()
    return played


async def _gather(episode: Episode, played: Play) -> None:
    if not hasattr(episode, "controller"):
        return
    controller = episode.controller
    played.notes = [note for step in played.steps for note in step.notes] + episode.unrecorded_notes
    played.missing = list(controller.tab.site.missing)
    with suppress(EnvError):
        if played.steps:
            played.canvas = (await page.find_targets(episode)).canvas
            played.exposed = await controller.tab.exposed_globals()
        if played.error and hasattr(controller, "world"):
            played.notes += (await controller.read()).notes
