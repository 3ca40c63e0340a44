"""What comes before tick 0: the runtime's settings, and the manifest's set-up and handles."""

import datetime as dt
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from gameeval.browser import handles
from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.oracle import OracleError
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Handle, Oracle, Task
from gameeval_projections import limits
from gameeval_projections.actions import ActionSpace, Input, InvalidAction
from gameeval_projections.errors import InputError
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
        "touch": task.touch,
    }


@dataclass
class SetUp:
    """Brings a loaded game to its start, as its manifest says: `ready`, `setup_js`, then `setup`.

    `advance` runs ticks, and `perform` plays an action. A stage that the game fails raises `GameError`.
    """

    world: IsolatedWorld
    game: Game
    task: Task
    advance: Callable[[int], Awaitable[None]]
    perform: Callable[[Input], Awaitable[None]]
    bound: set[str] = field(default_factory=set)

    @property
    def stages(self) -> list[Callable[[], Awaitable[None]]]:
        return [self._wait_until_ready, self._run_setup_js, self._play_setup]

    async def bind_all_anew(self) -> None:
        """Bind every handle again. Set-up may have begun a new game, and a handle would keep the old one."""
        if self.bound:
            await self.world.call("forgetHandles")
        await self._bind(list(self.game.manifest.oracle.handles))

    def move_to(self, world: IsolatedWorld) -> None:
        """Follow the game to another page, where nothing is bound yet."""
        self.world, self.bound = world, set()

    async def bind_missing(self) -> None:
        """Bind the handles that can be found now. A later page need not have them."""
        await self.try_binding([name for name in self.game.manifest.oracle.handles if name not in self.bound])

    # These three use the runtime's clock and its loader, which a page that is not sealed lacks.
    async def poll_ready(self, ticks: int) -> str | None:
        """Run up to `ticks` ticks until `ready` holds. Gives why it does not, or None."""
        reason: str | None = await self.world.call("untilReady", ticks)
        if reason is not None:
            # The game may have asked for another page.
            await self.advance(0)
        return reason

    async def run_script(self, source: str) -> None:
        if await self.world.call("run", "setup_js", source):
            await self.advance(0)

    async def bind(self, name: str, handle: Handle) -> None:
        await bind_handle(self.world, name, handle)

    def handles_in(self, source: str) -> list[str]:
        words = set(re.findall(r"[\w$]+", source))
        return [name for name in self.game.manifest.oracle.handles if name in words]

    async def try_binding(self, names: list[str]) -> dict[str, str]:
        """Bind the handles that can be found. Gives the reason for each of the others."""
        missing = {}
        for name in names:
            try:
                await self.bind(name, self.game.manifest.oracle.handles[name])
                self.bound.add(name)
            except ScriptError as error:
                missing[name] = f"oracle.handles.{name} was not found: {error}"
        return missing

    async def _bind(self, names: list[str]) -> None:
        missing = await self.try_binding(names)
        for ticks in _HANDLE_WAITS:
            if missing:
                await self.advance(ticks)
                missing = await self.try_binding(list(missing))
        if missing:
            raise OracleError(f"{next(iter(missing.values()))}.")

    async def _wait_until_ready(self) -> None:
        if not self.task.ready:
            return
        used, waited, reason = self.handles_in(self.task.ready), 0, None
        while waited < limits.MAX_READY_TICKS:
            # Looking for a handle walks the heap, so it is done less and less often.
            ticks = min(max(1, waited), 60)
            missing = await self.try_binding([name for name in used if name not in self.bound])
            if (reason := await self.poll_ready(ticks)) is None:
                return
            waited += ticks
        reason = next(iter(missing.values()), reason)
        raise OracleError(f"ready did not hold within {limits.MAX_READY_TICKS} ticks: {reason}.")

    async def _run_setup_js(self) -> None:
        if self.task.setup_js:
            await self._bind(self.handles_in(self.task.setup_js))
            await self.run_script(self.task.setup_js)

    async def _play_setup(self) -> None:
        space = ActionSpace(self.game.manifest.viewport, self.task.step_ticks, self.game.manifest.controls)
        for index, action in enumerate(self.task.setup):
            try:
                await self.perform(space.resolve(action))
            except InvalidAction as error:
                raise InputError(f"{self.game.path}: setup[{index}]: {error}.") from None


async def bind_handle(world: IsolatedWorld, name: str, handle: Handle) -> None:
    """Put `name` in scope for the manifest's JavaScript. Raises `ScriptError` if it cannot be found."""
    if handle.module is not None:
        await world.call("bindModule", name, handle.module.replace("\\", "/"))
        return
    try:
        if handle.instance_of is not None:
            await handles.bind_instance(world, name, handle.instance_of)
        elif handle.closure is not None:
            await handles.bind_closure(world, name, handle.closure, handle.of, handle.scope)
        elif handle.scope is not None:
            await handles.bind_scope(world, name, handle.scope)
        elif handle.keys is not None:
            await handles.bind_object(world, name, handle.keys)
        elif handle.react is not None:
            await handles.bind_component(world, name, handle.react)
    finally:
        # Or what the game drops would stay on the heap, for a later search to find.
        await world.release_held()
