"""An MCP server with which a client plays the planned episodes, and can do nothing else."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from gameeval.agents.briefing import (
    action_tools,
    as_text,
    describe_actions,
    expected_start,
    one_schema,
    without_screenshot,
)
from gameeval.browser.chromium import Chromium
from gameeval.series import Series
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
    """Its argument is a key of `_ERRORS`."""


class McpServer:
    """`results` and `fault` are for the host, once the client has gone."""

    def __init__(self, series: Series, episodes: int) -> None:
        self.results: list[EpisodeResult] = []
        self.fault: GameevalError | None = None
        self._series, self._left = series, episodes
        self._has_begun = False
        self._chromium = Chromium()
        self._tools = _tools(series, episodes)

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
            await self._series.turn(self._series.end)
            self._keep_result()
        finally:
            await self._chromium.close()

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def _call_tool(self, _: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await self._series.turn(lambda: self._answer(call.name, call.arguments or {}))
        except _Refusal as refusal:
            code = refusal.args[0]
        except Exception as error:
            # The SDK would send the client the text of whatever we raised.
            self.fault = error if isinstance(error, GameevalError) else GameevalError(repr(error))
            code = "env_error"
        errors = {"errors": [{"code": code, "message": _ERRORS[code]}]}
        if self._series.is_playing:
            self._series.episode.note("to_agent", "mcp.result", errors)
        return types.CallToolResult(content=[types.TextContent(text=as_text(errors))], is_error=True)

    async def _answer(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        series = self._series
        if tool not in [it.name for it in self._tools]:
            raise _Refusal("unknown_tool")
        is_new = tool == "next_episode" or not self._has_begun
        if is_new:
            await self._begin()
        elif not series.is_playing and (series.result is None or series.result.status == "env_error"):
            raise _Refusal("env_error")
        if tool == "act":
            if not series.is_playing:
                raise _Refusal("episode_over")
            await series.step(arguments)
        return self._report(with_start=is_new or tool == "observe")

    async def _begin(self) -> None:
        if self._series.is_playing:
            raise _Refusal("episode_not_over")
        if not self._left:
            raise _Refusal("no_more_episodes")
        self._keep_result()
        self._has_begun, self._left = True, self._left - 1
        await self._series.begin(self._chromium)
        tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in self._tools]
        self._series.episode.note("to_agent", "mcp.tools", {"instructions": _INSTRUCTIONS, "tools": tools})

    def _report(self, with_start: bool) -> types.CallToolResult:
        episode, outcome = self._series.episode, self._series.outcome
        told: dict[str, Json] = {"start": episode.start.model_dump(mode="json")} if with_start else {}
        told |= without_screenshot(episode.latest)
        if outcome:
            told |= {"outcome": outcome.model_dump(mode="json"), "episodesLeft": self._left}
        episode.note("to_agent", "mcp.result", told)
        image = types.ImageContent(data=episode.latest.observation.screenshot, mime_type="image/png")
        return types.CallToolResult(content=[types.TextContent(text=as_text(told)), image])

    def _keep_result(self) -> None:
        if self._series.result:
            self.results.append(self._series.result)


def _tools(series: Series, episodes: int) -> list[types.Tool]:
    actions = action_tools(expected_start(series.game, series.task))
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
