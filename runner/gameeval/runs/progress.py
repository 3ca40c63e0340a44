"""Telling the user how a run is going: a bar in a terminal, and plain lines anywhere else."""

import asyncio
import datetime as dt
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gameeval._util.terminal import is_watched, plain, say
from gameeval.store.records import EpisodeRecord


def _label(episode: EpisodeRecord) -> str:
    return f"{episode.agent} on {episode.result.game}/{episode.result.task} #{episode.result.episode}"


_AUDIT_SECONDS = 10


class ProgressDisplay:
    """A line on stderr for each thing that happens, unless it is `quiet`."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet

    def begin(self, path: Path, planned: int, stored: int) -> None:
        self._planned, self._stored, self._played = planned, stored, 0
        resuming = f"Resuming {path}: {stored} of {planned} episodes are done."
        self._say(resuming if stored else f"Writing to {path}")

    @contextmanager
    def auditing(self, game: str, task: str) -> Iterator[None]:
        """A block in which a task is audited. It says so at once, and again now and then."""

        def tell(seconds: int) -> None:
            self._status(f"Checking {game}/{task} for leaks{f', {seconds} s so far' if seconds else ''}")
            timers.append(loop.call_later(_AUDIT_SECONDS, tell, seconds + _AUDIT_SECONDS))

        loop = asyncio.get_running_loop()
        timers: list[asyncio.TimerHandle] = []
        tell(0)
        try:
            yield
        finally:
            timers[-1].cancel()

    def playing(self) -> None:
        self._began = time.monotonic()

    def retrying(self, episode: EpisodeRecord) -> None:
        self.warn(f"{_label(episode)} starts again. {episode.result.error}")

    def finished(self, episode: EpisodeRecord) -> None:
        self._played += 1
        result, done = episode.result, self._stored + self._played
        seconds = (time.monotonic() - self._began) / self._played * (self._planned - done)
        left = f"about {dt.timedelta(seconds=round(seconds))} left" if done < self._planned else "done"
        ending = f"{result.status} in {result.steps} steps, {result.boundary}"
        self._advance(f"{_label(episode)}: {ending}", done, left)
        if result.error:
            self.warn(f"{_label(episode)}: {result.error}")

    def served(self, episode: EpisodeRecord, done: int, planned: int | None) -> None:
        """Tell of an episode that a remote player has finished."""
        result, place = episode.result, done if planned is None else f"{done}/{planned}"
        self._say(f"[{place}] {_label(episode)}: {result.status} in {result.steps} steps, {result.boundary}")
        for line in filter(None, [result.error, *result.reasons[:3]]):
            self._say(f"  {line}")
        if done == planned:
            self._say("Every episode has been played. Ctrl-C stops the server.")

    def warn(self, text: str) -> None:
        self._say(f"warning: {text}")

    def alert(self, text: str) -> None:
        """Warn of something that no result shows. If `quiet`, that goes to the log."""
        if self._quiet:
            logging.getLogger("gameeval").warning("%s", text)
        self.warn(text)

    def close(self) -> None:
        """Take down whatever is on show."""

    def _advance(self, text: str, done: int, left: str) -> None:
        self._say(f"[{done}/{self._planned}, {left}] {text}")

    def _status(self, text: str) -> None:
        self._say(text)

    def _say(self, text: str) -> None:
        if not self._quiet:
            with suppress(OSError):  # A closed pipe or a full log must not end a caller's run.
                say(text)


class BarProgress(ProgressDisplay):
    """A bar, for a terminal that somebody watches."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
        )

    def begin(self, path: Path, planned: int, stored: int) -> None:
        super().begin(path, planned, stored)
        self._row = self._bar.add_task("Starting the browser", total=planned, completed=stored)
        self._bar.start()

    def playing(self) -> None:
        super().playing()
        self._status("Playing")

    def close(self) -> None:
        self._bar.stop()

    def _advance(self, text: str, done: int, left: str) -> None:
        self._bar.update(self._row, completed=done, description=left)

    def _status(self, text: str) -> None:
        self._bar.update(self._row, description=plain(text))


def progress_display() -> ProgressDisplay:
    return BarProgress() if is_watched() else ProgressDisplay()
