"""One episode's instance of an agent's class, on a thread of its own."""

import asyncio
import ctypes
import inspect
import os
import queue
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal, TypeAlias

from gameeval._util.text import storable
from gameeval_projections.errors import AgentError, EnvError

Method: TypeAlias = Literal["make", "start", "act", "end"]
# It is given a function that waits for a result, if that is awaitable.
_Work: TypeAlias = Callable[[Callable[[Any], Any]], object]


class _AgentThread:
    """A thread and an event loop for one episode at a time, so that a stuck agent holds up no other.

    Both are kept for the next episode, because an agent's API client is often tied to them.
    """

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[tuple[Future[Any], _Work] | None] = queue.SimpleQueue()
        self._loop = asyncio.new_event_loop()
        # A daemon, because an agent that is stuck in C cannot be stopped.
        self._thread = threading.Thread(target=self._serve, daemon=True, name="agent")
        self._thread.start()

    def submit(self, function: _Work) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.put((future, function))
        return future

    def abandon(self) -> None:
        """Interrupt the thread and give it up. An endless loop would slow every later episode."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._calls.put(None)

    def _wait(self, result: Any) -> Any:
        return self._loop.run_until_complete(result) if inspect.isawaitable(result) else result

    def _serve(self) -> None:
        asyncio.set_event_loop(self._loop)
        while call := self._calls.get():
            future, function = call
            if future.set_running_or_notify_cancel():
                try:
                    result = function(self._wait)
                except BaseException as error:
                    future.set_exception(_blamed(error))
                else:
                    future.set_result(result)


_idle_threads: list[_AgentThread] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_threads.clear)


class AgentInstance:
    """An agent for one episode. Its calls are made one at a time, and "make" comes first."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        self._agent: Any = None
        self._latest: Future[Any] | None = None
        try:
            self._thread = _idle_threads.pop()
        except IndexError:
            self._thread = _AgentThread()

    def submit(
        self,
        method: Method,
        message: object,
        on_begin: Callable[[], None] = lambda: None,
        convert: Callable[[object], object] = lambda answer: answer,
    ) -> Future[Any]:
        """Call a method. Both functions run on the agent's thread. It fails as `AgentError` or `EnvError`."""

        def call(wait: Callable[[Any], Any]) -> object:
            on_begin()
            if method == "make":
                self._agent = wait(self._make())
            elif method == "act":
                return convert(wait(self._agent.act(message)))
            elif callable(optional := getattr(self._agent, method, None)):
                wait(optional(message))
            return None

        self._latest = self._thread.submit(call)
        return self._latest

    def close(self) -> None:
        if self._latest and not self._latest.done():
            self._thread.abandon()
        else:
            _idle_threads.append(self._thread)


def _blamed(error: BaseException) -> AgentError | EnvError:
    """The error to report for an agent's exception. Its own `EnvError` says that a service of its is down."""
    if isinstance(error, EnvError):
        return EnvError(storable(f"The agent reported: {error}"))
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = "".join(traceback.format_exception_only(error)).strip()
    text = f"The agent raised {what[:500]} ({place.filename}, line {place.lineno})"
    return AgentError(storable(text, 1000))
