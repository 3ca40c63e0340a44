"""The episodes that are being played, and the last few that have ended, for the host's page."""

import asyncio
import itertools
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gameeval.store.records import Batch
from gameeval.store.traces import HOST_FILE, frame_path
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult, StepRecord, TraceRecord

_ENDED_KEPT = 24
_FOLLOW_SECONDS = 0.1
_SHOWN_RESULT = {"status", "progress", "score", "boundary"}


class WatchedEpisode:
    """A `Recorder` that keeps an episode's latest step and screenshot. It passes on no hidden state."""

    def __init__(self, serial: int, batch: Batch, number: int) -> None:
        self.serial, self._batch, self._number = serial, batch, number
        self.png = b""
        self._step: StepRecord | None = None
        self.result: EpisodeResult | None = None

    def add(self, record: TraceRecord) -> None:
        if isinstance(record, StepRecord):
            self._step = record
        elif isinstance(record, EpisodeResult):
            self.result = record

    def add_frame(self, name: str, png: bytes) -> None:
        self.png = png

    def to_json(self) -> dict[str, Json]:
        batch, step = self._batch, self._step
        return {
            "id": self.serial,
            "agent": batch.agent,
            "game": batch.game,
            "task": batch.task,
            "episode": self._number,
            "maxSteps": batch.max_steps,
            "steps": step.step if step else 0,
            "tick": step.host.tick if step else 0,
            "frame": step and step.frame,
            "action": step and step.action and step.action.model_dump(mode="json", exclude_none=True),
            "result": self.result and self.result.model_dump(mode="json", include=_SHOWN_RESULT),
        }

    def read_draft(self, draft: Path, offset: int) -> int:
        """Take the latest step in a trace that is being written, and give the offset to go on from."""
        # The trace may not have begun, or may have been stored.
        with suppress(OSError), (draft / HOST_FILE).open("rb") as file:
            file.seek(offset)
            lines = file.read().split(b"\n")[:-1]
            offset += sum(len(line) + 1 for line in lines)
            if steps := [line for line in lines if line.startswith(b'{"kind":"step"')]:
                step = StepRecord.model_validate_json(steps[-1])
                self.png = frame_path(draft, step.frame).read_bytes() if step.frame else b""
                self._step = step
        return offset


class Board:
    """What there is to watch of one run. `planned` is None where there is no end."""

    def __init__(self) -> None:
        self.title, self.mode, self.stored = "", "paused", 0
        self.planned: int | None = None
        self._serials = itertools.count()
        self._playing: dict[int, WatchedEpisode] = {}
        self._ended: deque[WatchedEpisode] = deque(maxlen=_ENDED_KEPT)

    @property
    def episodes(self) -> list[WatchedEpisode]:
        return [*self._playing.values(), *self._ended]

    def add(self, batch: Batch, number: int) -> WatchedEpisode:
        watched = WatchedEpisode(next(self._serials), batch, number)
        self._playing[watched.serial] = watched
        return watched

    def end(self, watched: WatchedEpisode) -> None:
        """Take an episode off the list of those in play. It stays in sight if it has a result."""
        del self._playing[watched.serial]
        if watched.result:
            self._ended.appendleft(watched)

    @contextmanager
    def following(self, batch: Batch, number: int, draft: Path) -> Iterator[WatchedEpisode]:
        """A block in which an episode that any process plays is watched through its draft."""
        watched, offset = self.add(batch, number), 0

        async def follow() -> None:
            nonlocal offset
            while True:
                await asyncio.sleep(_FOLLOW_SECONDS)
                offset = watched.read_draft(draft, offset)

        following = asyncio.create_task(follow())
        try:
            yield watched
        finally:
            following.cancel()
            watched.read_draft(draft, offset)
            self.end(watched)

    def to_json(self) -> dict[str, Json]:
        run = {"title": self.title, "mode": self.mode, "planned": self.planned, "stored": self.stored}
        return run | {"episodes": [watched.to_json() for watched in self.episodes]}
