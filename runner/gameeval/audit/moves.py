"""The actions that an audit tries on a game that it knows nothing about."""

import json
import random
import string
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from gameeval.agents.loading import load_class
from gameeval.audit.takes import Script, Take, Turn
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.errors import InputError
from gameeval_projections.host import HostStep
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json
from gameeval_projections.paths import generalise, leaves

WAIT = Turn({"type": "wait"})
NONSENSE = Turn("This is no action.")
# One for each way in which an action can be refused.
INVALID = [
    NONSENSE,
    Turn({"type": "key", "keys": ["NoSuchKey"]}),
    Turn({"type": "control", "name": ""}),
    Turn({"type": "click", "x": -1, "y": -1}),
    Turn({"type": "wait", "ticks": 10**6}),
    Turn({"type": "key", "keys": ["Pause"]}),
]
_KEY_FAMILIES = [["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"], list("wasd"), list(string.digits)]
_LONE_KEYS = ["Space", "Enter", *sorted(set(string.ascii_lowercase) - set("wasd")), *"/.,-=;[]`'\\"]
_LONE_KEYS += ["Shift+?", "Backspace", "Delete", "Tab", "Shift", "Control", "Alt", "F1", "F2", "Escape"]
_GRID = (7, 5)
_MAX_TARGETS = 100
# A family that ends the game this often, such as clicks on doors, is left to random play.
_MAX_ENDINGS = 3


def solving(game: Game, task: Task, first: list[Turn], limit: int) -> Script | None:
    """`first`, and then the solver's moves. None if the game has no solver that loads."""
    try:
        solver = load_class(game.solver_path, "Solver")
    except InputError:
        return None

    def moves() -> Iterator[Turn]:
        yield from first
        # A solver that fails has only led us less far. `gameeval check` reports it.
        with suppress(Exception):
            player = solver(task.id)
            for _ in range(limit):
                yield Turn(player.act(states[-1]))

    states: deque[Json] = deque(maxlen=1)
    turns = moves()

    def script(state: Json) -> Turn | None:
        states.append(state)
        return next(turns, None)

    return script


class Repertoire:
    """Families of like actions. A tour tries them all, and random play keeps to those that did something."""

    def __init__(self, start: AgentStart, targets: list[tuple[int, int]]) -> None:
        self._dice = random.Random(0)
        self._size = start.viewport
        self._controls = [{"type": "control", "name": name} for name in start.controls]
        families = [self._controls, *_key_families(start), *self._pointer_families(targets)]
        self._families = [it for it in families if it and it[0]["type"] in start.actions]
        self._family_of = {_name(it): index for index, family in enumerate(self._families) for it in family}
        self._untried = deque([WAIT, *INVALID, *(Turn(it) for family in self._families for it in family)])
        self._endings: Counter[int | None] = Counter()
        self._idle_changes: set[str] = set()
        self._changes: dict[int, set[str]] = {}

    @property
    def is_toured(self) -> bool:
        return not self._untried

    def tour(self, _: Json) -> Turn | None:
        """A script that goes on, in each new take, from where the last one ended."""
        while self._untried:
            turn = self._untried.popleft()
            if self._endings[self._family_of.get(_name(turn.answer))] < _MAX_ENDINGS:
                return turn
        return None

    def learn(self, take: Take) -> None:
        for turn, (before, after) in zip(take.turns, pairwise(take.moments), strict=False):
            family = self._family_of.get(_name(turn.answer))
            changes = _changes(before.host, after.host)
            (self._idle_changes if family is None else self._changes.setdefault(family, set())).update(
                changes
            )
            self._endings[family] += after.ending is not None and family is not None

    def wander(self, steps: int) -> Iterator[Turn]:
        dice = self._dice
        lively = [self._families[i] for i, changes in self._changes.items() if changes - self._idle_changes]
        families = lively or self._families or [[WAIT.answer]]
        weights = [8 if family is self._controls else min(len(family), 4) for family in families]
        # Some walks dither, and some go a long way in one direction.
        persistence = dice.choice([0.0, 0.4, 0.7])
        turn = WAIT
        for _ in range(steps):
            if (chance := dice.random()) < 0.06:
                yield dice.choice([WAIT, WAIT, *INVALID[:4]])
                continue
            if chance > persistence or turn is WAIT or "x" in turn.answer:
                turn = Turn(self._vary(dice.choice(dice.choices(families, weights)[0])))
            yield turn

    def _vary(self, action: Json) -> Json:
        return action | self._point() if "x" in action and self._dice.random() < 0.5 else action

    def _point(self, x: str = "x", y: str = "y") -> dict[str, int]:
        return {x: self._dice.randrange(self._size[0]), y: self._dice.randrange(self._size[1])}

    def _pointer_families(self, targets: list[tuple[int, int]]) -> list[list[Json]]:
        (width, height), (columns, rows) = self._size, _GRID
        grid = [
            ((2 * column + 1) * width // (2 * columns), (2 * row + 1) * height // (2 * rows))
            for row in range(rows)
            for column in range(columns)
        ]
        few = [self._point() for _ in range(4)]
        # Each in a family of its own if there are few, so that one that ends the game does not hide the rest.
        groups = [[it] for it in targets] if len(targets) <= 12 else [targets[:_MAX_TARGETS]]
        return [
            *([{"type": "click", "x": x, "y": y} for x, y in points] for points in [*groups, grid]),
            [{"type": "click", "button": "right", **point} for point in few],
            [{"type": "click", "count": 2, **point} for point in few[:2]],
            [{"type": "move", **point} for point in few],
            [{"type": "drag", **point, **self._point("toX", "toY")} for point in few],
            [{"type": "scroll", "dy": dy, **few[0]} for dy in (100, -100)],
        ]


def _key_families(start: AgentStart) -> list[list[Json]]:
    keys = [*_KEY_FAMILIES, *([key] for key in _LONE_KEYS)] if start.keys is None else [start.keys]
    characters = [key for key in start.keys or string.ascii_lowercase + string.digits if len(key) == 1]
    end = "\n" if start.keys is None or "Enter" in start.keys else ""
    alphabets = [[it for it in characters if test(it)] for test in (str.isalpha, str.isdigit)]
    texts = ["".join((it * 6)[:length]) + end for it in alphabets if it for length in (1, 3, 4, 5, 6)]
    typed = [texts] if "key" in start.actions else [texts, characters]
    return [
        *([{"type": "key", "keys": [key]} for key in family] for family in keys),
        *([{"type": "type", "text": text} for text in family] for family in typed),
    ]


def _name(action: Json) -> str:
    return json.dumps(action, default=repr)


def _changes(before: HostStep, after: HostStep) -> set[str]:
    """The fields of the state that a step changed, and the events that it brought."""
    old, new = dict(leaves(before.state)), dict(leaves(after.state))
    fields = {generalise(place) for place in old | new if old.get(place) != new.get(place)}
    return fields | {event.type for event in after.events}
