"""Walks the shortest way to the chest, by way of the keys and levers that it takes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from gameeval_games.solving import Tile, neighbours, shortest_path

KEYS = "bg"
LEVER = "L"
OTHER_GATE = {"1": "2", "2": "1"}


class Position(NamedTuple):
    """Where the explorer is, the letters of the keys in hand, and the kind of gate that is open."""

    tile: Tile
    keys: frozenset[str]
    raised: str


def position_in(state: dict[str, Any]) -> Position:
    gear = state.get("gear", {"keys": "", "raised": "1"})
    return Position((state["player"]["x"], state["player"]["y"]), frozenset(gear["keys"]), gear["raised"])


def find_way(
    rows: Sequence[Sequence[str]], start: Position, is_goal: Callable[[Position], bool]
) -> list[str]:
    """The fewest moves to a goal on the map `rows`, or none if there is no way."""

    def moves(position: Position) -> Iterator[tuple[str, Position]]:
        tile, keys, raised = position
        for name, (x, y) in neighbours(tile):
            kind = rows[y][x]
            if kind == LEVER:
                yield name, Position(tile, keys, OTHER_GATE[raised])
            elif kind in KEYS:
                yield name, Position((x, y), keys | {kind}, raised)
            elif kind in (".", "+", raised) or kind.lower() in keys:
                yield name, Position((x, y), keys, raised)

    return shortest_path(start, moves, is_goal) or []


def first_move(path: list[str]) -> dict[str, Any]:
    return {"type": "control", "name": path[0]} if path else {"type": "wait"}


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        chest = (state["chest"]["x"], state["chest"]["y"])
        return first_move(find_way(state["map"], position_in(state), lambda at: at.tile == chest))
