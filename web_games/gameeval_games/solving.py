"""What the bundled solvers share."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Move = TypeVar("Move")

Tile = tuple[int, int]
DIRECTIONS: dict[str, Tile] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def shortest_path(
    start: Node,
    moves: Callable[[Node], Iterable[tuple[Move, Node]]],
    is_goal: Callable[[Node], bool],
) -> list[Move] | None:
    """The fewest moves from `start` to a goal, or None. `moves` gives each move with where it leads."""
    reached_by: dict[Node, tuple[Move, Node] | None] = {start: None}
    frontier = deque([start])
    while frontier:
        node = frontier.popleft()
        if is_goal(node):
            path = []
            while (link := reached_by[node]) is not None:
                move, node = link
                path.append(move)
            return path[::-1]
        for move, following in moves(node):
            if following not in reached_by:
                reached_by[following] = (move, node)
                frontier.append(following)
    return None


def neighbours(tile: Tile) -> list[tuple[str, Tile]]:
    """The four tiles beside `tile`, each with the name of its direction."""
    return [(name, (tile[0] + dx, tile[1] + dy)) for name, (dx, dy) in DIRECTIONS.items()]


def click_cell(board: dict[str, int], index: int, button: str = "left") -> dict[str, int | str]:
    """The action that clicks the middle of a cell, on a board as kit/board.js describes it."""
    row, column = divmod(index, board["columns"])
    x = board["left"] + column * board["cellWidth"] + board["cellWidth"] // 2
    y = board["top"] + row * board["cellHeight"] + board["cellHeight"] // 2
    return {"type": "click", "x": x, "y": y, "button": button}
