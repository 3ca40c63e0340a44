"""What a number counts, as in rules.js."""

from typing import Any

TOUCHING = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1) if across or down]
KNIGHT_MOVES = [(across, down) for across in range(-2, 3) for down in range(-2, 3) if abs(across * down) == 2]


def counted_by(state: dict[str, Any], cell: int) -> list[int]:
    """The cells whose mines the number on `cell` counts."""
    columns, rows = state["board"]["columns"], state["board"]["rows"]
    row, column = divmod(cell, columns)
    return [
        (row + down) * columns + column + across
        for across, down in (KNIGHT_MOVES if state.get("knightMoves") else TOUCHING)
        if 0 <= column + across < columns and 0 <= row + down < rows
    ]


def weight_of(state: dict[str, Any], cell: int) -> int:
    """What a mine on `cell` counts as."""
    is_dark = sum(divmod(cell, state["board"]["columns"])) % 2 == 1
    return 2 if is_dark and state.get("darkCountsTwice") else 1
