"""The command `gameeval probe`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import say, show, show_json
from gameeval._util.text import count
from gameeval.authoring.probe import ProbeReport, ProbeStep, probe
from gameeval.authoring.shorthand import FORMS, read_action_file, read_actions
from gameeval.authoring.wording import describe_action, describe_notes
from gameeval.cli.browser import with_browser
from gameeval.cli.options import GameArgument, JsonFlag
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import load_game


def command(
    game: GameArgument,
    actions: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ACTION]...", help=f"Each is {FORMS}. End a short form with @TICKS to time it."
        ),
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The game's first by default.")] = None,
    seed: Annotated[str, typer.Option(metavar="S", help="Plays episode 0 of a run with this seed.")] = "0",
    action_file: Annotated[
        Path | None, typer.Option("--actions", metavar="FILE", help="Actions to play first, one a line.")
    ] = None,
    expressions: Annotated[
        list[str] | None,
        typer.Option("--eval", metavar="JS", help="An expression to read at each step. Repeatable."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the screenshots.")] = Path("gameeval-probe"),
    as_json: JsonFlag = False,
) -> None:
    """Play given actions, print the hidden state after each, and save screenshots."""
    loaded = load_game(game)
    chosen, controls = loaded.task(task), loaded.manifest.controls
    script = read_action_file(action_file, controls) if action_file else []
    script += [action for text in actions or [] for action in read_actions(text, controls)]
    plan = EpisodePlan(loaded, chosen, episode_seeds(seed, loaded.name, chosen.id, 0))
    report = with_browser(lambda chromium: probe(chromium, plan, script, expressions or [], out))
    if as_json:
        show_json(report.model_dump(mode="json"))
    else:
        _show_report(report)
    if report.error:
        say(f"error: {report.error}")
        raise typer.Exit(exit_code("unfinished"))


def _show_report(report: ProbeReport) -> None:
    if report.steps:
        show(f"{report.game}, task {report.task}: {report.goal}")
    for step in report.steps:
        _show_step(step)
    for line in describe_notes(report.notes, report.missing_files):
        show(line)
    if not report.error:
        left = f", with {count(report.unplayed, 'action')} not played" if report.unplayed else ""
        where = "is still going" if report.status == "playing" else f"ended as {report.status}{left}"
        show(f"The episode {where}. Score {report.score:g}, progress {report.progress:.0%}.")


def _show_step(step: ProbeStep) -> None:
    what = describe_action(step.action) if step.step else "the start"
    show(f"Step {step.step}, tick {step.tick}: {what} ({step.screenshot})")
    fields = step.model_dump(mode="json", include={"state", "effect", "events", "errors"})
    for name, value in fields.items():
        if name == "state" or value not in (None, []):
            show(f"  {name}: {json.dumps(value, ensure_ascii=False)}")
    for read in step.values:
        show(f"  {read.expression}: {read.error or json.dumps(read.value, ensure_ascii=False)}")
