"""Turns an action into real key, mouse and touch events, each at its tick within the step."""

from collections.abc import Sequence
from typing import Any

from gameeval.browser.input_events import InputEvent
from gameeval.browser.keyboard import Keyboard
from gameeval.browser.pointers import MouseDevice, TouchDevice
from gameeval_projections.actions import (
    Button,
    Input,
    InvalidAction,
    KeyDown,
    Move,
    PointerAction,
    Press,
    check_finger,
)
from gameeval_projections.keys import Key
from gameeval_projections.strokes import Point


class Inputs:
    """The keyboard and the pointer of one page. The options are the manifest's of the same names."""

    def __init__(
        self, hold_keys: bool = False, key_repeat: bool = False, touch: bool = False, click_ticks: int = 1
    ) -> None:
        self.click_ticks = click_ticks
        # Where the screenshot's top left corner is in the viewport.
        self.origin = (0, 0)
        self._chords_stay, self._touch = hold_keys, touch
        self._events: list[InputEvent] = []
        self._keyboard = Keyboard(self._events.append, key_repeat)
        self._pointer = (TouchDevice if touch else MouseDevice)(self._add_pointer_event)
        # The keys that stay down until `key_up`.
        self._held: set[Key] = set()

    @property
    def all_released(self) -> bool:
        return not self._keyboard.down and not self._pointer.is_down

    def checked(self, action: Input) -> Input:
        """The action, if these devices can play it now. Raises `InvalidAction`."""
        if self._touch:
            check_finger(action)
            if isinstance(action, Move) and not self._pointer.is_down:
                raise InvalidAction(
                    "action_not_allowed", "a finger cannot hover: move comes after mouse_down"
                )
        return action

    def events(self, action: Input | None) -> list[InputEvent]:
        """The events that play an action. With none, they only release what `hold_keys` has kept down."""
        ticks = (action.ticks or 1) if action else 0
        goes_on = action.pressed_keys if isinstance(action, Press | KeyDown | PointerAction) else []
        self._release_unheld(0, but=goes_on)
        if isinstance(action, PointerAction):
            self._keyboard.press(0, goes_on)
            action.play(self, ticks)
            self._release_unheld(ticks)
        elif action:
            action.play(self, ticks)
        return self.idle(ticks)

    def idle(self, ticks: int) -> list[InputEvent]:
        """Let a step's ticks pass, and give its events. With no action, those are the repeats of a key."""
        self._keyboard.end_step(ticks)
        self._pointer.end_step(ticks)
        events = self._events.copy()
        self._events.clear()
        return events

    def release_all(self) -> list[InputEvent]:
        self._held.clear()
        self._pointer.release_all()
        return self.events(None)

    def chord(self, keys: list[Key], ticks: int) -> None:
        self._keyboard.press(0, keys)
        if not self._chords_stay:
            self._release_unheld(ticks)

    def strike(self, key: Key, down_at: int, up_at: int) -> None:
        # A held key must come up before it can type again, and is then held as before.
        self._keyboard.release(down_at, [key])
        self._keyboard.press(down_at, [key])
        self._release_unheld(up_at)

    def hold_keys(self, keys: list[Key]) -> None:
        self._keyboard.press(0, keys)
        self._held.update(keys)

    def release_keys(self, keys: list[Key]) -> None:
        self._held.difference_update(keys)
        self._release_unheld(0)

    def move(self, tick: int, point: Point) -> None:
        self._pointer.move(tick, self._in_viewport(point))

    def press(self, tick: int, point: Point, button: Button, count: int = 1) -> None:
        self._pointer.press(tick, self._in_viewport(point), button, count)

    def release(self, tick: int, point: Point, button: Button, count: int = 1) -> None:
        self._pointer.release(tick, self._in_viewport(point), button, count)

    def hold_button(self, point: Point, button: Button) -> None:
        self._pointer.hold(self._in_viewport(point), button)

    def wheel(self, point: Point, dx: float, dy: float) -> None:
        self._pointer.wheel(self._in_viewport(point), dx, dy)

    def _release_unheld(self, tick: int, but: Sequence[Key] = ()) -> None:
        self._keyboard.release(tick, set(self._keyboard.down) - self._held - set(but))

    def _in_viewport(self, point: Point) -> Point:
        return point[0] + self.origin[0], point[1] + self.origin[1]

    def _add_pointer_event(self, tick: int, method: str, params: dict[str, Any]) -> None:
        self._keyboard.repeat_until(tick)
        self._events.append(InputEvent(tick, method, params | {"modifiers": self._keyboard.modifiers}))
