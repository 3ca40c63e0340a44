"""Workers on a Ray cluster. The run folder stays on this machine, and no other needs the user's files."""

import asyncio
import logging
import socket
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from gameeval._util.deadlines import Deadline
from gameeval._util.errors import needing, os_errors_as
from gameeval.runs.archive import RunArchive, pack
from gameeval.runs.jobs import EpisodeJob, Job, LaunchJob, Value, WorkerContext
from gameeval.runs.plan import RunInputs
from gameeval.runs.pool import Worker, WorkerLost
from gameeval.store import writing
from gameeval_projections.errors import EnvError, InputError

with needing("ray", "--ray"):
    import ray
    from ray.exceptions import RayError

# Long enough for a cluster to add a machine.
_START_SECONDS = 600
_CONNECT_SECONDS = _CLOSE_SECONDS = 10


class _Actor:
    def __init__(self, archive: RunArchive, senders_version: str) -> None:
        if (own := version("gameeval")) != senders_version:
            raise EnvError(f"A machine of the cluster has gameeval {own}, and not {senders_version}.")
        self._folder = tempfile.TemporaryDirectory(prefix="gameeval-")
        self._top = Path(self._folder.name).resolve()
        self._context = WorkerContext(archive.unpack(self._top / "files"))

    async def do(self, job: Job[object]) -> tuple[object, dict[str, bytes]]:
        """What the job gave, and the files that it wrote."""
        if not isinstance(job, EpisodeJob):
            return await job.attempt(self._context), {}
        draft = writing.new_draft(self._top)
        try:
            reply = await replace(job, draft=draft).attempt(self._context)
            files = (file for file in draft.rglob("*") if file.is_file())
            return reply, {file.relative_to(draft).as_posix(): file.read_bytes() for file in files}
        finally:
            writing.discard(draft)

    async def close(self) -> None:
        await self._context.close()
        self._folder.cleanup()


class _RayWorker(Worker):
    def __init__(self, archive: object) -> None:
        super().__init__()
        actor: Any = ray.remote(_Actor)
        options = {"num_cpus": 1, "scheduling_strategy": "SPREAD", "max_concurrency": 10_000}
        self._actor = actor.options(**options).remote(archive, version("gameeval"))
        self._began = False

    async def do(self, job: Job[Value]) -> Value:
        try:
            async with Deadline(_START_SECONDS) if isinstance(job, LaunchJob) else nullcontext():
                reply, files = await self._actor.do.remote(job)
        except TimeoutError:
            raise EnvError(f"The Ray cluster had no CPU free for {_START_SECONDS} seconds.") from None
        except RayError as error:
            self.lost.set()
            cause = str(error).strip().splitlines()[-1][:300]
            raise WorkerLost(f"The worker on the cluster was lost: {cause}") from None
        self._began = True
        if isinstance(reply, Exception):
            raise reply
        if isinstance(job, EpisodeJob):
            await asyncio.to_thread(_write, job.draft, files)
        return cast(Value, reply)

    async def close(self) -> None:
        if self._began and not self.lost.is_set():
            with suppress(TimeoutError, RayError):
                await asyncio.wait_for(self._actor.close.remote(), _CLOSE_SECONDS)
        ray.kill(self._actor)


def _write(folder: Path, files: dict[str, bytes]) -> None:
    with writing.storing(folder):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


@asynccontextmanager
async def joined(address: str, inputs: RunInputs) -> AsyncIterator[tuple[Callable[[], Worker], int]]:
    """What makes a worker, and the number of CPUs. A caller's own connection is used, and left open."""
    archive, is_ours = await asyncio.to_thread(pack, inputs), not ray.is_initialized()
    try:
        if is_ours:
            await asyncio.to_thread(_connect, address)
        yield partial(_RayWorker, ray.put(archive)), int(ray.cluster_resources().get("CPU", 0))
    finally:
        if is_ours:
            ray.shutdown()


def _connect(address: str) -> None:
    """Join a running cluster, and never start one."""
    if address != "auto":
        _check_reachable(address)
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        raise EnvError(f"The Ray cluster at {address} cannot be joined: {error}") from None


def _check_reachable(address: str) -> None:
    """Refuse an address at which nothing answers. Ray itself would try it for many minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"--ray is {address!r}. It takes the HOST:PORT of a running cluster, or auto.")
    with os_errors_as(EnvError, f"No Ray cluster answers at {address}"):
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
