"""How many workers a run gets, and of which kind."""

import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from gameeval._util.errors import check_count
from gameeval.runs.plan import RunInputs
from gameeval.runs.pool import Pool, ThisProcess
from gameeval.runs.processes import ChildProcess

MAX_WORKERS = 1024


@dataclass(frozen=True)
class WorkerConfig:
    """Where a run plays: `workers` episodes at once, in `processes` processes with a browser each."""

    workers: int = 1
    processes: int | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        check_count("workers", self.workers, most=MAX_WORKERS)
        check_count("processes", self.processes, most=MAX_WORKERS)

    @asynccontextmanager
    async def pool(self, inputs: RunInputs, jobs: int, warn: Callable[[str], None]) -> AsyncIterator[Pool]:
        workers = min(self.workers, jobs)
        if self.ray is not None:
            from gameeval.runs.cluster import joined

            async with (
                joined(self.ray, inputs) as (create_worker, cpus),
                Pool(create_worker, _shares(workers, self.processes or cpus or workers), warn) as pool,
            ):
                yield pool
            return
        # A class that was given as an object may exist nowhere but here.
        is_portable = all(agent.spec.is_portable for agent in inputs.agents.values())
        if self.workers == 1 or not is_portable or sys.platform == "win32":
            pool = Pool(partial(ThisProcess, inputs), [workers], warn)
        else:
            shares = _shares(workers, self.processes or count_cores())
            pool = Pool(partial(ChildProcess, inputs), shares, warn)
        async with pool:
            yield pool


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _shares(workers: int, processes: int) -> list[int]:
    return [len(range(first, workers, processes)) for first in range(min(workers, processes))]
