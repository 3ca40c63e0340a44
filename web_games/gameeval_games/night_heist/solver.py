"""Knows every guard's round and where the gem is, and searches over place and time for the quickest theft."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any

from gameeval_games.solving import DIRECTIONS, Tile, neighbours, shortest_path

STEPS = {name[0]: step for name, step in DIRECTIONS.items()}
BEAM_LENGTH = 3
TURNS_AHEAD = 100

Moment = tuple[Tile, int, bool]  # where the thief is, the turn, and whether he has the gem


def _tile(place: dict[str, int]) -> Tile:
    return place["x"], place["y"]


def _beam(floor: set[Tile], guard: Tile, facing: Tile) -> Iterator[Tile]:
    (x, y), (dx, dy) = guard, facing
    yield x + dx, y + dy
    for side in (-1, 0, 1):
        for reach in range(2, BEAM_LENGTH + 1):
            tile = (x + dx * reach + dy * side, y + dy * reach + dx * side)
            if tile not in floor:
                break
            yield tile


def _poses(guard: dict[str, Any], turn: int) -> list[tuple[Tile, Tile]]:
    """One round of a guard's places and facings, beginning with the present one."""
    done = turn % len(guard["round"])
    steps = [STEPS[letter] for letter in guard["round"][done:] + guard["round"][:done]]
    places = accumulate(
        steps, lambda at, step: (at[0] + step[0], at[1] + step[1]), initial=_tile(guard["pose"])
    )
    return list(zip(places, steps, strict=False))


def _plan(state: dict[str, Any]) -> list[str]:
    kinds = {(x, y): kind for y, row in enumerate(state["map"]) for x, kind in enumerate(row)}
    floor = {tile for tile, kind in kinds.items() if kind == "."}
    walkable = {tile for tile, kind in kinds.items() if kind in ".*W"}
    gem = next(_tile(safe) for safe in state["safes"] if safe["contents"]["gem"])
    entry = _tile(state["entry"])
    rounds = [_poses(guard, state["turn"]) for guard in state["guards"]]

    @cache
    def unseen(turn: int) -> set[Tile]:
        tiles = set(walkable)
        for poses in rounds:
            place, facing = poses[(turn + 1) % len(poses)]
            tiles -= {poses[turn % len(poses)][0], place, *_beam(floor, place, facing)}
        return tiles

    def moves(moment: Moment) -> Iterator[tuple[str, Moment]]:
        tile, turn, has_gem = moment
        for name, target in [*neighbours(tile), ("stay", tile)]:
            opens = target == gem and not has_gem
            end = tile if opens else target
            if turn < TURNS_AHEAD and end in unseen(turn):
                yield name, (end, turn + 1, has_gem or opens)

    start: Moment = (_tile(state["player"]), 0, state["hasGem"])
    return shortest_path(start, moves, lambda moment: moment[2] and moment[0] == entry) or []


class Solver:
    def __init__(self, task: str) -> None:
        self._moves: dict[int, str] = {}

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        turn = state["turn"]
        if turn not in self._moves:
            self._moves = dict(enumerate(_plan(state), start=turn))
        return {"type": "control", "name": self._moves.get(turn, "stay")}
