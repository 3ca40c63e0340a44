"""Plays the ball ahead, and picks the return that breaks most."""

from typing import Any

from gameeval_games.brick_storm.flight import STEP_TICKS, STRIDE, best_return, predict
from gameeval_games.brick_storm.hail import Dodger


class Solver:
    def __init__(self, task: str) -> None:
        self._target: float | None = None
        self._dodger = Dodger()

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if not state["served"]:
            self._target = None
            return {"type": "control", "name": "serve"}
        way = self._dodger.way(state) if "hail" in state else self._way(state)
        name = "stay" if abs(way) < STRIDE / 2 else "right" if way > 0 else "left"
        return {"type": "control", "name": name}

    def _way(self, state: dict[str, Any]) -> float:
        """How far to the right the paddle should go."""
        flight = predict(state)
        paddle, half = state["paddle"]["x"], state["paddle"]["width"] / 2
        if self._target is None:
            self._target = best_return(flight, paddle, half)[1]
        way: float = self._target - paddle
        if flight.ticks <= STEP_TICKS:
            self._target = None
        return way
