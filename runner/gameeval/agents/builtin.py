"""The baselines: doing nothing, playing at random, and a game's own solver."""

import random
import string
from collections.abc import Callable
from typing import Any

from gameeval.agents.player import Player, Seat
from gameeval_projections.actions import ACTION_TYPES
from gameeval_projections.errors import AgentError
from gameeval_projections.messages import AgentStart, AgentStep

COMMON_KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Space", "Enter"]


class Noop(Player):
    def __init__(self, seat: Seat) -> None:
        pass

    async def act(self, step: AgentStep) -> object:
        return {"type": "wait"}


class Random(Player):
    """Picks a type of action that the game allows, and then its arguments, each with equal chance."""

    def __init__(self, seat: Seat) -> None:
        self._dice = random.Random(seat.dice)

    async def start(self, start: AgentStart) -> None:
        self._start = start
        self._keys = COMMON_KEYS if start.keys is None else start.keys
        self._characters = [
            key for key in start.keys or string.ascii_lowercase + string.digits if len(key) == 1
        ]
        useless = {"wait": True, "key": not self._keys, "type": not self._characters}
        if start.controls and not {"click", "drag", "type"} & set(start.actions):
            useless["key"] = True
        if start.controls and len(start.actions) == len(ACTION_TYPES):  # It forbids nothing.
            self._kinds = ["control"]
        else:
            self._kinds = [kind for kind in start.actions if not useless.get(kind)] or ["wait"]

    async def act(self, step: AgentStep) -> object:
        dice, (width, height) = self._dice, self._start.viewport
        kind = dice.choice(self._kinds)
        action: dict[str, Any] = {"type": kind}
        if kind in ("click", "move", "drag", "scroll"):
            action |= {"x": dice.randrange(width), "y": dice.randrange(height)}
        if kind == "drag":
            action |= {"toX": dice.randrange(width), "toY": dice.randrange(height)}
        elif kind == "scroll":
            action["dy"] = dice.choice([-100, 100])
        elif kind == "key":
            action["keys"] = [dice.choice(self._keys)]
        elif kind == "type":
            action["text"] = dice.choice(self._characters)
        elif kind == "control":
            action["name"] = dice.choice(self._start.controls)
        return action


class Solving(Player):
    """Shows that a task can be won through real input. It reads the hidden state."""

    def __init__(self, solver: Callable[[str], Any], seat: Seat) -> None:
        self._make, self._seat = solver, seat
        self._solver: Any = None

    async def act(self, step: AgentStep) -> object:
        assert self._seat.read_state
        try:
            self._solver = self._solver or self._make(self._seat.task)
            return self._solver.act(self._seat.read_state())
        except Exception as error:
            raise AgentError(f"The solver raised {error!r}.") from error
