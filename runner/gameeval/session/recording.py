"""Adding episodes to a run folder one at a time, for callers that step an episode themselves."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from gameeval.engine.plan import EpisodePlan
from gameeval.results.collect import entries_of
from gameeval.results.exports import EXPORTS, export_files
from gameeval.results.summary import summarize
from gameeval.store import writing
from gameeval.store.episode_writer import EpisodeWriter
from gameeval.store.folder import episode_folder, read_episode, read_run
from gameeval.store.records import AgentRecord, Batch, EpisodeRecord, RunManifest, TaskVetting
from gameeval.store.revisions import describe_game, game_change, world_of
from gameeval_games.catalogue import Game
from gameeval_projections.errors import InputError
from gameeval_projections.trace import EpisodeResult, Mode, Recorder, Seeds, StreamRecord

_WAIT_SECONDS = 60


class Recording:
    """The episodes that one session adds to a run folder.

    Any number of processes may add to one folder, and episodes are numbered as they are stored.
    """

    def __init__(self, path: Path, agent: str) -> None:
        self.path, self._agent = path, agent
        # The folder of the episode that was stored last, until another begins.
        self._stored: Path | None = None
        self._levels: dict[Path, str] = {}

    def has_played(self, game: str, task: str, seeds: Seeds) -> bool:
        """Whether the folder holds an episode of this agent's on this level."""
        for folder in episode_folder(self.path, self._agent, game, task, 0).parent.glob("[0-9]*"):
            if folder not in self._levels:
                with suppress(InputError):
                    record = read_episode(folder).record
                    self._levels[folder] = record.world if _was_dealt(record.result) else ""
        return world_of(seeds) in self._levels.values()

    @asynccontextmanager
    async def episode(self, plan: EpisodePlan, browser: str | None = None) -> AsyncIterator[Recorder]:
        """A recorder for one `Episode`, which is stored on leaving the block if it has a result by then.

        Raises `InputError` for a folder that `gameeval run` made, and if the game has changed.
        """
        self._stored = None
        await asyncio.to_thread(_enter, self.path, self._agent, plan, browser)
        draft = writing.new_draft(self.path)
        try:
            async with EpisodeWriter(draft) as writer:
                yield writer
            if writer.result:
                record = writer.summary(self._agent, browser)
                self._stored = await asyncio.to_thread(_store, self.path, draft, plan, record)
        finally:
            writing.discard(draft)

    def amend(self, records: Sequence[StreamRecord], result: EpisodeResult) -> None:
        """Add what was sent after the episode had been stored, with the verdict that follows."""
        if folder := self._stored:
            with _claimed(self.path):
                record = read_episode(folder).record
                stored = result.model_copy(update={"episode": record.result.episode, "final_state": None})
                writing.amend(self.path, folder, result, records)
                writing.save_record(self.path, folder, record.model_copy(update={"result": stored}))


def _was_dealt(result: EpisodeResult) -> bool:
    return result.steps > 0 or result.status != "env_error"


def count_recorded(path: Path, agent: str, game: str, task: str) -> int:
    """How many episodes of a task an agent has added to the folder."""
    with _claimed(path):
        return _next_number(path, agent, game, task)


def announce(path: Path, name: str, mode: Mode, games: Mapping[str, Game], batches: Sequence[Batch]) -> None:
    """Plan episodes before they are played, so that results show any that never are."""
    with _claimed(path) as found:
        manifest = found or RunManifest(name=name, mode=mode)
        for batch in batches:
            _admit(path, manifest, games[batch.game], batch.key, batch.max_steps)
            _plan_at_least(manifest, batch)
        writing.save_manifest(path, manifest)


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


def _next_number(path: Path, agent: str, game: str, task: str) -> int:
    stored = episode_folder(path, agent, game, task, 0).parent.glob("[0-9]*")
    return max((int(folder.name) + 1 for folder in stored if folder.name.isdecimal()), default=0)


def _admit(path: Path, manifest: RunManifest, game: Game, key: tuple[str, str, str], max_steps: int) -> None:
    """List a batch's game and agent in the manifest, unless that would mix unlike episodes."""
    if (recorded := manifest.game(game.name)) is None:
        manifest.games.append(describe_game(game))
    elif change := game_change(recorded, game):
        raise InputError(f"{path} holds earlier episodes, and {change}. Choose another folder.")
    for batch in manifest.batches:
        if batch.key == key and batch.max_steps != max_steps:
            raise InputError(f"{path} holds episodes of {batch.max_steps} steps. Choose another folder.")
    if (agent := key[0]) not in [known.name for known in manifest.agents]:
        manifest.agents.append(AgentRecord(name=agent, agent=agent))


def _plan_at_least(manifest: RunManifest, batch: Batch) -> None:
    batches = {planned.key: planned for planned in manifest.batches}
    if batch.key not in batches or batches[batch.key].episodes <= batch.episodes:
        manifest.batches[:] = (batches | {batch.key: batch}).values()


def _enter(path: Path, agent: str, plan: EpisodePlan, browser: str | None) -> None:
    game, task = plan.game.name, plan.task.id
    with _claimed(path) as found:
        manifest = found or RunManifest(name=game, mode=plan.mode)
        _admit(path, manifest, plan.game, (agent, game, task), plan.step_budget)
        is_assisted = plan.header.is_assisted
        if any(it.key == (agent, game, task) and it.assisted != is_assisted for it in manifest.batches):
            kind = "no assist" if is_assisted else "an assist"
            raise InputError(f"{path} holds episodes that {agent} played with {kind}. Choose another name.")
        if plan.vetting and not manifest.vetting(game, task):
            manifest.vettings.append(TaskVetting(game=game, task=task, vetting=plan.vetting))
        writing.save_manifest(path, manifest.model_copy(update={"browser": manifest.browser or browser}))


def _store(path: Path, draft: Path, plan: EpisodePlan, record: EpisodeRecord) -> Path:
    agent, game, task = key = record.agent, plan.game.name, plan.task.id
    with _claimed(path) as manifest:
        if manifest is None:
            raise InputError(f"{path} was emptied while an episode was being played.")
        number = _next_number(path, *key)
        batch = Batch(
            agent=agent,
            game=game,
            task=task,
            episodes=number + 1,
            max_steps=plan.step_budget,
            assisted=plan.header.is_assisted,
        )
        _plan_at_least(manifest, batch)
        # First, so that a kill leaves an episode that was planned and not played, and no stray one.
        writing.save_manifest(path, manifest)
        numbered = record.model_copy(update={"result": record.result.model_copy(update={"episode": number})})
        writing.commit(draft, numbered, folder := episode_folder(path, *key, number))
    return folder
