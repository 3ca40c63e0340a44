"""A DevTools session that outlives a page's endless loops: where an episode would end, a scan goes on."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from gameeval.browser.cdp import ScriptError, Session, bounded
from gameeval_projections.errors import EnvError

Result = TypeVar("Result")
_STOP_SECONDS = 3


class Stuck(EnvError):
    """The page did not answer in time, and the script that it was running has been stopped."""


class Channel:
    def __init__(self, session: Session, patience: float) -> None:
        self.session = session
        self.patience = patience

    async def within(self, call: Awaitable[Result], seconds: float | None = None) -> Result:
        seconds = seconds or self.patience
        try:
            async with asyncio.timeout(seconds):
                return await bounded(call, seconds * 2)
        except TimeoutError:
            await self.interrupt()
            raise Stuck(
                f"The page did not answer within {seconds:g} seconds, as in an endless loop."
            ) from None

    async def interrupt(self) -> None:
        # If no script is running, the next one is stopped instead. That must be one of no importance.
        calls = [
            self.session.send("Runtime.terminateExecution", {}),
            self.session.send("Runtime.evaluate", {"expression": "0"}),
        ]
        with suppress(EnvError):
            await bounded(asyncio.gather(*calls, return_exceptions=True), _STOP_SECONDS)

    async def send(self, method: str, seconds: float | None = None, **params: Any) -> dict[str, Any]:
        return await self.within(self.session.send(method, params), seconds)

    async def evaluate(self, method: str, seconds: float | None = None, **params: Any) -> dict[str, Any]:
        """The remote object that a `Runtime` method gives. Raises `ScriptError`."""
        reply = await self.send(method, seconds, **params)
        if details := reply.get("exceptionDetails"):
            raise ScriptError(str(details.get("exception", {}).get("description") or details["text"])[:300])
        result: dict[str, Any] = reply["result"]
        return result
