"""What every request passes first: the checks of its host, origin, token, rate and size."""

import asyncio
import hashlib
import hmac
import ipaddress
import logging
import socket
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gameeval.service.players import RemotePlayer
from gameeval.service.refusals import RequestRefused
from gameeval_projections.limits import MAX_LINE_BYTES

REQUESTS_PER_SECOND = 500
REQUESTS_AT_ONCE = 64
BODY_SECONDS = 30
# A page cannot give a WebSocket a header, so it names its token as a subprotocol.
TOKEN_PROTOCOL = "bearer."
HOST_ROUTES = "/v1/watch"
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Caller:
    """The holder of one token, who is a `player` or else the host, and what it has asked for lately."""

    def __init__(self, player: RemotePlayer | None) -> None:
        self.player = player
        self.at_once = 0
        self._allowance, self._counted_at = float(REQUESTS_PER_SECOND), time.monotonic()

    def count_request(self) -> None:
        """Count a request or a socket's message. Raises `RequestRefused` if it is over the rate."""
        now = time.monotonic()
        earned = (now - self._counted_at) * REQUESTS_PER_SECOND
        self._allowance, self._counted_at = min(self._allowance + earned, REQUESTS_PER_SECOND), now
        if self._allowance < 1:
            raise RequestRefused("too_many_requests")
        self._allowance -= 1


def player_of(scope: Scope) -> RemotePlayer:
    """The player whose token a request had."""
    player: RemotePlayer = scope["caller"].player
    return player


def refused(refusal: RequestRefused) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}
    return JSONResponse({"error": refusal.to_json()}, refusal.status, headers.get(refusal.status))


def log_fault(error: Exception) -> None:
    """Tell the host of a fault of ours. No request may stop the server."""
    logging.getLogger("gameeval").error("A request failed.", exc_info=error)


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost"


class HostNames:
    """The names that the server answers to. Any other may be a stranger's that was pointed at it."""

    def __init__(self, bound: str, allowed: Collection[str] = ()) -> None:
        self._is_local = is_loopback(bound)
        own = [] if self._is_local else [socket.gethostname()]
        self._names = {_host_name(name) or name.lower() for name in (bound, *allowed, *own)}

    def allows(self, header: str) -> bool:
        name = _host_name(header)
        if name in self._names or is_loopback(name):
            return True
        with suppress(ValueError):
            return bool(ipaddress.ip_address(name)) and not self._is_local
        return False


def _host_name(authority: str) -> str:
    try:
        parts = urlsplit(f"//{authority}")
        return parts.hostname or "" if parts.netloc == authority and "@" not in authority else ""
    except ValueError:
        return ""


class Guard:
    """ASGI middleware. A request that passes has its `caller` in its scope, unless its path is `public`."""

    def __init__(
        self, app: ASGIApp, names: HostNames, callers: Mapping[str, Caller], public: Collection[str]
    ) -> None:
        self._app, self._names, self._public = app, names, public
        self._callers = {_digest(token): (token.encode(), caller) for token, caller in callers.items()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_answered = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        try:
            await self._pass(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, RequestRefused):
                log_fault(error)
            if not has_answered:
                refusal = error if isinstance(error, RequestRefused) else RequestRefused("server_error")
                await refused(refusal)(scope, receive, send_with_headers)

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._names.allows(host):
            raise RequestRefused("forbidden_host")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise RequestRefused("forbidden_origin")
        if scope["type"] == "http" and scope["path"] in self._public:
            await self._app(scope, receive, send)
            return
        scope["caller"] = caller = self._caller(scope, headers)
        caller.count_request()
        if caller.at_once >= REQUESTS_AT_ONCE:
            raise RequestRefused("too_many_requests")
        caller.at_once += 1
        try:
            if scope["type"] == "http":
                receive = await _with_whole_body(scope, headers, receive)
            await self._app(scope, receive, send)
        finally:
            caller.at_once -= 1

    def _caller(self, scope: Scope, headers: Headers) -> Caller:
        scheme, _, value = headers.get("authorization", "").partition(" ")
        tokens = [value.strip()] if scheme.lower() == "bearer" else []
        named = (name for name in scope.get("subprotocols", ()) if name.startswith(TOKEN_PROTOCOL))
        tokens += [name.removeprefix(TOKEN_PROTOCOL) for name in named]
        given = tokens[0] if tokens else ""
        token, caller = self._callers.get(_digest(given), (b"", None))
        if caller is None or not hmac.compare_digest(given.encode(), token):
            raise RequestRefused("unauthorized")
        if (caller.player is None) != scope["path"].startswith(HOST_ROUTES):
            raise RequestRefused("unauthorized")
        return caller


def _digest(token: str) -> bytes:
    """What a token is looked up by, so that the time of the search tells nothing of any token."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


async def _with_whole_body(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    """Read a request's body within the limits, and give a `receive` that has it again."""
    if int(headers.get("content-length", 0)) > MAX_LINE_BYTES:
        raise RequestRefused("too_large")
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > MAX_LINE_BYTES:
                    raise RequestRefused("too_large")
    except TimeoutError:
        raise RequestRefused("too_slow") from None
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again
