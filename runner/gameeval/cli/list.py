"""The command `gameeval list`."""

from gameeval._util.terminal import show_json, show_table
from gameeval.cli.options import JsonFlag
from gameeval_games.catalogue import list_games, load_game


def command(as_json: JsonFlag = False) -> None:
    """List the bundled games and their tasks."""
    manifests = [load_game(name).manifest for name in list_games()]
    if not as_json:
        rows = [(game.name, ", ".join(task.id for task in game.tasks), game.summary) for game in manifests]
        show_table(["Game", "Tasks, easiest first", "About"], rows)
        return
    games = []
    for manifest in manifests:
        tasks = [{"id": task.id, "goal": task.goal, "maxSteps": task.max_steps} for task in manifest.tasks]
        games.append(manifest.model_dump(include={"name", "version", "summary"}) | {"tasks": tasks})
    show_json({"games": games})
