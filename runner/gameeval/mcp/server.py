"""An MCP server with which a client plays the planned episodes, and can do nothing else."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from gameeval.agents.tool_schema import (
    action_tools,
    as_text,
    describe_actions,
    expected_start,
    one_schema,
    without_screenshot,
)
from gameeval.session.core import SessionCore
from gameeval_projections.errors import GameevalError
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult

_INSTRUCTIONS = (
    "Play a game. Call observe for its rules, your goal and a screenshot. "
    "Then call act, one action at a time, until a result has an outcome."
)
_ERRORS = {
    "unknown_tool": "There is no tool of that name.",
    "episode_over": "The episode is over.",
    "episode_not_over": "The current episode must be played to its end first.",
    "no_more_episodes": "All the episodes have been played.",
    "env_error": "The game has stopped, through no fault of yours.",
}
_NO_ARGUMENTS = {"type": "object", "properties": {}}


class _Refusal(Exception):
    """A call that the server turns down. Its argument is a key of `_ERRORS`."""


class McpServer:
    """The server for one client. `results` and `fault` are for the host, once the client has gone."""

    def __init__(self, session: SessionCore, episodes: int) -> None:
        self.results: list[EpisodeResult] = []
        self.fault: GameevalError | None = None
        self._session, self._left = session, episodes
        self._has_begun = False
        self._tools = _tools(session, episodes)

    async def serve(self) -> None:
        server = Server(
            "gameeval",
            version=version("gameeval"),
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    async def close(self) -> None:
        try:
            await self._session.turn(self._session.end)
            self._keep_result()
        finally:
            await self._session.chromium.close()

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def _call_tool(self, _: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await self._session.turn(lambda: self._answer(call.name, call.arguments or {}))
        except _Refusal as refusal:
            code = refusal.args[0]
        except Exception as error:
            # The SDK would send the client the text of whatever we raised.
            self.fault = error if isinstance(error, GameevalError) else GameevalError(repr(error))
            code = "env_error"
        errors = {"errors": [{"code": code, "message": _ERRORS[code]}]}
        if self._session.is_playing:
            errors = self._session.view.send("mcp.result", errors)
        return types.CallToolResult(content=[types.TextContent(text=as_text(errors))], is_error=True)

    async def _answer(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        session = self._session
        if tool not in [listed.name for listed in self._tools]:
            raise _Refusal("unknown_tool")
        is_new = tool == "next_episode" or not self._has_begun
        if is_new:
            await self._begin()
        elif not session.is_playing and (session.result is None or session.result.status == "env_error"):
            raise _Refusal("env_error")
        if tool == "act":
            if not session.is_playing:
                raise _Refusal("episode_over")
            await session.view.step(arguments)
        return self._report(with_start=is_new or tool == "observe")

    async def _begin(self) -> None:
        if self._session.is_playing:
            raise _Refusal("episode_not_over")
        if not self._left:
            raise _Refusal("no_more_episodes")
        self._keep_result()
        self._has_begun, self._left = True, self._left - 1
        await self._session.begin()
        tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in self._tools]
        self._session.view.send("mcp.tools", {"instructions": _INSTRUCTIONS, "tools": tools})

    def _report(self, with_start: bool) -> types.CallToolResult:
        view = self._session.view
        message: dict[str, Json] = {"start": view.start.model_dump(mode="json")} if with_start else {}
        message |= without_screenshot(view.latest)
        if view.outcome:
            message |= {"outcome": view.outcome.model_dump(mode="json"), "episodesLeft": self._left}
        text = types.TextContent(text=as_text(view.send("mcp.result", message)))
        image = types.ImageContent(data=view.latest.observation.screenshot, mime_type="image/png")
        return types.CallToolResult(content=[text, image])

    def _keep_result(self) -> None:
        if self._session.result:
            self.results.append(self._session.result)


def _tools(session: SessionCore, episodes: int) -> list[types.Tool]:
    actions = action_tools(expected_start(session.game, session.task))
    tools = [
        types.Tool(
            name="observe",
            description="Get the rules, the goal and the latest screenshot. This costs no step.",
            input_schema=_NO_ARGUMENTS,
            annotations=types.ToolAnnotations(read_only_hint=True),
        ),
        types.Tool(
            name="act",
            description=f"Play one action, and get the next screenshot.\n{describe_actions(actions)}",
            input_schema=one_schema(actions),
        ),
    ]
    if episodes > 1:
        description = "Begin the next episode, once the current one is over."
        tools.append(types.Tool(name="next_episode", description=description, input_schema=_NO_ARGUMENTS))
    return tools
