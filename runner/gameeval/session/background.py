"""One event loop on a thread of its own, and one browser, for all the sessions in a process.

So a session works whether or not its caller has a loop running, and from any thread.
"""

import atexit
import os
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from gameeval._util.concurrency import LoopThread, Result
from gameeval.browser.chromium import Chromium
from gameeval.session.core import SessionCore


class _Shared:
    """What the sessions of one process share. The last one to leave stops the browser."""

    def __init__(self) -> None:
        self.pid, self.loop, self.chromium = os.getpid(), LoopThread(), Chromium()
        self.users: set[SessionCore] = set()
        atexit.register(self._release_all)

    def release(self, core: SessionCore) -> Future[None]:
        async def release() -> None:
            try:
                await core.close()
            finally:
                self.users.discard(core)
                if not self.users:
                    await self.chromium.close()

        return self.loop.submit(core.turn(release))

    def release_forgotten(self, core: SessionCore) -> None:
        """Release a session that was never closed, with no wait: the collector may call this anywhere."""
        if self.pid == os.getpid():
            self.release(core)

    def _release_all(self) -> None:
        for core in list(self.users) if self.pid == os.getpid() else []:
            self.release(core).result()


# By process. A forked child keeps its parent's entry, because collecting it would close the parent's browser.
_shared: dict[int, _Shared] = {}
_starting: dict[int, threading.Lock] = {}


def _shared_here() -> _Shared:
    pid = os.getpid()
    with _starting.setdefault(pid, threading.Lock()):
        if pid not in _shared:
            _shared[pid] = _Shared()
        return _shared[pid]


class BackgroundSession:
    """A `SessionCore` that is played on the shared loop. Nothing starts until it is first used."""

    def __init__(self, core: SessionCore) -> None:
        self._core = core
        self._pid: int | None = None
        self._release: weakref.finalize[Any, Any] | None = None

    @property
    def core(self) -> SessionCore:
        if self._pid not in (None, os.getpid()):
            self._core, self._pid, self._release = self._core.without_episode(), None, None
        return self._core

    def submit(self, work: Callable[[SessionCore], Awaitable[Result]]) -> Future[Result]:
        """Have `work` done as one turn of the session."""
        core, shared = self.core, _shared_here()
        if self._release is None:
            self._pid, self._release = shared.pid, weakref.finalize(self, shared.release_forgotten, core)
            self._release.atexit = False

        async def join_and_work() -> Result:
            core.chromium = shared.chromium
            shared.users.add(core)
            return await work(core)

        return shared.loop.submit(core.turn(join_and_work))

    def close(self) -> Future[None]:
        # Not by calling the finalizer, which does nothing once the interpreter has begun to exit.
        release, self._release = self._release, None
        if release and release.detach() and self._pid == os.getpid():
            return _shared_here().release(self._core)
        done: Future[None] = Future()
        done.set_result(None)
        return done
