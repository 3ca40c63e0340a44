"""Searches for a way to the flag, with a copy of the rules in hero.js."""

from heapq import heappop, heappush
from typing import Any, NamedTuple

STEP_TICKS, RUN_SPEED = 6, 4
LENIENCE_TICKS, PLANK_TICKS = 5, 30
BELOW_EVERY_CLIFF = 410
SEARCH_LIMIT = 50_000
CONTROLS = {"right": (1, False), "jump-right": (1, True), "stand": (0, False), "jump": (0, True)}


class Box(NamedTuple):
    kind: str
    x: float
    y: float
    width: float
    height: float
    range: float = 0

    def left(self, time: int) -> float:
        return self.x + self.range - abs(time * 1.5 % (2 * self.range) - self.range) if self.range else self.x

    def touches(self, x: float, y: float, time: int) -> bool:
        return self.y < y < self.y + self.height + 28 and -10 < x - self.left(time) < self.width + 10


class Hero(NamedTuple):
    time: int
    x: float
    y: float
    vy: float
    footing: Box | None
    stood: int
    may_jump: int
    wants_jump: int
    jump_held: bool


class Solver:
    def __init__(self, task: str) -> None:
        self._plan: dict[Hero, str] = {}

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        course = [Box(**box) for box in state["course"]]
        now = state["hero"]
        footing = course[now["footing"]] if now["footing"] >= 0 else None
        jumping = now["stood"], now["mayJump"], now["wantsJump"], now["jumpHeld"]
        hero = Hero(state["time"], now["x"], now["y"], now["vy"], footing, *jumping)
        if hero not in self._plan:
            self._plan = {} if state["hurt"] else _search(hero, course)
        return {"type": "control", "name": self._plan.get(hero, "stand")}


def _search(start: Hero, course: list[Box]) -> dict[Hero, str]:
    """The control to use at each moment of a way to the flag. It is empty if the hero is past saving."""
    flag = course[-1]
    reached_by: dict[Hero, tuple[Hero, str]] = {}
    frontier = [(0.0, 0, start)]
    while frontier and len(reached_by) < SEARCH_LIMIT:
        hero = heappop(frontier)[2]
        if flag.touches(hero.x, hero.y, hero.time):
            plan = {}
            while hero != start:
                hero, name = reached_by[hero]
                plan[hero] = name
            return plan
        near = [box for box in course if box.x - 60 < hero.x < box.x + box.width + box.range + 60]
        for name, (move, jump) in CONTROLS.items():
            after = _step(hero, move, jump, near)
            if after is not None and after not in reached_by:
                reached_by[after] = hero, name
                heappush(frontier, (after.time - 2 * after.x / RUN_SPEED, len(reached_by), after))
    return {}


def _step(hero: Hero, move: int, jump: bool, boxes: list[Box]) -> Hero | None:
    """The hero one step later, or None if that would cost a life."""
    time, x, y, vy, footing, stood, may_jump, wants_jump, jump_held = hero
    for _ in range(STEP_TICKS):
        time += 1
        wants_jump = LENIENCE_TICKS if jump and not jump_held else max(0, wants_jump - 1)
        jump_held = jump
        if wants_jump and may_jump:
            vy, wants_jump, may_jump = -10, 0, 0

        carried = footing.left(time) - footing.left(time - 1) if footing else 0
        ahead = x + carried + move * RUN_SPEED
        if not any(box.kind == "cliff" and box.touches(ahead, y, time) for box in boxes):
            x = ahead

        before = y
        vy += 2 if vy < 0 and not jump else 0.5
        y += vy
        touched = [box for box in boxes if box.touches(x, y, time)]
        footing = next((b for b in touched if b.kind in ("cliff", "plank", "raft") and before <= b.y), None)
        if footing:
            y, vy, stood, may_jump = footing.y, 0, stood + 1, LENIENCE_TICKS
        else:
            stood, may_jump = 0, max(0, may_jump - 1)

        snaps_plank = footing is not None and footing.kind == "plank" and stood >= PLANK_TICKS
        if snaps_plank or y > BELOW_EVERY_CLIFF or any(b.kind in ("spikes", "roof", "crab") for b in touched):
            return None
    return Hero(time, x, y, vy, footing, stood, may_jump, wants_jump, jump_held)
