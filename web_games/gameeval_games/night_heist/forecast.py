"""Imagines how the guards may walk on, from how they have been seen to walk."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from gameeval_games.night_heist.rules import Museum, Pose, tile_of
from gameeval_games.solving import DIRECTIONS, Tile

# The odds of a guard going straight on, turning aside and turning back, by the dot product of his two steps.
TURN_ODDS = {1: 8, 0: 2, -1: 1}
# Rounds are fixed, so a turn that was seen at some place will be taken there again.
SEEN_ODDS = 25

# A set of tiles is the bits of a number, so that a step from all of them at once is four shifts.
ROW = 20


def bits_of(tiles: Iterable[Tile]) -> int:
    return sum({1 << (y * ROW + x) for x, y in tiles})


def spread(tiles: int) -> int:
    """These tiles and those beside them."""
    return tiles | tiles << 1 | tiles >> 1 | tiles << ROW | tiles >> ROW


class Future(NamedTuple):
    """For each turn after this one: what the guards cover, and what they might if any turned another way."""

    covered: list[int]
    threatened: list[int]


class _Stride(NamedTuple):
    pose: Pose
    covered: int


class Forecaster:
    def __init__(self, museum: Museum) -> None:
        self._random = Random(0)
        # A guard's strides from each pose, each as many times as its odds.
        self._strides: defaultdict[Pose, list[_Stride]] = defaultdict(list)
        self._threatened: defaultdict[Pose, int] = defaultdict(int)
        for x, y in sorted(museum.floor):
            steps = [(dx, dy) for dx, dy in DIRECTIONS.values() if (x + dx, y + dy) in museum.floor]
            for dx, dy in steps:
                before = ((x + dx, y + dy), (-dx, -dy))
                for step in steps:
                    after = ((x, y), step)
                    stride = _Stride(after, bits_of(museum.danger(after, came_from=before[0])))
                    self._strides[before] += [stride] * TURN_ODDS[-dx * step[0] - dy * step[1]]
                    self._threatened[before] |= stride.covered

    def futures(self, visible: dict[str, Any], count: int, turns: int) -> list[Future]:
        """`count` ways that the next `turns` may go for the guards on show."""
        crosses = bits_of(map(tile_of, visible["crosses"]))
        guards = [self._observe(guard, crosses) for guard in visible["guards"]]
        return [self._imagine(guards, turns) for _ in range(count if guards else 1)]

    def _observe(self, guard: dict[str, Any], crosses: int) -> list[_Stride]:
        """The strides that the crosses leave open for a guard. Mostly there is one, and it is remembered."""
        strides = self._strides[tile_of(guard), DIRECTIONS[guard["facing"]]]
        fitting = [stride for stride in strides if not stride.covered & ~crosses]
        if len(set(fitting)) == 1:
            strides += [fitting[0]] * SEEN_ODDS
        return fitting

    def _imagine(self, guards: list[list[_Stride]], turns: int) -> Future:
        future = Future([0] * turns, [0] * turns)
        for strides in guards:
            pose = self._random.choice(strides).pose
            for turn in range(turns):
                future.threatened[turn] |= self._threatened[pose]
                pose, covered = self._random.choice(self._strides[pose])
                future.covered[turn] |= covered
        return future
