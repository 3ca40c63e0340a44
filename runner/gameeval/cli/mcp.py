"""The command `gameeval mcp`."""

import asyncio
import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gameeval._util.errors import needing
from gameeval._util.exit_codes import error_ending, exit_code
from gameeval._util.terminal import say
from gameeval._util.text import count
from gameeval.agents.settings import AgentSettings, display_of
from gameeval.cli.agent_options import with_display_options
from gameeval.mcp.playlist import game_playlist, suite_playlist
from gameeval.runs.plan import plan_run
from gameeval.runs.suite import find_suite
from gameeval.session.core import SessionCore
from gameeval.session.recording import write_exports
from gameeval.store import writing
from gameeval_games.catalogue import pack_games
from gameeval_projections.errors import GameevalError

if TYPE_CHECKING:
    from gameeval.mcp.server import McpServer


@with_display_options
def command(
    context: typer.Context,
    game: Annotated[
        str, typer.Argument(metavar="GAME|SUITE", help="A bundled game or suite, or the path of either.")
    ],
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="By default a game's first, or all of a suite's.")
    ] = None,
    episodes: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many of each task. A suite has its own default.")
    ] = 1,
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
    *,
    settings: AgentSettings,
) -> None:
    """Let an MCP client play a game or a suite, over stdin and stdout."""
    with needing("mcp", "gameeval mcp"):
        from gameeval.mcp.server import McpServer

    is_suite = find_suite(game) is not None or bool(pack_games(game))
    source = context.get_parameter_source("episodes")
    plan = plan_run(
        game,
        ["noop"],  # Any agent is dealt the same levels.
        tasks=[task] if task else [],
        episodes=episodes if is_suite and source and source.name != "DEFAULT" else None,
        seed=seed,
        max_steps=max_steps,
        real_time=real_time,
    )
    folder = (out.expanduser() if out else writing.new_run_folder(plan.name)).absolute()
    playlist = suite_playlist(plan, folder, name) if is_suite else game_playlist(plan, episodes, folder, name)
    first = playlist.tasks[0]
    session = SessionCore(
        first.game,
        agent=name,
        seed=plan.seed,
        real_time=plan.mode == "real-time",
        out=folder,
        separation="same-user",
        display=display_of(settings),
    )
    served = count(playlist.left, "episode") if is_suite else f"task {first.task.id}"
    say(f"Serving {plan.name}, {served}. The run is in {folder}")
    raise typer.Exit(asyncio.run(_serve(McpServer(session, playlist), folder)))


async def _serve(server: "McpServer", folder: Path) -> int:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    serving = asyncio.create_task(server.serve())
    serving.add_done_callback(lambda _: stopped.set())
    await stopped.wait()
    code = exit_code("unfinished")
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
        where = f" of {result.game}/{result.task}" if len(server.playlist.tasks) > 1 else ""
        ending = f"{result.status} in {result.steps} steps, boundary {result.boundary}"
        say(f"Episode {result.episode}{where}: {ending}.")
        for line in filter(None, [result.error, *result.reasons]):
            say(f"  {line}")
    write_exports(folder)
    if left := server.playlist.left:
        say(f"{count(left, 'episode')} not played. To go on, serve again with --out {folder}")
    if server.fault:
        say(f"error: {server.fault}")
    leaked = any(result.boundary == "leak" for result in server.results)
    return exit_code("leak" if leaked else None, error_ending(server.fault) if server.fault else None)
