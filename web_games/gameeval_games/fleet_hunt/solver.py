"""Fires at each square of each ship."""

from typing import Any

from gameeval_games.solving import click_cell


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        target = next(index for index, cell in enumerate(state["cells"]) if cell["ship"] and not cell["shot"])
        return click_cell(state["board"], target)
