"""Episodes that the caller steps, one after another. Sessions, Gymnasium and MCP are shells over this."""

import asyncio
import base64
import copy
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gameeval._util.concurrency import Result
from gameeval._util.errors import check_count
from gameeval.agents.computer_use.calls import Computer
from gameeval.audit.episode_twins import EpisodeTwins
from gameeval.audit.policy import audit_policy
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds, new_run_seed
from gameeval.engine.view import AgentView
from gameeval.session.model_log import ModelLog
from gameeval.session.next_page import NextPage
from gameeval.session.recording import Recording
from gameeval.store.revisions import world_of
from gameeval_games.catalogue import Game, load_game
from gameeval_games.manifest import Task
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.display import Display
from gameeval_projections.errors import EnvError, GameError, InputError
from gameeval_projections.messages import AgentStep
from gameeval_projections.trace import EpisodeResult, Recorder, Seeds, Separation

_ABANDONED = "The episode was left unfinished."


class SessionCore:
    """The episodes of one task, one after another. A seed deals the episodes that it does in a run.

    A front end plays through `view`, and calls `begin`, `end` and `step` only inside `turn`.
    """

    def __init__(
        self,
        game: str | os.PathLike[str] | Game,
        task: str | None = None,
        *,
        agent: str,
        seed: str | int | None = None,
        max_steps: int | None = None,
        real_time: bool = False,
        out: str | os.PathLike[str] | None = None,
        audit: bool = True,
        separation: Separation = "in-process",
        display: Display | None = None,
        pays_progress: bool = False,
        loads_ahead: bool = False,
    ) -> None:
        check_count("max_steps", max_steps, 1)
        self.game = load_game(game)
        self.task = self.game.task(task)
        if pays_progress and not self.task.progress:
            raise InputError(f"reward is 'progress', but the task {self.task.id} measures none.")
        self.agent = agent
        self.recording = None if out is None else Recording(Path(out).expanduser().absolute(), agent)
        self._levels: set[str] = set()
        self.seed = new_run_seed() if seed is None else seed
        self.next_episode = 0
        self.chromium = Chromium()
        self._max_steps, self._real_time, self._audit = max_steps, real_time, audit
        self._separation, self.display, self._pays_progress = separation, display, pays_progress
        # In real time, loading would take the processor from an agent whose clock is running.
        self._loads_ahead = loads_ahead and not real_time
        # The audit of the task's policy, which sessions of one task may share.
        self.vetting: Vetting | None = None
        self._clear()

    def without_episode(self) -> "SessionCore":
        """A copy for a forked child, in which the episode and its browser are still the parent's."""
        core = copy.copy(self)
        core._clear()
        return core

    def change_task(self, game: Game, task: Task, max_steps: int) -> None:
        """Play another task from the next `begin` on."""
        if (game.name, task.id) != (self.game.name, self.task.id):
            self.vetting = None
        self.game, self.task, self._max_steps = game, task, max_steps

    def _clear(self) -> None:
        self._episode: Episode | None = None
        self._computer: Computer | None = None
        self._next_page: NextPage | None = None
        self.model_log = ModelLog()
        self._held = AsyncExitStack()
        self._lock = asyncio.Lock()

    @property
    def view(self) -> AgentView:
        if self._episode is None or not self._episode.has_begun:
            raise InputError("No episode has begun. Call reset() first.")
        return self._episode.view

    @property
    def result(self) -> EpisodeResult | None:
        return self._episode.result if self._episode else None

    @property
    def is_playing(self) -> bool:
        return self._episode is not None and self._episode.result is None

    @property
    def has_failed(self) -> bool:
        """Whether the game or the browser has failed, before the episode or during it."""
        return not self.is_playing and (self.result is None or self.result.status == "env_error")

    async def turn(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """Do `work` as one turn. Turns never overlap, and a caller that gives up waiting stops none.

        An episode that ends is stored after `work`, which may so send what it tells the agent last.
        """

        async def take() -> Result:
            async with self._lock:
                try:
                    return await work()
                finally:
                    if not self.is_playing:
                        await self._held.aclose()
                        await self._store_late_messages()

        return await asyncio.shield(take())

    async def audit(self) -> None:
        """Audit the task's policy, if that is wanted and has not been done."""
        if self._audit and self.vetting is None:
            self.vetting = await audit_policy(self.chromium, self.game, self.task)

    async def begin(self, seed: str | int | None = None, number: int | None = None) -> AgentStep:
        check_count("episode", number, 0)
        await self.end()
        # Only a caller that takes episodes in order is likely to want the next.
        is_in_order = self._episode is not None and seed is None and number in (None, self.next_episode)
        if seed is not None:
            self.seed, self.next_episode = seed, 0
        number = self.next_episode if number is None else number
        self._episode, self._computer, self.next_episode = None, None, number + 1
        await self.audit()
        seeds = episode_seeds(self.seed, self.game.name, self.task.id, number)
        plan = EpisodePlan(
            self.game,
            self.task,
            seeds,
            episode=number,
            max_steps=self._max_steps,
            mode="real-time" if self._real_time else "paused",
            vetting=self.vetting,
            repeated_level=await self._has_played(seeds),
            run_seed=str(self.seed),
            separation=self._separation,
            display=self.display,
            pays_progress=self._pays_progress,
        )
        recorders: list[Recorder] = [self.model_log]
        if self.recording:
            recording = self.recording.episode(plan, await self.chromium.version())
            recorders.append(await self._held.enter_async_context(recording))
        twins = EpisodeTwins(self.chromium, plan) if self._audit else None
        next_page, self._next_page = self._next_page, None
        episode = Episode(
            self.chromium, plan, recorders, twins, await next_page.take(plan) if next_page else None
        )
        episode.usage = lambda: self.model_log.usage
        try:
            await self._held.enter_async_context(episode)
        finally:
            self._episode = episode if episode.result or episode.has_begun else None
        self._levels.add(world_of(seeds))
        if self._loads_ahead and is_in_order:
            following = episode_seeds(self.seed, self.game.name, self.task.id, number + 1)
            self._next_page = NextPage(self.chromium, replace(plan, seeds=following))
        return episode.view.latest

    async def step(self, action: object) -> AgentStep:
        with _without_game_text():
            return await self.view.step(action)

    async def plain_screenshot(self) -> bytes:
        """The screen as a PNG, in colour and at its own size. Only in the turn of the latest step."""
        assert self._episode
        return base64.b64decode(await self._episode.controller.plain_screenshot())

    async def use_computer(self, call: object) -> dict[str, Any]:
        self._computer = self._computer or Computer(self.view)
        with _without_game_text():
            return await self._computer.use(call)

    async def note_sent(self, body: object) -> None:
        self.model_log.sent(self.view, body)

    async def note_received(
        self, reply: object, input_tokens: int | None, output_tokens: int | None, cost: float | None
    ) -> None:
        self.model_log.received(self.view, reply, input_tokens, output_tokens, cost)

    async def _has_played(self, seeds: Seeds) -> bool:
        if world_of(seeds) in self._levels or self.recording is None:
            return world_of(seeds) in self._levels
        return await asyncio.to_thread(self.recording.has_played, self.game.name, self.task.id, seeds)

    async def _store_late_messages(self) -> None:
        if late := self.model_log.late:
            self.model_log.late = []
            if self.recording and self.result:
                await asyncio.to_thread(self.recording.amend, late, self.result)

    async def abort(self, error: EnvError) -> None:
        """End the episode with no score, because a service of the caller's has failed."""
        if self._episode:
            await self._episode.finish("env_error", error)

    async def end(self) -> None:
        """End the episode. One that is left counts as truncated, so that nobody gains by leaving it."""
        try:
            if self._episode:
                await self._episode.finish("truncated", _ABANDONED)
        finally:
            await self._held.aclose()

    async def close(self) -> None:
        """End the episode, and drop the page that was loaded for the next."""
        next_page, self._next_page = self._next_page, None
        try:
            await self.end()
        finally:
            if next_page:
                await next_page.discard()


@contextmanager
def _without_game_text() -> Iterator[None]:
    """A block whose failure does not quote the game, since a harness may pass it on to its model."""
    try:
        yield
    except GameError as error:
        raise type(error)("The game failed, which ends the episode. The result's `error` says how.") from None
