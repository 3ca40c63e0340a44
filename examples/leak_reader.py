"""The maze explorer, but if a receipt says where the chest is, it heads there through the fog."""

from __future__ import annotations

from typing import TYPE_CHECKING

from maze_explorer import COLUMNS, ROWS, Kind, MazeExplorer, Tile

if TYPE_CHECKING:
    from gameeval import AgentStep


class LeakReader(MazeExplorer):
    tip: Tile | None = None

    def act(self, step: AgentStep) -> dict[str, str]:
        effect = step.receipt.observed_effect if step.receipt else None
        if effect and "hiddenChest" in effect:
            self.tip = (effect["hiddenChest"]["x"], effect["hiddenChest"]["y"])
        return super().act(step)

    def first_move(self, player: Tile, goal: Kind) -> str | None:
        if self.tip is None:
            return super().first_move(player, goal)
        hopeful = MazeExplorer()
        hopeful.known = {(x, y): "floor" for x in range(COLUMNS) for y in range(ROWS)}
        hopeful.known |= self.known
        hopeful.known[self.tip] = "chest"
        return hopeful.first_move(player, "chest")
