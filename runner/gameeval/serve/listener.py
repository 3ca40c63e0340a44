"""A listening socket, and uvicorn on it, in an event loop that has other work too."""

import asyncio
import resource
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from gameeval._util.errors import os_errors_as
from gameeval_projections.errors import InputError
from gameeval_projections.limits import MAX_LINE_BYTES

MAX_CONNECTIONS = 512
# Above a player's time to think, or a request could meet a connection that is just closing.
_KEEP_ALIVE_SECONDS = 620
_STOP_SECONDS = 3


def bind(host: str, port: int) -> socket.socket:
    """A socket that listens. Port 0 picks a free one. Raises `InputError`."""
    with os_errors_as(InputError, f"Cannot listen on {host!r}, port {port}"):
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        except UnicodeError:
            raise InputError(f"{host!r} is neither an address nor a host's name.") from None
        listener = socket.create_server(address[:2], family=family, backlog=MAX_CONNECTIONS)
    # Each connection inherits it. Without it, a small answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, host: str) -> str:
    """The server's address, as this machine reaches it."""
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listener.getsockname()[0], host)
    return f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals itself."""
        yield


@asynccontextmanager
async def answering(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """A block in which `app` answers. No request is logged."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=MAX_LINE_BYTES,
        ws_per_message_deflate=False,
        # A synchronous client answers no ping while it thinks. An idle episode ends by its own timer.
        ws_ping_interval=None,
        log_config=None,
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    # The usual 1,024 files are too few for the connections and the tabs together.
    with suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (most := resource.getrlimit(resource.RLIMIT_NOFILE)[1], most)
        )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving
