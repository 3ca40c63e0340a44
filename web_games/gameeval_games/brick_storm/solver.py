"""Plays the ball ahead, with a copy of the rules in game.js, and picks the return that breaks most."""

from collections.abc import Iterator
from math import copysign, hypot, sqrt
from typing import Any, NamedTuple

from gameeval_games.solving import Tile

LEFT, TOP, RIGHT = 20, 48, 620
WALL_TOP, BRICK_WIDTH, BRICK_HEIGHT = 118, 60, 22
PADDLE_LINE, BALL_RADIUS = 438, 6
STEP_TICKS, STRIDE = 6, 42
LEAST_LEAN, MOST_LEAN = 0.12, 0.72
RETURNS_AHEAD = 3
LONGEST_FLIGHT = 600


class Flight(NamedTuple):
    """The ball as it comes down to the paddle, the wall that it leaves, and how long it took."""

    x: float
    y: float
    vx: float
    vy: float
    wall: dict[Tile, str]
    ticks: int = 0


class Solver:
    def __init__(self, task: str) -> None:
        self._target: float | None = None

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if not state["served"]:
            self._target = None
            return {"type": "control", "name": "serve"}

        rows = enumerate(state["wall"])
        wall = {(x, y): kind for y, row in rows for x, kind in enumerate(row) if kind != "."}
        flight = _fly(Flight(**state["ball"], wall=wall))
        paddle, half = state["paddle"]["x"], state["paddle"]["width"] / 2
        if self._target is None:
            self._target = _best_return(flight, paddle, half, RETURNS_AHEAD)[1]
        way = self._target - paddle
        if flight.ticks <= STEP_TICKS:
            self._target = None
        name = "stay" if abs(way) < STRIDE / 2 else "right" if way > 0 else "left"
        return {"type": "control", "name": name}


def _best_return(flight: Flight, paddle: float, half: float, depth: int) -> tuple[float, float]:
    """The least cost of the next returns, in bricks left and time spent, and the first spot to go to."""
    if depth == 0:
        return len(flight.wall), paddle
    speed = hypot(flight.vx, flight.vy)
    options = []
    for spot in _reachable(paddle, half, flight.ticks):
        offset = (flight.x - spot) / (half + BALL_RADIUS)
        if abs(offset) < 0.95:
            lean = copysign(max(LEAST_LEAN, MOST_LEAN * abs(offset)), offset or flight.vx)
            following = _fly(flight._replace(vx=speed * lean, vy=-speed * sqrt(1 - lean * lean)))
            # Bricks broken now count for a little more than those broken later.
            cost = following.ticks / 25 + len(following.wall) / 4
            options.append((cost + _best_return(following, spot, half, depth - 1)[0], spot))
    return min(options, default=(1000, flight.x))


def _reachable(paddle: float, half: float, ticks: int) -> Iterator[float]:
    strides = max(0, ticks - 1) // STEP_TICKS
    for count in range(-strides, strides + 1):
        spot = paddle + STRIDE * count
        if LEFT + half - STRIDE / 2 < spot < RIGHT - half + STRIDE / 2:
            yield min(max(spot, LEFT + half), RIGHT - half)


def _fly(start: Flight) -> Flight:
    x, y, vx, vy = start[:4]
    wall = dict(start.wall)
    ticks = 0
    while (vy < 0 or y < PADDLE_LINE) and ticks < LONGEST_FLIGHT:
        ticks += 1
        if _strikes(wall, x + vx + copysign(BALL_RADIUS, vx), y):
            vx = -vx
        else:
            x += vx
        if _strikes(wall, x, y + vy + copysign(BALL_RADIUS, vy)):
            vy = -vy
        else:
            y += vy
    return Flight(x, y, vx, vy, wall, ticks)


def _strikes(wall: dict[Tile, str], x: float, y: float) -> bool:
    if not LEFT <= x < RIGHT or y < TOP:
        return True
    column, row = int((x - LEFT) // BRICK_WIDTH), int((y - WALL_TOP) // BRICK_HEIGHT)
    kind = wall.get((column, row))
    if kind == "H":
        wall[column, row] = "h"
    elif kind:
        reach = (-1, 0, 1) if kind == "L" else (0,)
        for tile in [(column + dx, row + dy) for dx in reach for dy in reach]:
            if wall.get(tile, "S") != "S":
                del wall[tile]
    return kind is not None
