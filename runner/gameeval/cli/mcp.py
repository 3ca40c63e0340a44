import asyncio
import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gameeval.cli.output import GameArgument, say
from gameeval.extras import needing
from gameeval.results import entries_of, export_files, summarize
from gameeval.runs import writing
from gameeval.runs.folder import read_run
from gameeval.series import Series
from gameeval_projections.errors import GameevalError, InputError

if TYPE_CHECKING:
    from gameeval.mcp_server import McpServer


def command(
    game: GameArgument,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The game's first by default.")] = None,
    episodes: Annotated[int, typer.Option(metavar="N", min=1, help="How many the client may play.")] = 1,
    seed: Annotated[str | None, typer.Option(metavar="S", help="Any text. Random by default.")] = None,
    max_steps: Annotated[int | None, typer.Option(metavar="N", help="In place of the task's budget.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder to add to. By default, a new one in runs/."),
    ] = None,
    name: Annotated[str, typer.Option(metavar="TEXT", help="The agent's name in the results.")] = "mcp",
    real_time: Annotated[
        bool, typer.Option("--real-time", help="Let the game run while the client thinks.")
    ] = False,
) -> None:
    """Let an MCP client play a game, over stdin and stdout."""
    with needing("mcp", "gameeval mcp"):
        from gameeval.mcp_server import McpServer

    series = Series(game, task, agent=name, seed=seed, max_steps=max_steps, real_time=real_time)
    series.out = folder = (out.expanduser() if out else writing.new_run_folder(series.game.name)).absolute()
    series.next_episode = _episodes_played(folder, series)
    say(f"Serving {series.game.name}, task {series.task.id}. The run is in {folder}")
    raise typer.Exit(asyncio.run(_serve(McpServer(series, episodes), folder)))


def _episodes_played(folder: Path, series: Series) -> int:
    """A client that reconnects goes on from there, and does not get the same level again."""
    with writing.claimed(folder, patience=60) as manifest:
        if manifest and manifest.seed is not None:
            raise InputError(f"{folder} was made by `gameeval run`, and takes no other episodes.")
    key = series.agent, series.game.name, series.task.id
    batches = manifest.batches if manifest else []
    return sum(batch.episodes for batch in batches if (batch.agent, batch.game, batch.task) == key)


async def _serve(server: "McpServer", folder: Path) -> int:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    serving = asyncio.create_task(server.serve())
    serving.add_done_callback(lambda _: stopped.set())
    await stopped.wait()
    code = 3
    try:
        await server.close()
        code = _conclude(server, folder)
    except GameevalError as error:
        say(f"error: {error}")
    finally:
        if not serving.done():
            # The SDK's thread that reads stdin cannot be cancelled.
            os._exit(code)
    if fault := serving.exception():
        say(f"The connection to the client broke: {fault!r}")
    return code


def _conclude(server: "McpServer", folder: Path) -> int:
    for result in server.results:
        say(f"Episode {result.episode}: {result.status} in {result.steps} steps, boundary {result.boundary}.")
        for line in filter(None, [result.error, *result.reasons]):
            say(f"  {line}")
    with writing.claimed(folder, patience=60) as manifest:
        if manifest:
            entries = entries_of(read_run(folder))
            for name, content in export_files(entries, summarize(entries), None).items():
                writing.save_file(folder, name, content)
    if any(result.boundary == "leak" for result in server.results):
        return 1
    if server.fault:
        say(f"error: {server.fault}")
        return 2 if isinstance(server.fault, InputError) else 3
    return 0
