"""Searches for the fewest pushes, and walks the shortest way to each."""

from collections.abc import Iterator
from typing import Any

from gameeval_games.solving import DIRECTIONS, Tile, neighbours, shortest_path

Push = tuple[Tile, str]  # where to stand, and which way to push
Position = tuple[Tile, frozenset[Tile]]  # the least tile that the player can walk to, and the crates


def _tile(place: dict[str, int]) -> Tile:
    return place["x"], place["y"]


def _beside(tile: Tile, direction: str, distance: int = 1) -> Tile:
    dx, dy = DIRECTIONS[direction]
    return tile[0] + dx * distance, tile[1] + dy * distance


class _Warehouse:
    def __init__(self, state: dict[str, Any]) -> None:
        floor = {(x, y) for y, row in enumerate(state["map"]) for x, kind in enumerate(row) if kind == "."}
        self.exits = {tile: [move for move in neighbours(tile) if move[1] in floor] for tile in floor}
        self.targets = frozenset(map(_tile, state["targets"]))
        # A lone crate can reach a target only from these tiles.
        self.useful = list(self.targets)
        for tile in self.useful:
            for direction, source in self.exits[tile]:
                if _beside(source, direction) in floor and source not in self.useful:
                    self.useful.append(source)

    def area(self, player: Tile, crates: frozenset[Tile]) -> set[Tile]:
        tiles, queue = {player}, [player]
        for tile in queue:
            for _, following in self.exits[tile]:
                if following not in tiles and following not in crates:
                    tiles.add(following)
                    queue.append(following)
        return tiles

    def pushes(self, position: Position) -> Iterator[tuple[Push, Position]]:
        player, crates = position
        area = self.area(player, crates)
        for crate in sorted(crates):
            for direction, beyond in self.exits[crate]:
                behind = _beside(crate, direction, -1)
                if behind in area and beyond in self.useful and beyond not in crates:
                    moved = crates - {crate} | {beyond}
                    yield (behind, direction), (min(self.area(crate, moved)), moved)

    def walk(self, start: Tile, end: Tile, crates: frozenset[Tile]) -> list[str]:
        def moves(tile: Tile) -> list[tuple[str, Tile]]:
            return [move for move in self.exits[tile] if move[1] not in crates]

        return shortest_path(start, moves, lambda tile: tile == end) or []

    def solve(self, player: Tile, crates: frozenset[Tile]) -> list[str]:
        moves = []
        pushes = shortest_path((player, crates), self.pushes, lambda position: position[1] == self.targets)
        for behind, direction in pushes or []:
            moves += [*self.walk(player, behind, crates), direction]
            player = _beside(behind, direction)
            crates = crates - {player} | {_beside(player, direction)}
        return moves


class Solver:
    def __init__(self, task: str) -> None:
        self._moves: list[str] = []

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if not self._moves:
            crates = frozenset(map(_tile, state["crates"]))
            self._moves = _Warehouse(state).solve(_tile(state["player"]), crates) or ["restart"]
        return {"type": "control", "name": self._moves.pop(0)}
