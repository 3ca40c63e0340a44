"""Running coroutines side by side, and from code that is not async."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


async def gather_all(*calls: Awaitable[Any]) -> list[Any]:
    """The results of calls that are started in order, with no wait between. All end before one's error."""
    results = await asyncio.gather(*calls, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


async def for_each(items: Iterator[Item], work: Callable[[Item], Awaitable[None]], at_once: int) -> None:
    """Do `work` on each item, `at_once` at a time. The first error ends the rest, and is raised."""

    async def take_turns() -> None:
        for item in items:
            await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(take_turns())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def uncancelled(future: Future[Result]) -> Result:
    """The result of work on another thread, which goes on if its caller is cancelled."""
    return await asyncio.shield(asyncio.wrap_future(future))


class _LastingExecutor(ThreadPoolExecutor):
    """A thread pool that works during exit handlers, where a session still has a trace to write."""

    def submit(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        try:
            return super().submit(function, *args, **kwargs)
        except RuntimeError:
            future: Future[Result] = Future()
            future.set_result(function(*args, **kwargs))
            return future


class LoopThread:
    """An event loop on a thread of its own. It serves any thread, even one that has a loop running."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_LastingExecutor())
        self._closing = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._thread = threading.Thread(target=self._serve, daemon=True, name="gameeval")
        self._thread.start()

    def submit(self, coroutine: Coroutine[Any, Any, Result]) -> Future[Result]:
        async def tracked() -> Result:
            task = asyncio.current_task()
            assert task
            self._tasks.add(task)
            try:
                return await coroutine
            finally:
                self._tasks.discard(task)

        return asyncio.run_coroutine_threadsafe(tracked(), self._loop)

    def close(self) -> None:
        """Cancel what was submitted and has not ended, wait for it to clean up, and stop the loop."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _serve(self) -> None:
        async def until_closed() -> None:
            await self._closing.wait()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(until_closed())
