"""HTML drag and drop, which the operating system carries out for a real browser."""

from typing import Any

from gameeval.browser.cdp.connection import Connection
from gameeval.browser.input_events import MOUSE, InputEvent


class DragAndDrop:
    """Takes over the mouse of one tab from the moment that its page starts a drag."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._data: dict[str, Any] | None = None
        self._place: dict[str, Any] = {"x": 0, "y": 0}

    @property
    def is_under_way(self) -> bool:
        return self._data is not None

    async def intercept(self) -> None:
        self._connection.session.on("Input.dragIntercepted", self._begun)
        await self._connection.send("Input.setInterceptDrags", enabled=True)

    def _begun(self, event: dict[str, Any]) -> None:
        self._data = event["data"]

    async def follow_if_begun(self, move: InputEvent) -> None:
        """Enter the page, if this move has started a drag."""
        # The page tells of a drag before it answers a later call, but maybe after it acknowledges the move.
        await self._connection.send("Runtime.evaluate", expression="0")
        if self.is_under_way:
            self._go(move)
            await self._send("dragEnter")

    async def takes(self, event: InputEvent) -> bool:
        """Play an event as a part of the drag, if it is one. The page gets no mouse events meanwhile."""
        if not self.is_under_way:
            return False
        if event.kind == "rawKeyDown" and event.params["key"] == "Escape":
            await self.cancel()
            return True
        if event.method != MOUSE:
            return False
        self._go(event)
        if event.kind == "mouseMoved":
            await self._send("dragOver")
        elif event.kind == "mouseReleased" and event.params["button"] == "left":
            await self._end("drop")
        return True

    async def cancel(self) -> None:
        if self.is_under_way:
            await self._end("dragCancel")

    def _go(self, event: InputEvent) -> None:
        self._place = {name: event.params[name] for name in ("x", "y", "modifiers")}

    async def _end(self, kind: str) -> None:
        await self._send(kind)
        # The end is acknowledged before the page has it. This follows it, and by then does nothing.
        await self._send("dragOver")
        self._data = None

    async def _send(self, kind: str) -> None:
        await self._connection.send("Input.dispatchDragEvent", type=kind, data=self._data, **self._place)
