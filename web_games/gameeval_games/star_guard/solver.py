"""Fires all the time, leads the most urgent raider, and looks ahead to keep clear of bombs."""

from math import sin, tau
from typing import Any

LEFT, RIGHT = 32, 608
SHIP_Y, SHIP_SPEED, SHIP_REACH = 420, 5, 16
BOLT_SPEED, BOMB_SPEED = 12, 4
STEP_TICKS, SWAY_TICKS = 6, 240
STEPS_AHEAD = 4
CONTROLS = {0: "fire", -1: "fire-left", 1: "fire-right"}
SWAY = {"weaver": 50, "flagship": 70}
FALL_SPEED = {"dart": 1.6, "weaver": 1.3}
#: Raiders that hold their station are put off until no other is below this height.
STATION_URGENCY = 130


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        x, target = state["ship"]["x"], _choose_target(state)

        def cost(move: int) -> tuple[bool, float]:
            return not _is_safe(x, move, state["bombs"]), abs(x + move * SHIP_SPEED * STEP_TICKS - target)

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


def _is_safe(x: float, move: int, bombs: list[dict[str, float]], step: int = 0) -> bool:
    """Whether the ship can make this move and then go on dodging."""
    for tick in range(step * STEP_TICKS + 1, (step + 1) * STEP_TICKS + 1):
        x = min(max(x + move * SHIP_SPEED, LEFT), RIGHT)
        for bomb in bombs:
            is_level = abs(bomb["y"] + BOMB_SPEED * tick - SHIP_Y) <= 12
            if is_level and abs(bomb["x"] + bomb["drift"] * tick - x) <= SHIP_REACH:
                return False
    return step == STEPS_AHEAD or any(_is_safe(x, following, bombs, step + 1) for following in CONTROLS)
