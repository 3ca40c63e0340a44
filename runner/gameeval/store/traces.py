"""A trace on disk: the truth in host.jsonl, all that crossed the boundary in agent.jsonl, and the frames."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from gameeval_projections.errors import InputError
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
_HostRecord = Annotated[EpisodeHeader | StepRecord | EpisodeResult, Field(discriminator="kind")]


def frame_path(folder: Path, name: str) -> Path:
    return folder / FRAMES_FOLDER / f"{name}.png"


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
    with reporting_damage(place):
        data = json.loads(line)
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > TRACE_FORMAT:
            raise InputError(f"{place} has format {data['format']}. Upgrade gameeval to read it.")
        return reader.validate_python(data)


@contextmanager
def reporting_damage(place: object) -> Iterator[None]:
    """A block that parses a stored record, in which a failure is an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is damaged: {str(error).splitlines()[0]}") from None
