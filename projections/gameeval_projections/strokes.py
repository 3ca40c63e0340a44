"""Where the pointer is at each tick of a drag."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]


def stroke(route: Sequence[Point], ticks: int) -> Iterator[tuple[int, Point]]:
    """The moves from a route's first point, each with its tick from 1 to `ticks`.

    There is one at every tick, and one to every point. With too few ticks, some have several.
    """
    corners = [point for point, _ in groupby(route)]
    # Many pages take the first move only as the start of a drag.
    points = _spread(corners, max(2, ticks, len(corners) - 1))
    for index, point in enumerate(points, 1):
        yield math.ceil(index * ticks / len(points)), point


def _spread(corners: list[Point], count: int) -> list[Point]:
    """`count` points along the lines, as evenly as may be with one on each corner after the first."""
    lines = list(pairwise(corners))
    reached = list(accumulate(math.dist(*line) for line in lines))
    spare, points = count - len(lines), []
    shares = [0, *(round(spare * (length / reached[-1])) for length in reached)]
    for ((x, y), (to_x, to_y)), (before, after) in zip(lines, pairwise(shares), strict=True):
        parts = 1 + after - before
        points += [(x + (to_x - x) * it / parts, y + (to_y - y) * it / parts) for it in range(1, parts)]
        points.append((to_x, to_y))
    return points
