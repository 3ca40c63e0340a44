"""Aims as the solver does, for a wind that explains where its shots have burst."""

from itertools import takewhile
from typing import Any

from gameeval_games.siege_arc.ballistics import Field, Shot, course
from gameeval_games.siege_arc.solver import next_action

WINDS = range(-6, 7)


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._winds = list(WINDS)
        self._has_fired = False

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if "wind" in state:
            return next_action(state, state["wind"])
        if self._has_fired:
            self._learn(state)
        action = next_action(state, self._guess)
        self._has_fired = action.get("name") == "charge"
        return action

    @property
    def _guess(self) -> int:
        return self._winds[len(self._winds) // 2]

    def _learn(self, state: dict[str, Any]) -> None:
        last = state["lastShot"]
        if not last["hit"]:
            self._winds.remove(self._guess)
        self._winds = [wind for wind in self._winds if _explains(state["field"], wind, last)]
        if last["hit"] and state["windShifts"]:
            self._winds = list(WINDS)


def _explains(field: Field, wind: int, last: dict[str, int]) -> bool:
    """Whether this wind would bring the ball to the pixel at which it burst, in the tick in which it did."""
    moves = course(field, Shot(last["angle"], last["power"]), wind)
    return any(
        tick == last["ticks"] and abs(x - last["x"]) < 1 and abs(y - last["y"]) < 1
        for tick, x, y in takewhile(lambda move: move[0] <= last["ticks"], moves)
    )
