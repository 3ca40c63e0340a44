"""The browser's DevTools pipe, shared with Playwright, so that a step's calls need not pass its driver.

A debugging port would do the same, but any process on the machine could read the game's state through it.
"""

import asyncio
import itertools
import json
import re
import socket
from collections.abc import Callable
from typing import Any, Self

from gameeval.browser.cdp.connection import BrowserError

Listener = Callable[[dict[str, Any]], None]

# The browser ends each message of a session with its id.
_SESSION = re.compile(rb'"sessionId":"(\w+)"\}\Z')
_SESSION_BYTES = 80
# Our one call outside a session of our own. Playwright counts from 1.
_ATTACH_ID = 2**31 - 1
_ATTACHED = b'{"id":%d,' % _ATTACH_ID


class _End(asyncio.Protocol):
    """A socket that carries messages, each ended by a zero byte."""

    def __init__(self, receive: Callable[[bytes], None], lost: Callable[[], None]) -> None:
        self._receive, self._lost = receive, lost
        self._begun: list[bytes] = []

    def data_received(self, data: bytes) -> None:
        *ended, rest = data.split(b"\0")
        for part in ended:
            message, self._begun = b"".join([*self._begun, part]), []
            self._receive(message)
        if rest:
            self._begun.append(rest)

    def connection_lost(self, _: Exception | None) -> None:
        self._lost()


class DirectSession:
    """What we use of Playwright's `CDPSession`."""

    def __init__(self, session_id: str, write: Callable[[bytes], None]) -> None:
        self._address = {"sessionId": session_id} if session_id else {}
        self._write = write
        self._numbers = itertools.count(1 if session_id else _ATTACH_ID)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._listeners: dict[str, list[Listener]] = {}
        self._ended = False

    async def send(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        if not self._ended:
            number = next(self._numbers)
            self._waiting[number] = waiting = asyncio.get_running_loop().create_future()
            call = {"id": number, "method": method, "params": params or {}, **self._address}
            try:
                self._write(json.dumps(call).encode())
                reply = await waiting
            finally:
                del self._waiting[number]
        if "result" not in reply:
            reason = reply["error"]["message"] if reply else "the page or the browser has gone"
            raise BrowserError(f"The browser failed in {method}: {reason}.")
        result: dict[str, Any] = reply["result"]
        return result

    def on(self, event: str, listener: Listener) -> None:
        self._listeners.setdefault(event, []).append(listener)

    def remove_listener(self, event: str, listener: Listener) -> None:
        self._listeners[event].remove(listener)

    def receive(self, message: dict[str, Any]) -> None:
        if "id" not in message:
            for listener in self._listeners.get(message["method"], []):
                # A listener that raised here would close the pipe.
                asyncio.get_running_loop().call_soon(listener, message.get("params", {}))
        elif (waiting := self._waiting.get(message["id"])) and not waiting.done():
            waiting.set_result(message)

    def end(self) -> None:
        self._ended = True
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result({})


class SharedPipe:
    """Keeps the messages of our own sessions, and passes all others between Playwright and the browser."""

    _to_browser: asyncio.Transport
    _to_playwright: asyncio.Transport
    _browser: DirectSession

    def __init__(self) -> None:
        self.events_passed = 0
        self._transports: list[asyncio.Transport] = []
        self._sessions: dict[str, DirectSession] = {}
        self._root = self._add_session("")

    @classmethod
    async def between(cls, browser: socket.socket, commands: socket.socket, replies: socket.socket) -> Self:
        """A pipe between the browser's socket and Playwright's two, `commands` and `replies`."""
        pipe = cls()
        try:
            pipe._to_playwright = await pipe._connect(replies, lambda _: None)
            pipe._to_browser = await pipe._connect(browser, pipe._from_browser)
            await pipe._connect(commands, pipe._write)
            # Playwright would take a page that is attached at the root for a new one.
            reply = await pipe._root.send("Target.attachToBrowserTarget")
        except BaseException:
            pipe.close()
            raise
        pipe._browser = pipe._add_session(reply["sessionId"])
        pipe._browser.on("Target.detachedFromTarget", pipe._detached)
        return pipe

    async def attach(self, target_id: str) -> DirectSession:
        reply = await self._browser.send("Target.attachToTarget", {"targetId": target_id, "flatten": True})
        return self._add_session(reply["sessionId"])

    def close(self) -> None:
        """Close every end. The browser then exits."""
        for transport in self._transports:
            transport.close()
        for session in self._sessions.values():
            session.end()

    async def _connect(self, end: socket.socket, receive: Callable[[bytes], None]) -> asyncio.Transport:
        loop = asyncio.get_running_loop()
        transport, _ = await loop.create_unix_connection(lambda: _End(receive, self.close), sock=end)
        self._transports.append(transport)
        return transport

    def _add_session(self, session_id: str) -> DirectSession:
        self._sessions[session_id] = session = DirectSession(session_id, self._write)
        return session

    def _detached(self, event: dict[str, Any]) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.end()

    def _write(self, message: bytes) -> None:
        if not self._to_browser.is_closing():
            self._to_browser.write(message + b"\0")

    def _from_browser(self, message: bytes) -> None:
        if named := _SESSION.search(message[-_SESSION_BYTES:]):
            session = self._sessions.get(named[1].decode())
        else:
            session = self._root if message.startswith(_ATTACHED) else None
        if session:
            session.receive(json.loads(message.decode(errors="replace")))
        elif not self._to_playwright.is_closing():
            self.events_passed += message.startswith(b'{"method"')
            self._to_playwright.write(message + b"\0")
