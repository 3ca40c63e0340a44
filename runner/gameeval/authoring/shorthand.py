"""Actions as typed on a command line: JSON, a control's name, or a short form such as click:40,60."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gameeval_games.files import read_text
from gameeval_projections.actions import Action, Control, InvalidAction, parse_action
from gameeval_projections.errors import InputError
from gameeval_projections.keys import find_chord

FORMS = (
    "a control's name, a key's name, wait, key:A+B, type:TEXT, click:X,Y[,BUTTON], move:X,Y, "
    "drag:X,Y,X,Y, scroll:X,Y,DY, or JSON"
)
_FIELDS = {
    "click": ("x", "y", "button"),
    "move": ("x", "y"),
    "drag": ("x", "y", "toX", "toY", "button"),
    "scroll": ("x", "y", "dy", "dx"),
    "wait": ("ticks",),
}


def read_actions(text: str, controls: Collection[str]) -> list[Action]:
    """One action, or several if `text` is a JSON list. Raises `InputError`."""
    try:
        actions = [parse_action(raw) for raw in _expand(text, controls)]
    except (InvalidAction, ValueError, RecursionError) as error:
        raise InputError(f"{text[:80]!r} is not an action: {error}. An action is {FORMS}.") from None
    for action in actions:
        if isinstance(action, Control) and action.name not in controls:
            names = ", ".join(controls) or "none"
            raise InputError(f"There is no control {action.name!r}. There are: {names}.")
    return actions


def read_action_file(path: Path, controls: Collection[str]) -> list[Action]:
    """The actions in a file: a JSON list, or one a line. Blank lines and # comments are skipped."""
    text = read_text(path).strip()
    lines = [text] if text.startswith("[") else [line.strip() for line in text.split("\n")]
    wanted = [line for line in lines if line and not line.startswith("#")]
    try:
        return [action for line in wanted for action in read_actions(line, controls)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _expand(text: str, controls: Collection[str]) -> list[Any]:
    if text in controls:
        return [{"type": "control", "name": text}]
    if len(text) > 1 and text.lstrip().startswith(("{", "[")):
        found = json.loads(text)
        return found if isinstance(found, list) else [found]
    if timed := re.fullmatch(r"(.+)@(\d{1,9})", text, re.DOTALL):
        return [_short_form(timed[1], controls) | {"ticks": int(timed[2])}]
    return [_short_form(text, controls)]


def _short_form(text: str, controls: Collection[str]) -> dict[str, Any]:
    kind, _, rest = text.partition(":")
    if text in controls or kind == "control":
        return {"type": "control", "name": text if text in controls else rest}
    if kind == "key":
        return {"type": "key", "keys": [rest]}
    if kind == "type":
        return {"type": "type", "text": rest.replace("\\n", "\n")}
    if kind in _FIELDS:
        values = [value.strip() for value in rest.split(",")] if rest else []
        if len(values) > len(_FIELDS[kind]):
            raise ValueError("it has too many values")
        return {"type": kind, **dict(zip(_FIELDS[kind], values, strict=False))}
    if find_chord(text):
        return {"type": "key", "keys": [text]}
    raise ValueError("no key or control has that name")
