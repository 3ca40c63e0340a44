"""The facts about each game of the pack, which scripts/puzzlescript_index.py writes."""

import functools
import json
from pathlib import Path
from typing import TypedDict

INDEX_PATH = Path(__file__).with_name("index.json")


class LevelFacts(TypedDict):
    # Among the game's levels, from 1.
    number: int
    # Among its levels and messages, from 0, as its recorded solutions are listed.
    position: int
    # The presses of the recorded solution, up to the win.
    moves: int


class GameFacts(TypedDict):
    title: str
    author: str
    # Its folder in the package.
    folder: str
    # Which of action, undo and restart it allows.
    buttons: list[str]
    levels: list[LevelFacts]


@functools.cache
def read_index() -> dict[str, GameFacts]:
    """The facts about each game, by its name."""
    index: dict[str, GameFacts] = json.loads(INDEX_PATH.read_text(encoding="utf-8"))
    return index


def task_id(level: LevelFacts) -> str:
    return f"level-{level['number']}"
