"""Puts every task's score on one scale, where the random agent averages 0 and a better baseline 1."""

import math
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import NamedTuple, Self

from gameeval._util.grouping import grouped
from gameeval.results.entries import Entry, TaskKey
from gameeval.results.intervals import Estimate, clustered_mean, standard_error
from gameeval.results.levels import independent
from gameeval_projections.trace import Mode

# A gap between the baselines that is mostly noise would multiply that noise into every score.
_LEAST_GAP_IN_ERRORS = 2


class _Scale(NamedTuple):
    """The baselines' mean scores, and the standard error of each, which one episode cannot give."""

    low: float
    gap: float
    low_error: float | None
    high_error: float | None


class Scales:
    """The scale of each task that has one, from the random agent to the baseline `top`.

    `too_close` holds the tasks where both played, and `top` did not clearly score more.
    """

    def __init__(self, entries: Sequence[Entry], top: str) -> None:
        self.top = top
        self.too_close: list[TaskKey] = []
        self._scales: dict[tuple[TaskKey, Mode], _Scale] = {}
        for (task_key, mode), group in grouped(entries, _setting).items():
            random, better = _scores(group, "random"), _scores(group, top)
            if random and better:
                low, high = mean(random), mean(better)
                errors = [standard_error(scores) if len(scores) > 1 else None for scores in (random, better)]
                noise = math.hypot(*(error or 0 for error in errors))
                if high - low > _LEAST_GAP_IN_ERRORS * noise and not math.isclose(low, high):
                    self._scales[task_key, mode] = _Scale(low, high - low, *errors)
                else:
                    self.too_close.append(task_key)

    def covers(self, entry: Entry) -> bool:
        return entry.scored is not None and _setting(entry) in self._scales

    def mean(self, entries: Sequence[Entry]) -> Estimate | None:
        scores = independent(
            (entry, entry.scored.score) for entry in filter(self.covers, entries) if entry.scored
        )
        samples = [(_setting(entry), score - self._scales[_setting(entry)].low) for entry, score in scores]
        estimate = self._estimate(samples, low_weight=1)
        if estimate and entries[0].baseline in ("random", self.top):  # They define the scale.
            return Estimate(value=round(estimate.value, 9) + 0.0)
        return estimate

    def difference(self, pairs: Iterable[tuple[Entry, Entry]]) -> Estimate | None:
        """The mean normalised difference, over the pairs that share a mode and so a scale."""
        samples = [
            (_setting(first), first.scored.score - second.scored.score)
            for first, second in pairs
            if first.scored and second.scored and self.covers(first) and _setting(first) == _setting(second)
        ]
        return self._estimate(samples, low_weight=0)

    def _estimate(
        self, samples: Sequence[tuple[tuple[TaskKey, Mode], float]], low_weight: int
    ) -> Estimate | None:
        """The mean of normalised scores. Its interval takes in the baselines' errors, by the delta method."""
        by_scale: dict[tuple[TaskKey, Mode], list[float]] = {}
        for key, points in samples:
            by_scale.setdefault(key, []).append(points / self._scales[key].gap)
        # Across games, an error that is not known shows in their spread. Within one it would go unseen.
        unknown = math.inf if len({task_key.game for task_key, _ in by_scale}) == 1 else 0
        errors = []
        for key, values in by_scale.items():
            scale, average = self._scales[key], mean(values)
            share = len(values) / len(samples) / scale.gap
            for error, weight in (scale.low_error, low_weight - average), (scale.high_error, average):
                errors.append(unknown if error is None else error * weight * share)
        values_by_game = [(task.game, value) for (task, _), values in by_scale.items() for value in values]
        return clustered_mean(values_by_game, added_error=math.hypot(*errors))


class BothScales(NamedTuple):
    """The scales that end at the solver, and those that end at the fair player."""

    solver: Scales
    fair: Scales

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        return cls(Scales(entries, "solver"), Scales(entries, "fair"))


def _setting(entry: Entry) -> tuple[TaskKey, Mode]:
    return entry.task_key, entry.agent_key.mode


def _scores(entries: Sequence[Entry], baseline: str) -> list[float]:
    """A baseline's scores. A level that several runs played counts once."""
    scores = {
        entry.world or (entry.agent, entry.episode): entry.scored.score
        for entry in entries
        if entry.baseline == baseline and entry.scored
    }
    return list(scores.values())
