"""The command `gameeval export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.errors import needing
from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import say, show
from gameeval._util.text import count, first_few
from gameeval.cli.report import RunsArgument, read_runs, say_damage
from gameeval.export.files import check_file, check_folder, write_whole
from gameeval.export.latex import to_latex
from gameeval.export.selection import select
from gameeval.export.trajectories import TrajectoryCounts, TrajectoryOptions, write_trajectories
from gameeval.results.collect import entries_of
from gameeval.results.summary import Standing
from gameeval.store.damage import damage_in
from gameeval_projections.errors import InputError

_SUFFIXES = {
    "--latex": [".tex"],
    "--by-game": [".svg", ".pdf"],
    "--by-cost": [".svg", ".pdf"],
    "--trajectories": [".jsonl"],
}


def command(
    folders: RunsArgument,
    latex: Annotated[
        Path | None, typer.Option(metavar="FILE.tex", help="Write the leaderboard as a booktabs table.")
    ] = None,
    by_game: Annotated[
        Path | None, typer.Option(metavar="FILE.svg|pdf", help="Draw success by game.")
    ] = None,
    by_cost: Annotated[
        Path | None, typer.Option(metavar="FILE.svg|pdf", help="Draw success against cost.")
    ] = None,
    trajectories: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Write each episode as a chat, for fine-tuning.")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this agent. Repeat it for more.")
    ] = None,
    game: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this game. Repeat it for more.")
    ] = None,
    successes: Annotated[
        bool, typer.Option("--successes", help="Trajectories of won episodes only.")
    ] = False,
    assisted: Annotated[
        bool, typer.Option("--assisted", help="Also those of agents that knew more than the screen shows.")
    ] = False,
    actions_only: Annotated[
        bool, typer.Option("--actions-only", help="Leave a model's words out of its trajectories.")
    ] = False,
    labels: Annotated[
        bool, typer.Option("--labels", help="Give each trajectory its game, task and number.")
    ] = False,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Put the trajectories' screenshots here, not inline.")
    ] = None,
) -> None:
    """Write a LaTeX table and figures for a paper, or trajectories for fine-tuning."""
    latex, by_game, by_cost, trajectories, images = (
        path and path.expanduser() for path in (latex, by_game, by_cost, trajectories, images)
    )
    options = TrajectoryOptions(successes, assisted, not actions_only, labels, images)
    _check_outputs(dict(zip(_SUFFIXES, [latex, by_game, by_cost, trajectories], strict=True)), options)
    runs = read_runs(folders)
    entries, standings = select(entries_of(*runs), agent or [], game or [])
    damage = [it for run in runs for it in (damage_in(run) if trajectories else run.unreadable)]
    ending = say_damage(damage)
    # Whatever may fail comes before the first file is replaced.
    files = {latex: to_latex(standings).encode()} if latex else {}
    files |= _figures(standings, by_game, by_cost)
    if trajectories:
        _tell_of(
            write_trajectories(entries, trajectories, options, {it.folder for it in damage}), trajectories
        )
    for file, content in files.items():
        write_whole(file, [content])
        show(f"Wrote {file}")
    if by_cost and (unpriced := [row.label for row in standings if row.mean_cost is None]):
        say(f"warning: {by_cost} leaves out the agents with no known cost: {first_few(unpriced, 20)}.")
    if ending:
        raise typer.Exit(exit_code(ending))


def _check_outputs(named: dict[str, Path | None], options: TrajectoryOptions) -> None:
    files = {option: file for option, file in named.items() if file}
    if not files:
        raise InputError(f"Name at least one file to write, with {', '.join(named)}.")
    for option, file in files.items():
        check_file(option, file, _SUFFIXES[option])
    if len({file.resolve() for file in files.values()}) < len(files):
        raise InputError("Two of the options name the same file.")
    if "--trajectories" not in files and options != TrajectoryOptions():
        raise InputError(
            "--successes, --assisted, --actions-only, --labels and --images need --trajectories."
        )
    if options.images:
        check_folder("--images", options.images)


def _figures(rows: Sequence[Standing], by_game: Path | None, by_cost: Path | None) -> dict[Path, bytes]:
    if not (by_game or by_cost):
        return {}
    with needing("figures", "A figure"):
        from gameeval.export.figures import render, success_by_cost, success_by_game
    wanted = [(by_game, success_by_game), (by_cost, success_by_cost)]
    return {file: render(draw, rows, file.suffix[1:].lower()) for file, draw in wanted if file}


def _tell_of(counts: TrajectoryCounts, file: Path) -> None:
    omissions = f" Left out: {counts.omissions}." if counts.left_out else ""
    show(f"Wrote {file}, with {count(counts.written, 'episode')}.{omissions}")
    if counts.inconclusive:
        say(f"warning: A leak was not ruled out in {counts.inconclusive} of the episodes in {file}.")
