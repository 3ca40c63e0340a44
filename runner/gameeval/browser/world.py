"""The isolated world in which a game runs. The host reads state here and nowhere else."""

from dataclasses import dataclass
from typing import Any, Self

from gameeval.browser.bundle import runtime_function, runtime_source
from gameeval.browser.cdp.connection import Connection, elements
from gameeval_projections.models import Json

# The objects that the host holds for a while, with all that it reaches through them.
HELD = "held"
_NAME = "game"
# The name is gone again before any of the game's code runs.
_START_RUNTIME = "((start) => (delete globalThis.startRuntime, start(globalThis)))(startRuntime)"


@dataclass(frozen=True)
class Remote:
    """An object in the world, held by the host."""

    id: str


class IsolatedWorld:
    """The world in which a game's scripts run, reached through the methods of `runtime` in js/main.js."""

    def __init__(self, connection: Connection, context_id: int, runtime: Remote) -> None:
        self.connection = connection
        self.context_id = context_id
        self._runtime = runtime

    @staticmethod
    async def prepare(connection: Connection) -> None:
        """Leave the runtime's source with a tab. Sending it for each page would slow every reset."""
        source = f"if (self === top) globalThis.startRuntime = {runtime_function()}"
        await connection.send("Page.enable")
        await connection.send("Page.addScriptToEvaluateOnNewDocument", source=source, worldName=_NAME)

    @classmethod
    async def create(cls, connection: Connection, frame_id: str) -> Self:
        """Start the runtime in the page of a tab that has been prepared."""
        world = await connection.send("Page.createIsolatedWorld", frameId=frame_id, worldName=_NAME)
        runtime = await connection.evaluate_in(world["executionContextId"], _START_RUNTIME)
        return cls(connection, world["executionContextId"], Remote(runtime["objectId"]))

    @classmethod
    async def attach(cls, connection: Connection, context_id: int) -> Self:
        """Put the runtime in a context that exists. It changes nothing there until it is told to `load`."""
        runtime = await connection.evaluate_in(context_id, runtime_source())
        return cls(connection, context_id, Remote(runtime["objectId"]))

    async def call(self, method: str, *arguments: Json | Remote) -> Json:
        return (await self._invoke(method, arguments, returnByValue=True, awaitPromise=True)).get("value")

    async def hold(self, method: str, *arguments: Json | Remote) -> Remote | None:
        """As `call`, for a result that stays in the world. None if it is not an object."""
        result = await self._invoke(method, arguments, objectGroup=HELD)
        return Remote(result["objectId"]) if "objectId" in result else None

    async def element_ids(self, array: Remote | None) -> list[str]:
        """The id of each object in a held array."""
        found = elements(await self.connection.properties(array.id)) if array else []
        return [element["objectId"] for element in found]

    async def evaluate_in_console(self, source: str) -> Json:
        """The value of an expression that may use the console's own functions, such as getEventListeners."""
        options = {"includeCommandLineAPI": True, "returnByValue": True}
        return (await self.connection.evaluate_in(self.context_id, source, **options)).get("value")

    async def release_held(self) -> None:
        await self.connection.send("Runtime.releaseObjectGroup", objectGroup=HELD)

    async def _invoke(self, method: str, arguments: tuple[Json, ...], **options: Json) -> dict[str, Any]:
        return await self.connection.evaluate(
            "Runtime.callFunctionOn",
            objectId=self._runtime.id,
            functionDeclaration=f"function (...given) {{ return this.{method}(...given) }}",
            arguments=[
                {"objectId": arg.id} if isinstance(arg, Remote) else {"value": arg} for arg in arguments
            ],
            **options,
        )
