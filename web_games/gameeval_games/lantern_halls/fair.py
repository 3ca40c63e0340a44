"""Charts what it sees, looks round for the gaps in its chart, and walks to the nearest that is left."""

import math
from typing import Any

from gameeval_games.lantern_halls.solver import (
    DOOR,
    FLOOR,
    GLIMPSED,
    GROUND,
    THINGS,
    Action,
    Walker,
    middle,
    tiles_along,
    turn,
)
from gameeval_games.solving import Tile, neighbours

LOOKING_DISTANCE = 3.2
# In degrees. It is less than the view's width, to keep clear of its edges.
LOOKING_WIDTH = 76


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._chart: dict[Tile, str] = {}
        # Pairs of where it stood and what it turned to see.
        self._tried: set[tuple[Tile, Tile]] = set()

    def act(self, state: dict[str, Any]) -> Action:
        self._remember(state)
        walker = Walker(state, self._chart)
        if route := walker.errand():
            return walker.follow(route)
        gaps = self._gaps(walker)
        return self._look(walker, gaps) or self._explore(walker, gaps)

    def _remember(self, state: dict[str, Any]) -> None:
        for x, y, kind in state["visible"]:
            if kind != GLIMPSED or self._chart.get((x, y), DOOR) not in GROUND + THINGS:
                self._chart[x, y] = kind
        self._chart[int(state["player"]["x"]), int(state["player"]["y"])] = FLOOR

    def _gaps(self, walker: Walker) -> set[Tile]:
        """The tiles beside a passable one that it has only glimpsed, or not seen at all."""
        near = {other for tile in walker.passable for _, other in neighbours(tile)}
        return {tile for tile in near if self._chart.get(tile, GLIMPSED) == GLIMPSED}

    def _look(self, walker: Walker, gaps: set[Tile]) -> Action | None:
        """The turn that brings most of the gaps nearby into view, if there are any."""
        angles = {gap: walker.angle_to(gap) for gap in gaps if self._could_see(walker, gap)}
        if not angles:
            return None
        views = [
            {
                gap: (angle - left) % 360
                for gap, angle in angles.items()
                if (angle - left) % 360 <= LOOKING_WIDTH
            }
            for left in sorted(angles.values())
        ]
        view = max(views, key=len)
        self._tried |= {(walker.tile, gap) for gap in view}
        left = angles[min(view, key=view.__getitem__)]
        return turn((left + max(view.values()) / 2 + 180) % 360 - 180)

    def _could_see(self, walker: Walker, gap: Tile) -> bool:
        if (walker.tile, gap) in self._tried or math.dist(walker.point, middle(gap)) > LOOKING_DISTANCE:
            return False
        between = tiles_along(walker.point, middle(gap)) - {gap}
        return all(self._chart.get(tile, FLOOR) in GROUND for tile in between)

    def _explore(self, walker: Walker, gaps: set[Tile]) -> Action:
        def has_gap_beside(tile: Tile) -> bool:
            return any(other in gaps and (tile, other) not in self._tried for _, other in neighbours(tile))

        route = walker.route(has_gap_beside)
        return walker.follow(route) if route else {"type": "wait"}
