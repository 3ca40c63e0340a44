"""Knows every guard's round and where the gem is, and searches over place and time for the quickest theft."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any

from gameeval_games.night_heist.rules import Museum, Pose, tile_of
from gameeval_games.solving import DIRECTIONS, Tile, neighbours, shortest_path

STEPS = {name[0]: step for name, step in DIRECTIONS.items()}
TURNS_AHEAD = 180

Moment = tuple[Tile, int, int]  # where the thief is, the turn, and how many of his stops he has opened


def _poses(guard: dict[str, Any], turn: int) -> list[Pose]:
    """One round of a guard's places and facings, beginning with the present one."""
    done = turn % len(guard["round"])
    steps = [STEPS[letter] for letter in guard["round"][done:] + guard["round"][:done]]
    places = accumulate(
        steps, lambda at, step: (at[0] + step[0], at[1] + step[1]), initial=tile_of(guard["pose"])
    )
    return list(zip(places, steps, strict=False))


def _stops(state: dict[str, Any]) -> list[Tile]:
    """What is still to be opened, in order: the safe with the gem or the key, and any vault."""
    stops = [safe for safe in state["safes"] if safe["contents"].get("gem") or safe["contents"].get("key")]
    if "vault" in state:
        stops.append(state["vault"])
    return [tile_of(stop) for stop in stops if not stop["open"]]


def _plan(state: dict[str, Any]) -> list[str]:
    museum = Museum(state)
    stops = _stops(state)
    rounds = [_poses(guard, state["turn"]) for guard in state["guards"]]

    @cache
    def unseen(turn: int) -> set[Tile]:
        tiles = museum.walkable - museum.lasers_after(state["turn"] + turn)
        for poses in rounds:
            tiles -= museum.danger(poses[(turn + 1) % len(poses)], came_from=poses[turn % len(poses)][0])
        return tiles

    def moves(moment: Moment) -> Iterator[tuple[str, Moment]]:
        tile, turn, opened = moment
        for name, target in [*neighbours(tile), ("stay", tile)]:
            opens = opened < len(stops) and target == stops[opened]
            end = tile if opens else target
            if turn < TURNS_AHEAD and end in unseen(turn):
                yield name, (end, turn + 1, opened + opens)

    start: Moment = (tile_of(state["player"]), 0, 0)
    return shortest_path(start, moves, lambda now: now[2] == len(stops) and now[0] == museum.entry) or []


class Solver:
    def __init__(self, task: str) -> None:
        self._moves: dict[int, str] = {}

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        turn = state["turn"]
        if turn not in self._moves:
            self._moves = dict(enumerate(_plan(state), start=turn))
        return {"type": "control", "name": self._moves.get(turn, "stay")}
