"""Anthropic's computer and browser toolsets, and its older single tool with an `action`."""

from collections.abc import Iterator

from PIL import Image

from gameeval._util.images import as_png, open_png
from gameeval.agents.computer_use.arguments import Arguments, Fields, Refusal
from gameeval.agents.computer_use.mouse import (
    DIRECTIONS,
    OTHER_CLICKS,
    PIXELS_PER_NOTCH,
    Point,
    with_keys,
)
from gameeval.agents.computer_use.translator import Translator, as_ticks, not_possible
from gameeval_projections.keys import find_chord

_CLICKS = {"left_click": ("left", 1)} | OTHER_CLICKS
_BROWSER_NOTCHES = 3


def _member(call: Fields) -> tuple[str, Arguments]:
    """The name of what a call does, and its arguments. The call may be a block, or only its input."""
    if (toolset := call.get("toolset_name")) not in (None, "computer", "browser"):
        raise not_possible(str(toolset))
    given = Arguments(call.get("input", call))
    if "action" in given and not toolset:
        return given.take("action", str), given
    if "name" not in call:
        raise Refusal("The call names no action.")
    return (Arguments(call) if "input" in call else given).take("name", str), given


class AnthropicTranslator(Translator):
    """The translator of Anthropic's calls."""

    def _actions(self, call: Fields) -> Iterator[Fields]:
        name, given = _member(call)
        is_browser = call.get("toolset_name") == "browser"
        match name:
            case "key":
                yield from _presses(given, is_browser)
            case "hold_key":
                ticks = as_ticks(given.amount("duration"))
                yield {"type": "key", "keys": [given.take("text", str)], "ticks": ticks}
            case "type":
                yield {"type": "type", "text": given.take("text", str)}
            case "wait":
                yield from self._mouse.wait(as_ticks(given.amount("duration")))
            case "zoom":
                self._region(given)
            case "screenshot" | "cursor_position":
                pass
            case _:
                actions, keys = list(self._use_mouse(name, given, is_browser)), _modifiers(given)
                if keys and not actions:
                    raise Refusal("This task cannot hold a key while the mouse button stays down.")
                yield from (with_keys(action, keys) for action in actions)
        given.refuse("tab_id", "There is only one tab, so leave tab_id out.")
        given.finish()

    def _use_mouse(self, name: str, given: Arguments, is_browser: bool) -> Iterator[Fields]:
        def point() -> Point | None:
            """Only the computer tool may leave the point out, to mean where the pointer is."""
            is_given = is_browser or "target" in given or "coordinate" in given
            return _destination(given, is_browser) if is_given else None

        match name:
            case "mouse_move" | "hover":
                yield from self._mouse.move(_destination(given, is_browser))
            case "left_mouse_down":
                yield from self._mouse.press(point())
            case "left_mouse_up":
                yield self._mouse.release(point())
            case "left_click_drag":
                yield self._mouse.drag([self._origin(given, is_browser), _destination(given, is_browser)])
            case "scroll":
                notches = given.amount("scroll_amount", _BROWSER_NOTCHES if is_browser else None)
                across, down = given.choice("scroll_direction", DIRECTIONS)
                pixels = notches * PIXELS_PER_NOTCH
                yield self._mouse.scroll(point(), across * pixels, down * pixels)
            case _ if name in _CLICKS:
                yield self._mouse.click(point(), *_CLICKS[name])
            case _:
                raise not_possible(name)

    def _origin(self, given: Arguments, is_browser: bool) -> Point:
        if "start_coordinate" in given:
            return _coordinate(given, "start_coordinate")
        # The SDK's objects spell it so, since Python keeps the word for itself.
        if "from_" in given:
            return _target(given, "from_")
        return _target(given, "from") if is_browser or "from" in given else self._mouse.at

    def _region(self, given: Arguments) -> tuple[int, int, int, int]:
        left, top, right, bottom = map(int, given.numbers("region", 4))
        if not (0 <= left < right <= self._viewport[0] and 0 <= top < bottom <= self._viewport[1]):
            raise Refusal("region must be the left, top, right and bottom of a part of the screenshot.")
        return left, top, right, bottom

    def look(self, call: Fields, png: bytes) -> str | bytes:
        """What a call that took no step asked to see: a text or a PNG."""
        name, given = _member(call)
        if name == "cursor_position":
            return "X={},Y={}".format(*self._mouse.at)
        if name != "zoom":
            return png
        part = open_png(png, self._viewport).crop(self._region(given))
        scale = min(self._viewport[0] / part.width, self._viewport[1] / part.height)
        size = round(part.width * scale), round(part.height * scale)
        return as_png(part.resize(size, Image.Resampling.LANCZOS))


def _presses(given: Arguments, is_browser: bool) -> Iterator[Fields]:
    text, repeat = given.take("text", str), given.number("repeat", 1)
    if not isinstance(repeat, int) or repeat < 1:
        raise Refusal("repeat must be a whole number from 1 up.")
    # In the browser toolset a space parts two presses, but "Page Up" is still one key.
    is_sequence = is_browser and text.strip() and all(map(find_chord, text.split()))
    for _ in range(repeat):
        yield from ({"type": "key", "keys": [chord]} for chord in (text.split() if is_sequence else [text]))


def _modifiers(given: Arguments) -> list[str]:
    """The keys that are down during a use of the mouse. Versions of the tool name them differently."""
    return [chord for name in ("text", "key", "modifiers") if (chord := given.take(name, str, ""))]


def _destination(given: Arguments, is_browser: bool) -> Point:
    if "target" in given or (is_browser and "coordinate" not in given):
        return _target(given, "target")
    return _coordinate(given, "coordinate")


def _coordinate(given: Arguments, name: str) -> Point:
    x, y = given.numbers(name, 2)
    return x, y


def _target(given: Arguments, name: str) -> Point:
    target = Arguments(given.take(name, dict))
    if "ref" in target or target.take("type", str, "coordinate") != "coordinate":
        raise Refusal("There are no element references here. Give a coordinate on the screenshot.")
    point = target.number("x"), target.number("y")
    target.finish()
    return point
