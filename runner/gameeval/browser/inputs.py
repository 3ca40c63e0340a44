"""Turns an action into real key and mouse events, each at its tick within the step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gameeval_projections.actions import Button, Input, Press
from gameeval_projections.keys import Key, with_shift

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}


class InputEvent(NamedTuple):
    """One DevTools call that sends input. `tick` counts from the start of the step."""

    tick: int
    method: str
    params: dict[str, Any]

    @property
    def needs_frame(self) -> bool:
        return self.params["type"] in ("mouseMoved", "mouseWheel")


class Inputs:
    """The keyboard and mouse of one page. With `hold_keys`, keys stay down while actions repeat them."""

    def __init__(self, hold_keys: bool = False) -> None:
        # Where the screenshot's top left corner is in the viewport.
        self.origin = (0, 0)
        self._hold_keys = hold_keys
        self._down: list[Key] = []
        self._events: list[InputEvent] = []

    @property
    def all_released(self) -> bool:
        return not self._down

    def events(self, action: Input | None) -> list[InputEvent]:
        """The events that play an action. With none, they only release what is held."""
        self._events = []
        if not isinstance(action, Press):
            self._release(0)
        if action:
            action.play(self, action.ticks or 1)
        return self._events

    def chord(self, keys: list[Key], ticks: int) -> None:
        self._release(0, keep=keys)
        # Modifiers go down first, so that ["s", "Control"] is the same chord as ["Control", "s"].
        for key in sorted(keys, key=lambda key: key.key not in _MODIFIER_BITS):
            if key not in self._down:
                self.key(0, key, down=True)
        if not self._hold_keys:
            self._release(ticks)

    def key(self, tick: int, key: Key, down: bool) -> None:
        if down:
            self._down.append(key)
        else:
            self._down.remove(key)
        held = {other.key for other in self._down} | ({"Shift"} if key.needs_shift else set())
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
        self._events.append(InputEvent(tick, "Input.dispatchKeyEvent", params))

    def move(self, tick: int, x: float, y: float, held: Button | None = None) -> None:
        buttons = {"button": held, "buttons": _BUTTON_BITS[held]} if held else {}
        self._mouse(tick, "mouseMoved", x, y, **buttons)

    def button(self, tick: int, x: float, y: float, button: Button, down: bool, count: int = 1) -> None:
        kind, buttons = ("mousePressed", _BUTTON_BITS[button]) if down else ("mouseReleased", 0)
        self._mouse(tick, kind, x, y, button=button, buttons=buttons, clickCount=count)

    def wheel(self, tick: int, x: float, y: float, dx: float, dy: float) -> None:
        self._mouse(tick, "mouseWheel", x, y, deltaX=dx, deltaY=dy)

    def _release(self, tick: int, keep: Sequence[Key] = ()) -> None:
        for key in self._down[::-1]:
            if key not in keep:
                self.key(tick, key, down=False)

    def _mouse(self, tick: int, kind: str, x: float, y: float, **fields: Any) -> None:
        params = {"type": kind, "x": x + self.origin[0], "y": y + self.origin[1], **fields}
        if fields.get("buttons"):
            params["force"] = 0.5
        self._events.append(InputEvent(tick, "Input.dispatchMouseEvent", params))
