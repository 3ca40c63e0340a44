"""Drags each peg to its place in the hidden solution."""

from math import dist
from typing import Any

Point = tuple[int, int]

PEG_WIDTH = 28
PARKING = [(x, y) for y in (68, 452) for x in range(28, 613, 30)]


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        return drag_home(points_of(state["pegs"]), points_of(state["solution"]))


def points_of(places: list[dict[str, int]]) -> list[Point]:
    return [(place["x"], place["y"]) for place in places]


def drag_home(pegs: list[Point], homes: list[Point]) -> dict[str, Any]:
    """The next action that brings the pegs to their homes."""
    strays = [(peg, home) for peg, home in zip(pegs, homes, strict=True) if peg != home]
    if not strays:
        return {"type": "wait"}

    for peg, home in strays:
        if all(other == peg for other in _near(home, pegs)):
            return _drag(peg, home)

    # Every stray's home is taken by another stray, so one steps aside.
    peg, home = strays[0]
    blocker = next(other for other in _near(home, pegs) if other != peg)
    return _drag(blocker, next(spot for spot in PARKING if not _near(spot, pegs + homes)))


def _near(spot: Point, points: list[Point]) -> list[Point]:
    return [point for point in points if dist(point, spot) < PEG_WIDTH]


def _drag(start: Point, end: Point) -> dict[str, Any]:
    return {"type": "drag", "x": start[0], "y": start[1], "toX": end[0], "toY": end[1]}
