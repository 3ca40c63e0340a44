"""One run from start to end: claim the folder, audit each task, play what is missing, and store it."""

import asyncio
import itertools
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gameeval._util.concurrency import for_each
from gameeval.engine.seeds import episode_seeds, new_run_seed
from gameeval.results.exports import EXPORTS, export_files
from gameeval.runs.board import Board
from gameeval.runs.cost_cap import check_cost_cap, cost_of_episodes
from gameeval.runs.faults import is_worth_retrying, record_lost_episode
from gameeval.runs.jobs import MAX_ATTEMPTS, AuditJob, EpisodeJob
from gameeval.runs.outcome import RunOutcome
from gameeval.runs.plan import RunPlan
from gameeval.runs.pool import WorkerLost
from gameeval.runs.progress import ProgressDisplay
from gameeval.runs.resuming import (
    NOTHING_TO_EXTEND,
    continued,
    extended,
    kept_episodes,
    on_machine,
    unaudited,
    with_vetting,
)
from gameeval.runs.seed_guard import search_for_seed, seed_withheld
from gameeval.runs.source_guard import SourceGuard
from gameeval.runs.workers import WorkerConfig
from gameeval.store import writing
from gameeval.store.folder import (
    RunFolder,
    StoredEpisode,
    episode_folder,
    episode_folders,
    in_order,
    is_run_folder,
)
from gameeval.store.records import Batch, EpisodeRecord, RunManifest
from gameeval.store.revisions import with_files
from gameeval_projections.errors import AccountError, GameevalError, InputError


