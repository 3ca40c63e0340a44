"""Puts the routes together: all of a service's, or the host's page alone for a run."""

import logging
import socket
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, Router, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from gameeval.runs.board import Board
from gameeval.serve.api import player_routes
from gameeval.serve.guard import Caller, Guard, HostNames, refused
from gameeval.serve.listener import address_of, answering, bind
from gameeval.serve.openapi import openapi_document
from gameeval.serve.openenv import play_openenv
from gameeval.serve.pages import board_routes, page_routes
from gameeval.service.refusals import RequestRefused
from gameeval.service.service import Service
from gameeval.service.tokens import new_key, token_for

LOOPBACK = "127.0.0.1"


def page_address(url: str, page: str, token: str) -> str:
    """A page's whole address. A browser sends no fragment, so the token reaches no log."""
    return f"{url}/{page}#{token}"


@asynccontextmanager
async def serving(
    service: Service, listener: socket.socket, host: str, allowed_hosts: Collection[str] = ()
) -> AsyncIterator[None]:
    """A block in which a service answers on a socket that was bound to `host`."""
    public = [
        *page_routes("play"),
        *page_routes("watch"),
        Route("/", _home),
        Route("/openapi.json", _openapi),
    ]
    callers = {token: Caller(service.players[name]) for name, token in service.tokens.items()}
    callers[service.host_token] = Caller(None)
    async with AsyncExitStack() as stack:
        mcp = await _mcp_route(service, stack)
        private = [*player_routes(), *board_routes(service.board), WebSocketRoute("/ws", play_openenv), mcp]
        app = _guarded(public, private, HostNames(host, allowed_hosts), callers)
        await stack.enter_async_context(answering(app, listener))
        # First, so that those who are still connected hear how their episodes ended.
        stack.push_async_callback(service.end_episodes)
        yield


@asynccontextmanager
async def watching(board: Board) -> AsyncIterator[str]:
    """A block in which the host's page shows a board, at the address that is given."""
    token = token_for(new_key(), None)
    app = _guarded(page_routes("watch"), board_routes(board), HostNames(LOOPBACK), {token: Caller(None)})
    with bind(LOOPBACK, 0) as listener:
        async with answering(app, listener):
            yield page_address(address_of(listener, LOOPBACK), "watch", token)


def _guarded(
    public: Sequence[Route], private: Sequence[BaseRoute], names: HostNames, callers: Mapping[str, Caller]
) -> ASGIApp:
    router = Router([*private, *public], redirect_slashes=False, default=_not_found)
    app = ExceptionMiddleware(router, {HTTPException: _wrong_method})

    async def with_app(scope: Scope, receive: Receive, send: Send) -> None:
        # Only within an app does a route raise for a wrong method, and not answer in plain text.
        await app({**scope, "app": app}, receive, send)

    return Guard(with_app, names, callers, {route.path for route in public})


async def _mcp_route(service: Service, stack: AsyncExitStack) -> Route:
    async def refuse(_: Request) -> Response:
        raise RequestRefused("live_only" if is_live else "no_mcp")

    if not (is_live := service.folder.manifest.mode == "live"):
        try:
            from gameeval.serve.mcp_http import mcp_endpoint
        except ImportError:
            logging.getLogger("gameeval").warning("warning: /mcp is off. It needs the extra `mcp`.")
        else:
            return Route("/mcp", await stack.enter_async_context(mcp_endpoint(service)))
    return Route("/mcp", refuse, methods=["GET", "POST"])


async def _home(_: Request) -> Response:
    return RedirectResponse("play")


async def _openapi(_: Request) -> Response:
    return JSONResponse(openapi_document())


async def _not_found(scope: Scope, receive: Receive, send: Send) -> None:
    raise RequestRefused("not_found")


async def _wrong_method(_: Request, error: Exception) -> Response:
    response = refused(RequestRefused("method_not_allowed"))
    response.headers.update(getattr(error, "headers", None) or {})
    return response
