"""A worker that is another process on this machine. It ends when this one does, however that happens."""

import asyncio
import itertools
import socket
import sys
from contextlib import suppress
from typing import Any

from gameeval._util.children import start_child, wait_or_kill
from gameeval._util.framing import framed, receive_async
from gameeval.runs.jobs import Job, Value
from gameeval.runs.plan import RunInputs
from gameeval.runs.pool import Worker, WorkerLost

_EXIT_SECONDS = 20


class ChildProcess(Worker):
    """A worker in a child process.

    Talks over a socket pair, which nothing else can reach.
    """

    def __init__(self, inputs: RunInputs) -> None:
        super().__init__()
        self._process, self._socket = start_child("gameeval.runs.child")
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._outbox.put_nowait(framed((sys.path, inputs)))
        self._talking = asyncio.create_task(self._talk())

    async def do(self, job: Job[Value]) -> Value:
        number = next(self._numbers)
        reply: asyncio.Future[Value] = asyncio.get_running_loop().create_future()
        self._waiting[number] = reply
        self._outbox.put_nowait(framed((number, job)))
        return await reply

    async def close(self) -> None:
        self._talking.cancel()
        await asyncio.wait([self._talking])
        self._socket.close()
        await asyncio.to_thread(wait_or_kill, self._process, _EXIT_SECONDS)

    async def _talk(self) -> None:
        reader, writer = await asyncio.open_connection(sock=self._socket)
        sending = asyncio.create_task(self._send(writer))
        try:
            while reply := await receive_async(reader):
                self._settle(*reply)
        finally:
            sending.cancel()
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            writer.close()
            self.lost.set()
            for number in list(self._waiting):
                self._settle(number, WorkerLost("The worker's process died."))

    async def _send(self, writer: asyncio.StreamWriter) -> None:
        while True:
            writer.write(await self._outbox.get())

    def _settle(self, number: int, value: object) -> None:
        if not (reply := self._waiting.pop(number)).done():
            reply.set_exception(value) if isinstance(value, Exception) else reply.set_result(value)
