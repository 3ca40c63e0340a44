"""Whether a stored episode is still as it was written.

A crash, a disk or a broken copy cuts a file or overwrites a part of it. A file that is whole and of another
size has been edited, and can still be examined.
"""

import io
from collections import Counter
from pathlib import Path

from PIL import Image

from gameeval._util.errors import os_errors_as
from gameeval._util.text import count
from gameeval.engine.episode import frame_name
from gameeval.store.checksums import checksum, frame_files
from gameeval.store.folder import EPISODE_FILE, Damage, RunFolder, StoredEpisode
from gameeval.store.traces import AGENT_FILE, FRAMES_FOLDER, HOST_FILE, read_lines, reporting_damage
from gameeval_projections.errors import InputError
from gameeval_projections.trace import EpisodeResult, StreamRecord, Trace

_AGREED = {"game", "task", "status", "success", "progress", "score", "steps", "ticks", "boundary", "cause"}


def damage_in(run: RunFolder) -> list[Damage]:
    """What is wrong with each episode that is not as it was stored. Every file is read."""
    return [*run.unreadable, *filter(None, map(find_damage, run.episodes))]


def find_damage(stored: StoredEpisode) -> Damage | None:
    """What is wrong with an episode, if anything."""
    try:
        with os_errors_as(InputError, f"Cannot read {stored.folder}"):
            edited = _edited_files(stored)
    except InputError as error:
        is_in_frames = str(error).startswith(str(stored.folder / FRAMES_FOLDER))
        return Damage(stored.folder, str(error), is_in_frames=is_in_frames)
    if edited:
        return Damage(stored.folder, f"{edited[0]} has been changed since it was stored.", is_edit=True)
    return None


def _edited_files(stored: StoredEpisode) -> list[Path]:
    """The files that are whole, and not as they were. Raises `InputError` for one that is damaged."""
    folder, checksums = stored.folder, stored.record.checksums
    lines = {name: read_lines(folder / name) for name in (HOST_FILE, AGENT_FILE)}
    edited = []
    for name, before in checksums.files.items() if checksums else ():
        if name in lines and (now := checksum(lines[name])) != before:
            if now.lines < before.lines:
                raise _damaged(folder / name, f"it has {now.lines} of its {before.lines} lines")
            if now.size == before.size:
                raise _damaged(folder / name, "a part of it has been overwritten")
            edited.append(folder / name)
    frames = frame_files(folder)
    if checksums and not edited:
        with reporting_damage(folder / HOST_FILE):
            ending = EpisodeResult.model_validate_json(next(filter(bytes.strip, reversed(lines[HOST_FILE]))))
        missing = checksums.frames - len(frames)
    else:
        ending = _whole_ending(folder, trace := stored.trace())
        missing = len({step.frame for step in trace.steps if step.frame} - {file.stem for file in frames})
    # All of them may be deleted, to save space.
    if frames and missing > 0:
        raise _damaged(folder / FRAMES_FOLDER, f"it lacks {count(missing, 'screenshot')}")
    if ending.model_dump_json(include=_AGREED) != stored.result.model_dump_json(include=_AGREED):
        edited.append(folder / EPISODE_FILE)
    return edited + [file for file in frames if _is_other_picture(file)]


def _whole_ending(folder: Path, trace: Trace) -> EpisodeResult:
    """The result of a trace that has all its records. An earlier release's has no checksums to tell that."""
    if trace.header is None or trace.result is None:
        raise _damaged(folder / HOST_FILE, f"its {'end' if trace.header else 'start'} is missing")
    steps = [step.step for step in trace.steps]
    sent = [record for record in trace.stream if _is_from_gate(record, "step")]
    # The last step may have failed, before or after the host recorded it.
    due = max(trace.result.steps, *(record.step + 1 for record in sent), 0)
    if steps != list(range(len(steps))) or len(steps) < due:
        raise _damaged(folder / HOST_FILE, "a step is missing, repeated or out of order")
    delivered = steps[:-1] if trace.result.status == "env_error" else steps
    answered = {record.step for record in trace.stream if record.source == "action"}
    has_opening = not delivered or any(_is_from_gate(record, "start") for record in trace.stream)
    if not (has_opening and {record.step for record in sent} >= {*delivered} and answered >= {*steps[1:]}):
        raise _damaged(folder / AGENT_FILE, "it lacks some of its messages")
    repeats = Counter(record.model_dump_json() for record in sent)
    if max(repeats.values(), default=1) > 1 or sent != sorted(sent, key=lambda record: record.step):
        raise _damaged(folder / AGENT_FILE, "a message is repeated or out of order")
    return trace.result


def _is_from_gate(record: StreamRecord, kind: str) -> bool:
    return record.source == "gate" and isinstance(record.body, dict) and record.body.get("type") == kind


def _is_other_picture(file: Path) -> bool:
    if frame_name(png := file.read_bytes()) == file.stem:
        return False
    try:
        Image.open(io.BytesIO(png)).verify()
    except (OSError, SyntaxError, ValueError, IndexError, Image.DecompressionBombError):
        raise _damaged(file, "it is not a whole picture") from None
    return True


def _damaged(file: Path, how: str) -> InputError:
    return InputError(f"{file} is damaged: {how}.")
