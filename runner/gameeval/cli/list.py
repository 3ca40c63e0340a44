"""The command `gameeval list`."""

from typing import Annotated, Any

import typer

from gameeval._util.terminal import show, show_json, show_table
from gameeval.cli.options import JsonFlag
from gameeval_games.catalogue import bundled_data, pack_data
from gameeval_games.packs import pack_names
from gameeval_projections.models import Json

PackArgument = Annotated[str | None, typer.Argument(help="A pack, such as puzzlescript.", show_default=False)]


def command(pack: PackArgument = None, as_json: JsonFlag = False) -> None:
    """List the bundled games and their tasks, or those of a pack."""
    games = [_listed(data) for data in (bundled_data() if pack is None else pack_data(pack))]
    if as_json:
        show_json({"games": games})
        return
    rows = [
        (
            game["name"],
            ", ".join(map(_task_name, game["tasks"])),
            f"{game['summary']} {game['credit']}".strip(),
        )
        for game in games
    ]
    show_table(["Game", "Tasks" if pack else "Tasks, easiest first", "About"], rows)
    if any(task["dependsOnLuck"] for game in games for task in game["tasks"]):
        show("\n* Depends on luck: the fair player wins under 80% of its levels.")
    if pack is None:
        show(f"\n`gameeval list PACK` shows more games. Packs: {', '.join(pack_names())}.")


def _listed(manifest: dict[str, Any]) -> dict[str, Json]:
    tasks = [
        {
            "id": task["id"],
            "goal": task.get("goal", ""),
            "maxSteps": task["max_steps"],
            "dependsOnLuck": task.get("depends_on_luck", False),
        }
        for task in manifest["tasks"]
    ]
    return {
        "name": manifest["name"],
        "version": manifest.get("version", 1),
        "summary": manifest.get("summary", ""),
        "credit": manifest.get("credit", ""),
        "tasks": tasks,
    }


def _task_name(task: dict[str, Json]) -> str:
    return f"{task['id']}*" if task["dependsOnLuck"] else str(task["id"])
