"""Adding episodes to a run folder one at a time, for callers that step an episode themselves."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from gameeval.episode import EpisodePlan
from gameeval.runs import writing
from gameeval.runs.folder import episode_folder
from gameeval.runs.hashes import describe_game, game_change, world_of
from gameeval.runs.records import AgentRecord, Batch, EpisodeRecord, RunManifest, TaskVetting
from gameeval.trace_files import TraceWriter
from gameeval_projections.errors import InputError
from gameeval_projections.trace import EpisodeResult, Recorder, TraceRecord

_PATIENCE_SECONDS = 60


class _Writer(TraceWriter):
    result: EpisodeResult | None = None

    def add(self, record: TraceRecord) -> None:
        super().add(record)
        if isinstance(record, EpisodeResult):
            self.result = record


@asynccontextmanager
async def record_episode(
    path: Path, agent: str, plan: EpisodePlan, browser: str | None = None
) -> AsyncIterator[Recorder]:
    """A recorder for one `Episode`, which is stored on leaving the block if it has a result by then.

    Any number of processes may add to one folder, and episodes are numbered as they are stored.
    Raises `InputError` for a folder that `gameeval run` made, and if the game has changed.
    """
    await asyncio.to_thread(_enter, path, agent, plan, browser)
    draft, began = writing.new_draft(path), time.monotonic()
    try:
        async with _Writer(draft) as writer:
            try:
                yield writer
            except BaseException as error:
                failure: BaseException | None = error
            else:
                failure = None
        if writer.result:
            record = EpisodeRecord(
                agent=agent,
                result=writer.result.model_copy(update={"final_state": None}),
                world=world_of(plan.seeds),
                seconds=round(time.monotonic() - began, 3),
                browser=browser,
            )
            await asyncio.to_thread(_store, path, draft, plan, record)
    finally:
        writing.discard(draft)
    if failure:
        raise failure


def _enter(path: Path, agent: str, plan: EpisodePlan, browser: str | None) -> None:
    game, task = plan.game.name, plan.task.id
    with writing.claimed(path, _PATIENCE_SECONDS) as found:
        if found and found.seed is not None:
            raise InputError(f"{path} was made by `gameeval run`, and takes no other episodes.")
        manifest = found or RunManifest(name=game, mode=plan.mode, browser=browser)
        if (recorded := manifest.game(game)) is None:
            manifest.games.append(describe_game(plan.game))
        elif change := game_change(recorded, plan.game):
            raise InputError(f"{path} holds earlier episodes, and {change}. Choose another folder.")
        for it in manifest.batches:
            if (it.agent, it.game, it.task) == (agent, game, task) and it.max_steps != plan.step_budget:
                raise InputError(f"{path} holds episodes of {it.max_steps} steps. Choose another folder.")
        if agent not in [it.name for it in manifest.agents]:
            manifest.agents.append(AgentRecord(name=agent, agent=agent))
        if plan.vetting and not manifest.vetting(game, task):
            manifest.vettings.append(TaskVetting(game=game, task=task, vetting=plan.vetting))
        writing.save_manifest(path, manifest)


def _store(path: Path, draft: Path, plan: EpisodePlan, record: EpisodeRecord) -> None:
    agent, game, task = key = record.agent, plan.game.name, plan.task.id
    with writing.claimed(path, _PATIENCE_SECONDS) as manifest:
        if manifest is None:
            raise InputError(f"{path} was emptied while an episode was being played.")
        batches = {(it.agent, it.game, it.task): it for it in manifest.batches}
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
