"""An MCP server on stdin and stdout, for one client."""

from mcp.server.stdio import stdio_server

from gameeval.agents.tool_schema import expected_start
from gameeval.mcp.playlist import Playlist
from gameeval.mcp.tools import GameTools, sdk_server
from gameeval.session.core import SessionCore
from gameeval_projections.errors import GameevalError
from gameeval_projections.trace import EpisodeResult


class McpServer:
    """The server for one client. `results` and `fault` are for the host, once the client has gone."""

    def __init__(self, session: SessionCore, playlist: Playlist) -> None:
        self.results: list[EpisodeResult] = []
        self.fault: GameevalError | None = None
        self.playlist, self._session = playlist, session
        starts = [expected_start(entry.game, entry.task, display=session.display) for entry in playlist.tasks]
        self._tools = GameTools(self, starts, playlist.has_several, self._note_fault)

    @property
    def left(self) -> int:
        return self.playlist.left

    async def next_episode(self) -> SessionCore:
        session = self._session
        self._keep_result()
        entry, number = self.playlist.take()
        session.change_task(entry.game, entry.task, entry.max_steps)
        try:
            await session.turn(lambda: session.begin(number=number))
        except Exception as error:
            self._note_fault(error)
        return session

    async def serve(self) -> None:
        server = sdk_server(self._tools.instructions, lambda _: self._tools)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    async def close(self) -> None:
        try:
            await self._session.turn(self._session.end)
            self._keep_result()
        finally:
            await self._session.chromium.close()

    def _note_fault(self, error: Exception) -> None:
        self.fault = error if isinstance(error, GameevalError) else GameevalError(repr(error))

    def _keep_result(self) -> None:
        if self._session.result:
            self.results.append(self._session.result)
