"""Standard streams that outlast their reader, so that `| head` or a full log changes no result."""

import io
import sys
from typing import Any, TextIO


class _LastingFile(io.FileIO):
    def __init__(self, descriptor: int, ignored: type[OSError]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._ignored = ignored

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except self._ignored:
            return len(data)
        except OSError:
            # Once is enough. At exit, Python would try again and give a code of its own.
            self._ignored = OSError
            raise


def lasting_stream(descriptor: int, like: TextIO, is_log: bool = False) -> TextIO:
    """A text stream that ignores a closed pipe. A result still fails on a full disk, and a log does not."""
    file = io.BufferedWriter(_LastingFile(descriptor, OSError if is_log else BrokenPipeError))
    return io.TextIOWrapper(file, like.encoding, "backslashreplace", line_buffering=True)


def outlast_readers(stdout_is_log: bool = False) -> None:
    """Replace stdout and stderr with lasting streams."""
    if sys.stdout:
        sys.stdout = lasting_stream(1, sys.stdout, stdout_is_log)
    if sys.stderr:
        sys.stderr = lasting_stream(2, sys.stderr, is_log=True)
