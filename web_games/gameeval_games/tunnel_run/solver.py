"""Steers to the gem if there is time, and otherwise to the nearest lane that passes the next gate."""

from typing import Any

STEP_TICKS = 10  # one step moves the ship one lane
GEM, HURDLE, WALL = "*_#"
DOORS = "cv"


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        return {"type": "control", "name": _choose(state["lane"], state["nextGate"], state.get("color"))}


def _choose(lane: int, gate: dict[str, Any] | None, color: str | None) -> str:
    if gate is None:
        return "straight"
    steps = gate["ticksAway"] // STEP_TICKS
    pieces = {shift: gate["lanes"][(lane + shift) % len(gate["lanes"])] for shift in range(-steps, steps + 1)}
    barred = {WALL, *DOORS} - {color}
    # A hurdle takes a step of its own, for the jump.
    options = [
        shift
        for shift, piece in pieces.items()
        if piece not in barred and abs(shift) + (piece == HURDLE) <= steps
    ]
    shift = min(options, key=lambda option: (pieces[option] != GEM, abs(option)), default=0)
    if shift != 0:
        return "left" if shift < 0 else "right"
    return "jump" if pieces[0] == HURDLE and steps == 1 else "straight"
