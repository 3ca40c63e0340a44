"""One episode of one remote player."""

import asyncio
import hashlib
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TypeAlias

from gameeval._util.concurrency import Result
from gameeval._util.deadlines import running_time
from gameeval._util.terminal import plain
from gameeval.audit.episode_twins import EpisodeTwins
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.view import AgentView
from gameeval.runs.board import Board
from gameeval.runs.jobs import WorkerContext
from gameeval.service.folder import Level, ServedFolder
from gameeval.service.refusals import RequestRefused
from gameeval.store import writing
from gameeval.store.episode_writer import EpisodeWriter
from gameeval.store.records import EpisodeRecord
from gameeval.store.revisions import with_files
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.errors import EnvError, GameError, GameevalError
from gameeval_projections.messages import AgentOutcome, AgentStep
from gameeval_projections.policy import Policy

Latest: TypeAlias = tuple[AgentStep, AgentOutcome | None]


@dataclass(frozen=True)
class EpisodeResources:
    """What all the episodes of a server share.

    Few pages may be `loading` and few episodes `auditing` at once, or they would miss their deadlines.
    """

    folder: ServedFolder
    worker: WorkerContext
    board: Board
    loading: asyncio.Semaphore
    auditing: asyncio.Semaphore
    idle_seconds: float
    on_stored: Callable[["ServedEpisode", EpisodeRecord], None]
    # Hears of a fault after which the server cannot go on.
    on_fault: Callable[[Exception], None]


class _QueuedTwins(EpisodeTwins):
    def __init__(self, shared: EpisodeResources, plan: EpisodePlan) -> None:
        super().__init__(shared.worker.chromium, plan)
        self._queue = shared.auditing

    async def play(self) -> Vetting | None:
        async with self._queue:
            return await super().play()


class ServedEpisode:
    """An episode as a front end holds it. It plays through `view`, and only inside `turn`."""

    def __init__(self, shared: EpisodeResources, level: Level) -> None:
        self.id, self.level = secrets.token_hex(12), level
        self._shared, self._plan = shared, shared.folder.episode_plan(level)
        self._draft = writing.new_draft(shared.folder.path)
        self._lock, self._held = asyncio.Lock(), AsyncExitStack()
        self._is_closed = self._is_lost = False
        self._idle_at = 0.0
        self._timer: asyncio.Task[None] | None = None
        # For each Idempotency-Key, a digest of its action and the step that it made.
        self._played: dict[str, tuple[bytes, int]] = {}

    @property
    def view(self) -> AgentView:
        return self._episode.view

    @property
    def steps(self) -> int:
        return self._episode.steps

    @property
    def policy(self) -> Policy:
        return self._plan.game.policy

    @property
    def is_playing(self) -> bool:
        return self.view.outcome is None and not self._is_closed

    @property
    def has_failed(self) -> bool:
        """Whether the game, the browser or the disk has failed, so that the episode has no score."""
        return self._is_lost or bool((result := self._episode.result) and result.status == "env_error")

    async def open(self) -> bool:
        """Load the level. False if the browser failed before anything was shown, which uses no level."""
        shared = self._shared
        self._writer = await self._held.enter_async_context(EpisodeWriter(self._draft))
        watched = shared.board.add(*self.level)
        self._held.callback(shared.board.end, watched)
        twins = _QueuedTwins(shared, self._plan)
        self._episode = Episode(shared.worker.chromium, self._plan, [self._writer, watched], twins)
        self._held.push_async_callback(self._episode.close)
        try:
            async with shared.loading:
                await self._episode.open()
        except EnvError as error:
            if error.cause not in ("game", "deadline"):
                logging.getLogger("gameeval").warning("warning: An episode could not begin. %s", plain(error))
                await self._held.aclose()
                writing.discard(self._draft)
                return False
        except BaseException:
            await self._held.aclose()
            raise
        await self.turn(self._show)
        return True

    async def turn(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """Do `work` as one turn. Turns never overlap, and a caller that gives up waiting stops none.

        An episode that ends is on disk before the turn is over, so no player hears of an end that is lost.
        """

        async def take() -> Result:
            async with self._lock:
                steps = self.steps
                try:
                    return await work()
                except GameevalError as error:
                    # A page that the game goes on to may be one that cannot be played at all.
                    fault = error if isinstance(error, EnvError) else GameError(str(error))
                    await self._episode.finish("env_error", fault)
                    raise RequestRefused("env_error") from None
                finally:
                    if self.steps > steps:
                        self._idle_at = running_time() + self._shared.idle_seconds
                    if not (self.is_playing or self._is_closed):
                        await self._store()

        return await asyncio.shield(take())

    async def look(self) -> Latest:
        """The latest step and the outcome, in a turn of their own."""

        async def look() -> Latest:
            if self.has_failed:
                raise RequestRefused("env_error")
            return self.view.latest, self.view.outcome

        return await self.turn(look)

    async def step(self, answer: object, key: str | None = None) -> Latest:
        """Play an answer in a turn of its own. With the `key` of the latest, it is not played again."""

        async def play() -> Latest:
            digest = hashlib.sha256(repr(answer).encode(errors="replace")).digest() if key else b""
            if self.has_failed:
                raise RequestRefused("env_error")
            if key in self._played:
                if self._played[key] != (digest, self.steps):
                    raise RequestRefused("already_played" if self._played[key][0] == digest else "key_reused")
                return self.view.latest, self.view.outcome
            if not self.is_playing:
                raise RequestRefused("episode_over")
            if key:
                self._played[key] = digest, self.steps + 1
            return await self.view.step(answer), self.view.outcome

        return await self.turn(play)

    async def end(self, reason: str) -> None:
        """End the episode as truncated, if it has not ended, so that nobody gains by leaving it."""

        async def finish() -> None:
            await self._episode.finish("truncated", reason)

        await self.turn(finish)

    async def _show(self) -> None:
        if self.has_failed:
            return
        await self._shared.folder.note_shown(self.level)
        self._idle_at = running_time() + self._shared.idle_seconds
        self._timer = asyncio.create_task(self._end_when_idle())

    async def _end_when_idle(self) -> None:
        async def end_if_idle() -> None:
            if running_time() >= self._idle_at:
                reason = f"The player sent no action for {self._shared.idle_seconds:g} seconds."
                await self._episode.finish("truncated", reason)

        while self.is_playing:
            await asyncio.sleep(self._idle_at - running_time())
            await self.turn(end_if_idle)

    async def _store(self) -> None:
        shared, game = self._shared, self.level.batch.game
        self._is_closed = True
        if self._timer:
            self._timer.cancel()
        try:
            if self.view.outcome and self._episode.has_begun:
                self.view.send("serve.outcome", self.view.outcome.model_dump(mode="json"))
            await self._held.aclose()
            if manifest := with_files(shared.folder.manifest, game, shared.worker.files(game)):
                shared.folder.save(manifest)
            record = self._writer.summary(self.level.batch.agent, shared.folder.manifest.browser)
            await shared.folder.store(self.level, self._draft, record)
        except Exception as error:
            self._is_lost = True
            shared.on_fault(error)
            raise RequestRefused("env_error") from None
        shared.on_stored(self, record)
