"""A manifest's set-up and oracle, in a page that is not sealed."""

import json

from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.world import Remote
from gameeval.engine.setup import SetUp
from gameeval_games.manifest import Handle
from gameeval_projections.models import Json

_TICKS_PER_POLL = 6


class PublishedSetUp(SetUp):
    """The set-up of a page that loads its own scripts, and whose time is the scanner's."""

    async def poll_ready(self, ticks: int) -> str | None:
        for _ in range(0, ticks, _TICKS_PER_POLL):
            try:
                if await self.world.call("evaluate", f"!!({self.task.ready}\n)"):
                    return None
                reason = "it is false"
            except ScriptError as error:
                reason = str(error)
            await self.advance(_TICKS_PER_POLL)
        return reason

    async def run_script(self, source: str) -> None:
        try:
            await self.world.call("evaluate", f"{source}\n;null")
        except ScriptError as error:
            raise ScriptError(f"setup_js failed: {error}") from None

    async def bind(self, name: str, handle: Handle) -> None:
        if handle.module is None:
            await super().bind(name, handle)
            return
        address = json.dumps("/" + handle.module.replace("\\", "/").lstrip("/"))
        source = f"import({address}).then((module) => [() => module])"
        reader = await self.world.connection.evaluate_in(self.world.context_id, source, awaitPromise=True)
        await self.world.call("bindAccessor", name, Remote(reader["objectId"]))

    async def read_state(self) -> Json:
        """The value of `oracle.state`. Raises `ScriptError`."""
        source = self.game.manifest.oracle.state
        unbound = [name for name in self.handles_in(source) if name not in self.bound]
        if missing := await self.try_binding(unbound):
            raise ScriptError(next(iter(missing.values())))
        return await self.world.call("evaluate", source)
