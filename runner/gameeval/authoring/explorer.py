"""Input for a game whose rules are not known: all that a person would try on it."""

import string
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, Literal, TypeAlias

from gameeval.authoring.page import find_targets
from gameeval.authoring.pictures import find_shapes
from gameeval.episode import Episode
from gameeval_projections.actions import ActionSpace, InvalidAction

_FIRST_KEYS = ["ArrowRight", "Space", "ArrowUp", "Enter", "ArrowLeft", "ArrowDown"]
_OTHER_KEYS = [*dict.fromkeys("dwas1" + string.ascii_lowercase + string.digits), "Shift", "Control", "Escape"]
_MAX_TARGETS = 24
_GRID_SIDES = (1, 2, 5)
_LONG_TICKS = 40


@dataclass(frozen=True)
class _Aim:
    """The pointer, used on the `index`th element or shape that is on the screen when its turn comes."""

    at: Literal["element", "shape"]
    index: int
    action: dict[str, Any]


_Idea: TypeAlias = dict[str, Any] | _Aim


class Explorer:
    """Takes keys, clicks, drags and the rest by turns, so that any dozen actions hold some of each."""

    def __init__(self) -> None:
        self._ideas: deque[_Idea] | None = None

    @property
    def is_spent(self) -> bool:
        return self._ideas is not None and not self._ideas

    async def choose(self, episode: Episode) -> object:
        """The next action that the task allows, or None when all have been tried."""
        if self._ideas is None:
            self._ideas = deque(_ideas(episode.space))
        while self._ideas:
            idea = self._ideas.popleft()
            action = await self._aim(idea, episode) if isinstance(idea, _Aim) else idea
            if action and _is_allowed(action, episode.space):
                return action
        return None

    async def _aim(self, aim: _Aim, episode: Episode) -> dict[str, Any] | None:
        if aim.action["type"] not in episode.space.allow_actions:
            return None
        if aim.at == "element":
            points = (await find_targets(episode)).points
        else:
            points = find_shapes(episode.latest.observation.png)
        if aim.index >= len(points):
            later = self._ideas or ()
            self._ideas = deque(
                it for it in later if not (isinstance(it, _Aim) and it.at == aim.at and it.index >= aim.index)
            )
            return None
        return _at(aim.action, *points[aim.index], episode.space)


def _is_allowed(action: object, space: ActionSpace) -> bool:
    try:
        space.resolve(action)
    except InvalidAction:
        return False
    return True


def _at(action: dict[str, Any], x: int, y: int, space: ActionSpace) -> dict[str, Any]:
    """A drag goes a third of the screen, towards the side that is further off."""
    width, height = space.size
    if action["type"] != "drag":
        return action | {"x": x, "y": y}
    across, down = (side // 3 * (1 if at < side / 2 else -1) for at, side in ((x, width), (y, height)))
    return action | {"x": x, "y": y, "toX": x + across, "toY": y + down // 3}


def _ideas(space: ActionSpace) -> Iterator[_Idea]:
    yield from ({"type": "control", "name": name} for name in space.controls)
    click = {"type": "click"}
    elements = [_Aim("element", index, click) for index in range(_MAX_TARGETS)]
    shapes = [_Aim("shape", index, click) for index in range(_MAX_TARGETS)]
    grid = [_at(click, x, y, space) for x, y in _grid(*space.size)]
    kinds: list[list[Any]] = [list(_keys(space)), elements, shapes, grid, list(_gestures(space))]
    yield from filter(None, chain.from_iterable(zip_longest(*kinds)))


def _keys(space: ActionSpace) -> Iterator[dict[str, Any]]:
    keys = _FIRST_KEYS + _OTHER_KEYS if space.allow_keys is None else list(space.allow_keys)
    if "key" not in space.allow_actions:
        yield from ({"type": "type", "text": key} for key in keys if len(key) == 1)
        yield {"type": "type", "text": "\n"}
        return
    yield from ({"type": "key", "keys": [key]} for key in keys)
    # Some games move only after a key has been down for a while.
    yield from ({"type": "key", "keys": [key], "ticks": _LONG_TICKS} for key in keys[: len(_FIRST_KEYS)])


def _grid(width: int, height: int) -> Iterator[tuple[int, int]]:
    for side in _GRID_SIDES:
        for row in range(side):
            for column in range(side):
                yield (2 * column + 1) * width // (2 * side), (2 * row + 1) * height // (2 * side)


def _gestures(space: ActionSpace) -> Iterator[_Idea]:
    drag = {"type": "drag"}
    yield _Aim("shape", 0, drag)
    yield from ({"type": "type", "text": text} for text in ("crane\n", "1234\n"))
    others: list[dict[str, Any]] = [
        drag,
        {"type": "click", "button": "right"},
        {"type": "move"},
        {"type": "scroll", "dy": 120},
        {"type": "click", "count": 2},
    ]
    for x, y in islice(_grid(*space.size), 2):
        yield from (_at(action, x, y, space) for action in others)
    for index in range(4):
        yield from (_Aim("element", index, action) for action in others)
        yield from (_Aim("shape", index, action) for action in others)
