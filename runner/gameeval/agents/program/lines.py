"""A program's output as lines, in bounded memory whatever it writes."""

import asyncio
import time
from collections import deque

from gameeval_projections.errors import AgentError
from gameeval_projections.limits import MAX_LINE_BYTES

MAX_WAITING_LINES = 10_000
MAX_WAITING_BYTES = 16 * MAX_LINE_BYTES
MAX_UNENDED_BYTES = 128 * MAX_LINE_BYTES
_QUIET_SECONDS = 0.05
_MAX_WATCH_SECONDS = 1.0


class LineBuffer:
    """The lines that wait to be read. An oversized one is cut to just over the limit, and so is refused."""

    def __init__(self) -> None:
        self._lines: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._unended = bytearray()
        self._unended_bytes = 0
        self._ended = False
        self._changed = asyncio.Event()
        self.flood: str | None = None

    def feed(self, data: bytes) -> None:
        if self.flood:
            return
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._extend(piece)
            self._end_line()
        self._extend(rest)
        if len(self._lines) > MAX_WAITING_LINES or self._waiting_bytes > MAX_WAITING_BYTES:
            self.give_up("it wrote far more answers than it was asked for")
        elif self._unended_bytes > MAX_UNENDED_BYTES:
            self.give_up(f"it wrote {MAX_UNENDED_BYTES} bytes with no end of line")
        self._changed.set()

    def give_up(self, flood: str) -> None:
        self.flood = self.flood or flood
        self._changed.set()

    def end(self) -> None:
        if self._unended.strip():
            self._end_line()
        self._ended = True
        self._changed.set()

    async def next(self) -> bytes | None:
        """The next line, or None at the end of the output. Raises `AgentError` for a flood."""
        while not (self._lines or self._ended or self.flood):
            self._changed.clear()
            await self._changed.wait()
        if len(self._lines) > 1:
            await self._watch()
        if self.flood:
            raise AgentError(f"The agent flooded its output: {self.flood}.")
        if not self._lines:
            return None
        self._waiting_bytes -= len(self._lines[0])
        return self._lines.popleft()

    async def _watch(self) -> None:
        """Wait for the output to pause.

        Answers written ahead are a script if they stop, and a flood if not.
        """
        deadline = time.monotonic() + _MAX_WATCH_SECONDS
        while self._changed.is_set() and not (self._ended or self.flood) and time.monotonic() < deadline:
            self._changed.clear()
            await asyncio.sleep(_QUIET_SECONDS)

    def _extend(self, piece: bytes) -> None:
        self._unended += piece[: MAX_LINE_BYTES + 1 - len(self._unended)]
        self._unended_bytes += len(piece)

    def _end_line(self) -> None:
        self._lines.append(bytes(self._unended))
        self._waiting_bytes += len(self._unended)
        self._unended, self._unended_bytes = bytearray(), 0
