"""What both players know: the floor plan, how far a torch shines, and when the lasers are on."""

from typing import Any

from gameeval_games.solving import Tile

BEAM_LENGTH = 3
LASER_TURNS_ON = 5
LASER_PERIOD = 8

Pose = tuple[Tile, Tile]  # a guard's place, and the step that he takes next


def tile_of(place: dict[str, Any]) -> Tile:
    return place["x"], place["y"]


class Museum:
    """The part of a level that is on show from the start."""

    def __init__(self, state: dict[str, Any]) -> None:
        kinds = {(x, y): kind for y, row in enumerate(state["map"]) for x, kind in enumerate(row)}
        self.floor = {tile for tile, kind in kinds.items() if kind == "."}
        self.walkable = {tile for tile, kind in kinds.items() if kind in ".*W"}
        self.entry = tile_of(state["entry"])
        lasers = state.get("lasers", [])
        self.period = LASER_PERIOD if lasers else 1
        self._lasers_on: list[set[Tile]] = [set() for _ in range(self.period)]
        for laser in lasers:
            switches = state["turn"] + laser["turnsLeft"]
            comes_on = switches - LASER_TURNS_ON if laser["on"] else switches
            for turn in range(comes_on, comes_on + LASER_TURNS_ON):
                self._lasers_on[turn % self.period].update(map(tile_of, laser["tiles"]))

    def lasers_after(self, turn: int) -> set[Tile]:
        """Where a laser catches a move that is made on this turn."""
        return self._lasers_on[(turn + 1) % self.period]

    def danger(self, pose: Pose, came_from: Tile) -> set[Tile]:
        """Where a guard catches the thief as he steps into `pose`."""
        (x, y), (dx, dy) = pose
        tiles = {came_from, (x, y), (x + dx, y + dy)}
        for side in (-1, 0, 1):
            for reach in range(2, BEAM_LENGTH + 1):
                tile = (x + dx * reach + dy * side, y + dy * reach + dx * side)
                if tile not in self.floor:
                    break
                tiles.add(tile)
        return tiles
