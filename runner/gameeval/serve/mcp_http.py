"""MCP over streamable HTTP. It has no sessions: the token says whose episode a call is for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.types import ASGIApp

from gameeval.mcp.tools import GameTools, instructions, sdk_server
from gameeval.serve.guard import log_fault, player_of
from gameeval.service.service import Service


@asynccontextmanager
async def mcp_endpoint(service: Service) -> AsyncIterator[ASGIApp]:
    planned = [player.planned for player in service.players.values()]
    has_several = any(count != 1 for count in planned)
    made: dict[str, GameTools] = {}

    def tools_of(context: ServerRequestContext[Any]) -> GameTools:
        assert context.request
        player = player_of(context.request.scope)
        if player.name not in made:
            starts = player.expected_starts
            made[player.name] = GameTools(player, starts, has_several, log_fault, player.is_returning)
        return made[player.name]

    server = sdk_server(instructions(has_several, None in planned), tools_of)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        yield StreamableHTTPASGIApp(manager)
