"""What a server will deal: the plan of a run, whose agents are remote players."""

import hmac
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gameeval._util.text import count
from gameeval.agents.kinds import AgentSpec
from gameeval.agents.settings import AgentSettings
from gameeval.engine.live import as_played
from gameeval.runs.plan import RunInputs, RunPlan, check_run_size, plan_run
from gameeval.runs.resuming import NOTHING_TO_EXTEND, without_additions
from gameeval.runs.run_agent import RunAgent
from gameeval.store.folder import is_run_folder, read_manifest
from gameeval.store.records import Batch, RunManifest
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Mode

MAX_PLAYERS = 1000
MAX_NAME_LENGTH = 100
# What run.json has for a player, where an agent has its `--agent`.
REMOTE = "remote"


def plan_service(
    target: str | os.PathLike[str],
    players: Sequence[str] = (),
    *,
    tasks: Sequence[str] = (),
    episodes: int | None = None,
    seed: str | None = None,
    max_steps: int | None = None,
    real_time: bool = False,
    live: bool = False,
    train: bool = False,
    out: Path | None = None,
    extend: bool = False,
    settings: AgentSettings | None = None,
) -> RunPlan:
    """Plan a served run. What is left out is as the run in `out` has it. Raises `InputError`."""
    if live and (real_time or max_steps is not None):
        raise InputError("--live has a budget of time, and takes neither --max-steps nor --real-time.")
    if train and episodes is not None:
        raise InputError("--train deals levels without end, and takes no --episodes.")
    # Any agent is dealt the same levels.
    plan = plan_run(
        target, ["noop"], tasks=tasks, episodes=episodes, seed=seed, max_steps=max_steps, real_time=real_time
    )
    stored = read_manifest(out) if out and is_run_folder(out) else None
    if extend and not stored:
        raise InputError(NOTHING_TO_EXTEND)
    plan = without_additions(stored, plan) if stored and not extend else plan
    earlier = players_of(stored) if stored else []
    names = list(dict.fromkeys([*_checked_names(players), *earlier])) or ["player"]
    if len(names) > MAX_PLAYERS:
        raise InputError(f"That is {len(names):,} players. The limit is {MAX_PLAYERS:,}.")
    mode: Mode = "live" if live else plan.mode
    batches = [_live_batch(plan, batch) if live else batch for batch in plan.batches]
    if train:
        batches = [batch.model_copy(update={"episodes": 0}) for batch in batches]
    if stored and earlier and (stored.mode, stored.training) == (mode, train):
        recorded = {(it.game, it.task): it for it in stored.batches if it.agent in earlier}
        given = {"task": bool(tasks), "episodes": episodes is not None, "max_steps": max_steps is not None}
        batches = _as_recorded(batches, recorded, {name for name in given if given[name]}, extend)
    batches = [batch.model_copy(update={"agent": name}) for name in names for batch in batches]
    check_run_size(batches)
    agents = {name: RunAgent(name, AgentSpec(REMOTE), settings or AgentSettings()) for name in names}
    return replace(
        plan,
        inputs=RunInputs({batch.game: plan.inputs.games[batch.game] for batch in batches}, agents),
        batches=batches,
        seed=_training_seed(plan.seed) if train and plan.seed else plan.seed,
        mode=mode,
        training=train,
    )


def players_of(manifest: RunManifest) -> list[str]:
    return [agent.name for agent in manifest.agents if agent.agent == REMOTE]


def _as_recorded(
    batches: list[Batch], recorded: dict[tuple[str, str], Batch], given: set[str], extend: bool
) -> list[Batch]:
    """The batches with which a run goes on, so that a new player gets the levels that the others have."""
    refusal = "The run in --out {}. --extend adds to a run, and keeps all that it has."
    if not extend and "task" not in given and {it.game for it in batches} == {game for game, _ in recorded}:
        batches = [batch for batch in batches if (batch.game, batch.task) in recorded]
    if not extend and (other := {(it.game, it.task) for it in batches} ^ recorded.keys()):
        verb = "also has" if min(other) in recorded else "does not have"
        raise InputError(refusal.format(f"{verb} the task {'/'.join(min(other))}"))
    kept = []
    for batch in batches:
        before = recorded.get((batch.game, batch.task), batch)
        if not extend and "episodes" in given and batch.episodes != before.episodes:
            raise InputError(refusal.format(f"has {count(before.episodes, 'episode')} of each task"))
        episodes = max(batch.episodes, before.episodes) if extend else before.episodes
        max_steps = batch.max_steps if "max_steps" in given else before.max_steps
        kept.append(batch.model_copy(update={"episodes": episodes, "max_steps": max_steps}))
    return kept


def _checked_names(names: Sequence[str]) -> Sequence[str]:
    for name in names:
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise InputError(f"A player's name is 1 to {MAX_NAME_LENGTH} printable characters: {name[:40]!r}")
    if len(set(names)) < len(names):
        raise InputError(f"The player {max(names, key=names.count)} is given twice.")
    return names


def _live_batch(plan: RunPlan, batch: Batch) -> Batch:
    task = as_played(plan.inputs.games[batch.game], "live").task(batch.task)
    return batch.model_copy(update={"max_steps": task.max_steps, "assisted": False})


def _training_seed(seed: str) -> str:
    """A seed that deals none of the levels which `seed` deals in a test."""
    return hmac.digest(seed.encode(), b"training", "sha256").hex()[:32]
