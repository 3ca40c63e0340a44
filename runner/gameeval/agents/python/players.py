"""The players of a Python class: in this process, or in the agent's own."""

import asyncio
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gameeval._util.deadlines import Deadline, running_time
from gameeval.agents.player import Player, too_slow
from gameeval.agents.python.instance import AgentInstance, Method
from gameeval.agents.python.process import AgentLost, AgentProcess
from gameeval_projections.errors import AgentError
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep


class _ClassPlayer(Player):
    async def start(self, start: AgentStart) -> None:
        await self._call("make", None)
        await self._call("start", start)

    async def act(self, step: AgentStep) -> object:
        return await self._call("act", step)

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        await self._call("end", last)

    async def _call(self, method: Method, message: object) -> object:
        raise NotImplementedError


class LocalPlayer(_ClassPlayer):
    """The player of a class that exists only in this process."""

    def __init__(self, make: Callable[[], Any], timeout: float) -> None:
        self._make, self._timeout = make, timeout
        self._instance: AgentInstance | None = None

    async def close(self) -> None:
        if self._instance:
            self._instance.close()
        self._instance = None

    async def _call(self, method: Method, message: object) -> object:
        self._instance = self._instance or AgentInstance(self._make)
        began = running_time()
        try:
            async with Deadline(self._timeout):
                answer = await asyncio.wrap_future(self._instance.submit(method, message))
        except TimeoutError:
            raise too_slow(self._timeout) from None
        # A call in C keeps the deadline from being noticed until it is over.
        if running_time() - began > self._timeout:
            raise too_slow(self._timeout)
        return answer


class HostedClass:
    """A class in a file, with the process that holds it. That is started at need, and again if it is lost."""

    def __init__(self, file: Path, name: str) -> None:
        self._file, self._name = file, name
        self._processes: list[AgentProcess] = []
        self.numbers = itertools.count()

    async def process(self) -> AgentProcess:
        if not self._processes or self._processes[-1].lost:
            self._processes.append(AgentProcess(self._file, self._name))
        process = self._processes[-1]
        await process.ready()
        return process

    async def close(self) -> None:
        await asyncio.gather(*(process.close() for process in self._processes))


class HostedPlayer(_ClassPlayer):
    """The player of a `HostedClass`."""

    def __init__(self, hosted: HostedClass, timeout: float, is_last_try: bool) -> None:
        self._hosted, self._timeout, self._is_last_try = hosted, timeout, is_last_try
        self._number = next(hosted.numbers)
        self._process: AgentProcess | None = None

    async def close(self) -> None:
        if self._process:
            self._process.release(self._number)
        self._process = None

    async def _call(self, method: Method, message: object) -> object:
        try:
            self._process = self._process or await self._hosted.process()
            return await self._process.call(self._number, method, message, self._timeout)
        except AgentLost as error:
            # The last try has the process to itself. Were this not a loss, an agent could gain by crashing.
            if self._is_last_try:
                raise AgentError(str(error)) from None
            raise
