"""Estimates with 95% intervals. Where the data cannot support an interval there is none."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import NormalDist, mean, stdev

from gameeval_projections.models import Record

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_UNBOUNDED = (-math.inf, math.inf)
# From here on, the series in `t_quantile` is good to ten digits.
_MANY_DEGREES = 200


class Estimate(Record):
    value: float
    low: float | None = None
    high: float | None = None


class Range(Record):
    """The least and the most that a figure could be, however the unscored episodes had ended."""

    low: float
    high: float


def wilson(wins: float, total: int) -> Estimate | None:
    if not total:
        return None
    centre = (wins + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(wins * (total - wins) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = centre - margin if wins else 0, centre + margin if wins < total else 1
    return Estimate(value=wins / total, low=low, high=high)


def clustered_mean(
    samples: Iterable[tuple[str, float]], bounds: tuple[float, float] = _UNBOUNDED, added_error: float = 0
) -> Estimate | None:
    """The mean of (game, value) samples, with the wider of two t intervals: over episodes, and over games.

    The second is a jackknife that leaves out one game at a time. Alone it would be far too narrow whenever a
    few games happened to agree. Values that are all alike say nothing of their spread, so get no interval.
    """
    games: dict[str, list[float]] = {}
    for game, value in samples:
        games.setdefault(game, []).append(value)
    values = [value for game in games.values() for value in game]
    if not values or not all(map(math.isfinite, values)):
        return None
    count = len(values)
    centre = mean(values)
    if math.isclose(min(values), max(values)):
        return Estimate(value=values[0])
    margin = t_quantile(count - 1) * math.hypot(standard_error(values), added_error)
    if len(games) > 1:
        shifts = [(centre - mean(game)) * len(game) / (count - len(game)) for game in games.values()]
        error = math.sqrt((len(games) - 1) / len(games)) * math.hypot(*shifts)
        margin = max(margin, t_quantile(len(games) - 1) * error)
    return _around(centre, centre, margin, bounds)


def paired_rates(only_first: int, only_second: int, pairs: int) -> Estimate:
    """The difference of two success rates on the same levels, with Bonett and Price's interval."""
    first, second = (only_first + 1) / (pairs + 2), (only_second + 1) / (pairs + 2)
    margin = _Z * math.sqrt((first + second - (first - second) ** 2) / (pairs + 2))
    return _around((only_first - only_second) / pairs, first - second, margin, (-1, 1))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value for two agents being equally likely to win a level."""
    total, term, tail = only_first + only_second, 1, 0
    for taken in range(min(only_first, only_second) + 1):
        tail += term
        term = term * (total - taken) // (taken + 1)
    return min(1.0, 2 * tail / (1 << total))


def standard_error(values: Sequence[float]) -> float:
    return stdev(values) / math.sqrt(len(values))


@cache
def t_quantile(degrees: int) -> float:
    """Half the width of a t interval, in standard errors (Abramowitz and Stegun, 26.7.3 to 26.7.5)."""
    if degrees >= _MANY_DEGREES:
        terms = [
            _Z,
            (_Z**3 + _Z) / 4,
            (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
            (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
            (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
        ]
        return math.fsum(term / degrees**power for power, term in enumerate(terms))
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if _t_coverage(middle, degrees) < CONFIDENCE else (low, middle)
    return math.sqrt(degrees) * math.tan(low)


def _t_coverage(angle: float, degrees: int) -> float:
    """The chance that |t| is below sqrt(degrees) * tan(angle)."""
    odd = degrees % 2
    total, term = 0.0, math.cos(angle) ** odd
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total


def _around(value: float, centre: float, margin: float, bounds: tuple[float, float]) -> Estimate:
    low, high = max(centre - margin, bounds[0]), min(centre + margin, bounds[1])
    return Estimate(value=value, low=low, high=high) if math.isfinite(high - low) else Estimate(value=value)
