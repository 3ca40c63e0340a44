"""Fires at the square that is likeliest to hold a ship.

There are too many fleets to list. So each berth gets a weight, the chance that a ship lies in it, and the
weights are scaled in turn to fit each thing that is known (iterative proportional fitting).
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from gameeval_games.fleet_hunt.chart import Berth, Chart
from gameeval_games.solving import click_cell

ROUNDS = 6
# What a new count from radar is worth, as a chance of a hit.
WORTH_OF_A_COUNT = 0.2


@dataclass
class Fact:
    """The weights of some berths, by their numbers, add up to between `least` and `most`.

    A berth that is listed twice counts twice.
    """

    berths: list[int]
    least: float
    most: float
    scale: float = 1.0

    def fit(self, weights: list[float]) -> None:
        total = sum(map(weights.__getitem__, self.berths))
        if total == 0:
            return
        # An earlier round's scaling is taken back, since other facts may have made it needless.
        factor = min(max(total / self.scale, self.least), self.most) / total
        if abs(factor - 1) > 0.01:
            self.scale *= factor
            for berth in set(self.berths):
                weights[berth] *= factor


class FairPlayer:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        chart = Chart(state)
        worth = _chances(chart)
        for line in chart.uncounted_lines:
            for cell in line & worth.keys():
                worth[cell] += WORTH_OF_A_COUNT
        # Rounding leaves ties to the order of the cells, not to the last bits of a sum.
        return click_cell(state["board"], max(sorted(worth), key=lambda cell: round(worth[cell], 6)))


def _chances(chart: Chart) -> dict[int, float]:
    """For each untried cell that may hold a ship, about how likely that is."""
    berths = [berth for length in sorted(set(chart.afloat)) for berth in chart.berths(length)]
    covering: dict[int, list[int]] = defaultdict(list)
    for number, berth in enumerate(berths):
        for cell in berth:
            covering[cell].append(number)
    facts = _facts(chart, berths, covering)
    weights = [len(chart.afloat) / len(berths)] * len(berths)
    for _ in range(ROUNDS):
        for fact in facts:
            fact.fit(weights)
    return {
        cell: sum(weights[number] for number in numbers)
        for cell, numbers in covering.items()
        if cell not in chart.shots
    }


def _facts(chart: Chart, berths: list[Berth], covering: dict[int, list[int]]) -> list[Fact]:
    def entering(cells: set[int]) -> list[int]:
        return [number for cell in sorted(cells) for number in covering.get(cell, [])]

    in_block: dict[int, list[int]] = defaultdict(list)
    for number, berth in enumerate(berths):
        for block in chart.blocks(berth):
            in_block[block].append(number)
    return [
        *(
            Fact([number for number, berth in enumerate(berths) if len(berth) == length], ships, ships)
            for length, ships in sorted(Counter(chart.afloat).items())
        ),
        *(Fact(numbers, 0, 1) for numbers in in_block.values()),
        *(Fact(entering(line), left, left) for line, left in chart.counted_lines),
        *(Fact(sorted(set(entering(ring))), 1, len(chart.afloat)) for ring in chart.rings),
        *(Fact(covering[fire], 1, 1) for fire in sorted(chart.fires)),
    ]
