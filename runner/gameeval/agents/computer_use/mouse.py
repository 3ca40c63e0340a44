"""The mouse as a computer-use agent believes it to be, and the actions that stand for its use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from gameeval._util.images import Size
from gameeval.agents.computer_use.arguments import Fields, Refusal

Point = tuple[float, float]
DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
# The button and the count of each click that Anthropic and Google name alike.
OTHER_CLICKS = {
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
PIXELS_PER_NOTCH = 100
UNTRANSLATABLE = "untranslatable"


def with_keys(action: Fields, keys: Sequence[object]) -> Fields:
    """A pointer action during which these keys are down."""
    return action | {"keys": list(keys)} if keys else action


def refused(reason: str) -> Fields:
    """An action that the episode counts as invalid, and that keeps the reason in the trace."""
    return {UNTRANSLATABLE: reason}


@dataclass
class Mouse:
    """The pointer and its left button. A point of None is where the pointer is.

    Unless the task `can_hold` a button across steps, a press is played when it ends, as a click or a drag.
    """

    viewport: Size
    at: Point
    can_hold: bool
    # Where it has been since the button went down, and how long it has waited.
    path: tuple[Point, ...] = ()
    held_ticks: int = 0

    @property
    def is_deferred(self) -> bool:
        """Whether the button is down, and the game has yet to hear of it."""
        return bool(self.path) and not self.can_hold

    def click(self, point: Point | None, button: str = "left", count: int = 1) -> Fields:
        return {"type": "click", **_xy(self._go(point)), "button": button, "count": count}

    def scroll(self, point: Point | None, dx: float, dy: float) -> Fields:
        return {"type": "scroll", **_xy(self._go(point)), "dx": dx, "dy": dy}

    def drag(self, path: Sequence[Point]) -> Fields:
        start, end = path[0], path[-1]
        self._go(end)
        between = [list(point) for point, _ in groupby(path)][1:-1]
        drag = {"type": "drag", **_xy(start), "toX": end[0], "toY": end[1]}
        return drag | {"path": between} if between else drag

    def move(self, point: Point) -> list[Fields]:
        if not self.is_deferred:
            return [{"type": "move", **_xy(self._go(point))}]
        self.path += (self._go_inside(point),)
        return []

    def wait(self, ticks: int) -> list[Fields]:
        if not self.is_deferred:
            return [{"type": "wait", "ticks": ticks}]
        self.held_ticks += ticks
        return []

    def press(self, point: Point | None) -> list[Fields]:
        if self.path:
            raise Refusal("The mouse button is down already.")
        self.path = (self._go_inside(point),)
        return [{"type": "mouse_down", **_xy(self.at)}] if self.can_hold else []

    def release(self, point: Point | None) -> Fields:
        if not self.path:
            raise Refusal("The mouse button is not down.")
        path, ticks = (*self.path, self._go_inside(point)), self.held_ticks
        self.path, self.held_ticks = (), 0
        if self.can_hold:
            return {"type": "mouse_up", **_xy(self.at)}
        if ticks:
            return self.drag(path) | {"ticks": ticks}
        return self.click(None) if len(set(path)) == 1 else self.drag(path)

    def _go(self, point: Point | None) -> Point:
        """Move the pointer, and give the point. It does not follow to one that the episode will refuse."""
        if point and self._is_inside(point):
            self.at = point
        return point or self.at

    def _go_inside(self, point: Point | None) -> Point:
        if point and not self._is_inside(point):
            raise Refusal("That point is outside the screenshot.")
        return self._go(point)

    def _is_inside(self, point: Point) -> bool:
        return 0 <= point[0] < self.viewport[0] and 0 <= point[1] < self.viewport[1]


def _xy(point: Point) -> Fields:
    return {"x": point[0], "y": point[1]}
