"""Crosses one gap at a time: runs to the edge, watches whatever moves, and then searches for a way over."""

from dataclasses import dataclass, field
from typing import Any

from gameeval_games.cliff_hopper.solver import Box, Hero, read_hero, search, touching

#: How far a crab or a raft goes in one step.
PATROL_STRIDE = 9
#: From this near the end of a cliff, the screen shows the next.
EDGE = 44


@dataclass
class Patrol:
    """A crab or a raft, and what watching it has shown."""

    box: Box
    heading: int = 0
    #: Where it turned, by the way that it was heading.
    turns: dict[int, float] = field(default_factory=dict)

    def is_near(self, box: Box) -> bool:
        return (box.kind, box.y) == (self.box.kind, self.box.y) and abs(box.x - self.box.x) <= PATROL_STRIDE

    def follow(self, box: Box) -> None:
        moved = box.x - self.box.x
        if self.heading and moved != self.heading * PATROL_STRIDE:
            self.turns[self.heading] = (self.box.x + box.x + self.heading * PATROL_STRIDE) / 2
            self.heading = -self.heading
        elif abs(moved) == PATROL_STRIDE:
            self.heading = 1 if moved > 0 else -1
        self.box = box

    @property
    def is_known(self) -> bool:
        return len(self.turns) == 2

    def route(self) -> Box:
        return self.box._replace(x=self.turns[-1], range=self.turns[1] - self.turns[-1])


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._patrols: list[Patrol] = []
        #: The controls still to use, last first.
        self._plan: list[str] = []

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        boxes = [Box(**box) for box in state["visible"]]
        # What moves at 1.5 pixels a tick is drawn half a pixel to the right at every odd tick.
        rounding = state["time"] % 2 / 2
        moving = [box._replace(x=box.x - rounding) for box in boxes if box.kind in ("crab", "raft")]
        self._patrols = [self._follow(box) for box in moving]
        if state["hurt"]:
            self._plan = []
        elif not self._plan:
            course = [box for box in boxes if box.kind not in ("crab", "raft", "gem")]
            course += [patrol.route() for patrol in self._patrols if patrol.is_known]
            self._plan = list(self._next_leg(state, course).values())
        return {"type": "control", "name": self._plan.pop() if self._plan else "stand"}

    def _follow(self, box: Box) -> Patrol:
        for patrol in self._patrols:
            if patrol.is_near(box):
                patrol.follow(box)
                return patrol
        return Patrol(box)

    def _next_leg(self, state: dict[str, Any], course: list[Box]) -> dict[Hero, str]:
        """A way to the flag, the edge or the next cliff. It is empty while there is more to watch."""
        x = state["hero"]["x"]
        cliffs = [box for box in course if box.kind == "cliff" and x < box.x + box.width + 10]
        if state["hero"]["footing"] < 0 or not cliffs:
            return {}
        here = cliffs[0]
        hero, end = read_hero(state, here), here.x + here.width
        for box in course:
            if box.kind == "flag" and box.x < end:
                return search(hero, course, touching(box))
        if x < end - EDGE or len(cliffs) == 1:
            edge = max(end - EDGE, x + 1)
            return search(hero, course, lambda then: then.x >= edge and _can_rest(then, here, course))
        ahead = cliffs[1]
        if any(not patrol.is_known and patrol.box.x < ahead.x + ahead.width for patrol in self._patrols):
            return {}
        return search(hero, course, lambda then: _can_rest(then, ahead, course))


def _can_rest(hero: Hero, cliff: Box, course: list[Box]) -> bool:
    """Whether the hero is on `cliff`, and where no crab comes."""
    crabs = (box for box in course if box.kind == "crab")
    return hero.footing == cliff and not any(
        -10 < hero.x - box.x < box.range + box.width + 10 for box in crabs
    )
