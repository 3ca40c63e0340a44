"""All the actions that are worth trying on a game whose rules are not known."""

import string
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal, NamedTuple

from gameeval._util.images import Point, Size
from gameeval_projections.actions import ActionSpace

_FIRST_KEYS = ["ArrowRight", "Space", "ArrowUp", "Enter", "ArrowLeft", "ArrowDown"]
_KEYS = [*_FIRST_KEYS, *dict.fromkeys("dwas1" + string.ascii_lowercase + string.digits), "Shift", "Control"]
_KEYS += ["Escape", *"/.,-=;[]`'\\", "Shift+?", "Backspace", "Delete", "Tab", "Alt", "F1", "F2"]
_KEY_FAMILIES = {"arrows": ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"], "wasd": list("wasd")}
_KEY_FAMILIES["digits"] = list(string.digits)
_HELD_TICKS = 40
_MAX_ELEMENTS, _MAX_SHAPES = 100, 24
# Each of the first few is a family by itself, so that one that ends the game does not hide the rest.
_LONE_ELEMENTS = 12
_GRIDS = [(1, 1), (2, 2), (5, 5), (7, 5)]
_GESTURES: dict[str, dict[str, Any]] = {
    "drag": {"type": "drag"},
    "right click": {"type": "click", "button": "right"},
    "move": {"type": "move"},
    "scroll": {"type": "scroll", "dy": 120},
    "double click": {"type": "click", "count": 2},
}


class Candidate(NamedTuple):
    """An action to try. Those of a `family` are alike, so if one does something the others may.

    With an `aim`, the action has no point yet: it goes to the element or shape of that `rank`.
    """

    family: str
    action: dict[str, Any]
    aim: Literal["element", "shape"] | None = None
    rank: int = 0


def controls(space: ActionSpace) -> list[Candidate]:
    return [Candidate("controls", {"type": "control", "name": name}) for name in space.controls]


def raw_input(space: ActionSpace) -> list[list[Candidate]]:
    """Keys, clicks on elements, on shapes and on a grid, and the rest. Each list has its likeliest first."""
    click = {"type": "click"}
    elements = [
        Candidate(f"element {min(index, _LONE_ELEMENTS)}", click, "element", index)
        for index in range(_MAX_ELEMENTS)
    ]
    shapes = [Candidate("shapes", click, "shape", index) for index in range(_MAX_SHAPES)]
    grid = [Candidate("grid", placed(click, point, space.size)) for point in _grid(space.size)]
    return [list(_keys(space)), elements, shapes, grid, [*_gestures(space), *_holds(space)]]


def placed(action: dict[str, Any], point: Point, size: Size) -> dict[str, Any]:
    """An action at a point. A drag goes a third of the screen, towards the side that is further off."""
    x, y = point
    if action["type"] != "drag":
        return action | {"x": x, "y": y}
    across, down = (side // 3 * (1 if at < side / 2 else -1) for at, side in zip(point, size, strict=True))
    return action | {"x": x, "y": y, "toX": x + across, "toY": y + down // 3}


def _keys(space: ActionSpace) -> Iterator[Candidate]:
    keys = _KEYS if space.allow_keys is None else list(space.allow_keys)
    if "key" not in space.allow_actions:
        characters = [*(key for key in keys if len(key) == 1), "\n"]
        yield from (Candidate("characters", {"type": "type", "text": text}) for text in characters)
        return
    for key in keys:
        family = next((name for name, members in _KEY_FAMILIES.items() if key in members), f"key {key}")
        yield Candidate(family if space.allow_keys is None else "keys", {"type": "key", "keys": [key]})
    # Some games move only after a key has been down for a while.
    for key in keys[: len(_FIRST_KEYS)]:
        yield Candidate("held keys", {"type": "key", "keys": [key], "ticks": _HELD_TICKS})


def _grid(size: Size) -> list[Point]:
    middles = (
        ((2 * column + 1) * size[0] // (2 * columns), (2 * row + 1) * size[1] // (2 * rows))
        for columns, rows in _GRIDS
        for row in range(rows)
        for column in range(columns)
    )
    return list(dict.fromkeys(middles))


def _gestures(space: ActionSpace) -> Iterator[Candidate]:
    yield Candidate("drag", _GESTURES["drag"], "shape")
    yield from (Candidate("texts", {"type": "type", "text": text}) for text in ("crane\n", "1234\n"))
    middle, corner = _grid(space.size)[:2]
    for point in middle, corner:
        yield from (Candidate(name, placed(action, point, space.size)) for name, action in _GESTURES.items())
    for index in range(4):
        yield from (Candidate(name, action, "element", index) for name, action in _GESTURES.items())
        yield from (Candidate(name, action, "shape", index) for name, action in _GESTURES.items())
    yield Candidate("scroll", placed({"type": "scroll", "dy": -120}, middle, space.size))
    yield from (Candidate("texts", {"type": "type", "text": text}) for text in _guesses(space))


def _holds(space: ActionSpace) -> Iterator[Candidate]:
    """Presses, each with its release, for a task that has no other way to press a key or a button."""
    if "key" not in space.allow_actions:
        for key, kind in product(space.allow_keys or _FIRST_KEYS, ("key_down", "key_up")):
            yield Candidate("key holds", {"type": kind, "keys": [key]})
    if "click" not in space.allow_actions:
        for point, kind in product(_grid(space.size), ("mouse_down", "mouse_up")):
            yield Candidate("button holds", placed({"type": kind}, point, space.size))


def _guesses(space: ActionSpace) -> list[str]:
    """Words and numbers of the usual lengths, made of the keys that are allowed."""
    characters = [key for key in space.allow_keys or string.ascii_lowercase + string.digits if len(key) == 1]
    end = "\n" if space.allow_keys is None or "Enter" in space.allow_keys else ""
    alphabets = ["".join(filter(test, characters)) for test in (str.isalpha, str.isdigit)]
    return [(letters * 6)[:length] + end for letters in alphabets if letters for length in (1, 3, 4, 5, 6)]
