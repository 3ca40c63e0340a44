"""Works out a layout of its own from which pegs the wires join, and drags each peg to its place in that."""

from collections.abc import Iterator
from itertools import product
from math import inf
from typing import Any

from gameeval_games.wire_tangle.layout import layouts
from gameeval_games.wire_tangle.solver import Point, drag_home, points_of

MIDDLE = (320, 260)


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._homes: list[Point] | None = None

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        pegs = points_of(state["pegs"])
        if self._homes is None:
            self._homes = next((homes for homes in _answers(state) if _is_direct(pegs, homes)), pegs)
        return drag_home(pegs, self._homes)


def _answers(state: dict[str, Any]) -> Iterator[list[Point]]:
    """Each layout, flipped every way."""
    # The order of the wires tells how the puzzle was made, so it is discarded.
    wires = sorted((a, b) for a, b in state["wires"])
    for places in layouts(len(state["pegs"]), wires, state.get("reach", inf)):
        for across, down in product((1, -1), repeat=2):
            yield [(MIDDLE[0] + round(across * at.real), MIDDLE[1] + round(down * at.imag)) for at in places]


def _is_direct(pegs: list[Point], homes: list[Point]) -> bool:
    """Whether one move a peg is enough, because no peg has to step aside for another."""
    pegs = list(pegs)
    while pegs != homes:
        drag = drag_home(pegs, homes)
        index = pegs.index((drag["x"], drag["y"]))
        pegs[index] = (drag["toX"], drag["toY"])
        if pegs[index] != homes[index]:
            return False
    return True
