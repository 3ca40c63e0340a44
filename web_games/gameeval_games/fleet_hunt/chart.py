"""The sea as a player knows it, and the berths in which a ship may still lie."""

from functools import cache
from typing import Any

Berth = tuple[int, ...]


class Chart:
    """What the screen shows of the sea. A cell is its number in reading order."""

    def __init__(self, state: dict[str, Any]) -> None:
        visible = state["visible"]
        self.side: int = state["board"]["columns"]
        self.afloat: list[int] = visible["afloat"]
        self.shots = {cell for cell, square in enumerate(state["cells"]) if square["shot"]}
        hits = {cell for cell in self.shots if state["cells"][cell]["ship"]}
        wrecks = set(visible["wrecks"])
        # The hits on ships that are still afloat.
        self.fires = hits - wrecks
        # Where no ship afloat can be.
        self._empty = {*visible["islands"], *(self.shots - hits), *_surroundings(self.side, tuple(wrecks))}

        # Each ring holds a square of some ship that has not been hit yet.
        self.rings: list[set[int]] = []
        for sounding in visible["soundings"]:
            steps = _steps_from(self.side, sounding["cell"])
            self._empty.update(cell for cell, count in enumerate(steps) if count < sounding["distance"])
            ring = {cell for cell, count in enumerate(steps) if count == sounding["distance"]}
            if not ring & hits:
                self.rings.append(ring)

        # Each counted line has the number of its ship squares that have not been hit yet.
        self.counted_lines: list[tuple[set[int], int]] = []
        self.uncounted_lines: list[set[int]] = []
        rows, columns = visible["tallies"]["rows"], visible["tallies"]["columns"]
        area = self.side**2
        lines = [set(range(row * self.side, (row + 1) * self.side)) for row in range(len(rows))]
        lines += [set(range(column, area, self.side)) for column in range(len(columns))]
        for line, tally in zip(lines, rows + columns, strict=True):
            if tally is None:
                self.uncounted_lines.append(line)
            elif left := tally - len(line & hits):
                self.counted_lines.append((line - hits, left))
            else:
                self._empty |= line - hits

    def berths(self, length: int) -> list[Berth]:
        """Where one ship of this length could lie, taken by itself."""
        short_lines = [(line, left) for line, left in self.counted_lines if left < length]
        return [
            berth
            for berth, beside in _all_berths(self.side, length)
            if self._empty.isdisjoint(berth)
            and self.fires.isdisjoint(beside)
            and not self.fires.issuperset(berth)
            and all(len(line.intersection(berth)) <= left for line, left in short_lines)
        ]

    def blocks(self, berth: Berth) -> frozenset[int]:
        """The squares of 2 by 2 cells that a berth enters. Two ships touch exactly if they share one."""
        return _blocks(self.side, berth)


@cache
def _all_berths(side: int, length: int) -> list[tuple[Berth, set[int]]]:
    """Every straight run of cells, with the cells that touch it."""
    starts = [(line, along) for line in range(side) for along in range(side - length + 1)]
    across = [tuple(line * side + along + step for step in range(length)) for line, along in starts]
    down = [tuple((along + step) * side + line for step in range(length)) for line, along in starts]
    return [(berth, _surroundings(side, berth) - set(berth)) for berth in across + down]


def _surroundings(side: int, cells: tuple[int, ...]) -> set[int]:
    """`cells`, and all that touch them."""
    return {
        row * side + column
        for cell in cells
        for row in range(max(0, cell // side - 1), min(side, cell // side + 2))
        for column in range(max(0, cell % side - 1), min(side, cell % side + 2))
    }


@cache
def _blocks(side: int, berth: Berth) -> frozenset[int]:
    """Each block is named by its top left cell."""
    return frozenset(
        row * side + column
        for cell in berth
        for row in (cell // side - 1, cell // side)
        for column in (cell % side - 1, cell % side)
        if 0 <= row < side - 1 and 0 <= column < side - 1
    )


@cache
def _steps_from(side: int, start: int) -> list[int]:
    return [abs(cell // side - start // side) + abs(cell % side - start % side) for cell in range(side**2)]
