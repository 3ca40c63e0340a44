"""Gemini's computer use: the functions of its 2.5 model and of the later ones, which point on a grid."""

from collections.abc import Iterator

from gameeval.agents.computer_use.arguments import Arguments, Fields, Refusal, quoted
from gameeval.agents.computer_use.mouse import (
    DIRECTIONS,
    OTHER_CLICKS,
    PIXELS_PER_NOTCH,
    Point,
    with_keys,
)
from gameeval.agents.computer_use.translator import Translator, as_ticks, not_possible
from gameeval_projections.keys import find_key

_GRID = 1000
_CLICKS = {"click": ("left", 1), "click_at": ("left", 1)} | OTHER_CLICKS
# Whoever passes on a call that needs confirmation has confirmed it.
_PLAYED_DECISIONS = ("regular", "allowed", "require_confirmation")
# The defaults that Google documents.
_SCROLL_PIXELS = 300
_SCROLL_AT_CELLS = 800
_LONG_PRESS_SECONDS = 2


def function_call(fields: Fields) -> Fields:
    """The function call in a part of a reply. Anything else is given back as it is."""
    inner = fields.get("function_call") or fields.get("functionCall")
    return inner if isinstance(inner, dict) else fields


def _function(call: Fields) -> tuple[str, Arguments]:
    outer = Arguments(function_call(call))
    name = outer.take("name", str)
    given = Arguments(outer.take("args" if "args" in outer else "arguments", dict, {}))
    for label in "id", "type", "signature":
        outer.take(label, str, "")
    if outer.take("will_continue", bool, False):
        raise Refusal("The call is not complete.")
    outer.finish()
    given.take("intent", str, "")
    if given.take("safety_decision", dict, {}).get("decision", "regular") not in _PLAYED_DECISIONS:
        raise Refusal("Its safety_decision does not allow the call.")
    return name, given


class GeminiTranslator(Translator):
    """The translator of Gemini's calls."""

    def _actions(self, call: Fields) -> Iterator[Fields]:
        name, given = _function(call)
        match name:
            case "take_screenshot" | "open_web_browser":
                pass
            case "wait" | "wait_5_seconds":
                ticks = as_ticks(given.amount("seconds", 1) if name == "wait" else 5)
                yield from (
                    [self._chord([]) | {"ticks": ticks}] if self._deferred_keys else self._mouse.wait(ticks)
                )
            case "press_key":
                yield self._chord([given.take("key", str)])
            case "key_combination":
                yield self._chord([given.take("keys", str)])
            case "hotkey":
                yield self._chord(given.take("keys", list))
            case "key_down" | "key_up":
                yield from self._hold(given.take("key", str), is_down=name == "key_down")
            case "type":
                yield self._typing(given, press_enter=False)
            case _:
                yield from (with_keys(it, self._press_deferred()) for it in self._use_mouse(name, given))
        given.finish()

    def _use_mouse(self, name: str, given: Arguments) -> Iterator[Fields]:
        match name:
            case "move" | "hover_at":
                yield from self._mouse.move(self._point(given))
            case "mouse_down":
                yield from self._mouse.press(self._point(given))
            case "mouse_up":
                yield self._mouse.release(self._point(given))
            case "long_press":
                ticks = as_ticks(given.amount("seconds", _LONG_PRESS_SECONDS))
                yield self._mouse.drag([self._point(given)]) | {"ticks": ticks}
            case "drag_and_drop":
                ends = ("start_", "end_") if "start_x" in given else ("", "destination_")
                yield self._mouse.drag([self._point(given, prefix) for prefix in ends])
            case "scroll" | "scroll_at" | "scroll_document":
                yield self._scroll(name, given)
            case "type_text_at":
                yield self._mouse.click(self._point(given))
                if given.take("clear_before_typing", bool, True):
                    yield from ({"type": "key", "keys": [chord]} for chord in ("Control+a", "Delete"))
                yield self._typing(given, press_enter=True)
            case _ if name in _CLICKS:
                yield self._mouse.click(self._point(given), *_CLICKS[name])
            case _:
                raise not_possible(name)

    def _point(self, given: Arguments, prefix: str = "") -> Point:
        x, y = given.number(f"{prefix}x"), given.number(f"{prefix}y")
        if not (0 <= x < _GRID and 0 <= y < _GRID):
            raise Refusal(f"{prefix}x and {prefix}y must be from 0 to {_GRID - 1}.")
        return x * self._viewport[0] // _GRID, y * self._viewport[1] // _GRID

    def _scroll(self, name: str, given: Arguments) -> Fields:
        across, down = given.choice("direction", DIRECTIONS)
        width, height = self._viewport
        side = width if across else height
        if name == "scroll_document":
            return self._mouse.scroll((width // 2, height // 2), across * side, down * side)
        if "magnitude" in given or name == "scroll_at":
            pixels = given.amount("magnitude", _SCROLL_AT_CELLS) * side // _GRID
        elif "magnitude_in_wheel_clicks" in given:
            pixels = given.amount("magnitude_in_wheel_clicks") * PIXELS_PER_NOTCH
        else:
            pixels = given.amount("magnitude_in_pixels", _SCROLL_PIXELS)
        return self._mouse.scroll(self._point(given), across * pixels, down * pixels)

    @property
    def _deferred_keys(self) -> list[str]:
        """The keys that are down in a task that cannot hold them. Each action presses them anew."""
        return [] if self._can_hold_keys else list(self._held_keys)

    def _press_deferred(self) -> list[str]:
        self._held_keys = dict.fromkeys(self._held_keys, True)
        return self._deferred_keys

    def _chord(self, keys: list[str]) -> Fields:
        return {"type": "key", "keys": [*self._press_deferred(), *keys]}

    def _hold(self, name: str, is_down: bool) -> Iterator[Fields]:
        if (key := find_key(name)) is None:
            raise Refusal(f"{quoted(name)} is not the name of one key.")
        if self._mouse.is_deferred:
            raise Refusal("This task cannot press or release a key while the mouse button is down.")
        if not is_down and key.name not in self._held_keys:
            raise Refusal(f"The key {quoted(name)} is not down.")
        was_pressed = self._held_keys.setdefault(key.name, False)
        if self._can_hold_keys:
            yield {"type": "key_down" if is_down else "key_up", "keys": [key.name]}
        elif not is_down and not was_pressed:
            yield self._chord([])
        if not is_down:
            del self._held_keys[key.name]

    def _typing(self, given: Arguments, press_enter: bool) -> Fields:
        if self._deferred_keys:
            raise Refusal("This task cannot hold a key while text is typed.")
        ending = "\n" if given.take("press_enter", bool, press_enter) else ""
        return {"type": "type", "text": given.take("text", str) + ending}
