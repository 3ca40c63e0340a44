"""The DevTools protocol, with a deadline on every call."""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

from playwright.async_api import Error as PlaywrightError

from gameeval_projections.errors import EnvError, GameError, InputError

Result = TypeVar("Result")
DEFAULT_DEADLINE_SECONDS = 20


class BrowserError(EnvError):
    cause = "browser"


class PageHung(EnvError):
    cause = "deadline"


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


async def bounded(call: Awaitable[Result], seconds: float) -> Result:
    """The result of a call to the browser. A failure, or silence, becomes an `EnvError`."""
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise PageHung(
            f"The page did not answer within {seconds:g} seconds, as in an endless loop. "
            "GAMEEVAL_TIMEOUT sets that limit."
        ) from None
    except PlaywrightError as error:
        raise BrowserError(f"The browser failed: {error.message.splitlines()[0]}") from None
    except Exception as error:
        # Playwright raises a bare Exception when its own driver has gone.
        if type(error) is Exception:
            raise BrowserError(f"The browser's driver failed: {error}") from None
        raise


class Session(Protocol):
    """Playwright's `CDPSession`, or a `DirectSession`."""

    async def send(self, method: str, params: dict[str, Any], /) -> dict[str, Any]: ...
    def on(self, event: Any, listener: Callable[[dict[str, Any]], None], /) -> None: ...
    def remove_listener(self, event: Any, listener: Callable[[dict[str, Any]], None], /) -> None: ...


class Connection:
    """To one page. After a failure or a missed deadline, `broken` says why, and nothing more is sent."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.deadline = deadline_seconds()
        self.broken: EnvError | None = None

    async def send(self, method: str, **params: Any) -> dict[str, Any]:
        if self.broken:
            raise self.broken
        try:
            return await bounded(self.session.send(method, params), self.deadline)
        except EnvError as error:
            self.broken = self.broken or error
            raise self.broken from None

    async def evaluate(self, method: str, **params: Any) -> dict[str, Any]:
        """The remote object that a `Runtime` or `Debugger` method gives. Raises `ScriptError`."""
        reply = await self.send(method, **params)
        if details := reply.get("exceptionDetails"):
            thrown = details.get("exception", {})
            text = str(thrown.get("description") or thrown.get("value") or details["text"])
            raise ScriptError(text.partition("\n    at ")[0].removeprefix("Error: ")[:600])
        result: dict[str, Any] = reply["result"]
        return result


async def together(*calls: Awaitable[Any]) -> list[Any]:
    """Send calls in order without waiting in between. All have ended before an error is raised."""
    results = await asyncio.gather(*calls, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results
