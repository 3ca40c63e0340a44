"""Evaluates a manifest's JavaScript in a page that is not sealed."""

import json
import re
from typing import Self

from gameeval.browser import handles
from gameeval.browser.bundle import runtime_source
from gameeval.browser.cdp import Connection, bounded
from gameeval.browser.world import Remote, World
from gameeval.scan.inspector import Inspector
from gameeval_games.catalogue import Game
from gameeval_projections.models import Json


class PublishedOracle:
    def __init__(self, world: World, game: Game) -> None:
        self._world = world
        self._oracle = game.manifest.oracle
        self._unbound = dict(self._oracle.handles)

    @classmethod
    async def open(cls, inspector: Inspector, game: Game, patience: float) -> Self:
        # A session of its own, because binding a closure's variable switches the debugger on and off.
        page, context = inspector.page, (await inspector.top()).context_id
        connection = Connection(await bounded(page.context.new_cdp_session(page), patience))
        runtime = await connection.evaluate(
            "Runtime.evaluate", expression=runtime_source(), contextId=context
        )
        return cls(World(connection, context, Remote(runtime["objectId"])), game)

    async def evaluate(self, source: str) -> Json:
        """Raises `ScriptError`."""
        for name in self._unbound.keys() & set(re.findall(r"[\w$]+", source)):
            if module := self._unbound[name].module:
                address = json.dumps("/" + module.replace("\\", "/").lstrip("/"))
                reader = await self._world.connection.evaluate(
                    "Runtime.evaluate",
                    expression=f"import({address}).then((it) => [() => it])",
                    awaitPromise=True,
                )
                await self._world.call("bindAccessor", name, Remote(reader["objectId"]))
            else:
                await handles.bind(self._world, name, self._unbound[name])
            del self._unbound[name]
        return await self._world.call("evaluate", source)

    async def state(self) -> Json:
        return await self.evaluate(self._oracle.state)
