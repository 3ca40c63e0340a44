"""Aims as the solver does, for a wind that explains where each shot so far has burst."""

from itertools import takewhile
from typing import Any

from gameeval_games.siege_arc.ballistics import Field, Shot, course
from gameeval_games.siege_arc.solver import next_action

STRONGEST_WIND = 6


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._winds = list(range(-STRONGEST_WIND, STRONGEST_WIND + 1))

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if "wind" in state:
            return next_action(state, state["wind"])
        if last := state["lastShot"]:
            self._winds = [wind for wind in self._winds if _explains(state["field"], wind, last)]
        return next_action(state, self._winds[len(self._winds) // 2])


def _explains(field: Field, wind: int, last: dict[str, int]) -> bool:
    """Whether this wind would bring the ball to the pixel at which it burst, in the tick in which it did."""
    moves = course(field, Shot(last["angle"], last["power"]), wind)
    return any(
        tick == last["ticks"] and abs(x - last["x"]) < 1 and abs(y - last["y"]) < 1
        for tick, x, y in takewhile(lambda move: move[0] <= last["ticks"], moves)
    )
