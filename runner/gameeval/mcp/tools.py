"""The MCP tools with which one client plays its episodes, and can do nothing else."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Any, Protocol

from mcp import types
from mcp.server import Server, ServerRequestContext

from gameeval._util.concurrency import Result
from gameeval.agents.act_tool import act_tool, play_call
from gameeval.agents.tool_schema import as_text, without_screenshot
from gameeval.engine.view import AgentView
from gameeval.service.refusals import RequestRefused
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json

_INSTRUCTIONS = (
    "Play a game. Call observe for its rules, your goal and a screenshot. "
    "Then call act, one action at a time, until a result has an outcome."
)
_SEVERAL = " While episodesLeft is above 0, then call next_episode, and read its rules and goal afresh."
_ENDLESS = " Then call next_episode, and read its rules and goal afresh."
_NO_ARGUMENTS = {"type": "object", "properties": {}}


class HeldEpisode(Protocol):
    """An episode that is played in turns, and stored at the end of the turn in which it ends."""

    @property
    def view(self) -> AgentView: ...
    @property
    def is_playing(self) -> bool: ...
    @property
    def has_failed(self) -> bool: ...
    async def turn(self, work: Callable[[], Awaitable[Result]]) -> Result: ...


class EpisodeSource(Protocol):
    """Deals a client's episodes. `left` is None if there is no end to them."""

    @property
    def left(self) -> int | None: ...
    async def next_episode(self) -> HeldEpisode: ...


class GameTools:
    """The tools of one client, for the tasks with these opening messages.

    With `must_look`, `act` begins no episode: the client may mean one that a restart has ended.
    """

    def __init__(
        self,
        source: EpisodeSource,
        starts: Sequence[AgentStart],
        has_several: bool,
        on_fault: Callable[[Exception], None],
        must_look: bool = False,
    ) -> None:
        self.tools = _tools(starts, has_several)
        self.instructions = instructions(has_several, source.left is None)
        self._source, self._on_fault, self._must_look = source, on_fault, must_look
        self._episode: HeldEpisode | None = None
        self._lock = asyncio.Lock()

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """The answer to a call. A client that gives up waiting stops none."""
        return await asyncio.shield(self._call(tool, arguments))

    async def _call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        async with self._lock:
            try:
                return await self._answer(tool, arguments)
            except RequestRefused as error:
                refusal = error
            except Exception as error:
                # The SDK would send the client the text of whatever we raised.
                self._on_fault(error)
                refusal = RequestRefused("env_error")
            errors = {"errors": [refusal.to_json()]}
            if self._episode and self._episode.is_playing:
                errors = self._episode.view.send("mcp.result", errors)
            return types.CallToolResult(content=[types.TextContent(text=as_text(errors))], is_error=True)

    async def _answer(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        if tool not in [listed.name for listed in self.tools]:
            raise RequestRefused("unknown_tool")
        if tool == "act" and self._must_look and not self._episode:
            raise RequestRefused("no_episode")
        is_new = tool == "next_episode" or not self._episode
        episode = await self._begin() if is_new else self._episode
        assert episode
        return await episode.turn(lambda: self._play(episode, arguments if tool == "act" else None, is_new))

    async def _begin(self) -> HeldEpisode:
        if self._episode and self._episode.is_playing:
            raise RequestRefused("episode_not_over")
        if self._source.left == 0:
            raise RequestRefused("no_more_episodes")
        self._episode = await self._source.next_episode()
        return self._episode

    async def _play(
        self, episode: HeldEpisode, arguments: dict[str, Any] | None, is_new: bool
    ) -> types.CallToolResult:
        if episode.has_failed:
            raise RequestRefused("env_error")
        view = episode.view
        if is_new:
            tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in self.tools]
            view.send("mcp.tools", {"instructions": self.instructions, "tools": tools})
        if arguments is None:
            return self._report(view, with_start=True)
        if not episode.is_playing:
            raise RequestRefused("episode_over")
        return self._report(view, with_start=is_new, **await play_call(view, "mcp.call", arguments))

    def _report(self, view: AgentView, with_start: bool, **remarks: Json) -> types.CallToolResult:
        message: dict[str, Json] = {"start": view.start.model_dump(mode="json")} if with_start else {}
        message |= remarks | without_screenshot(view.latest)
        if view.outcome:
            message |= {"outcome": view.outcome.model_dump(mode="json"), "episodesLeft": self._source.left}
        text = types.TextContent(text=as_text(view.send("mcp.result", message)))
        image = types.ImageContent(data=view.latest.observation.screenshot, mime_type="image/png")
        return types.CallToolResult(content=[text, image], is_error="refused" in remarks)


def instructions(has_several: bool, is_endless: bool) -> str:
    return _INSTRUCTIONS + (_ENDLESS if is_endless else _SEVERAL if has_several else "")


def sdk_server(text: str, tools_of: Callable[[ServerRequestContext[Any]], GameTools]) -> Server[Any]:
    """The SDK's server with these instructions, which answers each request with its sender's tools."""

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools_of(context).tools)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        return await tools_of(context).call(call.name, call.arguments or {})

    release = version("gameeval")
    return Server(
        "gameeval", version=release, instructions=text, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _tools(starts: Sequence[AgentStart], has_several: bool) -> list[types.Tool]:
    act = act_tool(starts)
    tools = [
        types.Tool(
            name="observe",
            description="Get the rules, the goal, maxSteps and the latest screenshot. This costs no step.",
            input_schema=_NO_ARGUMENTS,
            annotations=types.ToolAnnotations(read_only_hint=True),
        ),
        types.Tool(name=act.name, description=act.description, input_schema=act.schema),
    ]
    if has_several:
        description = "Begin the next episode, once the current one is over."
        tools.append(types.Tool(name="next_episode", description=description, input_schema=_NO_ARGUMENTS))
    return tools