@dataclass
class Runner:
    """One run. `outcome()` tells how far it has got, also after `run` has failed or been cancelled."""

    plan: RunPlan
    out: str | os.PathLike[str] | None = None
    worker_config: WorkerConfig = field(default_factory=WorkerConfig)
    allow_leak: bool = False
    screenshots: bool = True
    min_success: float | None = None
    progress: ProgressDisplay = field(default_factory=lambda: ProgressDisplay(quiet=True))
    extend: bool = False
    # In US dollars, for the folder's whole life.
    cost_cap: float | None = None
    # Where episodes are shown as they are played.
    board: Board | None = None

    def __post_init__(self) -> None:
        check_cost_cap(self.cost_cap, self.plan)
        if self.worker_config.ray and any(it.spec.is_sandboxed for it in self.plan.inputs.agents.values()):
            raise InputError("--sandbox is made for this machine's folders, and cannot be used with --ray.")
        if self.extend and not (self.out and is_run_folder(Path(self.out).expanduser())):
            raise InputError(NOTHING_TO_EXTEND)
        # Why the run stopped early, if an account or the cap stopped it.
        self.stopped: str | None = None
        self._manifest: RunManifest | None = None
        self._episodes: dict[tuple[str, str, str, int], StoredEpisode] = {}
        self._stopped_by_leak = False
        self._sources = SourceGuard(self.plan.inputs)

    def outcome(self) -> RunOutcome | None:
        if self._manifest is None:
            return None
        run = RunFolder(self._path, self._manifest, in_order(self._manifest, list(self._episodes.values())))
        return RunOutcome(run, self._stopped_by_leak, self.min_success)

    async def run(self) -> None:
        self._path = Path(self.out).expanduser() if self.out else writing.new_run_folder(self.plan.name)
        with (
            writing.claimed(self._path, EXPORTS) as found,
            closing(self.progress),
            writing.drafting(self._path),
        ):
            # A leak stopped the last try before it began, and mending the policy must not be refused.
            if found and found.seed and found.leaks and not episode_folders(self._path):
                found = None
            try:
                self._open(found)
                with seed_withheld(self._seed, self.plan.inputs):
                    await self._work()
            except BaseException as error:
                if isinstance(error, GameevalError) and not found and not self._episodes:
                    # Or the command would be refused once the cause has been put right.
                    writing.abandon(self._path, EXPORTS, is_ours=not self.out)
                    self._manifest = None
                with suppress(GameevalError):
                    self._export()
                raise
            self._export()

    def _open(self, found: RunManifest | None) -> None:
        if found is None:
            found = RunManifest(
                name=self.plan.name, seed=self.plan.seed or new_run_seed(), mode=self.plan.mode
            )
        else:
            self.plan = continued(self._path, found, self.plan, self.extend)
            kept, damage = kept_episodes(self._path, found)
            self._episodes = {stored.key: stored for stored in kept}
            for it in damage:
                self.progress.alert(f"{it.text} The run goes on without what is there.")
            # An earlier release kept no total.
            spent = cost_of_episodes(stored.record for stored in self._episodes.values())
            found = found.model_copy(update={"spent": max(found.spent, spent)})
            if not self.extend:
                # This mends a damaged run.json, and gives an earlier release's its spare copy.
                self._save(found)
                return
        self._save(extended(found, self.plan))

    @property
    def manifest(self) -> RunManifest:
        assert self._manifest
        return self._manifest

    @property
    def _seed(self) -> str:
        assert self.manifest.seed
        return self.manifest.seed

    def _save(self, manifest: RunManifest) -> None:
        writing.save_manifest(self._path, manifest)
        self._manifest = manifest

    def _update(self, **fields: object) -> None:
        self._save(self.manifest.model_copy(update=fields))

    def _export(self) -> None:
        if outcome := self.outcome():
            writing.save_files(self._path, export_files(outcome.entries, outcome.summary, self.min_success))

    def _missing(self) -> Iterator[tuple[Batch, int]]:
        """The episodes to play, round by round, so that a run cut short has every agent on every task."""
        places = {task: place for place, task in enumerate(self.plan.tasks)}
        batches = sorted(self.plan.batches, key=lambda batch: places[batch.game, batch.task])
        for number in range(max(batch.episodes for batch in batches)):
            for batch in batches:
                if number < batch.episodes and (*batch.key, number) not in self._episodes:
                    yield batch, number

    async def _work(self) -> None:
        count = sum(1 for _ in self._missing())
        self.progress.begin(self._path, len(self._episodes) + count, len(self._episodes))
        if board := self.board:
            board.title, board.mode = self.plan.name, self.plan.mode
            board.planned, board.stored = len(self._episodes) + count, len(self._episodes)
        for warning in self.plan.warnings:
            self.progress.warn(warning)
        if not count:
            return
        async with self.worker_config.pool(self.plan.inputs, count, self.progress.alert) as self._pool:
            await self._pool.ready()
            self._note_machine()
            audits = (AuditJob(game, task) for game, task in unaudited(self.manifest, self.plan))
            await for_each(audits, self._audit, self._pool.size)
            self._stopped_by_leak = bool(self.manifest.leaks) and not self.allow_leak
            if not self._stopped_by_leak:
                self.progress.playing()
                try:
                    affordable = itertools.takewhile(lambda _: not self._is_spent, self._missing())
                    await for_each(affordable, self._play, self._pool.size)
                except AccountError as error:
                    self.stopped = str(error)
        if self._is_spent and (any(self._missing()) or self._was_cut_by_cap):
            spent = f"The run has cost ${self.manifest.spent:.4g}"
            self.stopped = f"{spent}, and its cap is ${self.cost_cap:g}. Raise --run-cost-cap to go on."

    def _note_machine(self) -> None:
        manifest, warnings = on_machine(self.manifest, self._pool.browser, self._pool.fonts)
        if manifest != self.manifest:
            self._save(manifest)
        for warning in warnings:
            self.progress.warn(warning)

    async def _audit(self, job: AuditJob) -> None:
        for attempt in itertools.count(1):
            try:
                with self.progress.auditing(job.game, job.task):
                    vetting, files = await self._pool.do(job, alone=attempt == MAX_ATTEMPTS)
                break
            except WorkerLost:
                if attempt == MAX_ATTEMPTS:
                    raise
        self._note_files(job.game, files)
        self._save(with_vetting(self.manifest, job.game, job.task, vetting))

    async def _play(self, missing: tuple[Batch, int]) -> None:
        batch, number = missing
        seeds = episode_seeds(self._seed, batch.game, batch.task, number)
        vetting = self.manifest.vetting(batch.game, batch.task)
        for attempt in range(1, MAX_ATTEMPTS + 1):
            draft, is_last = writing.new_draft(self._path), attempt == MAX_ATTEMPTS
            mode, allowance = self.plan.mode, self._allowance
            job = EpisodeJob(batch, number, seeds, vetting, mode, self.screenshots, draft, allowance, is_last)
            self._check_agent(batch.agent)
            try:
                record, files = await self._do_episode(job, alone=is_last)
                self._note_cost(record)
                self._note_files(batch.game, files)
            except WorkerLost as error:
                writing.discard(draft)
                record = await record_lost_episode(job, self.plan.inputs, str(error))
            self._check_agent(batch.agent)
            if is_last or not is_worth_retrying(record.result):
                break
            self.progress.retrying(record)
            writing.discard(draft)
        record = record.model_copy(update={"attempts": attempt})
        record = await asyncio.to_thread(search_for_seed, draft, record, vetting, self._seed)
        stored = StoredEpisode(episode_folder(self._path, *batch.key, number), record)
        storing = asyncio.ensure_future(asyncio.to_thread(writing.commit, draft, record, stored.folder))
        try:
            await asyncio.shield(storing)
        finally:
            # Ctrl-C waits for an episode that is being stored.
            await storing
            self._episodes[stored.key] = stored
        self.progress.finished(record)
        if self.board:
            self.board.stored += 1
        # At the cap, the other episodes under way are not cancelled: they have been paid for.
        if record.result.cause == "account" and not self._is_spent:
            raise AccountError(f"{batch.agent} cannot go on. {record.result.error}")

    async def _do_episode(self, job: EpisodeJob, alone: bool) -> tuple[EpisodeRecord, dict[str, str]]:
        if self.board is None:
            return await self._pool.do(job, alone=alone)
        with self.board.following(job.batch, job.episode, job.draft) as watched:
            record, files = await self._pool.do(replace(job, is_watched=True), alone=alone)
            watched.add(record.result)
        return record, files

    @property
    def _allowance(self) -> float | None:
        return None if self.cost_cap is None else self.cost_cap - self.manifest.spent

    @property
    def _is_spent(self) -> bool:
        return self._allowance is not None and self._allowance <= 0

    @property
    def _was_cut_by_cap(self) -> bool:
        return any(stored.record.result.cause == "account" for stored in self._episodes.values())

    def _note_cost(self, record: EpisodeRecord) -> None:
        if cost := cost_of_episodes([record]):
            self._update(spent=self.manifest.spent + cost)

    def _check_agent(self, name: str) -> None:
        # A cluster plays the copy that it was sent.
        if self.worker_config.ray is None:
            self._sources.check(name)

    def _note_files(self, name: str, files: dict[str, str]) -> None:
        if manifest := with_files(self.manifest, name, files):
            self._save(manifest)
