"""Digs every safe square, then flags the mines if the task still wants that."""

from typing import Any

from gameeval_games.mine_field.rules import counted_by
from gameeval_games.solving import click_cell


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        board, cells = state["board"], state["cells"]

        def distance(a: int, b: int) -> int:
            (row_a, column_a), (row_b, column_b) = divmod(a, board["columns"]), divmod(b, board["columns"])
            return int(max(abs(row_a - row_b), abs(column_a - column_b)))

        mines = [index for index, cell in enumerate(cells) if cell["mine"]]
        safe = [index for index, cell in enumerate(cells) if not cell["mine"] and not cell["open"]]
        if not safe:
            return click_cell(board, next(mine for mine in mines if mine not in state["flags"]), "right")

        def priority(index: int) -> tuple[bool, int]:
            # A square that counts no mine opens its neighbours for nothing, so those go first.
            return any(cells[other]["mine"] for other in counted_by(state, index)), distance(
                index, state["start"]
            )

        return click_cell(board, min(safe, key=priority))
