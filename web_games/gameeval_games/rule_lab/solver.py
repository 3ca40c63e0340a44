"""Goes straight to the exam, and copies the machine's verdicts."""

from typing import Any

from gameeval_games.solving import click_cell


def sit_exam(state: dict[str, Any], verdicts: list[bool]) -> dict[str, Any]:
    """The next click that starts the exam, answers it with `verdicts`, or hands it in."""
    layout = state["layout"]
    if state["phase"] == "bench":
        return click_cell(layout["startExam"], 0)
    for index, (answer, verdict) in enumerate(zip(state["answers"], verdicts, strict=True)):
        if answer != verdict:
            row, column = divmod(index, 2)
            return click_cell(layout["answers"][column], 2 * row + (0 if verdict else 1))
    return click_cell(layout["handIn"], 0)


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        return sit_exam(state, state["verdicts"])
