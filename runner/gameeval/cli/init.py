"""The command `gameeval init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.terminal import show, show_json
from gameeval._util.text import count
from gameeval.authoring.init import plan_draft, start_manifest
from gameeval.authoring.wording import describe_notes
from gameeval.cli.browser import with_browser
from gameeval.cli.options import JsonFlag


def command(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The game's folder, or its HTML page.")],
    entry: Annotated[str | None, typer.Option(metavar="PAGE", help="The page, if not index.html.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default FOLDER/game.toml.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a game, and write a commented manifest with the state that was found. It never overwrites one."""
    planned = plan_draft(folder.expanduser(), entry, out and out.expanduser())
    draft, played = with_browser(lambda chromium: start_manifest(chromium, planned))
    secrets = list(draft.secrets.unseen)
    if as_json:
        candidates = [
            {
                "name": found.name,
                "expression": found.expression,
                "behaviour": found.behaviour,
                "inState": found in draft.chosen,
            }
            for found in (*draft.chosen, *draft.others)
        ]
        show_json({"manifest": str(draft.path), "candidates": candidates, "secrets": secrets})
        return
    for line in describe_notes(played.notes, played.missing_files):
        show(line)
    names = ", ".join(found.name for found in draft.chosen)
    found = f"Its state has {count(len(draft.chosen), 'value')}: {names}." if names else "No state was found."
    show(f"Wrote {draft.path}. {found}")
    if secrets:
        show(f"These differ unseen between levels, and are declared secret: {', '.join(secrets)}.")
    show(f"Write the instructions and the task, then run: gameeval check {shlex.quote(str(draft.path))}")
