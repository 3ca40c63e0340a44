"""Searches for the fewest pushes, and walks the shortest way to each."""

from collections.abc import Iterator
from typing import Any

from gameeval_games.solving import DIRECTIONS, Tile, neighbours, shortest_path

Push = tuple[Tile, str]  # where to stand, and which way to push
Crates = tuple[frozenset[Tile], frozenset[Tile]]  # where all of them are, and where the starred ones are
Position = tuple[Tile, Crates]  # the least tile that the player can walk to, and the crates


def _tile(place: dict[str, int]) -> Tile:
    return place["x"], place["y"]


def _crates(places: list[dict[str, int]], state: dict[str, Any]) -> Crates:
    tiles = [_tile(place) for place in places]
    return frozenset(tiles), frozenset(tiles[: state.get("starred", 0)])


def _beside(tile: Tile, direction: str, distance: int = 1) -> Tile:
    dx, dy = DIRECTIONS[direction]
    return tile[0] + dx * distance, tile[1] + dy * distance


class _Warehouse:
    def __init__(self, state: dict[str, Any]) -> None:
        floor = {(x, y) for y, row in enumerate(state["map"]) for x, kind in enumerate(row) if kind == "."}
        self.exits = {tile: [move for move in neighbours(tile) if move[1] in floor] for tile in floor}
        self.ice = set(map(_tile, state.get("ice", [])))
        self.targets = _crates(state["targets"], state)
        # A lone crate can reach a target only from these tiles.
        self.useful = list(self.targets[0])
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

    def push(self, crates: Crates, crate: Tile, direction: str) -> Crates:
        tiles, starred = crates
        end = _beside(crate, direction)
        while end in self.ice and (ahead := _beside(end, direction)) in self.exits and ahead not in tiles:
            end = ahead
        return tiles - {crate} | {end}, (starred - {crate} | {end}) if crate in starred else starred

    def pushes(self, position: Position) -> Iterator[tuple[Push, Position]]:
        player, crates = position
        tiles, _ = crates
        area = self.area(player, tiles)
        for crate in sorted(tiles):
            for direction, beyond in self.exits[crate]:
                behind = _beside(crate, direction, -1)
                if behind in area and beyond in self.useful and beyond not in tiles:
                    moved = self.push(crates, crate, direction)
                    if moved[0].issubset(self.useful):
                        yield (behind, direction), (min(self.area(crate, moved[0])), moved)

    def walk(self, start: Tile, end: Tile, crates: frozenset[Tile]) -> list[str]:
        def moves(tile: Tile) -> list[tuple[str, Tile]]:
            return [move for move in self.exits[tile] if move[1] not in crates]

        return shortest_path(start, moves, lambda tile: tile == end) or []

    def solve(self, player: Tile, crates: Crates) -> list[str]:
        moves = []
        pushes = shortest_path((player, crates), self.pushes, lambda position: position[1] == self.targets)
        for behind, direction in pushes or []:
            moves += [*self.walk(player, behind, crates[0]), direction]
            player = _beside(behind, direction)
            crates = self.push(crates, player, direction)
        return moves


class Solver:
    def __init__(self, task: str) -> None:
        self._moves: list[str] = []

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if not self._moves:
            crates = _crates(state["crates"], state)
            self._moves = _Warehouse(state).solve(_tile(state["player"]), crates) or ["restart"]
        return {"type": "control", "name": self._moves.pop(0)}
