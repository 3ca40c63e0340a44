"""Plays the solution that the package records for the level."""

from typing import Any

from gameeval_games.puzzlescript.index import read_index, task_id
from gameeval_games.puzzlescript.package import solutions


def solution(game: str, task: str) -> list[str]:
    """The controls that win a task of the game with this name in the pack."""
    facts = read_index()[game]
    [level] = [level for level in facts["levels"] if task_id(level) == task]
    recording = solutions(facts["folder"])[level["position"]]
    # A few recordings press the action key in a game that has none.
    moves = [move for move in recording if move != "action" or move in facts["buttons"]]
    return moves[: level["moves"]]


class Solver:
    def __init__(self, task: str) -> None:
        self._task = task
        self._moves: list[str] | None = None

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if self._moves is None:
            self._moves = solution(state["game"], self._task)
        if state["busy"] or not self._moves:
            return {"type": "wait"}
        return {"type": "control", "name": self._moves.pop(0)}
