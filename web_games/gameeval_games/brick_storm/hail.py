"""Finds a way for the paddle between the hailstones, to a good spot for the next return."""

from math import ceil
from typing import Any, NamedTuple

from gameeval_games.brick_storm.flight import LEFT, MISS, RIGHT, STEP_TICKS, STRIDE, cost_of_return, predict

PADDLE_TOP, PADDLE_SPEED = 444, 7
HAIL_RADIUS, HAIL_SPEED = 7, 3
NARROWING, NARROWEST = 12, 48
#: What a pixel of the paddle's width is worth, in the units of `cost_of_return`.
WIDTH_WORTH = 1


class Paddle(NamedTuple):
    x: float
    width: float


class Dodger:
    def __init__(self) -> None:
        #: The moves still to make, each -1, 0 or 1.
        self._moves: list[int] = []
        self._planned_for: object = None

    def way(self, state: dict[str, Any]) -> float:
        """How far to the right the paddle should go in the next step."""
        # New hail, a change of width and a new ball each call for a new plan.
        situation = [stone["x"] for stone in state["hail"]], state["paddle"]["width"], state["balls"]
        if not self._moves or situation != self._planned_for:
            self._moves, self._planned_for = _plan(state), situation
        return STRIDE * self._moves.pop(0)


def _plan(state: dict[str, Any]) -> list[int]:
    """The moves up to and including the step in which the ball comes down."""
    flight = predict(state)
    landings = [(ceil((PADDLE_TOP - stone["y"]) / HAIL_SPEED), stone["x"]) for stone in state["hail"]]
    routes: dict[Paddle, list[int]] = {Paddle(**state["paddle"]): []}
    for start in range(0, max(1, flight.ticks), STEP_TICKS):
        ticks = min(STEP_TICKS, flight.ticks - start)
        due = [(tick - start, x) for tick, x in landings if start < tick <= start + ticks]
        following: dict[Paddle, list[int]] = {}
        # Of two routes to one spot, the one that moves early is kept: it has time left for new hail.
        for move in (0, -1, 1):
            for paddle, moves in routes.items():
                after = _slide(paddle, move, ticks, due)
                if after not in following:
                    following[after] = [*moves, move]
        routes = following

    def cost(paddle: Paddle) -> float:
        returning = cost_of_return(flight, paddle.x, paddle.width / 2)
        return (2 * MISS if returning is None else returning) - WIDTH_WORTH * paddle.width

    return routes[min(routes, key=cost)]


def _slide(paddle: Paddle, move: int, ticks: int, landings: list[tuple[int, float]]) -> Paddle:
    """The paddle after some ticks of one move. `landings` has the tick and the x of each hailstone."""

    def x_after(tick: int) -> float:
        return min(
            max(paddle.x + move * PADDLE_SPEED * tick, LEFT + paddle.width / 2), RIGHT - paddle.width / 2
        )

    hits = sum(abs(x - x_after(tick)) <= paddle.width / 2 + HAIL_RADIUS for tick, x in landings)
    return Paddle(x_after(ticks), max(NARROWEST, paddle.width - NARROWING * hits))
