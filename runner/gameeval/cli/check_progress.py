"""Says on stderr what `check` is doing: on one line in a terminal, and in a line now and then elsewhere."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.text import Text

from gameeval._util.terminal import is_watched, plain, say
from gameeval_games.manifest import Task

_SECONDS_BETWEEN_LINES = 10


class CheckProgress:
    """The progress of a check of `tasks`, for the length of a block in a running loop."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._text = "Starting the browser"
        self._task: Task | None = None
        self._status = Console(stderr=True).status(self._text) if is_watched() else None
        self._timer: asyncio.TimerHandle | None = None

    def __enter__(self) -> Self:
        if self._status:
            self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._status:
            self._status.stop()
        if self._timer:
            self._timer.cancel()

    def announce(self, task: Task, work: str) -> None:
        self._text = f"Checking {task.id} ({self._tasks.index(task) + 1} of {len(self._tasks)}): {work}"
        if self._status:
            self._status.update(Text(plain(self._text)))
        elif task is not self._task:
            self._task = task
            self._say(0)

    def _say(self, seconds: int) -> None:
        """By a timer, since one play of a heavy game can take minutes."""
        if self._timer:
            self._timer.cancel()
        with suppress(OSError):  # A closed pipe must not end the check.
            say(f"{self._text}, {seconds} s so far" if seconds else self._text)
        later = seconds + _SECONDS_BETWEEN_LINES
        self._timer = asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_LINES, self._say, later)
