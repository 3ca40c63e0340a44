"""Sends key and pointer events to a page, and waits until the game has heard them."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise
from typing import Any

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import Connection
from gameeval.browser.drag_and_drop import DragAndDrop
from gameeval.browser.input_events import KEY, MOUSE, TOUCH, InputEvent
from gameeval.browser.screenshots import Screen

# Runs the game once that many presses and releases have reached it. Gives None if they have not.
Advance = Callable[[int], Awaitable[Any]]
_MAX_TOUCH_POINTS = 5


class InputSender:
    """The line by which input reaches one tab."""

    def __init__(self, connection: Connection, screen: Screen) -> None:
        self._connection, self._screen = connection, screen
        self._drag = DragAndDrop(connection)
        self._pointer_is_inside = False
        # The fingers that the page has seen go down.
        self._fingers: set[int] = set()

    async def open(self, touch: bool) -> None:
        """Give the tab its devices, before its first page."""
        await self._drag.intercept()
        if touch:
            await self._connection.send(
                "Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=_MAX_TOUCH_POINTS
            )

    async def send(self, events: Sequence[InputEvent], advance: Advance) -> dict[str, Any]:
        """Send the events of one tick, and give what `advance` reports after them."""
        self._pointer_is_inside |= any(event.method == MOUSE for event in events)
        bursts, report = _bursts(events), None
        if len(bursts) == 1 and _can_be_counted(events) and not self._drag.is_under_way:
            count = sum(not event.needs_frame for event in events)
            *_, report = await gather_all(*map(self._call, events), advance(count))
        else:
            await self.deliver(events)
        result: dict[str, Any] = report or await advance(0)
        return result

    async def deliver(self, events: Sequence[InputEvent]) -> None:
        """Send the events of one tick, and wait for the browser to take each. The page need not be sealed."""
        for burst in _bursts(events):
            await self._deliver(burst)

    async def leave_page(self) -> None:
        """Take the pointer away, or the next page would open with the pointer over it."""
        await self._drag.cancel()
        if self._fingers:
            self._fingers.clear()
            await self._send_drawing([InputEvent(0, TOUCH, {"type": "touchCancel", "touchPoints": []})])
        if self._pointer_is_inside:
            await self._send_drawing([InputEvent(0, MOUSE, {"type": "mouseMoved", "x": -1, "y": -1})])
            self._pointer_is_inside = False

    def _call(self, event: InputEvent) -> Awaitable[object]:
        return self._connection.send(event.method, **event.params)

    async def _send_drawing(self, burst: Sequence[InputEvent]) -> None:
        await self._screen.drawing_until(lambda: gather_all(*map(self._call, burst)))

    async def _deliver(self, burst: Sequence[InputEvent]) -> None:
        if self._drag.is_under_way:
            burst = [event for event in burst if not await self._drag.takes(event)]
        if not burst or not self._follow_finger(last := burst[-1]):
            return
        screen = self._screen
        if last.kind == "mouseWheel":
            # Under a crop the wheel would miss its box.
            await screen.show_only(None)
            await screen.draw()
            await self._send_drawing(burst)
            await screen.draw_scroll()
        elif last.needs_frame:
            await self._send_drawing(burst)
        else:
            await gather_all(*map(self._call, burst))
        if last.kind == "mouseMoved" and last.params["button"] == "left":
            await self._drag.follow_if_begun(last)

    def _follow_finger(self, event: InputEvent) -> bool:
        """Whether the page can take an event. A finger that went down on an earlier page is gone."""
        if event.method != TOUCH:
            return True
        finger = event.params["touchPoints"][0]["id"]
        if event.kind == "touchStart":
            self._fingers.add(finger)
        is_known = finger in self._fingers
        if event.kind == "touchEnd":
            self._fingers.discard(finger)
        return is_known


def _bursts(events: Sequence[InputEvent]) -> list[list[InputEvent]]:
    """The events, in groups that can be sent at once with none overtaken or merged."""
    bursts = [[event] for event in events[:1]]
    for before, event in pairwise(events):
        is_dragging = before.kind == "mouseMoved" and "buttons" in before.params
        both_move = before.kind == event.kind == "mouseMoved"
        if before.method != event.method or event.method == TOUCH or is_dragging or both_move:
            bursts.append([])
        bursts[-1].append(event)
    return bursts


def _can_be_counted(events: Sequence[InputEvent]) -> bool:
    """Whether js/arrivals.js sees these end. A second button makes no pointerdown or pointerup."""

    def is_counted(event: InputEvent) -> bool:
        buttons: int = event.params.get("buttons", 0)
        return event.method == MOUSE and buttons.bit_count() == (event.kind == "mousePressed")

    return events[0].method == KEY or (not events[-1].needs_frame and all(map(is_counted, events)))
