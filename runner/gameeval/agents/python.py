"""An agent that is a Python class: `act(step)`, and if it likes `start(start)` and `end(step)`."""

import asyncio
import ctypes
import inspect
import os
import queue
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from gameeval._util.text import storable
from gameeval.agents.player import Player, too_slow
from gameeval_projections.errors import AgentError, EnvError
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep


class _Worker:
    """A thread and an event loop for one episode at a time, so that a stuck agent holds up no other.

    Both are kept for the next episode, because an agent's API client is often tied to them.
    """

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._loop = asyncio.new_event_loop()
        # A daemon, because an agent that is stuck in C cannot be stopped.
        self._thread = threading.Thread(target=self._serve, daemon=True, name="agent")
        self._thread.start()

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.put((future, function))
        return future

    def abandon(self) -> None:
        """Interrupt the thread and give it up. An endless loop would slow every later episode."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._calls.put(None)

    def _serve(self) -> None:
        asyncio.set_event_loop(self._loop)
        while call := self._calls.get():
            future, function = call
            if future.set_running_or_notify_cancel():
                try:
                    result = function()
                    if inspect.isawaitable(result):
                        result = self._loop.run_until_complete(result)
                except BaseException as error:
                    future.set_exception(_blamed(error))
                else:
                    future.set_result(result)


_idle_workers: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_workers.clear)


class PythonPlayer(Player):
    def __init__(self, factory: Callable[[], Any], timeout: float) -> None:
        self._factory, self._timeout = factory, timeout
        self._worker: _Worker | None = None
        self._is_busy = False

    async def start(self, start: AgentStart) -> None:
        try:
            self._worker = _idle_workers.pop()
        except IndexError:
            self._worker = _Worker()
        self._agent = await self._call(self._factory)
        await self._call(lambda: self._if_defined("start", start))

    async def act(self, step: AgentStep) -> object:
        return await self._call(lambda: self._agent.act(step))

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        await self._call(lambda: self._if_defined("end", last))

    async def close(self) -> None:
        if self._worker and self._is_busy:
            self._worker.abandon()
        elif self._worker:
            _idle_workers.append(self._worker)
        self._worker = None

    def _if_defined(self, name: str, message: object) -> Any:
        return method(message) if callable(method := getattr(self._agent, name, None)) else None

    async def _call(self, function: Callable[[], Any]) -> Any:
        assert self._worker
        future = self._worker.submit(function)
        try:
            async with asyncio.timeout(self._timeout):
                return await asyncio.wrap_future(future)
        except TimeoutError:
            raise too_slow(self._timeout) from None
        finally:
            self._is_busy = not future.done()


def _blamed(error: BaseException) -> AgentError | EnvError:
    """The error to report for an agent's exception. Its own `EnvError` says that a service of its is down."""
    if isinstance(error, EnvError):
        return EnvError(storable(f"The agent reported: {error}"))
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = "".join(traceback.format_exception_only(error)).strip()
    text = f"The agent raised {what[:500]} ({place.filename}, line {place.lineno})"
    return AgentError(storable(text, 1000))
