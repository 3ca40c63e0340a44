"""The command `gameeval play`."""

import threading
import webbrowser
from typing import Annotated

import typer

from gameeval.cli.options import SeedOption, TargetArgument, option
from gameeval.cli.serve import (
    EpisodesOption,
    LiveFlag,
    OutOption,
    Serving,
    StepsOption,
    TasksOption,
    TrainFlag,
)
from gameeval.service.plan import plan_service
from gameeval.service.service import ServiceSettings
from gameeval_projections.models import Json


def command(
    target: TargetArgument,
    tasks: TasksOption = None,
    episodes: EpisodesOption = None,
    seed: SeedOption = None,
    max_steps: StepsOption = None,
    player: Annotated[str | None, option("--player", "NAME", "Your name in the results.")] = None,
    out: OutOption = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 0,
    live: LiveFlag = False,
    train: TrainFlag = False,
    no_open: Annotated[bool, option("--no-open", None, "Only print the page's address.")] = False,
) -> None:
    """Play a game yourself, in your browser, under the rules that agents have."""
    out = out and out.expanduser()
    plan = plan_service(
        target,
        [] if player is None else [player],
        tasks=tasks or (),
        episodes=episodes,
        seed=seed,
        max_steps=max_steps,
        live=live,
        train=train,
        out=out,
    )

    def open_page(addresses: dict[str, Json]) -> None:
        page = addresses["players"][0]["page"]
        print(f"Play at {page}\nCtrl-C stops the server.", flush=True)
        if not no_open:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()

    raise typer.Exit(Serving(plan, out, open_page, ServiceSettings(), port=port).run(shows_results=True))
