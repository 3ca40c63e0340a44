"""Searches for a way to the flag, with a copy of the rules in hero.js."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Any, NamedTuple

STEP_TICKS, RUN_SPEED = 6, 4
LENIENCE_TICKS, PLANK_TICKS = 5, 30
JUMP_SPEED, BOUNCE_SPEED = 10, 13
BELOW_EVERY_CLIFF = 410
SEARCH_LIMIT = 50_000
CONTROLS = {"right": (1, False), "jump-right": (1, True), "stand": (0, False), "jump": (0, True)}
FOOTHOLDS = ("cliff", "plank", "raft", "spring")
OTHER_TILE = {"pink": "green", "green": "pink"}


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
    #: The kind of tile that holds the hero up, on a course with tiles.
    solid: str | None


class Solver:
    def __init__(self, task: str) -> None:
        self._plan: dict[Hero, str] = {}

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        course = [Box(**box) for box in state["course"]]
        footing = state["hero"]["footing"]
        hero = read_hero(state, course[footing] if footing >= 0 else None)
        if hero not in self._plan:
            self._plan = {} if state["hurt"] else search(hero, course, touching(course[-1]))
        return {"type": "control", "name": self._plan.get(hero, "stand")}


def read_hero(state: dict[str, Any], footing: Box | None) -> Hero:
    """The hero of a state, with `footing` underfoot."""
    now = state["hero"]
    jumping = now["stood"], now["mayJump"], now["wantsJump"], now["jumpHeld"]
    return Hero(state["time"], now["x"], now["y"], now["vy"], footing, *jumping, now.get("solid"))


def touching(box: Box) -> Callable[[Hero], bool]:
    """The goal of touching `box`."""
    return lambda hero: box.touches(hero.x, hero.y, hero.time)


def search(start: Hero, course: list[Box], is_goal: Callable[[Hero], bool]) -> dict[Hero, str]:
    """The control to use at each moment of a way to a goal, last first. It is empty if there is no way."""
    reached_by: dict[Hero, tuple[Hero, str]] = {}
    tried: set[Hero] = set()
    frontier = [(0.0, 0, start)]
    while frontier and len(reached_by) < SEARCH_LIMIT:
        hero = heappop(frontier)[2]
        if is_goal(hero):
            plan = {}
            while hero != start:
                hero, name = reached_by[hero]
                plan[hero] = name
            return plan
        near = [box for box in course if box.x - 60 < hero.x < box.x + box.width + box.range + 60]
        for name, (move, jump) in CONTROLS.items():
            after = _step(hero, move, jump, near)
            if after is not None and (situation := _situation(after, near)) not in tried:
                tried.add(situation)
                reached_by[after] = hero, name
                heappush(frontier, (after.time - 2 * after.x / RUN_SPEED, len(reached_by), after))
    return {}


def _situation(hero: Hero, near: list[Box]) -> Hero:
    """What a search need try only once.

    Swapping tiles is a detour, and a search would try every way of idling before it. So on a course with
    tiles, the time counts only near something that moves or snaps.
    """
    if hero.solid is None or any(box.range or box.kind == "plank" for box in near):
        return hero
    return hero._replace(time=0, stood=0)


def _step(hero: Hero, move: int, jump: bool, boxes: list[Box]) -> Hero | None:
    """The hero one step later, or None if that would cost a life."""
    time, x, y, vy, footing, stood, may_jump, wants_jump, jump_held, solid = hero
    for _ in range(STEP_TICKS):
        time += 1
        wants_jump = LENIENCE_TICKS if jump and not jump_held else max(0, wants_jump - 1)
        jump_held = jump
        if wants_jump and may_jump:
            vy, wants_jump, may_jump = -JUMP_SPEED, 0, 0
            solid = solid and OTHER_TILE[solid]

        carried = footing.left(time) - footing.left(time - 1) if footing else 0
        ahead = x + carried + move * RUN_SPEED
        if not any(box.kind == "cliff" and box.touches(ahead, y, time) for box in boxes):
            x = ahead

        before = y
        vy += 2 if vy < 0 and not jump else 0.5
        y += vy
        touched = [box for box in boxes if box.touches(x, y, time)]
        footing = next((b for b in touched if b.kind in (*FOOTHOLDS, solid) and before <= b.y), None)
        if footing and footing.kind == "spring":
            y, vy, footing, stood, may_jump = footing.y, -BOUNCE_SPEED, None, 0, 0
        elif footing:
            y, vy, stood, may_jump = footing.y, 0, stood + 1, LENIENCE_TICKS
        else:
            stood, may_jump = 0, max(0, may_jump - 1)

        snaps_plank = footing is not None and footing.kind == "plank" and stood >= PLANK_TICKS
        if snaps_plank or y > BELOW_EVERY_CLIFF or any(b.kind in ("spikes", "roof", "crab") for b in touched):
            return None
    return Hero(time, x, y, vy, footing, stood, may_jump, wants_jump, jump_held, solid)
