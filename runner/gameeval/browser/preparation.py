"""What comes before tick 0: the runtime's settings, and waiting for the game and its handles."""

import datetime as dt
import re
from collections.abc import Awaitable, Callable
from typing import Any

from gameeval.browser import handles
from gameeval.browser.cdp import ScriptError
from gameeval.browser.reading import OracleError
from gameeval.browser.world import World
from gameeval_games.manifest import Oracle, Task
from gameeval_projections import limits
from gameeval_projections.trace import Seeds

_HANDLE_WAITS = (1, 5, 24, 90)


def runtime_settings(oracle: Oracle, task: Task, seeds: Seeds, start: dt.datetime) -> dict[str, Any]:
    scripts = {f"oracle.{name}": getattr(oracle, name) for name in ("state", "effect", "events", "errors")}
    scripts |= {name: getattr(task, name) for name in ("ready", "setup_js", "goal_from", "twin_js")}
    return {
        "scripts": {key: source for key, source in scripts.items() if source is not None},
        "limits": {"maxBytes": limits.MAX_STATE_BYTES, "maxDepth": limits.MAX_STATE_DEPTH},
        "seeds": {"shown": seeds.shown, "hidden": seeds.hidden},
        "epoch": round(start.timestamp() * 1000),
        "css": task.css,
        "crop": task.crop,
        "dialogs": task.dialogs,
    }


class HandleFinder:
    def __init__(self, world: World, oracle: Oracle, advance: Callable[[int], Awaitable[None]]) -> None:
        self._world, self._handles, self._advance = world, oracle.handles, advance
        self._has_bound = False

    def _named_in(self, source: str) -> list[str]:
        words = set(re.findall(r"[\w$]+", source))
        return [name for name in self._handles if name in words]

    async def _try(self, names: list[str]) -> dict[str, str]:
        """Bind those that can be found. Gives the reason for each of the others."""
        missing = {}
        self._has_bound |= bool(names)
        for name in names:
            try:
                await handles.bind(self._world, name, self._handles[name])
            except ScriptError as error:
                missing[name] = f"oracle.handles.{name} was not found: {error}"
        return missing

    async def bind_named_in(self, source: str) -> None:
        await self._bind(self._named_in(source))

    async def bind_all_anew(self) -> None:
        """Set-up may have begun a new game, and a handle would keep the old one alive."""
        if self._has_bound:
            await self._world.call("forgetHandles")
        await self._bind(list(self._handles))

    async def _bind(self, names: list[str]) -> None:
        """Ticks run while one is missing."""
        missing = await self._try(names)
        for ticks in _HANDLE_WAITS:
            if missing:
                await self._advance(ticks)
                missing = await self._try(list(missing))
        if missing:
            raise OracleError(f"{next(iter(missing.values()))}.")

    async def until_ready(self, condition: str) -> None:
        missing, waited, reason = dict.fromkeys(self._named_in(condition), ""), 0, None
        while waited < limits.MAX_READY_TICKS:
            # Looking for a handle walks the heap, so it is done less and less often.
            ticks = min(max(1, waited), 60)
            missing = await self._try(list(missing))
            if (reason := await self._world.call("untilReady", ticks)) is None:
                return
            waited += ticks
        reason = next(iter(missing.values()), reason)
        raise OracleError(f"ready did not hold within {limits.MAX_READY_TICKS} ticks: {reason}.")
