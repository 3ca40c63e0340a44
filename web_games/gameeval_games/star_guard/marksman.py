"""Goes for the most urgent raider, and fires only bolts that will hit a raider."""

from dataclasses import dataclass, field
from math import floor, sin, tau
from typing import Any

from gameeval_games.star_guard.rules import (
    BOLT_SPEED,
    FALL_SPEED,
    LEFT,
    MOVES,
    RIGHT,
    SHIP_SPEED,
    SHIP_Y,
    STEP_TICKS,
    SWAY,
    SWAY_TICKS,
    is_safe,
)

REACH = {"dart": 20, "weaver": 20, "gunner": 22, "flagship": 52, "splitter": 22, "shard": 17, "mirror": 20}
STATION = {"gunner": 120, "flagship": 100}
ENTRY_Y, MUZZLE_Y, HIGHEST_BOLT, LANDING_Y = 20, 408, 48, 440
SCATTER, MIRROR_UNTIL = 60, 190
FREIGHTER_REACH, FREIGHTER_SPEED = 30, 1.5
#: A raider that holds its station counts as one that lands in this many ticks.
STATION_TICKS = 200
CONTROLS = {
    (0, True): "fire",
    (-1, True): "fire-left",
    (1, True): "fire-right",
    (-1, False): "left",
    (1, False): "right",
}


@dataclass
class Raider:
    """A raider on the screen. Times are in ticks from now."""

    kind: str
    lane: float
    age: int
    hull: int
    x: float
    y: float
    side: int = 0
    top: float = ENTRY_Y
    #: When the bolts that are in flight will hit it.
    hits: list[int] = field(default_factory=list)

    def position(self, time: int) -> tuple[int, int]:
        age = self.age + time
        x = (
            self.lane
            + SWAY.get(self.kind, 0) * sin(tau * age / SWAY_TICKS)
            + self.side * min(SCATTER, 2 * age)
        )
        y = min(STATION.get(self.kind, LANDING_Y), self.top + FALL_SPEED.get(self.kind, 2) * age)
        return floor(x + 0.5), floor(y + 0.5)

    @property
    def is_doomed(self) -> bool:
        return len(self.hits) >= self.hull

    def reflects(self, time: int) -> bool:
        return self.kind == "mirror" and self.position(time)[1] < MIRROR_UNTIL

    def meeting_time(self) -> int:
        """When a bolt fired in the next step would reach it."""
        return STEP_TICKS + round(max(0, SHIP_Y - self.y - 16) / (BOLT_SPEED + FALL_SPEED.get(self.kind, 0)))

    def time_left(self) -> float:
        if self.kind in STATION:
            return STATION_TICKS
        # A splitter's shards need time too.
        return (LANDING_Y - self.y) / FALL_SPEED[self.kind] - (120 if self.kind == "splitter" else 0)


def choose_action(state: dict[str, Any]) -> dict[str, Any]:
    """The action for this state. With nothing to shoot at, it uses as much of the schedule as it is given."""
    ship, freighters = state["ship"], state.get("freighters", [])
    raiders = [Raider(**raider) for raider in state["raiders"] if raider]
    for bolt in state["bolts"]:
        if hit := _first_hit(bolt["x"], bolt["y"], raiders, freighters):
            hit[0].hits.append(hit[1])

    def shot(move: int) -> Raider | None:
        if ship["reload"] > 1:
            return None
        hit = _first_hit(min(max(ship["x"] + move * SHIP_SPEED, LEFT), RIGHT), MUZZLE_Y, raiders, freighters)
        return hit[0] if hit and not hit[0].is_doomed else None

    targets = [each for each in raiders if not each.is_doomed and not each.reflects(each.meeting_time() + 24)]
    targets.sort(key=Raider.time_left)

    def cost(move: int) -> tuple[bool, bool, float]:
        struck = shot(move)
        # The last bolt for one raider is fired on the way to the next.
        left = [each for each in targets if each is not struck or len(each.hits) + 1 < each.hull]
        goal = left[0].position(left[0].meeting_time())[0] if left else _waiting_spot(state)
        misses = not targets or struck is not targets[0]
        return (
            not is_safe(ship["x"], move, state["bombs"]),
            misses,
            abs(ship["x"] + move * SHIP_SPEED * STEP_TICKS - goal),
        )

    move = min(MOVES, key=cost)
    name = CONTROLS.get((move, shot(move) is not None))
    return {"type": "control", "name": name} if name else {"type": "wait"}


def _waiting_spot(state: dict[str, Any]) -> float:
    coming = (entry["lane"] for entry in state["schedule"] if entry["due"] > state["time"])
    return float(next(coming, (LEFT + RIGHT) / 2))


def _first_hit(
    x: float, y: float, raiders: list[Raider], freighters: list[dict[str, float]]
) -> tuple[Raider, int] | None:
    """The raider that a bolt will damage, and when. None if it misses, bounces or hits a freighter."""
    near = [each for each in raiders if abs(x - each.lane) <= REACH[each.kind] + SWAY.get(each.kind, SCATTER)]
    for time in range(1, int(y - HIGHEST_BOLT) // BOLT_SPEED + 1):
        y -= BOLT_SPEED
        for freighter in freighters:
            freighter_x = freighter["x"] + FREIGHTER_SPEED * freighter["heading"] * time
            if abs(y - freighter["y"]) <= 16 and abs(x - freighter_x) <= FREIGHTER_REACH:
                return None
        for raider in near:
            if (
                y < raider.y - 16
                or y > raider.y + 2 * time + 17
                or (raider.is_doomed and time >= max(raider.hits))
            ):
                continue
            raider_x, raider_y = raider.position(time)
            if abs(y - raider_y) <= 16 and abs(x - raider_x) <= REACH[raider.kind]:
                return None if raider.reflects(time) else (raider, time)
    return None
