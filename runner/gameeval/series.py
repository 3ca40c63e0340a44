"""Episodes that the caller steps, one after another. Sessions, Gymnasium and MCP are shells over this."""

import asyncio
import copy
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

from gameeval.agents.computer_use.calls import Computer
from gameeval.audit.vetting import vet
from gameeval.browser.chromium import Chromium
from gameeval.episode import Episode, EpisodePlan
from gameeval.play import thinking_ticks
from gameeval.runs.recording import record_episode
from gameeval.seeds import episode_seeds, new_run_seed
from gameeval_games.catalogue import load_game
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.errors import InputError
from gameeval_projections.messages import AgentOutcome, AgentStep
from gameeval_projections.trace import EpisodeResult

Answer = TypeVar("Answer")
_ABANDONED = "The episode was left unfinished."


def _check_count(name: str, count: object, least: int) -> None:
    if count is not None and (type(count) is not int or count < least):
        raise InputError(f"{name} is {count!r}. It must be a whole number, {least} or more.")


class Series:
    """Call `begin`, `step` and `end` only inside `turn`. A seed deals the episodes that it does in a run."""

    def __init__(
        self,
        game: str | os.PathLike[str],
        task: str | None = None,
        *,
        agent: str,
        seed: str | int | None = None,
        max_steps: int | None = None,
        real_time: bool = False,
        out: str | os.PathLike[str] | None = None,
        audit: bool = True,
    ) -> None:
        _check_count("max_steps", max_steps, 1)
        self.game = load_game(game)
        self.task = self.game.task(task)
        self.agent = agent
        self.out = None if out is None else Path(out).expanduser().absolute()
        self.seed = new_run_seed() if seed is None else seed
        self.next_episode = 0
        self._max_steps, self._real_time, self._audit = max_steps, real_time, audit
        self._vetting: Vetting | None = None
        self._clear()

    def without_episode(self) -> "Series":
        """For a forked child, in which the episode and its browser are still the parent's."""
        series = copy.copy(self)
        series._clear()
        return series

    def _clear(self) -> None:
        self._episode: Episode | None = None
        self._computer: Computer | None = None
        self._held = AsyncExitStack()
        self._lock = asyncio.Lock()
        self._delivered_at = 0.0

    @property
    def episode(self) -> Episode:
        if self._episode is None or not hasattr(self._episode, "latest"):
            raise InputError("No episode has begun. Call reset() first.")
        return self._episode

    @property
    def result(self) -> EpisodeResult | None:
        return self._episode.result if self._episode else None

    @property
    def is_playing(self) -> bool:
        return self._episode is not None and self._episode.result is None

    @property
    def outcome(self) -> AgentOutcome | None:
        return self.episode.gate.outcome(self.result.status) if self.result else None

    async def turn(self, work: Callable[[], Awaitable[Answer]]) -> Answer:
        """One turn at a time, and never half of one: a caller that gives up waiting does not stop it.

        An episode that ends is stored after `work`, which may so note what it tells the agent last.
        """

        async def take() -> Answer:
            async with self._lock:
                try:
                    return await work()
                finally:
                    if not self.is_playing:
                        await self._held.aclose()

        return await asyncio.shield(take())

    async def begin(
        self, chromium: Chromium, seed: str | int | None = None, number: int | None = None
    ) -> AgentStep:
        _check_count("episode", number, 0)
        await self.end()
        if seed is not None:
            self.seed, self.next_episode = seed, 0
        number = self.next_episode if number is None else number
        self._episode, self._computer, self.next_episode = None, None, number + 1
        if self._audit and self._vetting is None:
            self._vetting = await vet(chromium, self.game, self.task)
        plan = EpisodePlan(
            self.game,
            self.task,
            episode_seeds(self.seed, self.game.name, self.task.id, number),
            episode=number,
            max_steps=self._max_steps,
            mode="real-time" if self._real_time else "paused",
            vetting=self._vetting,
        )
        recorders = []
        if self.out:
            recording = record_episode(self.out, self.agent, plan, await chromium.version())
            recorders.append(await self._held.enter_async_context(recording))
        episode = Episode(chromium, plan, recorders)
        try:
            await self._held.enter_async_context(episode)
        finally:
            self._episode = episode if episode.result or hasattr(episode, "latest") else None
        return episode.latest

    async def step(self, answer: object) -> AgentStep:
        episode = self.episode
        if episode.result:
            raise InputError("The episode is over. Call reset() for the next one.")
        step = await episode.step(answer, thinking_ticks(episode, time.monotonic() - self._delivered_at))
        self._delivered_at = time.monotonic()
        return step

    async def use_computer(self, call: object) -> dict[str, Any]:
        self._computer = self._computer or Computer(self.episode, self.step)
        return await self._computer.use(call)

    async def end(self) -> None:
        """An episode that is left counts as truncated, so that nobody gains by leaving a hard one."""
        try:
            if self.is_playing:
                await self.episode.finish("truncated", _ABANDONED)
        finally:
            await self._held.aclose()
