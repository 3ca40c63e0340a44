"""Shares jobs among workers, and replaces a worker that dies."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from gameeval.browser.fonts import Fonts
from gameeval.runs.jobs import Job, LaunchJob, Value, WorkerContext
from gameeval.runs.plan import RunInputs
from gameeval_projections.errors import EnvError

_START_ATTEMPTS = 3


class WorkerLost(EnvError):
    """The process or the machine that had the job has gone."""


class Worker:
    """Something with a `WorkerContext`, which does any number of jobs at once."""

    def __init__(self) -> None:
        self.lost = asyncio.Event()

    async def do(self, job: Job[Value]) -> Value:
        raise NotImplementedError

    async def close(self) -> None:
        raise NotImplementedError


class ThisProcess(Worker):
    def __init__(self, inputs: RunInputs) -> None:
        super().__init__()
        self._context = WorkerContext(inputs)

    async def do(self, job: Job[Value]) -> Value:
        return await job.do(self._context)

    async def close(self) -> None:
        await self._context.close()


@dataclass(eq=False)
class _Slot:
    """A worker that is ready, and how many jobs it may have and has."""

    worker: Worker
    share: int
    load: int = 0
    reserved: bool = False


class Pool:
    """A set of workers. `shares` has, for each, the number of jobs that it takes at once."""

    def __init__(
        self, create_worker: Callable[[], Worker], shares: list[int], warn: Callable[[str], None]
    ) -> None:
        self.size = sum(shares)
        self.browser: str | None = None
        self.fonts: Fonts = {}
        self._create_worker, self._shares, self._warn = create_worker, shares, warn
        self._slots: list[_Slot] = []
        self._changed = asyncio.Event()
        self._failure: Exception | None = None

    async def __aenter__(self) -> Self:
        self._supervisors = [asyncio.create_task(self._supervise(share)) for share in self._shares]
        return self

    async def __aexit__(self, *_: object) -> None:
        for supervisor in self._supervisors:
            supervisor.cancel()
        await asyncio.gather(*self._supervisors, return_exceptions=True)

    async def ready(self) -> None:
        while not self._slots:
            await self._change()

    async def do(self, job: Job[Value], alone: bool = False) -> Value:
        """Have a worker do a job. `alone` gives it one to itself, so that no two jobs can kill each other."""
        while not (free := [slot for slot in self._slots if self._has_room(slot)]):
            await self._change()
        slot = min(free, key=lambda slot: slot.load)
        slot.load += 1
        slot.reserved = alone
        try:
            while alone and slot.load > 1:
                await self._change()
            if not slot.worker.lost.is_set():
                return await slot.worker.do(job)
        finally:
            slot.load -= 1
            slot.reserved &= not alone
            self._changed.set()
        return await self.do(job, alone)

    @staticmethod
    def _has_room(slot: _Slot) -> bool:
        return slot.load < slot.share and not slot.reserved and not slot.worker.lost.is_set()

    async def _change(self) -> None:
        if self._failure and not self._slots:
            raise self._failure
        self._changed.clear()
        await self._changed.wait()

    async def _supervise(self, share: int) -> None:
        failed_starts = 0
        while True:
            try:
                await self._run_worker(share)
                failed_starts = 0
            except Exception as error:
                failed_starts += 1
                if not isinstance(error, WorkerLost) or failed_starts == _START_ATTEMPTS:
                    self._give_up(error)
                    return

    def _give_up(self, error: Exception) -> None:
        """Note a worker that cannot start. The run goes on for as long as any is left."""
        if sum(not supervisor.done() for supervisor in self._supervisors) == 1:
            self._failure = error
            self._changed.set()
        else:
            self._warn(f"A worker could not start, and the others go on without it. {error}")

    async def _run_worker(self, share: int) -> None:
        slot = _Slot(self._create_worker(), share)
        try:
            self.browser, self.fonts = await slot.worker.do(LaunchJob())
            self._slots.append(slot)
            self._changed.set()
            await slot.worker.lost.wait()
            self._slots.remove(slot)
        finally:
            await slot.worker.close()
