"""Shares jobs among workers, and replaces a worker that dies."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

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
        await self._context.chromium.close()


@dataclass(eq=False)
class _Place:
    """A worker that is ready, and how many jobs it may have and has."""

    worker: Worker
    share: int
    load: int = 0
    reserved: bool = False


class Pool:
    """`shares` has, for each worker, the number of jobs that it takes at once."""

    def __init__(self, create_worker: Callable[[], Worker], shares: list[int]) -> None:
        self.size = sum(shares)
        self.browser: str | None = None
        self._create_worker, self._shares = create_worker, shares
        self._places: list[_Place] = []
        self._changed = asyncio.Event()
        self._failure: Exception | None = None

    async def __aenter__(self) -> Self:
        self._keepers = [asyncio.create_task(self._keep(share)) for share in self._shares]
        return self

    async def __aexit__(self, *_: object) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    async def ready(self) -> None:
        while not self._places:
            await self._change()

    async def do(self, job: Job[Value], alone: bool = False) -> Value:
        """`alone` gives the job a worker to itself, so that it kills no other and no other kills it."""
        while not (free := [it for it in self._places if self._has_room(it)]):
            await self._change()
        place = min(free, key=lambda it: it.load)
        place.load += 1
        place.reserved = alone
        try:
            while alone and place.load > 1:
                await self._change()
            if not place.worker.lost.is_set():
                return await place.worker.do(job)
        finally:
            place.load -= 1
            place.reserved &= not alone
            self._changed.set()
        return await self.do(job, alone)

    @staticmethod
    def _has_room(place: _Place) -> bool:
        return place.load < place.share and not place.reserved and not place.worker.lost.is_set()

    async def _change(self) -> None:
        if self._failure and not self._places:
            raise self._failure
        self._changed.clear()
        await self._changed.wait()

    async def _keep(self, share: int) -> None:
        failed_starts = 0
        while True:
            try:
                await self._employ(share)
                failed_starts = 0
            except Exception as error:
                failed_starts += 1
                if not isinstance(error, WorkerLost) or failed_starts == _START_ATTEMPTS:
                    self._give_up(error)
                    return

    def _give_up(self, error: Exception) -> None:
        """The run goes on for as long as any worker is left."""
        if sum(not keeper.done() for keeper in self._keepers) == 1:
            self._failure = error
            self._changed.set()

    async def _employ(self, share: int) -> None:
        place = _Place(self._create_worker(), share)
        try:
            self.browser = await place.worker.do(LaunchJob())
            self._places.append(place)
            self._changed.set()
            await place.worker.lost.wait()
            self._places.remove(place)
        finally:
            await place.worker.close()
