"""Turns run folders into entries, keeping apart whatever is not the same from one run to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from gameeval._util.hashing import hash_json
from gameeval.agents.kinds import BASELINES
from gameeval.engine.seeds import SEED_FORMAT, episode_seeds
from gameeval.results.entries import Entry
from gameeval.store.folder import RunFolder, StoredEpisode
from gameeval.store.records import Batch, GameRecord, RunManifest
from gameeval.store.revisions import first_revision, world_of

_UNLISTED = GameRecord(name="", version=1, source="", manifest_hash="", policy_hash="")


def entries_of(*runs: RunFolder) -> list[Entry]:
    """Every episode that the runs planned, played or not."""
    entries = []
    revisions: dict[str, GameRecord] = {}
    for run, run_name in zip(runs, run_names(runs), strict=True):
        manifest = run.manifest
        games = {game.name: (game, _revision(first_revision(game), revisions)) for game in manifest.games}
        roles = {agent.name: agent.agent for agent in manifest.agents if agent.agent in BASELINES}
        leaking = {(task.game, task.task) for task in manifest.leaks}
        for batch, number, stored in _planned(run):
            game, game_hash = games.get(batch.game, (_UNLISTED, ""))
            entries.append(
                Entry(
                    agent=batch.agent,
                    run=run_name,
                    game=batch.game,
                    task=batch.task,
                    episode=number,
                    result=stored.result if stored else None,
                    version=game.version,
                    game_hash=game_hash,
                    max_steps=batch.max_steps,
                    world=stored.record.world if stored else _planned_world(manifest, batch, number),
                    mode=manifest.mode,
                    training=manifest.training,
                    assisted=batch.assisted,
                    task_leaks=(batch.game, batch.task) in leaking,
                    baseline=roles.get(batch.agent),
                    trace_folder=stored.folder if stored else None,
                    pack=game.pack,
                    credit=game.credit,
                    fixed_level=game.fixed_levels,
                    public_solution=game.public_solutions,
                )
            )
    apart = {name for a, b in combinations(runs, 2) for name in _kept_apart(a.manifest, b.manifest)}
    return [
        replace(entry, agent=f"{entry.agent} ({entry.run})", is_named_with_run=True)
        if entry.agent in apart
        else entry
        for entry in entries
    ]


def run_names(runs: Sequence[RunFolder]) -> list[str]:
    """The folders' names, numbered where they are alike."""
    names = [run.path.resolve().name for run in runs]
    return [f"{name} #{place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def _planned(run: RunFolder) -> Iterator[tuple[Batch, int, StoredEpisode | None]]:
    played: dict[tuple[str, str, str], dict[int, StoredEpisode]] = {}
    for stored in run.episodes:
        played.setdefault(stored.batch_key, {})[stored.result.episode] = stored
    for batch in run.manifest.batches:
        numbered = played.get(batch.key, {})
        for number in sorted({*range(batch.episodes), *numbered}):
            yield batch, number, numbered.get(number)


def _planned_world(manifest: RunManifest, batch: Batch, number: int) -> str:
    """The level that an episode would have been dealt, or "" if the run does not say."""
    if manifest.seed is None or manifest.seed_format != SEED_FORMAT:
        return ""
    return world_of(episode_seeds(manifest.seed, batch.game, batch.task, number))


def _revision(game: GameRecord, known: dict[str, GameRecord]) -> str:
    """One name for copies that agree on the manifest, and on every file that two of them were asked for."""
    identity = [game.name, game.manifest_hash, game.policy_hash]
    for name, other in known.items():
        alike = [other.name, other.manifest_hash, other.policy_hash] == identity
        if alike and all(other.files.get(path, digest) == digest for path, digest in game.files.items()):
            known[name] = other.model_copy(update={"files": other.files | game.files})
            return name
    name = hash_json([*identity, game.files])
    known[name] = game
    return name


def _kept_apart(first: RunManifest, second: RunManifest) -> Iterator[str]:
    """The names that stand for different agents in two runs.

    A name is one agent only if it is recorded alike and played different tasks in each. The same task twice
    is a before and an after, or would count one level double.
    """
    for name in {batch.agent for batch in first.batches} & {batch.agent for batch in second.batches}:
        records = [[agent for agent in run.agents if agent.name == name] for run in (first, second)]
        tasks = [{batch.key for batch in run.batches if batch.agent == name} for run in (first, second)]
        if records[0] != records[1] or tasks[0] & tasks[1]:
            yield name
