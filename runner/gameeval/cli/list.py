from gameeval._util.terminal import show_json, show_table
from gameeval.cli.options import JsonFlag
from gameeval_games.catalogue import list_games, load_game


def command(as_json: JsonFlag = False) -> None:
    """List the bundled games and their tasks."""
    manifests = [load_game(name).manifest for name in list_games()]
    if not as_json:
        rows = [(it.name, ", ".join(task.id for task in it.tasks), it.summary) for it in manifests]
        show_table(["Game", "Tasks, easiest first", "About"], rows)
        return
    games = [
        {
            "name": manifest.name,
            "version": manifest.version,
            "summary": manifest.summary,
            "tasks": [
                {"id": task.id, "goal": task.goal, "maxSteps": task.max_steps} for task in manifest.tasks
            ],
        }
        for manifest in manifests
    ]
    show_json({"games": games})
