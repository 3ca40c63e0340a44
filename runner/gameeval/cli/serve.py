"""The command `gameeval serve`."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.errors import needing
from gameeval._util.exit_codes import error_ending, exit_code
from gameeval._util.terminal import say, show
from gameeval._util.text import count
from gameeval.agents.settings import AgentSettings
from gameeval.cli.agent_options import with_display_options
from gameeval.cli.options import SeedOption, TargetArgument, option
from gameeval.cli.signals import on_stop_signal
from gameeval.results.tables import show_summary
from gameeval.runs.plan import RunPlan
from gameeval.runs.progress import ProgressDisplay
from gameeval.service.plan import plan_service
from gameeval.service.service import Service, ServiceSettings, running_service
from gameeval_projections.errors import GameevalError, InputError
from gameeval_projections.models import Json

DEFAULT_PORT = 8631
TasksOption = Annotated[list[str] | None, option("--task", "ID", "Without it, every task is served.")]
EpisodesOption = Annotated[int | None, option("--episodes", "N", "For each player and task. 1 by default.")]
StepsOption = Annotated[int | None, option("--max-steps", "N", "In place of each task's budget.")]
OutOption = Annotated[
    Path | None, option("--out", "DIR", "The run folder, new or to go on in. By default, a new one in runs/.")
]
LiveFlag = Annotated[bool, option("--live", None, "Run the game in real time, on the play page.")]
TrainFlag = Annotated[bool, option("--train", None, "Deal fresh levels without end, labelled as training.")]


@with_display_options
def command(
    target: TargetArgument,
    tasks: TasksOption = None,
    episodes: EpisodesOption = None,
    seed: SeedOption = None,
    max_steps: StepsOption = None,
    players: Annotated[
        list[str] | None, option("--player", "NAME", "Gets a token. Repeat it for more.")
    ] = None,
    out: OutOption = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = DEFAULT_PORT,
    allowed_hosts: Annotated[
        list[str] | None, option("--allow-host", "NAME", "Another name by which players reach the server.")
    ] = None,
    live: LiveFlag = False,
    train: TrainFlag = False,
    real_time: Annotated[
        bool, option("--real-time", None, "Let the game run while a player thinks.")
    ] = False,
    idle_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Truncate an episode that gets no action for this long.")
    ] = ServiceSettings.idle_seconds,
    max_open: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most episodes that one player may have open.")
    ] = ServiceSettings.open_each,
    max_open_total: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most that all players may have open.")
    ] = ServiceSettings.open_in_all,
    extend: Annotated[bool, option("--extend", None, "Add episodes or tasks to the run in --out.")] = False,
    allow_leak: Annotated[bool, option("--allow-leak", None, "Serve even if a policy leaks.")] = False,
    as_json: Annotated[bool, option("--json", None, "Print the addresses and tokens as one line.")] = False,
    *,
    settings: AgentSettings,
) -> None:
    """Let remote agents and people play a game or a suite. The same --out goes on, with the same tokens."""
    if not 0 < idle_timeout <= 86_400:
        raise InputError(f"--idle-timeout is {idle_timeout:g}. It must be above 0, and at most 86,400.")
    out = out and out.expanduser()
    plan = plan_service(
        target,
        players or (),
        tasks=tasks or (),
        episodes=episodes,
        seed=seed,
        max_steps=max_steps,
        real_time=real_time,
        live=live,
        train=train,
        out=out,
        extend=extend,
        settings=settings,
    )
    limits = ServiceSettings(idle_timeout, max_open, max_open_total)
    announce = _print_json if as_json else _print_addresses
    server = Serving(plan, out, announce, limits, host, port, allowed_hosts or (), allow_leak)
    raise typer.Exit(server.run(shows_results=not as_json))


@dataclass
class Serving:
    """A server, from the command's side. `announce` is given the addresses once it listens."""

    plan: RunPlan
    out: Path | None
    announce: Callable[[dict[str, Json]], None]
    settings: ServiceSettings
    host: str = "127.0.0.1"
    port: int = 0
    allowed_hosts: Sequence[str] = ()
    allow_leak: bool = False

    def run(self, shows_results: bool) -> int:
        """Serve until a signal or a fault, and give the exit code."""
        try:
            service = asyncio.run(self._serve())
        except asyncio.CancelledError:
            say("error: The server was interrupted before it had started.")
            return exit_code("unfinished")
        outcome = service.folder.outcome()
        if shows_results and outcome.run.episodes:
            show_summary(outcome.summary)
        if left := outcome.summary.unplayed:
            say(f"{count(left, 'episode')} not played. To go on, serve again with --out {outcome.run.path}")
        else:
            say(f"The run is in {outcome.run.path}")
        if fault := service.fault:
            say(f"error: {fault if isinstance(fault, GameevalError) else repr(fault)}")
        has_leak = service.leaks or "leak" in outcome.endings
        return exit_code("leak" if has_leak else None, error_ending(fault) if fault else None)

    async def _serve(self) -> Service:
        with needing("serve", "gameeval serve"):
            from gameeval.serve.app import page_address, serving
            from gameeval.serve.guard import is_loopback
            from gameeval.serve.listener import address_of, bind

        starting, service = asyncio.current_task(), None
        assert starting
        with (
            on_stop_signal(lambda: service.stopping.set() if service else starting.cancel()),
            bind(self.host, self.port) as listener,
        ):
            async with running_service(self.plan, self.out, self.settings, ProgressDisplay()) as service:
                for leak in service.leaks:
                    say("\n  ".join([f"{leak.game}/{leak.task}: leak", *leak.vetting.reasons[:5]]))
                if service.leaks and not self.allow_leak:
                    say("A leak stopped it. `gameeval audit` tells more, and --allow-leak serves anyway.")
                    return service
                if not is_loopback(self.host):
                    say("warning: Other machines can reach this server, and HTTP does not encrypt tokens.")
                url = address_of(listener, self.host)
                players = [
                    {"name": name, "token": token, "page": page_address(url, "play", token)}
                    for name, token in service.tokens.items()
                ]
                watch = {"token": service.host_token, "page": page_address(url, "watch", service.host_token)}
                async with serving(service, listener, self.host, self.allowed_hosts):
                    say(f"Serving {self.plan.name} at {url}. The run is in {service.folder.path}")
                    self.announce(
                        {"url": url, "players": players, "host": watch, "out": str(service.folder.path)}
                    )
                    await service.stopping.wait()
        return service


def _print_json(addresses: dict[str, Json]) -> None:
    print(json.dumps(addresses), flush=True)


def _print_addresses(addresses: dict[str, Json]) -> None:
    for player in addresses["players"]:
        show(f"{player['name']}\n  token  {player['token']}\n  page   {player['page']}")
    show(f"To watch: {addresses['host']['page']}")
    print("Ctrl-C stops the server.", flush=True)
