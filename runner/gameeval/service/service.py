"""A served run from start to end: claim the folder, audit each task, and deal levels until told to stop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gameeval.browser.fonts import installed_fonts
from gameeval.results.exports import EXPORTS
from gameeval.runs.board import Board
from gameeval.runs.jobs import AuditJob, WorkerContext
from gameeval.runs.plan import RunInputs, RunPlan
from gameeval.runs.progress import ProgressDisplay
from gameeval.runs.resuming import on_machine, unaudited, with_vetting
from gameeval.runs.workers import count_cores
from gameeval.service.episode import EpisodeResources, ServedEpisode
from gameeval.service.folder import ServedFolder, served_folder
from gameeval.service.players import OpenLimits, RemotePlayer
from gameeval.service.tokens import stored_key, token_for
from gameeval.store import writing
from gameeval.store.records import EpisodeRecord, TaskVetting
from gameeval.store.revisions import with_files
from gameeval_projections.errors import GameevalError

_STOPPED = "The server was stopped during the episode."


@dataclass(frozen=True)
class ServiceSettings:
    """How long an episode may lie idle, and how many may be open for each player and for all."""

    idle_seconds: float = 600
    open_each: int = 16
    open_in_all: int = 128


class Service:
    """The players of one run folder. `stopping` is set by a `fault` after which it cannot go on."""

    def __init__(self, folder: ServedFolder, settings: ServiceSettings, progress: ProgressDisplay) -> None:
        self.folder, self.board, self._progress = folder, Board(), progress
        self.stopping = asyncio.Event()
        self.fault: Exception | None = None
        self._worker = WorkerContext(RunInputs(folder.games, {}))
        queues = asyncio.Semaphore(count_cores()), asyncio.Semaphore(count_cores())
        shared = EpisodeResources(
            folder, self._worker, self.board, *queues, settings.idle_seconds, self._note_stored, self.fail
        )
        limits = OpenLimits(settings.open_each, settings.open_in_all)
        self.players = {name: RemotePlayer(name, shared, limits) for name in folder.plan.inputs.agents}
        key = stored_key(folder.path)
        self.tokens = {name: token_for(key, name) for name in self.players}
        self.host_token = token_for(key, None)
        self.board.title, self.board.mode = folder.manifest.name, folder.manifest.mode
        if not folder.manifest.training:
            self.board.planned = sum(player.planned or 0 for player in self.players.values())
            self.board.stored = self.board.planned - sum(player.left or 0 for player in self.players.values())

    @property
    def leaks(self) -> list[TaskVetting]:
        return [it for it in self.folder.manifest.leaks if (it.game, it.task) in self.folder.plan.tasks]

    def fail(self, error: Exception) -> None:
        self.fault = self.fault or error
        self.stopping.set()

    async def audit(self) -> None:
        """Start the browser, and audit each task that has no verdict yet."""
        folder, version = self.folder, await self._worker.chromium.version()
        manifest, warnings = on_machine(folder.manifest, version, installed_fonts())
        folder.save(manifest)
        for warning in warnings:
            self._progress.warn(warning)
        for game, task in unaudited(manifest, folder.plan):
            with self._progress.auditing(game, task):
                vetting, files = await AuditJob(game, task).do(self._worker)
            manifest = with_files(folder.manifest, game, files) or folder.manifest
            folder.save(with_vetting(manifest, game, task, vetting))

    async def end_episodes(self) -> None:
        """Deal no more, and store what is open as truncated."""
        await asyncio.gather(*(player.close(_STOPPED) for player in self.players.values()))

    async def close(self) -> None:
        try:
            await self.end_episodes()
        finally:
            await self._worker.chromium.close()

    async def keep_exporting(self) -> None:
        try:
            await self.folder.keep_exporting()
        except GameevalError as error:
            self.fail(error)

    def _note_stored(self, episode: ServedEpisode, record: EpisodeRecord) -> None:
        self.players[record.agent].note_stored(episode)
        self.board.stored += 1
        self._progress.served(record, self.board.stored, self.board.planned)


@asynccontextmanager
async def running_service(
    plan: RunPlan, out: Path | None, settings: ServiceSettings, progress: ProgressDisplay
) -> AsyncIterator[Service]:
    """A service whose tasks have been audited. On leaving the block, its folder is complete."""
    path = (out or writing.new_run_folder(plan.name)).absolute()
    async with served_folder(path, plan) as folder:
        service = Service(folder, settings, progress)
        exporting: asyncio.Task[None] | None = None
        try:
            await service.audit()
            exporting = asyncio.create_task(service.keep_exporting())
            yield service
        finally:
            await service.close()
            if exporting:
                exporting.cancel()
                with suppress(asyncio.CancelledError):
                    await exporting
                folder.export(folder.outcome())
            elif folder.is_new:
                # Or the command would be refused once the cause has been put right.
                writing.abandon(path, EXPORTS, is_ours=out is None)
