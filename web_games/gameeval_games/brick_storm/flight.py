"""The flight of the ball, by a copy of the rules in game.js, and the search for the best return."""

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
GUST, SPEED_IN_WIND = 1 / 16, 8
#: The cost of a return that loses the ball.
MISS = 1000


class Flight(NamedTuple):
    """The ball as it comes down to the paddle, the wall that it leaves, and how long it took."""

    x: float
    y: float
    vx: float
    vy: float
    wall: dict[Tile, str]
    ticks: int = 0
    wind: int = 0


def predict(state: dict[str, Any]) -> Flight:
    """How the ball of this state will come down."""
    rows = enumerate(state["wall"])
    wall = {(x, y): kind for y, row in rows for x, kind in enumerate(row) if kind != "."}
    return _fly(Flight(**state["ball"], wall=wall, wind=state.get("wind", 0)))


def best_return(
    flight: Flight, paddle: float, half: float, depth: int = RETURNS_AHEAD
) -> tuple[float, float]:
    """The least cost of the next returns, in bricks left and time spent, and the first spot to go to."""
    if depth == 0:
        return len(flight.wall), paddle
    spots = _reachable(paddle, half, flight.ticks)
    options = [
        (cost, spot) for spot in spots if (cost := cost_of_return(flight, spot, half, depth)) is not None
    ]
    return min(options, default=(MISS, flight.x))


def cost_of_return(flight: Flight, spot: float, half: float, depth: int = RETURNS_AHEAD) -> float | None:
    """The least cost of the next returns if the paddle waits at `spot`, or None if it would miss there."""
    offset = (flight.x - spot) / (half + BALL_RADIUS)
    if abs(offset) >= 0.95:
        return None
    speed = SPEED_IN_WIND if flight.wind else hypot(flight.vx, flight.vy)
    lean = copysign(max(LEAST_LEAN, MOST_LEAN * abs(offset)), offset or flight.vx)
    following = _fly(flight._replace(vx=speed * lean, vy=-speed * sqrt(1 - lean * lean), wind=-flight.wind))
    # Bricks broken now count for a little more than those broken later.
    cost = following.ticks / 25 + len(following.wall) / 4
    return cost + best_return(following, spot, half, depth - 1)[0]


def _reachable(paddle: float, half: float, ticks: int) -> Iterator[float]:
    strides = max(0, ticks - 1) // STEP_TICKS
    for count in range(-strides, strides + 1):
        spot = paddle + STRIDE * count
        if LEFT + half - STRIDE / 2 < spot < RIGHT - half + STRIDE / 2:
            yield min(max(spot, LEFT + half), RIGHT - half)


def _fly(start: Flight) -> Flight:
    x, y, vx, vy = start[:4]
    wall = dict(start.wall)
    ticks, fastest = 0, MOST_LEAN * SPEED_IN_WIND
    while (vy < 0 or y < PADDLE_LINE) and ticks < LONGEST_FLIGHT:
        ticks += 1
        if start.wind:
            vx = min(max(vx + start.wind * GUST, -fastest), fastest)
        if _strikes(wall, x + vx + copysign(BALL_RADIUS, vx), y):
            vx = -vx
        else:
            x += vx
        if _strikes(wall, x, y + vy + copysign(BALL_RADIUS, vy)):
            vy = -vy
        else:
            y += vy
    return Flight(x, y, vx, vy, wall, ticks, start.wind)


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
