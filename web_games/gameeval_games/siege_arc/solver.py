"""Tries shots on a copy of the rules, and fires the first that hits."""

from typing import Any

from gameeval_games.siege_arc.ballistics import MAX_POWER, Shot, hits, rough_miss

ANGLES = (60, 50, 65, 55, 70, 45)
TICKS_PER_DEGREE = 3
# A shot that would come down further than this from its target is not worth trying.
WIDEST_MISS = 36


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        return next_action(state, state["wind"])


def next_action(state: dict[str, Any], wind: int) -> dict[str, Any]:
    """The turn or the charge that leads to a hit in this wind."""
    shot = _find_shot(state, wind)
    if shot is None:
        # Only the wagon is left, and a wall covers that end of its road.
        return {"type": "wait", "ticks": 60}
    if turn := shot.angle - state["angle"]:
        name = "raise" if turn > 0 else "lower"
        return {"type": "control", "name": name, "ticks": TICKS_PER_DEGREE * abs(turn)}
    return {"type": "control", "name": "charge", "ticks": shot.power}


def _find_shot(state: dict[str, Any], wind: int) -> Shot | None:
    field = state["field"]
    standing = [target for target in state["targets"] if target["standing"]]
    for angle in dict.fromkeys((state["angle"], *ANGLES)):
        turn_ticks = TICKS_PER_DEGREE * abs(angle - state["angle"])
        shots = [Shot(angle, power) for power in range(1, MAX_POWER + 1)]
        for target in standing:
            misses = [
                (rough_miss(field, shot, wind, target, turn_ticks + shot.power), shot) for shot in shots
            ]
            for miss, shot in sorted(misses):
                if miss < WIDEST_MISS and hits(field, shot, wind, target, turn_ticks + shot.power):
                    return shot
    return None
