"""The rules of live mode, in which each frame is a step and input is held from one to the next."""

from dataclasses import replace

from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import ACTION_TYPES, TICKS_PER_SECOND, ActionType, PointerAction
from gameeval_projections.trace import Mode

# For a task that sets no `max_ticks`.
LIVE_TICKS = 5 * 60 * TICKS_PER_SECOND


def as_played(game: Game, mode: Mode) -> Game:
    """The game under a mode's rules. Live, it releases nothing: a player has the screen alone."""
    if mode != "live":
        return game
    tasks = [_live_task(game, task) for task in game.tasks]
    manifest = game.manifest.model_copy(update={"tasks": tasks, "release": []})
    return replace(game, manifest=manifest)


def _live_task(game: Game, task: Task) -> Task:
    """The task with a budget of time, and with the keys and buttons that it allows free to be held."""
    allowed, keys = set(task.allow_actions or ACTION_TYPES), task.allow_keys
    controls = list(game.manifest.controls.values()) if "control" in allowed else []
    named = [key for control in controls for key in control.key_names]
    if not allowed & {"key", "type", "key_down"}:
        keys = list(dict.fromkeys([*(keys or []), *named])) or keys
    elif keys is not None:
        keys = list(dict.fromkeys([*keys, *named]))
    added: set[ActionType] = {"wait"}
    if keys or allowed & {"key", "type", "key_down"}:
        added |= {"key_down", "key_up"}
    if allowed & {"click", "drag", "mouse_down"} or any(isinstance(it, PointerAction) for it in controls):
        added |= {"mouse_down", "mouse_up", "move"}
    ticks = task.max_ticks or LIVE_TICKS
    actions = [kind for kind in ACTION_TYPES if kind in allowed | added]
    rules = {"allow_actions": actions, "allow_keys": keys, "max_ticks": ticks, "max_steps": ticks}
    return task.model_copy(update=rules | {"settled": None})
