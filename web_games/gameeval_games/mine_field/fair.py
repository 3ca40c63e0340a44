"""Digs only what one number, or two together, prove safe. Then it flags the mines if the task wants that."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from gameeval_games.mine_field.rules import counted_by, weight_of
from gameeval_games.solving import click_cell

Layout = frozenset[int]


class Clue(NamedTuple):
    """The undecided cells that a number counts, and each way of putting its other mines on them."""

    cells: frozenset[int]
    layouts: list[Layout]


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._safe: set[int] = set()
        self._mines: set[int] = set()

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        covered = {cell for cell, square in enumerate(state["cells"]) if not square["open"]}
        self._safe.add(state["start"])
        while not self._safe & covered and self._deduce(state, covered - self._mines):
            pass
        if safe := self._safe & covered:
            return click_cell(state["board"], min(safe))
        # No field needs a guess, so what is left is mined, even where no number counts it.
        return click_cell(state["board"], min(covered - set(state["flags"])), "right")

    def _deduce(self, state: dict[str, Any], undecided: set[int]) -> bool:
        """Decide some cells, and say whether there were any."""
        clues = list(self._clues(state, undecided))
        return self._learn(clues) or self._learn(list(_compared(clues)))

    def _clues(self, state: dict[str, Any], undecided: set[int]) -> Iterator[Clue]:
        for cell, number in enumerate(state["visible"]["numbers"]):
            if not number:
                continue
            around = counted_by(state, cell)
            if cells := undecided.intersection(around):
                total = number - sum(weight_of(state, mine) for mine in self._mines.intersection(around))
                weights = {other: weight_of(state, other) for other in cells}
                yield Clue(frozenset(cells), _layouts(weights, total))

    def _learn(self, clues: list[Clue]) -> bool:
        before = len(self._safe) + len(self._mines)
        for cells, layouts in clues:
            self._safe |= cells.difference(*layouts)
            self._mines |= cells.intersection(*layouts)
        return len(self._safe) + len(self._mines) > before


def _layouts(weights: dict[int, int], total: int) -> list[Layout]:
    """Each set of the cells whose weights add up to `total`."""
    return [
        frozenset(mines)
        for count in range(total + 1)
        for mines in combinations(weights, count)
        if sum(weights[mine] for mine in mines) == total
    ]


def _compared(clues: list[Clue]) -> Iterator[Clue]:
    """Each clue again for each that it overlaps, with only the layouts that the other allows."""
    for clue in clues:
        for other in clues:
            if other is not clue and (shared := clue.cells & other.cells):
                allowed = {layout & shared for layout in other.layouts}
                yield Clue(clue.cells, [layout for layout in clue.layouts if layout & shared in allowed])
