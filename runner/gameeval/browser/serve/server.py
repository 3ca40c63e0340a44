"""A loopback server that is its browser's only proxy, so that every request ends here."""

import asyncio
import hmac
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import h11

# A port in `location` would differ between runs, and `.localhost` counts as secure.
ORIGIN = "http://game.localhost"
_TOKEN_HEADER = "x-gameeval-token"
_MAX_BODY_BYTES = 64 * 1024 * 1024
_MAX_BLOCKED = 200


@dataclass(frozen=True)
class Request:
    """An HTTP request. `path` and `query` are as sent, and the names of `headers` are in lower case."""

    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: bytes = b""


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class GameServer:
    """Answers its own browser's requests to `ORIGIN` with `respond`. All others are refused and listed."""

    def __init__(self, respond: Callable[[Request], Response]) -> None:
        self.blocked: list[str] = []
        self._respond = respond
        self._token = secrets.token_hex(16)
        self._server: asyncio.Server | None = None
        self._connections: set[asyncio.StreamWriter] = set()
        self.port = 0

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._converse, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]

    async def close(self) -> None:
        if self._server:
            self._server.close()
        for writer in self._connections:
            writer.transport.abort()
        await asyncio.sleep(0)

    def context_options(self) -> dict[str, Any]:
        """What Playwright's `new_context` needs to send everything here, loopback addresses too."""
        # A worklet's request has no extra headers, but it has cookies. No script can read this one.
        cookie = {"name": _TOKEN_HEADER, "value": self._token, "url": ORIGIN, "httpOnly": True}
        return {
            "storage_state": {"cookies": [cookie]},
            "proxy": {"server": f"http://127.0.0.1:{self.port}", "bypass": "<-loopback>"},
            "extra_http_headers": {_TOKEN_HEADER: self._token},
        }

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections.add(writer)
        connection = h11.Connection(h11.SERVER, max_incomplete_event_size=1024 * 1024)
        with suppress(OSError, h11.ProtocolError, asyncio.CancelledError):
            while received := await _receive(connection, reader):
                head, body = received
                response = self._answer(head, body)
                headers = {"Content-Length": str(len(response.body)), **response.headers}
                events: list[h11.Event] = [
                    h11.Response(status_code=response.status, headers=list(headers.items())),
                    h11.Data(b"" if head.method == b"HEAD" else response.body),
                    h11.EndOfMessage(),
                ]
                writer.write(b"".join(connection.send(event) or b"" for event in events))
                await writer.drain()
                connection.start_next_cycle()
        self._connections.discard(writer)
        writer.close()

    def _answer(self, head: h11.Request, body: bytes) -> Response:
        target = head.target.decode("latin-1")
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        if not target.startswith(f"{ORIGIN}/"):
            if target[:300] not in self.blocked and len(self.blocked) < _MAX_BLOCKED:
                self.blocked.append(target[:300])
            return Response(403)
        if not hmac.compare_digest(_token_in(headers).encode(), self._token.encode()):
            return Response(403)
        address = urlsplit(target)
        return self._respond(Request(head.method.decode(), address.path, address.query, headers, body))


def _token_in(headers: dict[str, str]) -> str:
    if _TOKEN_HEADER in headers:
        return headers[_TOKEN_HEADER]
    return f"; {headers.get('cookie', '')}".partition(f"; {_TOKEN_HEADER}=")[2].partition(";")[0]


async def _receive(
    connection: h11.Connection, reader: asyncio.StreamReader
) -> tuple[h11.Request, bytes] | None:
    head, body = None, bytearray()
    while len(body) <= _MAX_BODY_BYTES:
        event = connection.next_event()
        if event is h11.NEED_DATA:
            connection.receive_data(await reader.read(256 * 1024))
        elif isinstance(event, h11.Request):
            head = event
        elif isinstance(event, h11.Data):
            body += event.data
        else:
            return (head, bytes(body)) if head and isinstance(event, h11.EndOfMessage) else None
    return None
