"""An agent that wins fog-maze from the screenshots alone.

    gameeval run fog-maze --agent examples/maze_explorer.py:MazeExplorer

It reads the pixel in the middle of each tile, and remembers what it has seen. It walks to the chest if it
knows where that is, and otherwise to the nearest tile that borders the fog.
"""

from __future__ import annotations

import io
from collections import deque
from typing import TYPE_CHECKING, Literal

from PIL import Image

if TYPE_CHECKING:
    from gameeval import AgentStep

Tile = tuple[int, int]
Kind = Literal["player", "chest", "floor", "wall", "fog"]

# Measured on a screenshot.
COLUMNS, ROWS = 19, 13
TILE_SIZE = 32
FIRST_TILE_MIDDLE = (32, 68)
MOVES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def classify(red: int, green: int, blue: int) -> Kind:
    if green > red + 80:  # the teal cloak
        return "player"
    if red > blue + 120 and green > blue + 80:  # the gold lock, lit or in shadow
        return "chest"
    if red > blue:
        return "floor"
    return "wall" if blue > 95 else "fog"


def read_tiles(png: bytes) -> dict[Tile, Kind]:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    pixels = image.tobytes()
    left, top = FIRST_TILE_MIDDLE
    tiles = {}
    for y in range(ROWS):
        for x in range(COLUMNS):
            start = 3 * ((top + y * TILE_SIZE) * image.width + left + x * TILE_SIZE)
            tiles[x, y] = classify(*pixels[start : start + 3])
    return tiles


class MazeExplorer:
    def __init__(self) -> None:
        self.known: dict[Tile, Kind] = {}

    def start(self, start: object) -> None:
        self.known.clear()

    def act(self, step: AgentStep) -> dict[str, str]:
        tiles = read_tiles(step.observation.png)
        self.known.update({tile: kind for tile, kind in tiles.items() if kind != "fog"})
        player = next(tile for tile, kind in tiles.items() if kind == "player")
        move = self.first_move(player, "chest") or self.first_move(player, "fog")
        return {"type": "control", "name": move} if move else {"type": "wait"}

    def first_move(self, player: Tile, goal: Kind) -> str | None:
        """The first move on a shortest walk to a tile of this kind, by breadth-first search."""
        queue: deque[tuple[Tile, str | None]] = deque([(player, None)])
        seen = {player}
        while queue:
            (x, y), first = queue.popleft()
            for name, (dx, dy) in MOVES.items():
                tile = (x + dx, y + dy)
                kind = self.known.get(tile, "fog")
                if kind == goal:
                    return first or name
                if kind not in ("wall", "fog") and tile not in seen:
                    seen.add(tile)
                    queue.append((tile, first or name))
        return None
