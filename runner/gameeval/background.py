"""One event loop on a thread of its own, and one browser, for all the sessions in a process.

So a session works whether or not its caller has a loop running, and from any thread.
"""

import asyncio
import atexit
import os
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec

from gameeval.browser.chromium import Chromium
from gameeval.series import Answer, Series

Arguments = ParamSpec("Arguments")


class _LastingExecutor(ThreadPoolExecutor):
    """Python shuts thread pools before it runs exit handlers, and ours has a trace to write."""

    def submit(
        self, function: Callable[Arguments, Answer], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Answer]:
        try:
            return super().submit(function, *args, **kwargs)
        except RuntimeError:
            future: Future[Answer] = Future()
            future.set_result(function(*args, **kwargs))
            return future


class _Background:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self.loop = asyncio.new_event_loop()
        self.loop.set_default_executor(_LastingExecutor())
        threading.Thread(target=self.loop.run_forever, daemon=True, name="gameeval").start()
        self._chromium = Chromium()
        self._users: set[Series] = set()
        atexit.register(self._release_all)

    def play(self, series: Series, work: Callable[[Chromium], Awaitable[Answer]]) -> Future[Answer]:
        async def play() -> Answer:
            self._users.add(series)
            return await work(self._chromium)

        return asyncio.run_coroutine_threadsafe(series.turn(play), self.loop)

    def release(self, series: Series) -> Future[None]:
        async def release() -> None:
            try:
                await series.end()
            finally:
                self._users.discard(series)
                if not self._users:
                    unused, self._chromium = self._chromium, Chromium()
                    await unused.close()

        return asyncio.run_coroutine_threadsafe(series.turn(release), self.loop)

    def release_forgotten(self, series: Series) -> None:
        """It must not wait: the collector may call it on any thread, in the middle of anything."""
        if self.pid == os.getpid():
            self.release(series)

    def _release_all(self) -> None:
        for series in list(self._users) if self.pid == os.getpid() else []:
            self.release(series).result()


# By process. A forked child keeps its parent's entry, because collecting it would close the parent's browser.
_backgrounds: dict[int, _Background] = {}
_starting: dict[int, threading.Lock] = {}


def _background() -> _Background:
    pid = os.getpid()
    with _starting.setdefault(pid, threading.Lock()):
        if pid not in _backgrounds:
            _backgrounds[pid] = _Background()
        return _backgrounds[pid]


class BackgroundSeries:
    """A `Series` that is played in the background. Nothing starts until it is first used."""

    def __init__(self, series: Series) -> None:
        self._series = series
        self._home: _Background | None = None
        self._finalizer: weakref.finalize[Any, Any] | None = None

    @property
    def series(self) -> Series:
        if self._home and self._home.pid != os.getpid():
            self._series = self._series.without_episode()
            self._home = self._finalizer = None
        return self._series

    def play(self, work: Callable[[Chromium], Awaitable[Answer]]) -> Future[Answer]:
        series = self.series
        self._home = home = _background()
        if self._finalizer is None:
            self._finalizer = weakref.finalize(self, home.release_forgotten, series)
            self._finalizer.atexit = False
        return home.play(series, work)

    def close(self) -> Future[None]:
        series = self.series
        if self._home and self._finalizer:
            self._finalizer.detach()
            self._finalizer = None
            return self._home.release(series)
        done: Future[None] = Future()
        done.set_result(None)
        return done
