"""What a server will deal: the plan of a run, whose agents are remote players."""

import hmac
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gameeval.agents.kinds import AgentSpec
from gameeval.agents.settings import AgentSettings
from gameeval.engine.live import as_played
from gameeval.runs.plan import MAX_EPISODES, RunInputs, RunPlan, plan_run
from gameeval.runs.run_agent import RunAgent
from gameeval.store.folder import is_run_folder, read_manifest
from gameeval.store.records import Batch, RunManifest
from gameeval_projections.errors import InputError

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
) -> RunPlan:
    """Plan a served run. The players of the run in `out` stay. Raises `InputError`."""
    if live and (real_time or max_steps is not None):
        raise InputError("--live has a budget of time, and takes neither --max-steps nor --real-time.")
    if train and episodes is not None:
        raise InputError("--train deals levels without end, and takes no --episodes.")
    # Any agent is dealt the same levels.
    plan = plan_run(
        target, ["noop"], tasks=tasks, episodes=episodes, seed=seed, max_steps=max_steps, real_time=real_time
    )
    earlier = players_of(read_manifest(out)) if out and is_run_folder(out) else []
    names = list(dict.fromkeys([*_checked_names(players), *earlier])) or ["player"]
    if len(names) > MAX_PLAYERS:
        raise InputError(f"That is {len(names):,} players. The limit is {MAX_PLAYERS:,}.")
    batches = [_live_batch(plan, batch) if live else batch for batch in plan.batches]
    if train:
        batches = [batch.model_copy(update={"episodes": 0}) for batch in batches]
    if (total := len(names) * sum(batch.episodes for batch in batches)) > MAX_EPISODES:
        raise InputError(f"That is {total:,} episodes. The limit for one run is {MAX_EPISODES:,}.")
    agents = {name: RunAgent(name, AgentSpec(REMOTE), AgentSettings()) for name in names}
    return replace(
        plan,
        inputs=RunInputs(plan.inputs.games, agents),
        batches=[batch.model_copy(update={"agent": name}) for name in names for batch in batches],
        seed=_training_seed(plan.seed) if train and plan.seed else plan.seed,
        mode="live" if live else plan.mode,
        training=train,
    )


def players_of(manifest: RunManifest) -> list[str]:
    return [agent.name for agent in manifest.agents if agent.agent == REMOTE]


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
