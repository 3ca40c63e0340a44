"""Adding episodes to a run folder one at a time, for callers that step an episode themselves."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from gameeval.engine.plan import EpisodePlan
from gameeval.results.collect import entries_of
from gameeval.results.exports import EXPORTS, export_files
from gameeval.results.summary import summarize
from gameeval.store import writing
from gameeval.store.episode_writer import EpisodeWriter
from gameeval.store.folder import episode_folder, read_run
from gameeval.store.records import AgentRecord, Batch, EpisodeRecord, RunManifest, TaskVetting
from gameeval.store.revisions import describe_game, game_change
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Recorder

_WAIT_SECONDS = 60


@asynccontextmanager
async def record_episode(
    path: Path, agent: str, plan: EpisodePlan, browser: str | None = None
) -> AsyncIterator[Recorder]:
    """A recorder for one `Episode`, which is stored on leaving the block if it has a result by then.

    Any number of processes may add to one folder, and episodes are numbered as they are stored.
    Raises `InputError` for a folder that `gameeval run` made, and if the game has changed.
    """
    await asyncio.to_thread(_enter, path, agent, plan, browser)
    draft = writing.new_draft(path)
    try:
        async with EpisodeWriter(draft) as writer:
            yield writer
        if writer.result:
            await asyncio.to_thread(_store, path, draft, plan, writer.summary(agent, browser))
    finally:
        writing.discard(draft)


def count_recorded(path: Path, agent: str, game: str, task: str) -> int:
    """How many episodes of a task an agent has added to the folder."""
    with _claimed(path) as manifest:
        batches = manifest.batches if manifest else []
    return sum(batch.episodes for batch in batches if batch.key == (agent, game, task))


def write_exports(path: Path) -> None:
    """Bring the folder's exports up to date."""
    with _claimed(path) as manifest:
        if manifest:
            entries = entries_of(read_run(path))
            writing.save_files(path, export_files(entries, summarize(entries)))


@contextmanager
def _claimed(path: Path) -> Iterator[RunManifest | None]:
    with writing.claimed(path, EXPORTS, _WAIT_SECONDS) as manifest:
        if manifest and manifest.seed is not None:
            raise InputError(f"{path} was made by `gameeval run`, and takes no other episodes.")
        yield manifest


def _enter(path: Path, agent: str, plan: EpisodePlan, browser: str | None) -> None:
    game, task = plan.game.name, plan.task.id
    with _claimed(path) as found:
        manifest = found or RunManifest(name=game, mode=plan.mode, browser=browser)
        if (recorded := manifest.game(game)) is None:
            manifest.games.append(describe_game(plan.game))
        elif change := game_change(recorded, plan.game):
            raise InputError(f"{path} holds earlier episodes, and {change}. Choose another folder.")
        for batch in manifest.batches:
            if batch.key == (agent, game, task) and batch.max_steps != plan.step_budget:
                raise InputError(f"{path} holds episodes of {batch.max_steps} steps. Choose another folder.")
        if agent not in [known.name for known in manifest.agents]:
            manifest.agents.append(AgentRecord(name=agent, agent=agent))
        if plan.vetting and not manifest.vetting(game, task):
            manifest.vettings.append(TaskVetting(game=game, task=task, vetting=plan.vetting))
        writing.save_manifest(path, manifest)


def _store(path: Path, draft: Path, plan: EpisodePlan, record: EpisodeRecord) -> None:
    agent, game, task = key = record.agent, plan.game.name, plan.task.id
    with _claimed(path) as manifest:
        if manifest is None:
            raise InputError(f"{path} was emptied while an episode was being played.")
        batches = {batch.key: batch for batch in manifest.batches}
        number = batches[key].episodes if key in batches else 0
        batches[key] = Batch(
            agent=agent,
            game=game,
            task=task,
            episodes=number + 1,
            max_steps=plan.step_budget,
            assisted=plan.reads_state or plan.game.policy.has_assists,
        )
        # First, so that a kill leaves an episode that was planned and not played, and no stray one.
        writing.save_manifest(path, manifest.model_copy(update={"batches": list(batches.values())}))
        numbered = record.model_copy(update={"result": record.result.model_copy(update={"episode": number})})
        writing.commit(draft, numbered, episode_folder(path, *key, number))
