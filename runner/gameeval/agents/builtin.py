"""The baselines: doing nothing, playing at random, and a game's own solver or fair player."""

import random
import string
from collections.abc import Callable
from typing import Any

from gameeval.agents.player import AgentContext, Player
from gameeval_projections.errors import AgentError
from gameeval_projections.messages import AgentStart, AgentStep

COMMON_KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Space", "Enter"]
# A new type of action must not change what a seed makes the baseline do.
_RANDOM_TYPES = ("wait", "key", "type", "click", "move", "drag", "scroll", "control")


class NoopPlayer(Player):
    async def act(self, step: AgentStep) -> object:
        return {"type": "wait"}


class RandomPlayer(Player):
    """Picks a type of action that the game allows, and then its arguments, each with equal chance."""

    def __init__(self, context: AgentContext) -> None:
        self._rng = random.Random(context.rng_seed)

    async def start(self, start: AgentStart) -> None:
        self._start = start
        self._keys = COMMON_KEYS if start.keys is None else start.keys
        typable = start.keys or string.ascii_lowercase + string.digits
        self._characters = [key for key in typable if len(key) == 1]
        useless = {"wait": True, "key": not self._keys, "type": not self._characters, "move": start.touch}
        if start.controls and not {"click", "drag", "type"} & set(start.actions):
            useless["key"] = True
        allowed = [kind for kind in start.actions if kind in _RANDOM_TYPES]
        forbidden = {*_RANDOM_TYPES} - {*allowed, *(["scroll"] if start.touch else [])}
        if start.controls and not forbidden:
            self._kinds = ["control"]
        else:
            self._kinds = [kind for kind in allowed if not useless.get(kind)] or ["wait"]

    async def act(self, step: AgentStep) -> object:
        rng, (width, height) = self._rng, self._start.viewport
        kind = rng.choice(self._kinds)
        action: dict[str, Any] = {"type": kind}
        if kind in ("click", "move", "drag", "scroll"):
            action |= {"x": rng.randrange(width), "y": rng.randrange(height)}
        if kind == "drag":
            action |= {"toX": rng.randrange(width), "toY": rng.randrange(height)}
        elif kind == "scroll":
            action["dy"] = rng.choice([-100, 100])
        elif kind == "key":
            action["keys"] = [rng.choice(self._keys)]
        elif kind == "type":
            action["text"] = rng.choice(self._characters)
        elif kind == "control":
            action["name"] = rng.choice(self._start.controls)
        return action


class SolverPlayer(Player):
    """A game's own solver or fair player, which chooses real input from the state that the host gives it."""

    def __init__(self, role: str, solver: Callable[[str], Any], context: AgentContext) -> None:
        self._role, self._make, self._context = role, solver, context
        self._solver: Any = None

    async def act(self, step: AgentStep) -> object:
        assert self._context.read_state
        state = await self._context.read_state()
        try:
            self._solver = self._solver or self._make(self._context.task)
            return self._solver.act(state)
        except Exception as error:
            raise AgentError(f"The {self._role} raised {error!r}.") from error
