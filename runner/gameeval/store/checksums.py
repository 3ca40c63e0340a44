"""The checksums of a trace's files. Line endings and a byte order mark make no difference to one."""

import hashlib
import re
from pathlib import Path

from gameeval.store.records import Checksum, TraceChecksums
from gameeval.store.traces import AGENT_FILE, FRAMES_FOLDER, HOST_FILE, read_lines


def checksum(lines: list[bytes]) -> Checksum:
    kept = [line for line in lines if line.strip()]
    text = b"".join(line + b"\n" for line in kept)
    return Checksum(sha256=hashlib.sha256(text).hexdigest(), size=len(text), lines=len(kept))


def frame_files(folder: Path) -> list[Path]:
    """An episode's screenshots, each of which is named by its own hash."""
    files = (folder / FRAMES_FOLDER).glob("*.png")
    return sorted(file for file in files if re.fullmatch("[0-9a-f]{24}", file.stem))


def checksums_of(folder: Path) -> TraceChecksums:
    files = {name: checksum(read_lines(folder / name)) for name in (HOST_FILE, AGENT_FILE)}
    return TraceChecksums(files=files, frames=len(frame_files(folder)))
