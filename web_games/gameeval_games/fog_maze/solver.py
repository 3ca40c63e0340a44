"""Walks the shortest way to the chest."""

from typing import Any

from gameeval_games.solving import Tile, neighbours, shortest_path


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        def moves(tile: Tile) -> list[tuple[str, Tile]]:
            return [(name, (x, y)) for name, (x, y) in neighbours(tile) if state["map"][y][x] in ".+"]

        player = (state["player"]["x"], state["player"]["y"])
        chest = (state["chest"]["x"], state["chest"]["y"])
        path = shortest_path(player, moves, lambda tile: tile == chest)
        return {"type": "control", "name": path[0]} if path else {"type": "wait"}
