"""The command `gameeval report`."""

from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.exit_codes import Ending, exit_code
from gameeval._util.terminal import say, show, show_json
from gameeval.cli.options import JsonFlag
from gameeval.report.site import write_report
from gameeval.results.exports import to_json
from gameeval.results.tables import show_summary
from gameeval.results.threshold import check_threshold, decide
from gameeval.store.folder import Damage, RunFolder, read_run

RunsArgument = Annotated[
    list[Path], typer.Argument(metavar="RUN_DIR...", help="One run folder, or several to compare.")
]


def read_runs(folders: list[Path]) -> list[RunFolder]:
    """The runs in these folders. A folder that is named twice is one run."""
    distinct: dict[Path, RunFolder] = {}
    for run in map(read_run, folders):
        distinct.setdefault(run.path.resolve(), run)
    return list(distinct.values())


def say_damage(damage: list[Damage]) -> Ending | None:
    """Name each episode that is not as it was stored, and give the ending that this makes."""
    for it in damage:
        say(f"{'warning' if it.is_edit else 'error'}: {it.text}")
    return None if all(it.is_edit for it in damage) else "bad input"


def command(
    folders: RunsArgument,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default RUN_DIR/report, or ./report for several runs."),
    ] = None,
    public: Annotated[
        bool,
        typer.Option("--public", help="Leave out host state and seeds. The default DIR is public-report."),
    ] = False,
    min_success: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Exit with 1 if an agent wins less, from 0 to 1.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write an HTML report that opens from disk, with the results as CSV, JSON, JUnit XML and Markdown."""
    check_threshold(min_success)
    runs = read_runs(folders)
    home = runs[0].path if len(runs) == 1 else Path()
    out = out.expanduser() if out else home / ("public-report" if public else "report")
    report = write_report(runs, out, public, min_success)
    if public and (inside := [run.path for run in runs if run.path.resolve().is_relative_to(out.resolve())]):
        say(f"warning: {out} also holds the run folder {inside[0]}, with its seed. Do not share it whole.")
    if as_json:
        show_json(to_json(report.entries, report.summary) | {"report": str(report.page)})
    else:
        show_summary(report.summary, min_success)
        show(f"The report is {report.page}")
        if not public:
            show("It holds host state and seeds. For one to share, add --public.")
    outcomes = [decision.outcome for decision in decide(report.summary, min_success)]
    raise typer.Exit(exit_code(*outcomes, say_damage(report.damage)))
