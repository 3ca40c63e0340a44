"""Keeps what a user's agent prints out of a command's result."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO, cast


class ReservedStdout:
    """The real stdout, kept for a command's result.

    Once one is made, stdout is stderr for this process, its C libraries and its children. Make it before
    importing the user's code.
    """

    def __init__(self) -> None:
        sys.stdout.flush()
        self._file = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors=sys.stdout.errors)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """A block in which this thread alone prints to the real stdout.

        A stuck agent may still be printing.
        """
        with redirect_stdout(cast(TextIO, _OneThreadOnly(self._file))):
            try:
                yield
            finally:
                self._file.flush()


class _OneThreadOnly:
    def __init__(self, file: TextIO) -> None:
        self._file, self._thread = file, threading.current_thread()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file if threading.current_thread() is self._thread else sys.stderr, name)
