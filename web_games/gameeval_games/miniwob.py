"""MiniWoB++ as a game, with a task for each page of the `miniwob` package. No page is altered."""

import difflib
import importlib.util
from pathlib import Path
from typing import Any

from gameeval_projections.errors import InputError

NAME = "miniwob"
# MiniWoB ships these but registers no environment for them, because it has no fixed frame rate.
TIMING_TASKS = ("button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says")

_GAME = {
    "format": 1,
    "version": 1,
    "summary": "Small tasks on web pages, from MiniWoB++.",
    # MiniWoB's own window and picture. In a smaller window, a dialog scrolls the task out of view.
    "viewport": [500, 320],
    "crop": "#wrap",
    "instructions": (
        "Do what the text at the top of the page says, with the mouse and keyboard. Each task has a time "
        "limit of 7 to 30 seconds, and only the ticks of your actions count towards it."
    ),
    # Long enough for the pages' menus and sliders to come to rest.
    "step_ticks": 30,
    # As MiniWoB's own environment starts an episode.
    "setup_js": 'core.setDataMode("train"); core.startEpisodeReal()',
    # Not core.getUtterance(): for click-color, that names a colour which the page only shows.
    "goal_from": r'document.querySelector("#query").textContent.replace(/\s+/g, " ").trim()',
    "oracle": {
        "state": "({done: WOB_DONE_GLOBAL, reward: WOB_RAW_REWARD_GLOBAL, timedReward: WOB_REWARD_GLOBAL})"
    },
}
_TASK = {
    "success": "state.done && state.reward > 0",
    "failure": "state.done",
    "score": "state.reward",
    "max_steps": 100,
}
# Some of these pay a little for doing nothing at all.
_TIMING_TASK = _TASK | {"success": "state.done && state.reward > 0.5", "step_ticks": 6, "max_steps": 200}


def is_named(game: str) -> bool:
    """Whether `game` is "miniwob", or has the form "miniwob/TASK"."""
    return game.partition("/")[0] == NAME


def manifest_data(game: str) -> dict[str, Any]:
    """What game.toml would hold: every task for "miniwob", and one for "miniwob/TASK"."""
    root = _pages()
    names = sorted(page.stem for page in root.glob("miniwob/*.html"))
    if wanted := game.partition("/")[2]:
        if wanted not in names:
            close = difflib.get_close_matches(wanted, names, 1)
            advice = f"Did you mean {close[0]}?" if close else f"Its tasks are the pages in {root / NAME}."
            raise InputError(f"MiniWoB has no task {wanted!r}. {advice}")
        names = [wanted]
    tasks = [
        {"id": name, "entry": f"miniwob/{name}.html", **(_TIMING_TASK if name in TIMING_TASKS else _TASK)}
        for name in names
    ]
    return _GAME | {"name": game.rstrip("/"), "root": str(root), "tasks": tasks}


def _pages() -> Path:
    """Found without importing the package, which would load Selenium."""
    spec = importlib.util.find_spec(NAME)
    for folder in (spec and spec.submodule_search_locations) or []:
        if Path(folder, "html", NAME).is_dir():
            return Path(folder, "html")
    raise InputError("MiniWoB++ is not installed. Install it with: pip install 'gameeval[miniwob]'")
