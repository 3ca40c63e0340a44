"""An agent that is a program, and speaks JSON Lines on stdin and stdout."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import cast

from gameeval._util.deadlines import Deadline
from gameeval.agents.player import Player, too_slow
from gameeval.agents.program.output import ProgramOutput
from gameeval_projections.errors import AgentError, EnvError
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep
from gameeval_projections.models import Record

MAX_UNREAD_BYTES = 16 * 1024 * 1024
_EXIT_SECONDS = 5
SUPERVISOR = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))]


class ProgramPlayer(Player):
    """A program's player. With no `environment`, the program gets this process's."""

    def __init__(
        self, arguments: list[str], timeout: float, environment: dict[str, str] | None = None
    ) -> None:
        self._arguments, self._timeout, self._environment = arguments, timeout, environment
        self._output = ProgramOutput()
        self._process: asyncio.SubprocessTransport | None = None
        self._lifeline: int | None = None
        self._last_sent: Record | None = None

    async def start(self, start: AgentStart) -> None:
        supervisors_end, self._lifeline = os.pipe()
        try:
            self._process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self._output,
                *SUPERVISOR,
                str(supervisors_end),
                *self._arguments,
                pass_fds=[supervisors_end],
                start_new_session=True,
                env=self._environment,
            )
        except OSError as error:
            raise EnvError(f"The agent could not be started: {error}.") from None
        finally:
            os.close(supervisors_end)
        self._stdin = cast(asyncio.WriteTransport, self._process.get_pipe_transport(0))
        self._send(start)

    async def act(self, step: AgentStep) -> object:
        assert self._process
        # An agent may play blind, but its unread messages must not pile up.
        if self._stdin.get_write_buffer_size() < MAX_UNREAD_BYTES:
            self._send(step)
        try:
            async with Deadline(self._timeout):
                line = await self._output.lines.next()
        except TimeoutError:
            raise too_slow(self._timeout, "A program must flush each line that it writes.") from None
        if line is None:
            await self._wait_for_exit()
            raise self._exit_error(self._process.get_returncode())
        return line

    def _exit_error(self, code: int | None) -> AgentError | EnvError:
        how = "closed its output" if code is None else f"exited with code {code}"
        return AgentError(f"The agent {how} without answering.{self._output.stderr_ending}")

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        if last is not self._last_sent:
            self._send(last)
        self._send(end)
        self._stdin.close()
        await self._wait_for_exit()

    async def close(self) -> None:
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline = None
        if self._process:
            # A fork of the runner may hold the lifeline open too.
            if self._process.get_returncode() is None:
                with suppress(ProcessLookupError):
                    os.kill(self._process.get_pid(), signal.SIGTERM)
            await self._wait_for_exit()
            self._process.close()

    def _send(self, message: Record) -> None:
        self._last_sent = message
        if not self._stdin.is_closing():
            self._stdin.write(message.model_dump_json().encode() + b"\n")

    async def _wait_for_exit(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._output.exited.wait(), _EXIT_SECONDS)
