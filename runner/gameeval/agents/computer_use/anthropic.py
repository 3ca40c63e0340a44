"""Anthropic's computer tool: the toolset of many members, and the older single tool with an `action`."""

import base64
from collections.abc import Iterator

from PIL import Image

from gameeval._util.images import Size, as_png, open_png
from gameeval.agents.computer_use.translator import Fields, Translator, was_refused
from gameeval.agents.tool_schema import as_text, without_screenshot
from gameeval_projections.actions import TICKS_PER_SECOND
from gameeval_projections.messages import AgentStep

_CLICKS = {
    "left_click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
_WHEEL = {"up": (0, -100), "down": (0, 100), "left": (-100, 0), "right": (100, 0)}


def _member(call: Fields) -> tuple[str, Fields]:
    given = call.get("input", call)
    return given.get("action") or call["name"], given


def _ticks(seconds: float) -> int:
    if seconds < 0:
        raise ValueError("a negative duration")
    return max(1, round(seconds * TICKS_PER_SECOND))


class AnthropicTranslator(Translator):
    """The translator of Anthropic's calls.

    It remembers the pointer. A button that goes down is played when it comes up, as a click or a drag.
    """

    def __init__(self, viewport: Size) -> None:
        super().__init__(viewport)
        self._pointer = {"x": viewport[0] // 2, "y": viewport[1] // 2}
        self._pressed_at: Fields | None = None

    def _actions(self, call: Fields) -> Iterator[Fields]:
        name, given = _member(call)
        match name:
            case "key":
                repeat = given.get("repeat")
                yield from ({"type": "key", "keys": [given["text"]]} for _ in range(repeat or 1))
            case "hold_key":
                yield {"type": "key", "keys": [given["text"]], "ticks": _ticks(given["duration"])}
            case "type":
                yield {"type": "type", "text": given["text"]}
            case "wait":
                yield {"type": "wait", "ticks": _ticks(given["duration"])}
            case "zoom":
                self._region(given)
            case "screenshot" | "cursor_position":
                pass
            case _ if given.get("text") or given.get("key"):
                raise ValueError("no action holds a key while it uses the mouse")
            case _:
                yield from self._mouse(name, given)

    def _mouse(self, name: str, given: Fields) -> Iterator[Fields]:
        match name:
            case "mouse_move":
                point = self._go(given["coordinate"])
                if self._pressed_at is None or point != self._pointer:
                    yield {"type": "move", **point}
            case "left_mouse_down":
                self._pressed_at = self._go(given.get("coordinate"))
            case "left_mouse_up" if self._pressed_at:
                start, end, self._pressed_at = self._pressed_at, self._go(given.get("coordinate")), None
                yield {"type": "click", **end} if start == end else _drag(start, end)
            case "left_click_drag":
                yield _drag(self._go(given.get("start_coordinate")), self._go(given["coordinate"]))
            case "scroll":
                clicks = int(given["scroll_amount"])
                dx, dy = (pixels * clicks for pixels in _WHEEL[given["scroll_direction"]])
                yield {"type": "scroll", **self._go(given.get("coordinate")), "dx": dx, "dy": dy}
            case _:
                button, count = _CLICKS[name]
                yield {"type": "click", **self._go(given.get("coordinate")), "button": button, "count": count}

    def _go(self, coordinate: list[int] | None) -> Fields:
        """Move the pointer, and give the point.

        The pointer does not follow to a point that will be refused.
        """
        if coordinate is None:
            return self._pointer
        x, y = coordinate
        if 0 <= x < self._viewport[0] and 0 <= y < self._viewport[1]:
            self._pointer = {"x": x, "y": y}
        return {"x": x, "y": y}

    def _region(self, given: Fields) -> tuple[int, int, int, int]:
        left, top, right, bottom = map(int, given["region"])
        if not (0 <= left < right <= self._viewport[0] and 0 <= top < bottom <= self._viewport[1]):
            raise ValueError("the region is not inside the screenshot")
        return left, top, right, bottom

    def content(
        self, call: Fields, steps: list[AgentStep], latest: AgentStep
    ) -> tuple[list[Fields], str | None]:
        """The text blocks of the call's result, and its image in base64. An error may have no image."""
        texts = [as_text(without_screenshot(step)) for step in steps]
        image: str | None = latest.observation.screenshot
        if any(map(was_refused, steps)):
            image = None
        elif not steps and (member := _member(call))[0] == "cursor_position":
            texts, image = ["X={x},Y={y}".format(**self._pointer)], None
        elif not steps and member[0] == "zoom":
            image = self._zoom(latest.observation.png, self._region(member[1]))
        return [{"type": "text", "text": text} for text in texts], image

    def _zoom(self, png: bytes, region: tuple[int, int, int, int]) -> str:
        part = open_png(png, self._viewport).crop(region)
        scale = min(self._viewport[0] / part.width, self._viewport[1] / part.height)
        size = round(part.width * scale), round(part.height * scale)
        return base64.b64encode(as_png(part.resize(size, Image.Resampling.LANCZOS))).decode()


def _drag(start: Fields, end: Fields) -> Fields:
    return {"type": "drag", **start, "toX": end["x"], "toY": end["y"]}
