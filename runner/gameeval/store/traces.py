"""A trace on disk: the truth in host.jsonl, all that crossed the boundary in agent.jsonl, and the frames."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from gameeval._util.errors import os_errors_as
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


class DamagedFile(InputError):
    """A stored file that cannot be parsed."""


def frame_path(folder: Path, name: str) -> Path:
    return folder / FRAMES_FOLDER / f"{name}.png"


@cache
def _readers() -> dict[str, TypeAdapter[TraceRecord]]:
    return {HOST_FILE: TypeAdapter(_HostRecord), AGENT_FILE: TypeAdapter(StreamRecord)}


def read_trace(folder: Path, frames: bool = False) -> Trace:
    """The trace in `folder`, with its screenshots if asked. Raises `InputError` if it is damaged."""
    trace = Trace()
    for name, reader in _readers().items():
        for number, line in enumerate(read_lines(path := folder / name), 1):
            if line.strip():
                trace.add(_parse(reader, line, f"{path}, line {number},"))
    for frame in {step.frame for step in trace.steps if step.frame and frames}:
        trace.add_frame(frame, _read_bytes(frame_path(folder, frame)))
    return trace


def read_lines(file: Path) -> list[bytes]:
    return _read_bytes(file).removeprefix(BOM_UTF8).splitlines()


def _read_bytes(file: Path) -> bytes:
    with os_errors_as(InputError, f"Cannot read {file}"):
        return file.read_bytes()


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
        raise DamagedFile(f"{place} is damaged: {str(error).splitlines()[0]}.") from None
