"""Differences between two agents, on the levels that both were dealt."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeAlias

from gameeval.results.entries import AgentKey, Entry, TaskKey
from gameeval.results.intervals import Estimate, Range, clustered_mean, mcnemar, paired_rates
from gameeval.results.scales import BothScales
from gameeval_projections.audit.verdict import Verdict, worst
from gameeval_projections.models import Record
from gameeval_projections.trace import EpisodeResult

_Pair: TypeAlias = tuple[Entry, Entry]


class Lead(Record):
    """The differences that hold however the unscored episodes had ended.

    Each counts those episodes against the agent that is ahead, and is None if they could close the gap.
    """

    success: Estimate | None
    p_value: float | None
    progress: Estimate | None


class PairedComparison(Record):
    """The difference between two agents.

    `first` minus `second`. `only_first` counts the levels that the first won and the second did not.
    `success_range` and `lead` cover every shared level, and the rest the `pairs` where both were scored.
    """

    first: str
    second: str
    pairs: int
    only_first: int
    only_second: int
    success: Estimate
    p_value: float
    progress: Estimate | None
    score: Estimate | None
    normalised: Estimate | None
    # The gravest verdict among the episodes that were paired.
    boundary: Verdict
    # The shared levels on which one agent or both have no score.
    unscored: int
    success_range: Range
    lead: Lead
    normalised_fair: Estimate | None = None


def compare_all(groups: Mapping[AgentKey, Sequence[Entry]], scales: BothScales) -> list[PairedComparison]:
    """Compare every two agents that share a level: the same seeds, game revision, task and budget."""
    levels = {agent_key: by_level(entries) for agent_key, entries in groups.items()}
    comparisons = []
    for first, second in combinations(levels, 2):
        ours, theirs = levels[first], levels[second]
        shared = [(ours[level], theirs[level]) for level in ours if level in theirs]
        if any(a.scored and b.scored for a, b in shared):
            comparisons.append(_compare(first, second, shared, scales))
    return comparisons


def by_level(entries: Sequence[Entry]) -> dict[tuple[TaskKey, str], Entry]:
    """The last try at each level, where a scored one goes before any other."""
    scored_last = sorted(entries, key=lambda entry: entry.scored is not None)
    return {entry.level: entry for entry in scored_last if entry.level}


def _compare(
    first: AgentKey, second: AgentKey, shared: Sequence[_Pair], scales: BothScales
) -> PairedComparison:
    results = [(a.scored, b.scored) for a, b in shared if a.scored and b.scored]
    only_first = sum(a.success and not b.success for a, b in results)
    only_second = sum(b.success and not a.success for a, b in results)
    least, most = _extremes(shared, lambda result: result.success)
    return PairedComparison(
        first=first.label,
        second=second.label,
        pairs=len(results),
        only_first=only_first,
        only_second=only_second,
        success=paired_rates(only_first, only_second, len(results)),
        boundary=worst(result.boundary for pair in results for result in pair),
        p_value=mcnemar(only_first, only_second),
        progress=clustered_mean(((a.game, a.progress - b.progress) for a, b in results), (-1, 1)),
        score=clustered_mean((a.game, a.score - b.score) for a, b in results),
        normalised=scales.solver.difference(shared),
        normalised_fair=scales.fair.difference(shared),
        unscored=len(shared) - len(results),
        success_range=Range(low=fmean(least), high=fmean(most)),
        lead=_lead(shared),
    )


def _lead(shared: Sequence[_Pair]) -> Lead:
    success = p_value = progress = None
    if wins := _nearest_a_tie(*_extremes(shared, lambda result: result.success)):
        success = paired_rates(wins.count(1), wins.count(-1), len(wins))
        p_value = mcnemar(wins.count(1), wins.count(-1))
    if gains := _nearest_a_tie(*_extremes(shared, lambda result: result.progress)):
        progress = clustered_mean(zip((a.game for a, _ in shared), gains, strict=True), (-1, 1))
    return Lead(success=success, p_value=p_value, progress=progress)


def _extremes(
    shared: Sequence[_Pair], figure: Callable[[EpisodeResult], float]
) -> tuple[list[float], list[float]]:
    """The least and the most that the difference in a figure from 0 to 1 could be, on each level."""

    def value(entry: Entry, unscored: float) -> float:
        return figure(entry.scored) if entry.scored else unscored

    return [value(a, 0) - value(b, 1) for a, b in shared], [value(a, 1) - value(b, 0) for a, b in shared]


def _nearest_a_tie(least: list[float], most: list[float]) -> list[float] | None:
    """The extreme that is worse for the agent that leads in both, or None if neither agent does."""
    if least == most or fmean(least) > 0:
        return least
    return most if fmean(most) < 0 else None
