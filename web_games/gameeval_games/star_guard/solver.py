"""Fires all the time, leads the most urgent raider, and looks ahead to keep clear of bombs.

Where there are freighters, firing all the time would hit them, so the marksman plays instead.
"""

from math import sin, tau
from typing import Any

from gameeval_games.star_guard import marksman
from gameeval_games.star_guard.rules import (
    BOLT_SPEED,
    FALL_SPEED,
    SHIP_SPEED,
    SHIP_Y,
    STEP_TICKS,
    SWAY,
    SWAY_TICKS,
    is_safe,
)

CONTROLS = {0: "fire", -1: "fire-left", 1: "fire-right"}
#: Raiders that hold their station are put off until no other is below this height.
STATION_URGENCY = 130


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if "freighters" in state:
            return marksman.choose_action(state)
        x, target = state["ship"]["x"], _choose_target(state)

        def cost(move: int) -> tuple[bool, float]:
            return not is_safe(x, move, state["bombs"]), abs(x + move * SHIP_SPEED * STEP_TICKS - target)

        return {"type": "control", "name": CONTROLS[min(CONTROLS, key=cost)]}


def _choose_target(state: dict[str, Any]) -> float:
    def survives(raider: dict[str, Any]) -> bool:
        hits = [
            bolt
            for bolt in state["bolts"]
            if bolt["y"] > raider["y"] and abs(bolt["x"] - _meeting_x(raider, bolt["y"])) <= 18
        ]
        return bool(len(hits) < raider["hull"])

    if raiders := list(filter(survives, state["raiders"])):
        urgent = max(raiders, key=lambda each: each["y"] if each["kind"] in FALL_SPEED else STATION_URGENCY)
        return _meeting_x(urgent, SHIP_Y + BOLT_SPEED * STEP_TICKS)
    coming = (entry["lane"] for entry in state["schedule"] if entry["due"] > state["time"])
    return float(next(coming, state["ship"]["x"]))


def _meeting_x(raider: dict[str, Any], bolt_y: float) -> float:
    """Where the raider will be when a bolt now at `bolt_y` reaches its height."""
    ticks = max(0, bolt_y - raider["y"] - 16) / (BOLT_SPEED + FALL_SPEED.get(raider["kind"], 0))
    return float(
        raider["lane"] + SWAY.get(raider["kind"], 0) * sin(tau * (raider["age"] + ticks) / SWAY_TICKS)
    )
