"""Remembers every room that it has seen, and makes for the nearest key or unexplored doorway."""

from typing import Any

from gameeval_games.fog_maze.solver import Position, find_way, first_move, position_in
from gameeval_games.solving import Tile, neighbours

UNDER_FOG = "?"


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._map: list[list[str]] = []
        self._chest: Tile | None = None

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        self._remember(state)
        start = position_in(state)

        def is_worth_reaching(position: Position) -> bool:
            sees_more = any(self._map[y][x] == UNDER_FOG for _, (x, y) in neighbours(position.tile))
            return sees_more or position.keys != start.keys

        to_chest = find_way(self._map, start, lambda at: at.tile == self._chest) if self._chest else []
        return first_move(to_chest or find_way(self._map, start, is_worth_reaching))

    def _remember(self, state: dict[str, Any]) -> None:
        self._map = self._map or [list(row) for row in state["visible"]]
        for y, row in enumerate(state["visible"]):
            for x, kind in enumerate(row):
                if kind != UNDER_FOG:
                    self._map[y][x] = kind
        if "chest" in state:
            self._chest = (state["chest"]["x"], state["chest"]["y"])
