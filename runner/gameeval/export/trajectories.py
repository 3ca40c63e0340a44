"""Episodes as JSON Lines for fine-tuning: which are written, and where their screenshots go."""

import base64
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gameeval._util.errors import os_errors_as
from gameeval.engine.episode import frame_name
from gameeval.export.chat import Trajectory, read_chat
from gameeval.export.files import write_whole
from gameeval.results.entries import Entry
from gameeval.store.traces import frame_path
from gameeval_projections.errors import InputError
from gameeval_projections.models import Json


@dataclass(frozen=True)
class TrajectoryOptions:
    """The options of `gameeval export` for trajectories. With no folder for `images`, they go inline."""

    successes: bool = False
    assisted: bool = False
    words: bool = True
    labels: bool = False
    images: Path | None = None


@dataclass
class TrajectoryCounts:
    """The episodes that were written, those of them that may have leaked, and the others by reason."""

    written: int = 0
    inconclusive: int = 0
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def omissions(self) -> str:
        return ", ".join(f"{total} {reason}" for reason, total in self.left_out.items())


def write_trajectories(
    entries: Sequence[Entry], file: Path, options: TrajectoryOptions, damaged: Collection[Path] = ()
) -> TrajectoryCounts:
    """Write a line for each episode that is fit to learn from. Raises `InputError` if none is."""
    counts = TrajectoryCounts()
    counts.left_out.update("damaged" for entry in entries if entry.trace_folder in damaged)
    whole = [entry for entry in entries if entry.trace_folder not in damaged]
    write_whole(file, _lines(whole, file, options, counts))
    return counts


def _lines(
    entries: Sequence[Entry], file: Path, options: TrajectoryOptions, counts: TrajectoryCounts
) -> Iterator[bytes]:
    for entry in entries:
        chat = _chat(entry, options)
        if isinstance(chat, str):
            counts.left_out[chat] += 1
            continue
        assert entry.trace_folder
        image_url = partial(_image_url, entry.trace_folder, file, options.images)
        line: dict[str, Json] = {"messages": chat.messages(image_url, options.words)}
        if options.labels:
            line["labels"] = _labels(entry)
        counts.written += 1
        counts.inconclusive += entry.boundary == "inconclusive"
        yield json.dumps(line).encode() + b"\n"
    if not counts.written:
        raise InputError(f"No episode can be written to {file}. Left out: {counts.omissions}.")


def _chat(entry: Entry, options: TrajectoryOptions) -> Trajectory | str:
    """An episode's chat, or why it is left out."""
    if entry.result is None or entry.trace_folder is None:
        return "not played"
    if entry.boundary == "leak" or entry.task_leaks:
        return "with a leak"
    if entry.agent_key.mode == "live":
        return "played live"
    if entry.agent_key.assisted and not options.assisted:
        return "assisted (see --assisted)"
    if options.successes and not entry.result.success:
        return "not won"
    if (chat := read_chat(entry.trace_folder)) is None:
        return "with no valid action"
    return chat if all(it.frame for it in chat.exchanges) else "with no screenshots"


def _labels(entry: Entry) -> dict[str, Json]:
    """What an episode was. The agent's name is not among it, since that may be a path or a command."""
    names = {"game": entry.game, "task": entry.task, "episode": entry.episode}
    return names | {"assisted": entry.agent_key.assisted}


def _image_url(trace_folder: Path, file: Path, images: Path | None, frame: str) -> str:
    """A screenshot as a data URL, or as the path from `file` to its copy in `images`."""
    png = _read_frame(trace_folder, frame)
    if images is None:
        return f"data:image/png;base64,{base64.b64encode(png).decode()}"
    copy = images / f"{frame}.png"
    if not (copy.is_file() and copy.read_bytes() == png):
        write_whole(copy, [png])
    return Path(os.path.relpath(copy.resolve(), file.parent.resolve())).as_posix()


def _read_frame(trace_folder: Path, frame: str) -> bytes:
    """A screenshot, which its name proves to be the one that was sent."""
    if not re.fullmatch("[0-9a-f]{1,64}", frame):
        raise InputError(f"The trace in {trace_folder} is damaged: {frame[:40]!a} names no screenshot.")
    file = frame_path(trace_folder, frame)
    with os_errors_as(InputError, f"Cannot read {file}"):
        png = file.read_bytes()
    if frame_name(png) != frame:
        raise InputError(f"{file} is not the screenshot that the agent saw.")
    return png
