"""The program of a `ChildProcess`."""

import asyncio
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from gameeval._util.framing import framed, receive
from gameeval.runs.jobs import Job, WorkerContext

_GRACE_SECONDS = 8


async def _serve(connection: socket.socket) -> None:
    inbox = connection.makefile("rb")
    if (opening := receive(inbox)) is None:
        return
    sys.path[:], inputs = opening
    context, loop, ended = WorkerContext(inputs), asyncio.get_running_loop(), asyncio.Event()
    working: set[asyncio.Task[None]] = set()

    async def answer(number: int, job: Job[object]) -> None:
        reply = await job.attempt(context)
        with suppress(OSError):
            connection.sendall(framed((number, reply)))

    def begin(number: int, job: Job[object]) -> None:
        working.add(task := asyncio.create_task(answer(number, job)))
        task.add_done_callback(working.discard)

    def listen() -> None:
        """Take the parent's jobs. On a thread, a solver that blocks the loop cannot keep an orphan alive."""
        with suppress(RuntimeError):
            while message := receive(inbox):
                loop.call_soon_threadsafe(begin, *message)
            loop.call_soon_threadsafe(ended.set)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    loop.add_signal_handler(signal.SIGTERM, ended.set)
    await ended.wait()
    for task in working:
        task.cancel()
    await asyncio.gather(*working, return_exceptions=True)
    await context.close()


if __name__ == "__main__":
    parent = socket.socket(fileno=int(sys.argv.pop()))
    parent.set_inheritable(False)
    asyncio.run(_serve(parent))
