"""What a run would play and cost. Nothing is played, sent or written."""

import os
from collections import Counter
from pathlib import Path

from gameeval._util.grouping import grouped
from gameeval.runs.cost_cap import check_cost_cap
from gameeval.runs.plan import RunPlan
from gameeval.runs.resuming import NOTHING_TO_EXTEND, continued, kept_episodes
from gameeval.store.folder import is_run_folder, read_manifest
from gameeval.store.records import Batch
from gameeval_projections.errors import InputError
from gameeval_projections.models import Record


class RunSize(Record):
    """The size of some episodes. Tokens are None where no model plays, and `cost` unless each has a price."""

    episodes: int
    max_steps: int
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


class AgentSize(RunSize):
    agent: str


class DryRun(RunSize):
    """The totals, and each agent's share. They leave out the `kept` episodes, which the folder has."""

    kept: int
    agents: list[AgentSize]
    assumptions: list[str]
    warnings: list[str]


def dry_run(
    plan: RunPlan, out: str | os.PathLike[str] | None, extend: bool, cost_cap: float | None
) -> DryRun:
    """Raises `InputError` where the run itself would be refused."""
    check_cost_cap(cost_cap, plan)
    wanted = {batch.key: batch.episodes for batch in plan.batches}
    kept: Counter[tuple[str, str, str]] = Counter()
    spent = 0.0
    if out and is_run_folder(path := Path(out).expanduser()):
        plan, spent = continued(path, stored := read_manifest(path), plan, extend), stored.spent
        episodes, _ = kept_episodes(path, stored)
        kept.update(it.key[:3] for it in episodes if it.key[3] < wanted.get(it.key[:3], 0))
    elif extend:
        raise InputError(NOTHING_TO_EXTEND)
    agents = [
        AgentSize(
            agent=name, **dict(_total([_estimate(plan, it, it.episodes - kept[it.key]) for it in batches]))
        )
        for name, batches in grouped(plan.batches, lambda batch: batch.agent).items()
    ]
    total, warnings, assumptions = _total(list(agents)), plan.warnings, []
    if total.input_tokens is not None:
        from gameeval.agents.llm.estimate import ASSUMPTIONS

        assumptions = ASSUMPTIONS
    for agent in agents:
        if agent.input_tokens is not None and agent.cost is None:
            warnings.append(f"{agent.agent}: No price is known for it. Give one with --prices.")
    if cost_cap and spent + (total.cost or 0) > cost_cap:
        warnings.append(f"The cap of ${cost_cap:g} may stop the run before its end.")
    return DryRun(**dict(total), kept=kept.total(), agents=agents, assumptions=assumptions, warnings=warnings)


def _estimate(plan: RunPlan, batch: Batch, episodes: int) -> RunSize:
    agent, game = plan.inputs.agents[batch.agent], plan.inputs.games[batch.game]
    size = {"episodes": episodes, "max_steps": episodes * batch.max_steps}
    if (model := agent.spec.as_model(agent.settings)) is None:
        return RunSize(**size)
    usage = model.estimate(game, game.task(batch.task), batch.max_steps)
    return RunSize(
        **size,
        input_tokens=episodes * usage.input_tokens,
        output_tokens=episodes * usage.output_tokens,
        cost=None if usage.cost is None else episodes * usage.cost,
    )


def _total(parts: list[RunSize]) -> RunSize:
    models = [part for part in parts if part.input_tokens is not None]
    is_priced = models and all(part.cost is not None for part in models)
    return RunSize(
        episodes=sum(part.episodes for part in parts),
        max_steps=sum(part.max_steps for part in parts),
        input_tokens=sum(part.input_tokens or 0 for part in models) if models else None,
        output_tokens=sum(part.output_tokens or 0 for part in models) if models else None,
        cost=round(sum(part.cost or 0 for part in models), 6) if is_priced else None,
    )
