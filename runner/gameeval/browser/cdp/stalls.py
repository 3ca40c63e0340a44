"""Tells a stall of the browser's from a page that loops, and from a frame that is only slow."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from gameeval.browser.cdp.connection import BrowserError, CdpSession, Connection, with_deadline
from gameeval.browser.input_events import InputEvent
from gameeval_projections.errors import EnvError

# Samples are counted, so that a time for which the machine slept is one of them and no more.
_IDLE_SAMPLES, _SAMPLE_SECONDS = 6, 0.5
# Of one core. The samples cost less, and work on a crowded machine gets more.
_IDLE_SHARE = 0.02


class BrowserStalled(BrowserError):
    """A frame or the acknowledgement of input has not come, and nothing is working on it."""


class WatchedConnection(Connection):
    """A connection on which a frame or an input fails as soon as the browser has stalled on it.

    A page in an endless loop does not answer, and a slow frame uses the processor. Both have the whole
    deadline. `gpu_seconds` gives the processor time of the process that draws.
    """

    def __init__(self, session: CdpSession, gpu_seconds: Callable[[], Awaitable[float]]) -> None:
        super().__init__(session)
        self._gpu_seconds = gpu_seconds

    async def send(self, method: str, seconds: float | None = None, **params: Any) -> dict[str, Any]:
        if self.broken or not method.startswith("Input.dispatch"):
            return await super().send(method, seconds, **params)
        needs_frame = InputEvent(0, method, params).needs_frame
        return await self.wait_for(self._send_watched(method, params, needs_frame), seconds)

    async def send_for_frame(self, method: str, **params: Any) -> dict[str, Any]:
        if self.broken:
            raise self.broken
        return await self.wait_for(self._send_watched(method, params, needs_frame=True))

    async def _send_watched(self, method: str, params: dict[str, Any], needs_frame: bool) -> dict[str, Any]:
        # The call stays in its caller's task, or later calls would overtake it.
        loop = asyncio.get_running_loop()
        watches: list[asyncio.Task[None]] = []

        async def watch() -> None:
            # If the samples fail, so will the call.
            with suppress(EnvError):
                await self._until_idle(needs_frame)
                stall.reschedule(loop.time())

        timer = loop.call_later(self._sample_seconds, lambda: watches.append(loop.create_task(watch())))
        try:
            async with asyncio.timeout(None) as stall:
                return await self.session.send(method, params)
        except TimeoutError:
            raise BrowserStalled(
                f"The browser stalled: it did not answer {method}, though the page was idle."
            ) from None
        finally:
            timer.cancel()
            for task in watches:
                task.cancel()

    @property
    def _sample_seconds(self) -> float:
        """The time between samples. A stall must be known before even a short deadline."""
        return min(_SAMPLE_SECONDS, self.deadline / (2 * _IDLE_SAMPLES))

    async def _until_idle(self, needs_frame: bool) -> None:
        """Wait until the page has answered sample after sample, with no work done between them."""
        used: deque[float] = deque(maxlen=_IDLE_SAMPLES + 1)
        while True:
            used.append(await with_deadline(self._processor_seconds(needs_frame), self.deadline))
            allowed = _IDLE_SHARE * _IDLE_SAMPLES * self._sample_seconds
            if len(used) == used.maxlen and max(used) - min(used) < allowed:
                return
            await asyncio.sleep(self._sample_seconds)

    async def _processor_seconds(self, needs_frame: bool) -> float:
        """The time used by the page's process, and for a frame by the one that all tabs draw in."""
        # This waits for the page's script, which the calls for metrics may interrupt.
        await self.session.send("Runtime.evaluate", {"expression": "0"})
        await self.session.send("Performance.enable", {})
        metrics = (await self.session.send("Performance.getMetrics", {}))["metrics"]
        seconds: float = sum(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
        return seconds + (await self._gpu_seconds() if needs_frame else 0)
