"""The command `gameeval check`."""

from typing import Annotated

import typer

from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import show, show_json
from gameeval.authoring.check import DEFAULT_SEED, check_game
from gameeval.authoring.findings import CheckReport
from gameeval.browser.chromium import Chromium
from gameeval.cli.browser import with_browser
from gameeval.cli.check_progress import CheckProgress
from gameeval.cli.options import GameArgument, JsonFlag
from gameeval_games.catalogue import load_game

_VERDICTS = {"pass": "passes", "fail": "fails", "inconclusive": "could not be checked in full"}


def command(
    game: GameArgument,
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task. Repeatable.")] = None,
    seed: Annotated[str, typer.Option(metavar="S", help="Any text. It decides the levels.")] = DEFAULT_SEED,
    as_json: JsonFlag = False,
) -> None:
    """Check that a game loads, draws, reacts, is faithful and isolated, repeats, and leaks nothing."""
    loaded = load_game(game)
    tasks = [loaded.task(name) for name in dict.fromkeys(task)] if task else loaded.tasks

    async def check(chromium: Chromium) -> CheckReport:
        with CheckProgress(tasks) as progress:
            return await check_game(chromium, loaded, tasks, seed, progress.announce)

    report = with_browser(check)
    if as_json:
        show_json(report.model_dump(mode="json"))
    else:
        _show_report(report)
    raise typer.Exit(exit_code(report.verdict))


def _show_report(report: CheckReport) -> None:
    for check in report.checks:
        show(f"{check.status:<13}{check.name:<12}{check.message}")
    show()
    for lines, none, some in (
        (report.blocked_requests, "No request was blocked.", "These requests were blocked:"),
        (report.missing_files, "No file was missing.", "The game asked for these files, which are missing:"),
        (report.exceptions, "The game threw no exception.", "The game threw these exceptions:"),
        (report.unclocked, "Nothing was found off the clock.", "These things are not on the clock:"),
    ):
        show(some if lines else none)
        for line in lines:
            show("  " + line.replace("\n", "\n    "))
    for warning in report.warnings:
        show(f"warning: {warning}")
    show(f"\n{report.game} {_VERDICTS[report.verdict]}.")
