"""How a ball flies and what it hits: a copy of the rules in ballistics.js."""

from collections.abc import Iterator
from math import cos, pi, sin, sqrt
from typing import Any, NamedTuple

MAX_POWER = 100
FIELD_WIDTH, GROUND_STEP = 640, 8
TARGET_HALF_WIDTH, TARGET_HEIGHT = 13, 22
BALL_RADIUS, BLAST_RADIUS = 4, 12
GRAVITY, WIND_PUSH = 0.12, 0.0015
MOVES_PER_TICK = 3
WAGON_SPEED = 0.25

Field = dict[str, Any]
Target = dict[str, Any]


class Shot(NamedTuple):
    """The settings of the gun."""

    angle: int
    power: int

    @property
    def velocity(self) -> tuple[float, float]:
        speed = sqrt(GRAVITY * (40 + 8 * self.power))
        radians = self.angle * pi / 180
        return speed * cos(radians), -speed * sin(radians)


def course(field: Field, shot: Shot, wind: int) -> Iterator[tuple[int, float, float]]:
    """The tick, x and y after each move of a ball that only the springboard gets in the way of."""
    x, y, spring = field["gun"]["x"], field["gun"]["y"], field["springX"]
    vx, vy = shot.velocity
    tick = 0
    while True:
        tick += 1
        for _ in range(MOVES_PER_TICK):
            vx += wind * WIND_PUSH / MOVES_PER_TICK
            vy += GRAVITY / MOVES_PER_TICK
            x += vx / MOVES_PER_TICK
            y += vy / MOVES_PER_TICK
            if spring is not None and x > spring:
                x, vx = 2 * spring - x, -vx
            yield tick, x, y


def hits(field: Field, shot: Shot, wind: int, target: Target, delay: int) -> bool:
    """Whether a shot that is fired in `delay` ticks will hit the target."""
    for tick, x, y in course(field, shot, wind):
        if not 0 <= x <= FIELD_WIDTH:
            break
        dx = max(0, abs(x - target_x(target, delay + tick)) - TARGET_HALF_WIDTH)
        dy = max(0, y - target["y"], target["y"] - TARGET_HEIGHT - y)
        if dx * dx + dy * dy <= BALL_RADIUS**2 or _is_solid(field, x, y):
            return bool(dx * dx + dy * dy <= BLAST_RADIUS**2)
    return False


def rough_miss(field: Field, shot: Shot, wind: int, target: Target, delay: int) -> float:
    """About how far from the target such a shot would come down, with nothing in its way."""
    vx, vy = shot.velocity
    squared_fall = vy * vy + 2 * GRAVITY * (target["y"] - field["gun"]["y"])
    if squared_fall < 0:
        return FIELD_WIDTH
    ticks = (sqrt(squared_fall) - vy) / GRAVITY
    x: float = field["gun"]["x"] + vx * ticks + wind * WIND_PUSH * ticks**2 / 2
    if field["springX"] is not None and x > field["springX"]:
        x = 2 * field["springX"] - x
    return abs(x - target_x(target, delay + ticks))


def target_x(target: Target, ticks: float) -> float:
    """Where a target will be in so many ticks. A wagon turns round at each end of its road."""
    x: float = target["x"]
    if "road" not in target:
        return x
    start, length = target["road"]["from"], target["road"]["to"] - target["road"]["from"]
    along = (x - start + target["heading"] * WAGON_SPEED * ticks) % (2 * length)
    return float(start + min(along, 2 * length - along))


def _is_solid(field: Field, x: float, y: float) -> bool:
    ground = field["ground"]
    index = min(int(x // GROUND_STEP), len(ground) - 2)
    if y >= ground[index] + (ground[index + 1] - ground[index]) * (x / GROUND_STEP - index):
        return True
    return any(
        wall["left"] <= x <= wall["right"] and wall["top"] <= y <= wall["bottom"] for wall in field["walls"]
    )
