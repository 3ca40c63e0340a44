"""Takes what an agent's program writes: answers on stdout, and its own log on stderr."""

import asyncio
import codecs
import sys
from contextlib import suppress
from typing import cast

from gameeval.agents.program.lines import LineBuffer

MAX_SHOWN_LOG_BYTES = 8 * 1024 * 1024
MAX_LOG_BYTES = 512 * 1024 * 1024
_STDOUT, _STDERR = 1, 2
_TAIL_LENGTH = 300


class ProgramOutput(asyncio.SubprocessProtocol):
    """A program's stdout and stderr. `exited` is set once it has gone and all of its log has been read."""

    def __init__(self) -> None:
        self.lines = LineBuffer()
        self.exited = asyncio.Event()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._log_bytes = 0
        self._tail = ""
        self._open = {"process", "log"}

    @property
    def stderr_ending(self) -> str:
        """A sentence to add to an error, or nothing."""
        lines = self._tail.strip().splitlines()
        return f" Its stderr ended: {lines[-1]}" if lines else ""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        (self.lines.feed if fd == _STDOUT else self._log)(cast(bytes, data))
        for pipe in (_STDERR, _STDOUT) if self.lines.flood else ():
            if transport := self._process.get_pipe_transport(pipe):
                transport.close()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == _STDOUT:
            self.lines.end()
        elif fd == _STDERR:
            self._closed("log")

    def process_exited(self) -> None:
        self._closed("process")

    def _closed(self, part: str) -> None:
        self._open.discard(part)
        if not self._open:
            self.exited.set()

    def _log(self, data: bytes) -> None:
        room = MAX_SHOWN_LOG_BYTES - self._log_bytes
        self._log_bytes += len(data)
        if room > 0:
            text = self._decoder.decode(data[:room])
            self._tail = (self._tail + text)[-_TAIL_LENGTH:]
            cut = "\n[The rest of this agent's stderr is not shown.]\n" * (len(data) >= room)
            with suppress(OSError, ValueError):
                print(text + cut, end="", file=sys.stderr, flush=True)
        if self._log_bytes > MAX_LOG_BYTES:
            self.lines.give_up(f"it wrote {MAX_LOG_BYTES} bytes to stderr")
