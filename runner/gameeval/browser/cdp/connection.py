"""The DevTools protocol, with a deadline on every call."""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from playwright.async_api import Error as PlaywrightError

from gameeval._util.concurrency import Result
from gameeval._util.deadlines import Deadline
from gameeval_projections.errors import EnvError, GameError, InputError

DEFAULT_DEADLINE_SECONDS = 20
_STOP_SECONDS = 3
_NO_ANSWER = "The page did not answer within {:g} seconds, as in an endless loop."


class BrowserError(EnvError):
    cause = "browser"


class PageHung(EnvError):
    cause = "deadline"


class PageCrashed(PageHung):
    """The page's process has ended, by the game's doing or the machine's."""


class ScriptError(GameError):
    """JavaScript that the host ran has thrown."""


def deadline_seconds() -> float:
    setting = os.environ.get("GAMEEVAL_TIMEOUT") or DEFAULT_DEADLINE_SECONDS
    try:
        if 0 < (seconds := float(setting)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise InputError(f"GAMEEVAL_TIMEOUT is {setting!r}, which is not a number of seconds.")


async def with_deadline(call: Awaitable[Result], seconds: float) -> Result:
    """The result of a call to the browser. A failure, or silence, becomes an `EnvError`."""
    try:
        async with Deadline(seconds):
            return await call
    except TimeoutError:
        raise PageHung(f"{_NO_ANSWER.format(seconds)} GAMEEVAL_TIMEOUT sets that limit.") from None
    except PlaywrightError as error:
        raise BrowserError(f"The browser failed: {error.message.splitlines()[0]}") from None
    except Exception as error:
        # Playwright raises a bare Exception when its own driver has gone.
        if type(error) is Exception:
            raise BrowserError(f"The browser's driver failed: {error}") from None
        raise


async def with_browser_deadline(call: Awaitable[Result], seconds: float) -> Result:
    """As `with_deadline`, for a call in which no game takes part, so that silence is the browser's fault."""
    try:
        return await with_deadline(call, seconds)
    except PageHung:
        raise BrowserError(f"The browser did not answer within {seconds:g} seconds.") from None


async def attempt(call: Awaitable[object], seconds: float) -> None:
    """Make a call whose failure changes nothing, such as closing a page that may have gone already."""
    with suppress(EnvError):
        await with_deadline(call, seconds)


class CdpSession(Protocol):
    """Playwright's `CDPSession`, or a `DirectSession`."""

    async def send(self, method: str, params: dict[str, Any], /) -> dict[str, Any]: ...
    def on(self, event: Any, listener: Callable[[dict[str, Any]], None], /) -> None: ...
    def remove_listener(self, event: Any, listener: Callable[[dict[str, Any]], None], /) -> None: ...


class Connection:
    """A DevTools session with one page, on which every call has a deadline.

    An episode ends at the first failure: `broken` then says why, and nothing more is sent. A scan must go on,
    so its connection `recovers`: a missed deadline stops the page's script, and fails that call alone.
    """

    def __init__(self, session: CdpSession, deadline: float | None = None, recovers: bool = False) -> None:
        self.session = session
        self.deadline = deadline or deadline_seconds()
        self.broken: EnvError | None = None
        self._recovers = recovers

    async def wait_for(self, call: Awaitable[Result], seconds: float | None = None) -> Result:
        """The result of anything that waits on the page. `seconds` replaces the usual deadline."""
        seconds = seconds or self.deadline
        try:
            return await with_deadline(call, seconds)
        except EnvError as error:
            if not self._recovers:
                self.broken = self.broken or error
            elif isinstance(error, PageHung):
                await self._stop_script()
                raise PageHung(_NO_ANSWER.format(seconds)) from None
            raise self.broken or error from None

    async def send(self, method: str, seconds: float | None = None, **params: Any) -> dict[str, Any]:
        if self.broken:
            raise self.broken
        return await self.wait_for(self.session.send(method, params), seconds)

    async def send_for_frame(self, method: str, **params: Any) -> dict[str, Any]:
        """As `send`, for a call that is answered once the browser has drawn."""
        return await self.send(method, **params)

    async def evaluate(self, method: str, **params: Any) -> dict[str, Any]:
        """The remote object that a `Runtime` or `Debugger` method gives. Raises `ScriptError`."""
        reply = await self.send(method, **params)
        if details := reply.get("exceptionDetails"):
            thrown = details.get("exception", {})
            text = str(thrown.get("description") or thrown.get("value") or details["text"])
            raise ScriptError(text.partition("\n    at ")[0].removeprefix("Error: ")[:600])
        result: dict[str, Any] = reply["result"]
        return result

    async def evaluate_in(self, context_id: int, expression: str, **params: Any) -> dict[str, Any]:
        """The remote object that an expression gives in a context. Raises `ScriptError`."""
        return await self.evaluate("Runtime.evaluate", expression=expression, contextId=context_id, **params)

    async def properties(self, object_id: str) -> dict[str, dict[str, Any]]:
        """A remote object's own, internal and private properties. A getter's is empty, and is not called."""
        reply = await self.send("Runtime.getProperties", objectId=object_id, ownProperties=True)
        listed = reply["result"] + reply.get("internalProperties", []) + reply.get("privateProperties", [])
        return {entry["name"]: entry.get("value", {}) for entry in listed}

    async def lexical_names(self, context_id: int) -> list[str]:
        """The names that top-level let, const and class have made in a context."""
        reply = await self.send("Runtime.globalLexicalScopeNames", executionContextId=context_id)
        return list(reply["names"])

    async def contexts(self) -> list[dict[str, Any]]:
        """The JavaScript contexts of the page and of its frames, in every world."""
        found: list[dict[str, Any]] = []

        def created(event: dict[str, Any]) -> None:
            found.append(event["context"])

        self.session.on("Runtime.executionContextCreated", created)
        try:
            await self.send("Runtime.enable")
            await self.send("Runtime.disable")
        finally:
            self.session.remove_listener("Runtime.executionContextCreated", created)
        return found

    async def _stop_script(self) -> None:
        # If no script is running, the next one is stopped instead. That must be one of no importance.
        stop = self.session.send("Runtime.terminateExecution", {})
        decoy = self.session.send("Runtime.evaluate", {"expression": "0"})
        await attempt(asyncio.gather(stop, decoy, return_exceptions=True), _STOP_SECONDS)


def as_argument(remote: dict[str, Any]) -> dict[str, Any]:
    """A remote object, in the form that `Runtime.callFunctionOn` takes as an argument."""
    return {key: remote[key] for key in ("objectId", "unserializableValue", "value") if key in remote}


def elements(properties: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """The elements of an array, out of its `Connection.properties`."""
    return [value for name, value in properties.items() if name.isdecimal()]
