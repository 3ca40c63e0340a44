"""Sends key and pointer events to a page, and waits until the game has heard them."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import Connection
from gameeval.browser.inputs import InputEvent
from gameeval.browser.screenshots import Screen

# Runs the game once that many presses and releases have reached it. Gives None if they have not.
Advance = Callable[[int], Awaitable[Any]]


class InputSender:
    """The line by which input reaches one tab."""

    def __init__(self, connection: Connection, screen: Screen) -> None:
        self._connection, self._screen = connection, screen
        self._pointer_is_inside = False

    async def open(self, touch: bool) -> None:
        """Give the tab its devices, before its first page."""
        if touch:
            await self._connection.send("Emulation.setTouchEmulationEnabled", enabled=True)

    async def send(self, events: Sequence[InputEvent], advance: Advance) -> dict[str, Any]:
        """Send the events of one tick, and give what `advance` reports after them."""
        sending = [self._connection.send(event.method, **event.params) for event in events]
        self._pointer_is_inside |= any(event.needs_frame for event in events)
        screen, report = self._screen, None
        if events and events[-1].params["type"] == "mouseWheel":
            # Under a crop the wheel would miss its box. And its acknowledgement comes too early.
            await screen.show_only(None)
            await screen.draw()
            await screen.drawing_until(gather_all(*sending))
            await screen.draw()
        elif events and events[-1].needs_frame:
            await screen.drawing_until(gather_all(*sending))
        elif events:
            *_, report = await gather_all(*sending, advance(sum(not event.needs_frame for event in events)))
        result: dict[str, Any] = report or await advance(0)
        return result

    async def leave_page(self) -> None:
        """Take the pointer away, or the next page would open with the pointer over it."""
        if self._pointer_is_inside:
            leave = self._connection.send("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1)
            await self._screen.drawing_until(leave)
            self._pointer_is_inside = False
