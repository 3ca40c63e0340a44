"""Turns an action into real key and mouse events, each at its tick within the step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gameeval_projections.actions import Button, Click, Drag, Input, Move, Press, Scroll, Type
from gameeval_projections.keys import Key, find_key, key_for_character, with_shift

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_MAX_DRAG_MOVES = 4


class InputEvent(NamedTuple):
    """`tick` counts from the start of the step."""

    tick: int
    method: str
    params: dict[str, Any]

    @property
    def needs_frame(self) -> bool:
        return self.params["type"] in ("mouseMoved", "mouseWheel")


def _key(name: str) -> Key:
    key = find_key(name)
    assert key, "an action's keys are checked when it is parsed"
    return key


class Inputs:
    """The keyboard and mouse of one page. With `hold_keys`, keys stay down while actions repeat them."""

    def __init__(self, hold_keys: bool = False) -> None:
        self.origin = (0, 0)
        self._hold_keys = hold_keys
        self._down: list[Key] = []

    @property
    def all_released(self) -> bool:
        return not self._down

    def events(self, action: Input) -> list[InputEvent]:
        ticks = action.ticks or 1
        if isinstance(action, Press):
            return list(self._press([_key(name) for name in action.keys], ticks))
        events = self.release()
        match action:
            case Type():
                events += self._type(action.text, ticks)
            case Click():
                events += self._click(action, ticks)
            case Drag():
                events += self._drag(action, ticks)
            case Move():
                events += [self._mouse(0, "mouseMoved", action.x, action.y)]
            case Scroll():
                events += [self._mouse(0, "mouseMoved", action.x, action.y)]
                events += [
                    self._mouse(0, "mouseWheel", action.x, action.y, deltaX=action.dx, deltaY=action.dy)
                ]
        return events

    def release(self, tick: int = 0, keep: list[Key] | None = None) -> list[InputEvent]:
        return [self._key_event(tick, key, down=False) for key in self._down[::-1] if key not in (keep or [])]

    def _press(self, keys: list[Key], ticks: int) -> Iterator[InputEvent]:
        yield from self.release(keep=keys)
        # Modifiers go down first, so that ["s", "Control"] is the same chord as ["Control", "s"].
        for key in sorted(keys, key=lambda key: key.key not in _MODIFIER_BITS):
            if key not in self._down:
                yield self._key_event(0, key, down=True)
        if not self._hold_keys:
            yield from self.release(ticks)

    def _type(self, text: str, ticks: int) -> Iterator[InputEvent]:
        for index, key in enumerate(filter(None, map(key_for_character, text))):
            start, following = index * ticks // len(text), (index + 1) * ticks // len(text)
            yield self._key_event(start, key, down=True)
            yield self._key_event(min(start + 1, following), key, down=False)

    def _key_event(self, tick: int, key: Key, down: bool) -> InputEvent:
        if down:
            self._down.append(key)
        else:
            self._down.remove(key)
        held = {it.key for it in self._down} | ({"Shift"} if key.needs_shift else set())
        modifiers = sum(bit for name, bit in _MODIFIER_BITS.items() if name in held)
        shown = with_shift(key) if "Shift" in held else key
        text = shown.text if down and modifiers in (0, _MODIFIER_BITS["Shift"]) else ""
        params = {
            "type": "keyUp" if not down else "keyDown" if text else "rawKeyDown",
            "key": shown.key,
            "code": key.code,
            "windowsVirtualKeyCode": key.key_code,
            "modifiers": modifiers,
            "location": key.location,
            "isKeypad": key.location == 3,
            "text": text,
        }
        return InputEvent(tick, "Input.dispatchKeyEvent", params)

    def _click(self, click: Click, ticks: int) -> Iterator[InputEvent]:
        yield self._mouse(0, "mouseMoved", click.x, click.y)
        for index in range(click.count):
            yield self._button(min(2 * index, ticks), True, click.x, click.y, click.button, index + 1)
            yield self._button(min(2 * index + 1, ticks), False, click.x, click.y, click.button, index + 1)

    def _drag(self, drag: Drag, ticks: int) -> Iterator[InputEvent]:
        yield self._mouse(0, "mouseMoved", drag.x, drag.y)
        yield self._button(0, True, drag.x, drag.y, drag.button)
        # The last tick is left for the game to draw the drop, where there are enough.
        released = max(ticks - 1, min(ticks, 2))
        moves = max(2, min(_MAX_DRAG_MOVES, released - 1))
        for index in range(1, moves + 1):
            x, y = (a + (b - a) * index / moves for a, b in ((drag.x, drag.to_x), (drag.y, drag.to_y)))
            tick = max(1, index * (released - 1) // moves)
            yield self._mouse(tick, "mouseMoved", x, y, button=drag.button, buttons=_BUTTON_BITS[drag.button])
        yield self._button(released, False, drag.to_x, drag.to_y, drag.button)

    def _button(
        self, tick: int, down: bool, x: float, y: float, button: Button, count: int = 1
    ) -> InputEvent:
        kind, buttons = ("mousePressed", _BUTTON_BITS[button]) if down else ("mouseReleased", 0)
        return self._mouse(tick, kind, x, y, button=button, buttons=buttons, clickCount=count)

    def _mouse(self, tick: int, kind: str, x: float, y: float, **fields: Any) -> InputEvent:
        params = {"type": kind, "x": x + self.origin[0], "y": y + self.origin[1], **fields}
        if fields.get("buttons"):
            params["force"] = 0.5
        return InputEvent(tick, "Input.dispatchMouseEvent", params)
