"""The one driver that plays an episode through, for agents, the audit, `check`, `probe` and replay."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple, Self, TypeAlias

from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rejudging import may_pass
from gameeval_projections.actions import ActionSpace, Input
from gameeval_projections.errors import AgentError, EnvError
from gameeval_projections.host import Status
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json
from gameeval_projections.trace import Note, StepRecord, Trace


class Turn(NamedTuple):
    """An answer to play, and the ticks that pass before it. `as_seen` is as for `Episode.step`."""

    answer: Json
    thinking_ticks: int = 0
    as_seen: bool = False


class CapReached(Exception):
    """The agent has spent what it may. The episode is truncated."""


# Gives the next turn, or None to stop.
Chooser: TypeAlias = Callable[[Episode], Awaitable[Turn | None]]
Watcher: TypeAlias = Callable[[Episode], Awaitable[None]]


async def drive(
    episode: Episode, choose: Chooser, watch: Watcher | None = None, stopped: Status = "truncated"
) -> EnvError | None:
    """Open an episode, play what `choose` gives, and finish it. The caller closes it.

    `watch` is called at the start and after each step. `stopped` is the status if `choose` stops first. A
    fault of the game's or the agent's is in the episode's result, and an `EnvError` is returned as well.
    """
    try:
        await episode.open()
        while True:
            if watch:
                await watch(episode)
            if episode.result or (turn := await choose(episode)) is None:
                break
            await episode.step(*turn)
        await episode.finish(stopped)
    except (CapReached, AgentError) as error:
        await episode.finish("truncated" if isinstance(error, CapReached) else "agent_error", error)
    except EnvError as error:
        await episode.finish("env_error", error)
        return error
    return None


def in_turn(answers: Iterable[object], pauses: Iterable[float] = (0,)) -> Chooser:
    """Chooses these answers or turns in order, each after the next of `pauses`, in real seconds."""
    remaining = zip(answers, cycle(pauses))

    async def choose(_: Episode) -> Turn | None:
        for answer, pause in remaining:
            await asyncio.sleep(pause)
            return answer if isinstance(answer, Turn) else Turn(answer)
        return None

    return choose


def one_after_another(*parts: tuple[Chooser, int]) -> Chooser:
    """Chooses with each chooser in order, until it stops or has had its number of turns."""
    remaining = deque(parts)

    async def choose_next(episode: Episode) -> Turn | None:
        while remaining:
            choose, turns = remaining.popleft()
            if turns and (turn := await choose(episode)):
                remaining.appendleft((choose, turns - 1))
                return turn
        return None

    return choose_next


def recorded_turns(trace: Trace, space: ActionSpace) -> list[Turn]:
    """The turns that send a trace's input again. A refused answer is None, which is refused again."""
    steps = trace.steps[1:]
    return [Turn(step.action and space.answer_for(step.action), step.thinking_ticks) for step in steps]


@dataclass
class Rollout:
    """An episode that is kept whole in memory, so that it can be compared with another.

    `error` says why the game or its browser stopped, if one did. With no `steps`, it never loaded.
    """

    trace: Trace = field(default_factory=Trace)
    start: AgentStart | None = None
    # As they were chosen. A control's own input, which `actions` holds, may be forbidden by itself.
    turns: list[Turn] = field(default_factory=list)
    error: EnvError | None = None
    notes: list[Note] = field(default_factory=list)
    missing_files: list[str] = field(default_factory=list)
    # What the page's own window had gained by the end. None if it could not be examined.
    exposed: list[str] | None = None

    async def play(
        self,
        chromium: Chromium,
        plan: EpisodePlan,
        choose: Chooser,
        watch: Watcher | None = None,
        until: Callable[[Self], object] = lambda _: False,
        stopped: Status = "truncated",
    ) -> Self:
        """`drive` a new episode into this rollout, and stop early once `until` holds."""

        async def choose_and_keep(episode: Episode) -> Turn | None:
            if until(self) or (turn := await choose(episode)) is None:
                return None
            self.turns.append(deepcopy(turn))
            return turn

        episode = Episode(chromium, plan, [self.trace])
        try:
            self.error = await drive(episode, choose_and_keep, watch, stopped)
            if not self.error and may_pass(episode.closing_fault):
                self.error = episode.closing_fault
            self.start, self.exposed = getattr(episode.view, "start", None), episode.exposed
            self.notes = [note for step in self.steps for note in step.notes]
            self.missing_files = episode.controller.missing_files if hasattr(episode, "controller") else []
            self.notes += await episode.unrecorded_notes() if self.error else []
        finally:
            await episode.close()
        return self

    @property
    def steps(self) -> list[StepRecord]:
        return self.trace.steps

    @property
    def actions(self) -> list[Input | None]:
        return [step.action for step in self.steps[1:]]

    def png(self, step: int) -> bytes:
        return self.trace.frames[self.steps[step].frame or ""]

    def state_differs(self, other: "Rollout") -> list[int]:
        """The steps at which the host read something else in `other`."""
        return [a.step for a, b in zip(self.steps, other.steps, strict=False) if a.host != b.host]

    def screen_differs(self, other: "Rollout") -> list[int]:
        """The steps at which `other` showed something else."""
        return [a.step for a, b in zip(self.steps, other.steps, strict=False) if a.frame != b.frame]

    def parts_from(self, other: "Rollout") -> int | None:
        """The first step at which anything differs."""
        return min(self.state_differs(other) + self.screen_differs(other), default=None)
