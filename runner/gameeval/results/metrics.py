"""The counts and estimates for one group of episodes."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import get_args

from gameeval.results.entries import Entry
from gameeval.results.intervals import Estimate, Range, clustered_mean, wilson
from gameeval.results.levels import independent
from gameeval.results.scales import BothScales
from gameeval.results.spending import known_cost, mean_cost, mean_tokens, total_usage, usages
from gameeval_projections.audit.verdict import Verdict
from gameeval_projections.errors import Cause
from gameeval_projections.models import Record
from gameeval_projections.trace import EpisodeResult, Usage


class Metrics(Record):
    """The counts and estimates for a group of episodes.

    `planned` is `scored` + `errored` + `unplayed`. An estimate is None where nothing was scored.
    """

    planned: int
    scored: int
    errored: int
    unplayed: int
    wins: int
    agent_errors: int
    success: Estimate | None
    progress: Estimate | None
    score: Estimate | None
    normalised: Estimate | None
    # How many of the scored episodes have baselines to be normalised by.
    normalised_episodes: int
    mean_steps: float | None
    invalid_rate: float | None
    # What a model agent spent in all, on episodes that errored too.
    usage: Usage | None
    # The gravest of `verdicts`, which counts the scored episodes and every leak.
    boundary: Verdict | None
    verdicts: dict[Verdict, int]
    # The share of the planned episodes that are won, with every unscored one lost and with every one won.
    success_range: Range
    # What failed in the episodes that errored.
    causes: dict[Cause, int]
    # The part of the cost that is known, and the number of episodes that it leaves out.
    known_cost: float | None
    unpriced_episodes: int
    # The means of the scored episodes. One that errored early would make an agent look cheap.
    mean_tokens: float | None
    mean_cost: float | None
    # How many of the played episodes may not come out the same again.
    unrepeatable: int = 0
    # As `normalised`, with the fair player at 1.
    normalised_fair: Estimate | None = None
    normalised_fair_episodes: int = 0
    # Whether any of the tasks has one level for every seed, or a solution that is published.
    fixed_levels: bool = False
    public_solutions: bool = False

    @property
    def unscored(self) -> int:
        return self.planned - self.scored


def measure(entries: Sequence[Entry], scales: BothScales) -> Metrics:
    played = [entry.result for entry in entries if entry.result]
    scored = [entry.scored for entry in entries if entry.scored]
    wins, steps = sum(result.success for result in scored), sum(result.steps for result in scored)
    counts = Counter(entry.boundary for entry in entries if entry.scored or entry.boundary == "leak")
    verdicts = {verdict: counts[verdict] for verdict in get_args(Verdict) if counts[verdict]}
    won = [value for _, value in _samples(entries, lambda result: result.success)]
    spent, spent_on_scored = usages(played), usages(scored)
    unscored = len(entries) - len(scored)
    return Metrics(
        planned=len(entries),
        scored=len(scored),
        errored=len(played) - len(scored),
        unplayed=len(entries) - len(played),
        wins=wins,
        agent_errors=sum(result.status == "agent_error" for result in scored),
        success=wilson(sum(won), len(won)),
        progress=clustered_mean(_samples(entries, lambda result: result.progress), (0, 1)),
        score=clustered_mean(_samples(entries, lambda result: result.score)),
        normalised=scales.solver.mean(entries),
        normalised_episodes=sum(map(scales.solver.covers, entries)),
        mean_steps=steps / len(scored) if scored else None,
        invalid_rate=sum(result.invalid_actions for result in scored) / steps if steps else None,
        usage=total_usage(spent),
        boundary=next(iter(verdicts), None),
        verdicts=verdicts,
        success_range=Range(low=wins / len(entries), high=(wins + unscored) / len(entries)),
        causes=Counter(result.cause for result in played if result.status == "env_error" and result.cause),
        known_cost=known_cost(spent),
        unpriced_episodes=sum(usage.cost is None for usage in spent),
        mean_tokens=mean_tokens(spent_on_scored),
        mean_cost=mean_cost(spent_on_scored),
        unrepeatable=sum(bool(result.unrepeatable) for result in played),
        normalised_fair=scales.fair.mean(entries),
        normalised_fair_episodes=sum(map(scales.fair.covers, entries)),
        fixed_levels=any(entry.fixed_level for entry in entries),
        public_solutions=any(entry.public_solution for entry in entries),
    )


def _samples(entries: Sequence[Entry], figure: Callable[[EpisodeResult], float]) -> list[tuple[str, float]]:
    """A figure of each level that was scored, with its game."""
    values = ((entry, figure(entry.scored)) for entry in entries if entry.scored)
    return [(entry.game, value) for entry, value in independent(values)]
