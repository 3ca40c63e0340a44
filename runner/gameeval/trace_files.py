"""A trace on disk: the truth in host.jsonl, all that crossed the boundary in agent.jsonl, and the frames."""

import asyncio
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Self

import aiofiles
from pydantic import Field, TypeAdapter, ValidationError

from gameeval_projections.errors import EnvError, InputError
from gameeval_projections.trace import (
    TRACE_FORMAT,
    EpisodeHeader,
    EpisodeResult,
    StepRecord,
    StreamRecord,
    Trace,
    TraceRecord,
)

HOST_FILE, AGENT_FILE, FRAMES_FOLDER = "host.jsonl", "agent.jsonl", "frames"
_FLUSH_SECONDS = 1.0


def frame_path(folder: Path, name: str) -> Path:
    return folder / FRAMES_FOLDER / f"{name}.png"


class TraceWriter:
    """A `Recorder` that writes in the background. Leaving its block writes the rest, or raises `EnvError`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lines: dict[str, list[str]] = {HOST_FILE: [], AGENT_FILE: []}
        self._frames: dict[str, bytes] = {}
        self._known_frames: set[str] = set()
        self._closing = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._writing = asyncio.create_task(self._write())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closing.set()
        try:
            await self._writing
        except OSError as error:
            raise EnvError(f"The trace cannot be written to {self._folder}: {error.strerror}.") from None

    def add(self, record: TraceRecord) -> None:
        self._lines[AGENT_FILE if isinstance(record, StreamRecord) else HOST_FILE].append(
            record.model_dump_json()
        )

    def add_frame(self, name: str, png: bytes) -> None:
        if name not in self._known_frames:
            self._known_frames.add(name)
            self._frames[name] = png

    async def _write(self) -> None:
        begun = last = False
        while not last:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _FLUSH_SECONDS)
            last = self._closing.is_set()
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


_HostRecord = Annotated[EpisodeHeader | StepRecord | EpisodeResult, Field(discriminator="kind")]


@cache
def _readers() -> dict[str, TypeAdapter[TraceRecord]]:
    return {HOST_FILE: TypeAdapter(_HostRecord), AGENT_FILE: TypeAdapter(StreamRecord)}


def read_trace(folder: Path, frames: bool = False) -> Trace:
    """The trace in `folder`, with its screenshots if asked. Raises `InputError` if it is damaged."""
    trace = Trace()
    try:
        for name, reader in _readers().items():
            path = folder / name
            for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
                if line.strip():
                    trace.add(_parse(reader, line, f"{path}, line {number},"))
        for frame in {step.frame for step in trace.steps if step.frame and frames}:
            trace.add_frame(frame, frame_path(folder, frame).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return trace


def _parse(reader: TypeAdapter[TraceRecord], line: bytes, place: str) -> TraceRecord:
    try:
        data = json.loads(line)
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > TRACE_FORMAT:
            raise InputError(f"{place} has format {data['format']}. Upgrade gameeval to read it.")
        return reader.validate_python(data)
    except InputError:
        raise
    except (ValidationError, ValueError, RecursionError) as error:
        raise InputError(f"{place} is damaged: {str(error).splitlines()[0]}") from None
