"""The pack's manifests, and the folder that is served for all of them."""

import functools
import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from gameeval_games.npm import cached_folder
from gameeval_games.puzzlescript import package
from gameeval_games.puzzlescript.index import GameFacts, LevelFacts, read_index, task_id

# A task's budget is this many times its recorded solution, and no less than the floor.
BUDGET_MULTIPLE = 3
BUDGET_FLOOR = 100

_PAGE = Path(__file__).with_name("page")
_ARROWS = {"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight"}
_KEYS = _ARROWS | {"action": "x", "undo": "z", "restart": "r"}
_INSTRUCTIONS = (
    "This is one level of a turn-based puzzle game. You are not told its rules, what you control or what "
    "wins: find out by experiment. The game's own text, beside the level, may give hints. Each press of an "
    "arrow key is one turn, and nothing happens while you wait."
)
_BUTTON_INSTRUCTIONS = {
    "action": "X is the action key, which the level may or may not need.",
    "undo": "Z undoes a turn.",
    "restart": "R restarts the level.",
}


def game_names() -> list[str]:
    return list(read_index())


def manifest_data(name: str) -> dict[str, Any]:
    """What a game's game.toml would hold, but for `root`. Nothing is fetched."""
    facts = read_index()[name]
    keys = {button: _KEYS[button] for button in [*_ARROWS, *facts["buttons"]]}
    return {
        "format": 1,
        "name": f"puzzlescript/{name}",
        "version": 1,
        "credit": _credit(facts),
        "fixed_levels": True,
        "public_solutions": True,
        "viewport": [800, 600],
        "instructions": " ".join([_INSTRUCTIONS, *(_BUTTON_INSTRUCTIONS[it] for it in facts["buttons"])]),
        "allow_actions": ["key", "control", "wait"],
        "allow_keys": list(keys.values()),
        "controls": {button: {"type": "key", "keys": [key]} for button, key in keys.items()},
        "step_ticks": 1,
        "ready": "page.isReady()",
        "settled": "!state.busy",
        "oracle": {"state": "page.state()", "handles": {"page": {"module": "main.js"}}},
        "tasks": [_task(name, level) for level in facts["levels"]],
    }


def root(name: str) -> Path:
    """The folder to serve, which is the same for every game. The first call fetches the package."""
    return cached_folder(f"puzzlescript-page-{_content_hash()}", _assemble)


def _credit(facts: GameFacts) -> str:
    author = facts["author"] or "an unnamed author"
    return f"{facts['title']} by {author}, from the npm package {package.PACKAGE.npm}"


def _task(name: str, level: LevelFacts) -> dict[str, Any]:
    return {
        "id": task_id(level),
        "entry": f"index.html?game={name}&level={level['number']}",
        "goal": "Find out how to win the level, and win it.",
        "success": "state.won",
        "max_steps": max(BUDGET_MULTIPLE * level["moves"], BUDGET_FLOOR),
    }


@functools.cache
def _content_hash() -> str:
    """A hash of all that decides the served folder. package.py holds the hashes of the npm packages."""
    files = [*_page_files(), Path(package.__file__)]
    folders = {name: facts["folder"] for name, facts in read_index().items()}
    content = json.dumps([{file.name: file.read_text("utf-8") for file in files}, folders])
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def _page_files() -> list[Path]:
    return sorted(file for file in _PAGE.iterdir() if file.suffix in (".html", ".css", ".js"))


def _assemble(folder: Path) -> None:
    for file in _page_files():
        shutil.copyfile(file, folder / file.name)
    (folder / "engine.json").write_text(json.dumps(package.engine_sources()), "utf-8")
    (folder / "games").mkdir()
    for name, facts in read_index().items():
        (folder / "games" / f"{name}.txt").write_text(package.script(facts["folder"]), "utf-8", newline="\n")
