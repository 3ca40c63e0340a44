"""The one writer of an episode's files."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import aiofiles

from gameeval._util.errors import os_errors_as
from gameeval.browser.fonts import fonts_hash, installed_fonts
from gameeval.store.records import EpisodeRecord
from gameeval.store.revisions import world_of
from gameeval.store.traces import AGENT_FILE, FRAMES_FOLDER, HOST_FILE, frame_path
from gameeval_projections.errors import EnvError
from gameeval_projections.trace import EpisodeHeader, EpisodeResult, StreamRecord, TraceRecord

_FLUSH_SECONDS = 1.0
_WATCHED_FLUSH_SECONDS = 0.1


class EpisodeWriter:
    """A `Recorder` that writes an episode's trace to a folder, in the background.

    Leaving its block writes the rest, or raises `EnvError`. `summary` then gives its episode.json.
    """

    def __init__(self, folder: Path, is_watched: bool = False) -> None:
        self._folder = folder
        self._flush_seconds = _WATCHED_FLUSH_SECONDS if is_watched else _FLUSH_SECONDS
        self._lines: dict[str, list[str]] = {HOST_FILE: [], AGENT_FILE: []}
        self._frames: dict[str, bytes] = {}
        self._known_frames: set[str] = set()
        self._closing = asyncio.Event()
        self._began = time.monotonic()
        self._world = ""
        self.result: EpisodeResult | None = None

    async def __aenter__(self) -> Self:
        self._writing = asyncio.create_task(self._write())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closing.set()
        with os_errors_as(EnvError, f"The trace cannot be written to {self._folder}"):
            await self._writing

    def add(self, record: TraceRecord) -> None:
        if self._closing.is_set():
            return
        file = AGENT_FILE if isinstance(record, StreamRecord) else HOST_FILE
        self._lines[file].append(record.model_dump_json())
        if isinstance(record, EpisodeHeader):
            self._world = world_of(record.seeds)
        elif isinstance(record, EpisodeResult):
            self.result = record

    def add_frame(self, name: str, png: bytes) -> None:
        if name not in self._known_frames:
            self._known_frames.add(name)
            self._frames[name] = png

    def summary(self, agent: str, browser: str | None = None) -> EpisodeRecord:
        """The record of the finished episode, for `writing.commit`."""
        assert self.result
        result = self.result.model_copy(update={"final_state": None})
        seconds = round(time.monotonic() - self._began, 3)
        fonts = fonts_hash(installed_fonts()) if browser else None
        return EpisodeRecord(
            agent=agent, result=result, world=self._world, seconds=seconds, browser=browser, fonts=fonts
        )

    async def _write(self) -> None:
        begun = last = False
        while not last:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), self._flush_seconds)
            last = self._closing.is_set()
            if begun and not (self._frames or any(self._lines.values())):
                continue
            frames, self._frames = self._frames, {}
            batch, self._lines = self._lines, {name: [] for name in self._lines}
            await asyncio.to_thread(self._write_frames, frames)
            for name, lines in batch.items():
                async with aiofiles.open(self._folder / name, "ab" if begun else "wb") as file:
                    await file.write("".join(f"{line}\n" for line in lines).encode())
            begun = True

    def _write_frames(self, frames: dict[str, bytes]) -> None:
        (self._folder / FRAMES_FOLDER).mkdir(parents=True, exist_ok=True)
        for name, png in frames.items():
            frame_path(self._folder, name).write_bytes(png)
