"""The process in which a FILE.py:Class agent lives. No deadline waits on its interpreter."""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gameeval._util.deadlines import Deadline, running_time
from gameeval._util.errors import os_errors_as
from gameeval._util.framing import framed, receive, receive_async
from gameeval.agents.player import too_slow
from gameeval.agents.program.player import SUPERVISOR
from gameeval.agents.python.instance import Method
from gameeval_projections.errors import EnvError, InputError

IMPORT_SECONDS = 3600
_EXIT_SECONDS = 5
# The host sends something five times a second. Silence for this long is a call in C that holds the GIL.
_FROZEN_SECONDS = 1


class AgentLost(EnvError):
    """The agent's process has gone, and this episode may not be the cause."""

    cause = "browser"


class _Child:
    """The host under a supervisor, which ends it and all that it started when we let go or die."""

    def __init__(self, file: Path, name: str) -> None:
        self.line, theirs = socket.socketpair()
        supervisors_end, lifeline = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb")
        # -P keeps a user's random.py from being imported.
        host = [sys.executable, "-P", "-m", "gameeval.agents.python.host"]
        with theirs, os.fdopen(supervisors_end), os_errors_as(EnvError, "The agent could not be started"):
            self._supervisor = subprocess.Popen(
                [*SUPERVISOR, str(supervisors_end), *host],
                stdin=theirs.fileno(),
                pass_fds=[supervisors_end],
                start_new_session=True,
            )
            self.line.sendall(framed((sys.path, file, name)))

    def end(self, grace: float) -> int:
        """Give it this long to exit by itself, and then end it. Gives its exit code."""
        with suppress(OSError):
            self.line.shutdown(socket.SHUT_WR)
        with suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(grace)
        self._supervisor.terminate()
        self._lifeline.close()
        return self._supervisor.wait()


def try_import(file: Path, name: str) -> list[Path]:
    """Import an agent in a process of its own, and list its modules. Raises `InputError` if that fails."""
    child, loaded = _Child(file, name), None
    with child.line, child.line.makefile("rb") as inbox:
        try:
            child.line.settimeout(IMPORT_SECONDS)
            loaded = receive(inbox)
        finally:
            code = child.end(_EXIT_SECONDS if loaded else 0.5)
    if loaded is None:
        raise InputError(f"{file} cannot be imported: its process ended with code {code}.")
    if isinstance(modules := loaded[-1], InputError):
        raise modules
    return list(modules)


@dataclass(eq=False)
class _Call:
    reply: asyncio.Future[Any]
    has_begun: bool = False
    # The interpreter froze while it waited, and another call may have been the cause.
    was_held_up: bool = False


class AgentProcess:
    """One life of an agent's process, which any number of episodes share. Each has a number in it."""

    def __init__(self, file: Path, name: str) -> None:
        self._child = _Child(file, name)
        # Why it takes no more calls.
        self.lost: str | None = None
        self._calls: dict[int | None, _Call] = {None: _Call(asyncio.get_running_loop().create_future())}
        self._loaded = self._calls[None].reply
        self._heard = asyncio.Event()
        self._writer: asyncio.StreamWriter | None = None
        self._listening = asyncio.create_task(self._listen())

    async def ready(self) -> None:
        """Wait for the import, which is not charged to any answer."""
        try:
            async with Deadline(IMPORT_SECONDS):
                _raise_if_error(await asyncio.shield(self._loaded))
        except TimeoutError:
            raise await self._kill(f"The agent's import took over {IMPORT_SECONDS} seconds.") from None

    async def call(self, number: int, method: Method, message: object, seconds: float) -> object:
        """What the method gave. Raises `AgentError` for the episode's own fault, and else `EnvError`."""
        if self.lost:
            raise AgentLost(self.lost)
        call = self._calls[number] = _Call(asyncio.get_running_loop().create_future())
        self._send(number, method, message)
        try:
            async with Deadline(seconds):
                return _raise_if_error(await call.reply)
        except TimeoutError:
            if await self._is_frozen():
                self._note_freeze()
                await self._kill("The agent's process was ended, since a call in it was stuck.")
            if call.was_held_up:
                raise AgentLost("The agent's process was stuck, maybe in another episode.") from None
            raise too_slow(seconds) from None
        finally:
            del self._calls[number]

    def release(self, number: int) -> None:
        """Drop an episode's instance, and interrupt its call if it is still in one."""
        self._send(number, "close", None)

    async def close(self) -> None:
        self.lost = self.lost or "The agent's process was closed."
        await asyncio.to_thread(self._child.end, _EXIT_SECONDS)
        self._listening.cancel()
        await asyncio.wait([self._listening])

    def _send(self, number: int, method: str, message: object) -> None:
        if self._writer and not self.lost:
            self._writer.write(framed((number, method, message)))

    async def _listen(self) -> None:
        reader, self._writer = await asyncio.open_connection(sock=self._child.line)
        heard_at = running_time()
        try:
            while message := await receive_async(reader):
                if running_time() - heard_at > _FROZEN_SECONDS:
                    self._note_freeze()
                heard_at = running_time()
                self._hear(*message)
            self._heard.set()
            code = await asyncio.to_thread(self._child.end, _EXIT_SECONDS)
            self.lost = self.lost or f"The agent's process died, with code {code}."
        finally:
            self._writer.close()
            for number in list(self._calls):
                self._hear("ended", number, AgentLost(self.lost))

    def _hear(self, kind: str, number: int | None, value: object) -> None:
        self._heard.set()
        if (call := self._calls.get(number)) is None or kind == "beat":
            return
        call.has_begun = kind == "began"
        if not (call.has_begun or call.reply.done()):
            call.reply.set_result(value)

    async def _is_frozen(self) -> bool:
        self._heard.clear()
        with suppress(TimeoutError):
            async with Deadline(2 * _FROZEN_SECONDS):
                await self._heard.wait()
        return not self._heard.is_set()

    def _note_freeze(self) -> None:
        begun = [call for call in self._calls.values() if call.has_begun]
        for call in self._calls.values():
            call.was_held_up |= begun != [call]

    async def _kill(self, reason: str) -> AgentLost:
        self.lost = self.lost or reason
        await asyncio.to_thread(self._child.end, 0)
        return AgentLost(reason)


def _raise_if_error(reply: object) -> object:
    if isinstance(reply, Exception):
        raise reply
    return reply
