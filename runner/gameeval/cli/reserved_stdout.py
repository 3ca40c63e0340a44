"""Keeps what a user's agent prints out of a command's result."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from gameeval._util.streams import lasting_stream


class ReservedStdout:
    """The real stdout, kept for a command's result.

    Once one is made, stdout is stderr for this process, its C libraries and its children. Make it before
    importing the user's code.
    """

    def __init__(self) -> None:
        sys.stdout.flush()
        self._file = lasting_stream(os.dup(1), sys.stdout)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """A block that prints to the real stdout."""
        with redirect_stdout(self._file):
            try:
                yield
            finally:
                self._file.flush()
