"""The run folder of a server, which knows after any crash which levels have been shown."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from gameeval._util.hashing import hash_json
from gameeval.agents.settings import display_of
from gameeval.engine.live import as_played
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds, new_run_seed
from gameeval.results.exports import EXPORTS, export_files
from gameeval.runs.faults import write_stepless
from gameeval.runs.outcome import RunOutcome, unplayed
from gameeval.runs.plan import RunPlan
from gameeval.runs.resuming import continued, extended
from gameeval.service.plan import players_of
from gameeval.store import writing
from gameeval.store.folder import (
    RunFolder,
    StoredEpisode,
    episode_folder,
    episode_folders,
    in_order,
    with_episodes,
)
from gameeval.store.records import Batch, EpisodeRecord, RunManifest
from gameeval.store.traces import reporting_damage
from gameeval_projections.display import Display
from gameeval_projections.errors import InputError

# Holds a file for each level that has been shown, until its episode is stored.
SHOWN_FOLDER = ".gameeval-shown"
_INTERRUPTED = "The server died during the episode. Its level had been shown, so it was not dealt again."
# Exports take at most a tenth of the time.
_EXPORT_PAUSE = 9


class Level(NamedTuple):
    """One episode that is planned for one player."""

    batch: Batch
    number: int

    @property
    def key(self) -> tuple[str, str, str, int]:
        return *self.batch.key, self.number


class ServedFolder:
    """A run folder that this process has claimed."""

    def __init__(self, path: Path, plan: RunPlan, found: RunManifest | None) -> None:
        self.path, self.plan, self.is_new = path, plan, found is None
        self.games = {name: as_played(game, plan.mode) for name, game in plan.inputs.games.items()}
        if found is None:
            seed = plan.seed or new_run_seed()
            found = RunManifest(name=plan.name, seed=seed, mode=plan.mode, training=plan.training)
        elif not players_of(found):
            raise InputError(f"The run in {path} was not made by `gameeval serve`. Choose another --out.")
        else:
            continued(path, found, plan, extend=True)
        run = with_episodes(path, found)
        self._episodes = {stored.key: stored for stored in run.episodes}
        # Their levels have been shown, so they are not dealt again.
        self._lost = {damage.folder for damage in run.unreadable}
        for damage in run.unreadable:
            logging.getLogger("gameeval").warning("%s It counts as not played.", damage.text)
        self._changed = asyncio.Event()
        self.save(extended(found, plan))

    def save(self, manifest: RunManifest) -> None:
        writing.save_manifest(self.path, manifest)
        self.manifest = manifest

    def batches(self, player: str) -> list[Batch]:
        """What the folder plans for a player, of the tasks that are served."""
        tasks = set(self.plan.tasks)
        return [it for it in self.manifest.batches if it.agent == player and (it.game, it.task) in tasks]

    def has(self, level: Level) -> bool:
        return level.key in self._episodes or bool(
            self._lost and episode_folder(self.path, *level.key) in self._lost
        )

    def display(self, player: str) -> Display | None:
        return display_of(self.plan.inputs.agents[player].settings)

    def episode_plan(self, level: Level) -> EpisodePlan:
        batch, game, seed = level.batch, self.games[level.batch.game], self.manifest.seed
        assert seed
        return EpisodePlan(
            game,
            game.task(batch.task),
            episode_seeds(seed, batch.game, batch.task, level.number),
            episode=level.number,
            max_steps=batch.max_steps,
            mode=self.manifest.mode,
            vetting=self.manifest.vetting(batch.game, batch.task),
            run_seed=seed,
            separation="remote",
            training=self.manifest.training,
            display=self.display(batch.agent),
        )

    async def note_shown(self, level: Level) -> None:
        """Put on disk that a level is about to be shown."""
        file, content = self._shown_file(level), json.dumps(level.key).encode()
        with writing.storing(file):
            file.parent.mkdir(exist_ok=True)
        await asyncio.to_thread(writing.save_files, file.parent, {file.name: content}, self.path)

    async def store(self, level: Level, draft: Path, record: EpisodeRecord) -> None:
        stored = StoredEpisode(episode_folder(self.path, *level.key), record)
        await asyncio.to_thread(writing.commit, draft, record, stored.folder)
        self._episodes[level.key] = stored
        self._changed.set()
        with writing.storing(self.path):
            self._shown_file(level).unlink(missing_ok=True)

    async def close_interrupted(self) -> None:
        """Store as errored each episode that was being played when the server was killed."""
        batches = {it.key: it for player in self.plan.inputs.agents for it in self.batches(player)}
        for file in sorted((self.path / SHOWN_FOLDER).glob("*.json")):
            with reporting_damage(file):
                agent, game, task, number = json.loads(file.read_bytes())
            # A task that is not served now keeps its file until it is.
            if batch := batches.get((agent, game, task)):
                await self._close_interrupted(Level(batch, number))

    async def _close_interrupted(self, level: Level) -> None:
        if self.has(level):
            self._shown_file(level).unlink()
            return
        plan, draft = self.episode_plan(level), writing.new_draft(self.path)
        reasons = ["The episode's trace was lost."]
        result = unplayed(level.batch, level.number, plan.mode, _INTERRUPTED, "inconclusive", reasons)
        result = result.model_copy(update={"cause": "service"})
        await self.store(level, draft, await write_stepless(draft, level.batch.agent, plan, result))

    def outcome(self) -> RunOutcome:
        episodes = in_order(self.manifest, list(self._episodes.values()))
        return RunOutcome(RunFolder(self.path, self.manifest, episodes), False, None)

    def export(self, outcome: RunOutcome) -> None:
        writing.save_files(self.path, export_files(outcome.entries, outcome.summary))

    async def keep_exporting(self) -> None:
        """Bring the exports up to date whenever an episode has been stored."""
        while True:
            self._changed.clear()
            began = time.monotonic()
            exporting = asyncio.ensure_future(asyncio.to_thread(self.export, self.outcome()))
            try:
                await asyncio.shield(exporting)
            finally:
                # Or it could replace the last export with an older one.
                await exporting
            await asyncio.sleep((time.monotonic() - began) * _EXPORT_PAUSE)
            await self._changed.wait()

    def _shown_file(self, level: Level) -> Path:
        return self.path / SHOWN_FOLDER / f"{hash_json(level.key)[:32]}.json"


@asynccontextmanager
async def served_folder(path: Path, plan: RunPlan) -> AsyncIterator[ServedFolder]:
    """Claim a folder, new or to go on in. Raises `InputError` if that would mix two runs."""
    with writing.claimed(path, EXPORTS) as found, writing.drafting(path):
        # A leak stopped the last try before it began, and mending the policy must not be refused.
        is_unused = not (episode_folders(path) or any((path / SHOWN_FOLDER).glob("*.json")))
        is_void = found and found.leaks and players_of(found) and is_unused
        folder = ServedFolder(path, plan, None if is_void else found)
        await folder.close_interrupted()
        yield folder
