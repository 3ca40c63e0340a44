"""A clock that stands still while this process is stopped, and deadlines on it.

Ctrl-Z, a paused virtual machine and a frozen container all move `time.monotonic` on, through no fault of an
agent's or a game's.
"""

import asyncio
import os
import threading
import time
from types import TracebackType

_BEAT_SECONDS = 0.1
_SHORTEST_STOP_SECONDS = 0.4


class _Clock:
    """Is read all the time by a thread. A gap between readings in which no CPU was used is a stop."""

    def __init__(self) -> None:
        self._stopped = 0.0
        self.forget_thread()

    def forget_thread(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[float, float] | None = None

    def read(self) -> float:
        with self._lock:
            wall, cpu = time.monotonic(), time.process_time()
            if self._last is None:
                threading.Thread(target=self._beat, daemon=True, name="gameeval-clock").start()
            elif (gap := wall - self._last[0] - (cpu - self._last[1])) > _SHORTEST_STOP_SECONDS:
                self._stopped += gap
            self._last = wall, cpu
            return wall - self._stopped

    def _beat(self) -> None:
        while True:
            time.sleep(_BEAT_SECONDS)
            self.read()


_CLOCK = _Clock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_CLOCK.forget_thread)


def running_time() -> float:
    """`time.monotonic`, less the time for which this process has been stopped."""
    return _CLOCK.read()


class Deadline:
    """`asyncio.timeout`, in running time."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._timeout = seconds, asyncio.timeout(None)

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()
        self._loop, self._end = asyncio.get_running_loop(), running_time() + self._seconds
        self._timer = self._loop.call_later(self._seconds, self._expire)

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._timer.cancel()
        await self._timeout.__aexit__(kind, error, trace)

    def _expire(self) -> None:
        if (left := self._end - running_time()) > 0:
            self._timer = self._loop.call_later(left, self._expire)
        else:
            self._timeout.reschedule(self._loop.time())
