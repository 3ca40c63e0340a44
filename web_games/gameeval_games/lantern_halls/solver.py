"""Walks to the nearest thing that it can reach, and at last to the exit."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from gameeval_games.solving import Tile, neighbours, shortest_path

Action = dict[str, Any]
Point = tuple[float, float]
# The kind of each tile, as in tiles.js.
Chart = Mapping[Tile, str]

FLOOR, GLIMPSED, ARCH, DOOR, EXIT = ".", ",", "+", "=", "X"
GROUND, THINGS = FLOOR + GLIMPSED + ARCH, "rby*$"
PIXELS_PER_DEGREE, TICKS_PER_TILE = 3, 12
# A little more than the body's radius.
CLEARANCE = 0.3
# In tiles of a route. Few straight lines are longer.
LOOKAHEAD = 12


def middle(tile: Tile) -> Point:
    return tile[0] + 0.5, tile[1] + 0.5


def tiles_along(start: Point, end: Point, margin: float = 0) -> set[Tile]:
    """The tiles that a square touches on its way along a line. It is twice `margin` wide."""
    parts = math.ceil(math.dist(start, end) * 8) + 1
    shares = [part / parts for part in range(1, parts + 1)]
    points = [(start[0] + (end[0] - start[0]) * it, start[1] + (end[1] - start[1]) * it) for it in shares]
    offsets = {-margin, margin}
    return {(int(x + dx), int(y + dy)) for x, y in points for dx in offsets for dy in offsets}


class Walker:
    """The player at one moment, on a chart that may have gaps."""

    def __init__(self, state: dict[str, Any], chart: Chart) -> None:
        player = state["player"]
        self.point: Point = (player["x"], player["y"])
        self.tile: Tile = (int(player["x"]), int(player["y"]))
        self._heading: float = player["heading"]
        self._chart = chart
        doors = DOOR + "".join(state["keys"]).upper() + (EXIT if state["exitOpen"] else "")
        passable = GROUND + THINGS + doors
        self.passable = {tile for tile, kind in chart.items() if kind in passable}

    def errand(self) -> list[Tile] | None:
        """The way out, or else the way to the nearest thing."""
        way_out = self.route(lambda tile: self._chart[tile] == EXIT)
        return way_out or self.route(lambda tile: self._chart[tile] in THINGS)

    def route(self, is_goal: Callable[[Tile], bool]) -> list[Tile] | None:
        """The tiles from here to the nearest goal, both included."""

        def moves(tile: Tile) -> list[tuple[Tile, Tile]]:
            return [(other, other) for _, other in neighbours(tile) if other in self.passable]

        path = shortest_path(self.tile, moves, is_goal)
        return None if path is None else [self.tile, *path]

    def follow(self, route: list[Tile]) -> Action:
        """Face the furthest tile of a route that is in a straight line from here, or walk to it."""
        straight = (tile for tile in reversed(route[1:LOOKAHEAD]) if self._can_walk_to(tile))
        # Off the middle of a tile, even the next one may be round a corner. The body slides round that.
        target = next(straight, route[min(1, len(route) - 1)])
        length, angle = math.dist(self.point, middle(target)), self.angle_to(target)
        if abs(math.radians(angle)) * length > 0.1:
            return turn(angle)
        return {"type": "key", "keys": ["w"], "ticks": max(1, round(length * TICKS_PER_TILE))}

    def angle_to(self, tile: Tile) -> float:
        """How many degrees to the right the middle of a tile is, from -180 to 180."""
        x, y = middle(tile)
        bearing = math.degrees(math.atan2(x - self.point[0], self.point[1] - y))
        return (bearing - self._heading + 180) % 360 - 180

    def _can_walk_to(self, tile: Tile) -> bool:
        return tiles_along(self.point, middle(tile), CLEARANCE) <= self.passable


def turn(degrees: float) -> Action:
    """The drag that turns so far to the right."""
    pixels = round(degrees * PIXELS_PER_DEGREE)
    x = 320 - pixels // 2
    return {"type": "drag", "x": x, "y": 240, "toX": x + pixels, "toY": 240, "ticks": 3}


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> Action:
        chart = {(x, y): kind for y, row in enumerate(state["map"]) for x, kind in enumerate(row)}
        walker = Walker(state, chart)
        route = walker.errand()
        return walker.follow(route) if route else {"type": "wait"}
