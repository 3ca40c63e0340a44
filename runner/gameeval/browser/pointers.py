"""The mouse and the touch screen of one page. Their points are in the viewport."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gameeval.browser.input_events import MOUSE, TOUCH
from gameeval_projections.actions import Button
from gameeval_projections.strokes import Point

# Takes an event's tick, method and parameters.
Emit = Callable[[int, str, dict[str, Any]], None]
_BUTTON_BITS: dict[Button, int] = {"left": 1, "right": 2, "middle": 4}
# A touch that goes further, or lasts longer, is no tap. js/touch.js has the same distance.
_TAP_PIXELS, _TAP_TICKS = 15, 60


class MouseDevice:
    """Makes mouse events, each with the buttons that are down."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._buttons: set[Button] = set()
        self._at: Point = (0, 0)

    @property
    def is_down(self) -> bool:
        return bool(self._buttons)

    def move(self, tick: int, point: Point) -> None:
        # With no button down, the page may be a new one that has not seen the pointer yet.
        if point != self._at or not self._buttons:
            self._at = point
            held = next((button for button in _BUTTON_BITS if button in self._buttons), "none")
            self._send(tick, "mouseMoved", button=held)

    def press(self, tick: int, point: Point, button: Button, count: int = 1) -> None:
        if button in self._buttons:
            self.release(tick, self._at, button)
        if count == 1:
            self.move(tick, point)
        self._buttons.add(button)
        self._send(tick, "mousePressed", button=button, clickCount=count)

    def hold(self, point: Point, button: Button) -> None:
        if button in self._buttons:
            self.move(0, point)
        else:
            self.press(0, point, button)

    def release(self, tick: int, point: Point, button: Button, count: int = 1) -> None:
        self.move(tick, point)
        if button in self._buttons:
            self._buttons.remove(button)
            self._send(tick, "mouseReleased", button=button, clickCount=count)

    def release_all(self) -> None:
        for button in sorted(self._buttons):
            self.release(0, self._at, button)

    def wheel(self, point: Point, dx: float, dy: float) -> None:
        self.move(0, point)
        self._send(0, "mouseWheel", deltaX=dx, deltaY=dy)

    def end_step(self, ticks: int) -> None:
        pass

    def _send(self, tick: int, kind: str, **fields: Any) -> None:
        params = {"type": kind, "x": self._at[0], "y": self._at[1], **fields}
        if self._buttons:
            params |= {"buttons": sum(_BUTTON_BITS[button] for button in self._buttons), "force": 0.5}
        self._emit(tick, MOUSE, params)


@dataclass
class _Finger:
    start: Point
    at: Point
    # The last tick at which lifting it is a tap, or -1 if that is past.
    taps_until: int


class TouchDevice:
    """Makes touches. While one finger is held, a tap or a drag is made with a second.

    The browser tells a tap from a long press by real time, so js/touch.js stops its gestures. The mouse
    events that follow a tap are made here instead.
    """

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._mouse = MouseDevice(emit)
        self._fingers: list[_Finger] = []

    @property
    def is_down(self) -> bool:
        return bool(self._fingers)

    def move(self, tick: int, point: Point) -> None:
        if self._fingers and (finger := self._fingers[-1]).at != point:
            finger.at = point
            if math.dist(finger.start, point) > _TAP_PIXELS:
                finger.taps_until = -1
            self._send(tick, "touchMove")

    def press(self, tick: int, point: Point, button: Button, count: int = 1) -> None:
        self._fingers.append(_Finger(point, point, tick + _TAP_TICKS))
        for finger in self._fingers if len(self._fingers) > 1 else ():
            finger.taps_until = -1
        self._send(tick, "touchStart")

    def hold(self, point: Point, button: Button) -> None:
        if self._fingers:
            self.move(0, point)
        else:
            self.press(0, point, button)

    def release(self, tick: int, point: Point, button: Button, count: int = 1) -> None:
        if not self._fingers:
            return
        self.move(tick, point)
        self._send(tick, "touchEnd")
        if tick <= (finger := self._fingers.pop()).taps_until:
            self._mouse.press(tick, finger.start, "left", count)
            self._mouse.release(tick, finger.start, "left", count)

    def release_all(self) -> None:
        while self._fingers:
            self.release(0, self._fingers[-1].at, "left")

    def wheel(self, point: Point, dx: float, dy: float) -> None:
        pass

    def end_step(self, ticks: int) -> None:
        for finger in self._fingers:
            finger.taps_until -= ticks

    def _send(self, tick: int, kind: str) -> None:
        """Send an event of the latest finger."""
        x, y = self._fingers[-1].at
        self._emit(
            tick, TOUCH, {"type": kind, "touchPoints": [{"id": len(self._fingers) - 1, "x": x, "y": y}]}
        )
