"""Writes a report's folder. The first page loads one small file, and each episode and frame has its own.

index.html, and the exports beside it
report-data/{report.js, report.css, index.js, episodes/NUMBER.js, frames/NAME.png}
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import track

from gameeval._util.text import readable
from gameeval.browser.bundle import bundle
from gameeval.report.index import index
from gameeval.report.names import EpisodeKey, Names
from gameeval.report.playback import playback
from gameeval.report.publishing import agents_that_know_more, publishable
from gameeval.results.collect import entries_of
from gameeval.results.entries import Entry
from gameeval.results.exports import export_files
from gameeval.results.summary import Summary, game_labels, summarize
from gameeval.store.damage import damage_in
from gameeval.store.folder import Damage, RunFolder, is_run_folder
from gameeval.store.traces import frame_path, read_trace
from gameeval_projections.errors import InputError
from gameeval_projections.models import Json
from gameeval_projections.trace import Trace

PAGE, DATA_FOLDER = "index.html", "report-data"
_DRAFT_FOLDER = ".report-draft"
_SOURCES = Path(__file__).parent
_SIGNATURE = b'<meta name="generator" content="gameeval report">'
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


@dataclass
class Report:
    """A report that has been written. A damaged episode counts if its episode.json can be read."""

    page: Path
    entries: list[Entry]
    summary: Summary
    damage: list[Damage]


def write_report(
    runs: Sequence[RunFolder], out: Path, public: bool = False, min_success: float | None = None
) -> Report:
    """Write a report to `out`. It replaces an earlier one whole, and touches nothing else there."""
    names, entries = Names(runs), entries_of(*runs)
    keys = list(map(names.key, entries))
    if public:
        entries = [publishable(entry, names) for entry in entries]
    report = Report(out / PAGE, entries, summarize(entries), [it for run in runs for it in damage_in(run)])
    exports = export_files(entries, report.summary, min_success)
    _check_free(out, [PAGE, DATA_FOLDER, *exports])
    draft = out / _DRAFT_FOLDER
    shutil.rmtree(draft, ignore_errors=True)
    try:
        for name in "episodes", "frames":
            (draft / name).mkdir(parents=True)
        covers = _write_episodes(draft, runs, report, keys, public)
        extras = {"covers": covers, "files": list(exports)}
        episodes = list(zip(keys, entries, strict=True))
        _write_data(
            draft / "index.js", index(runs, episodes, report.summary, names if public else None) | extras
        )
        _write_program(draft)
        _install(draft, out, {PAGE: (_SOURCES / PAGE).read_bytes(), **exports})
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return report


def _check_free(out: Path, names: Sequence[str]) -> None:
    if out.suffix.lower() in (".html", ".htm") or any(os.path.isfile(path) for path in (out, *out.parents)):  # noqa: PTH113
        raise InputError(f"A report is a folder, so it cannot be written to {out}.")
    if is_run_folder(out):
        raise InputError(f"{out} is a run folder. Give the report one of its own, such as {out / 'report'}.")
    if (out / PAGE).is_file() and _SIGNATURE in (out / PAGE).read_bytes():
        return
    if taken := [name for name in names if os.path.lexists(out / name)]:
        raise InputError(
            f"{out} is not a report, and its {taken[0]} would be replaced. Choose another --out."
        )


def _write_episodes(
    data: Path, runs: Sequence[RunFolder], report: Report, keys: Sequence[EpisodeKey], public: bool
) -> list[Json]:
    """Write each episode's data. Gives each game's cover: a late frame of the episode that got furthest."""
    stored = {episode.folder: (run, episode) for run in runs for episode in run.episodes}
    knowing = {run.path: agents_that_know_more(run) for run in runs}
    run_seeds = [run.manifest.seed for run in runs if run.manifest.seed]
    unplayable = {
        it.folder: "This episode's trace is damaged." if public else readable(it.text)
        for it in report.damage
        if not (it.is_edit or it.is_in_frames)
    }
    labels = game_labels(report.entries)
    covers: dict[str, tuple[float, str]] = {}
    tried: dict[str, bool] = {}
    quiet, console = not sys.stderr.isatty(), Console(stderr=True)
    entries = track(report.entries, "Episodes", console=console, transient=True, disable=quiet)
    for number, entry in enumerate(entries):
        if entry.result is None or entry.trace_folder is None:
            continue
        trace, damage = Trace(), unplayable.get(entry.trace_folder)
        if damage is None:
            trace = read_trace(entry.trace_folder)
        run, episode = stored[entry.trace_folder]
        vetting, knows_more = run.manifest.vetting(entry.game, entry.task), episode.agent in knowing[run.path]
        document = playback(trace, episode.result, vetting, public, knows_more, [*run_seeds, entry.world])
        for step in document["steps"]:
            if (name := step["frame"]) and not tried.get(name):
                tried[name] = _bring_frame(episode.folder, name, data)
                step["frame"] = name if tried[name] else None
        # The key lets a page that was open while the report was rewritten tell that this is another episode.
        _write_data(data / "episodes" / f"{number}.js", document | {"key": keys[number], "damage": damage})
        if frames := [step["frame"] for step in document["steps"] if step["frame"]]:
            cover = entry.result.progress, frames[len(frames) * 2 // 3]
            covers[labels[entry.task_key]] = max(cover, covers.get(labels[entry.task_key], cover))
    return [{"game": game, "frame": frame} for game, (_, frame) in covers.items()]


def _bring_frame(trace_folder: Path, name: str, data: Path) -> bool:
    """Put a frame in the report, and say whether it is there. A hard link takes no room, and moves alone."""
    if not re.fullmatch("[0-9a-f]{1,64}", name):
        return False
    source, target = frame_path(trace_folder, name).resolve(), frame_path(data, name)
    try:
        with source.open("rb") as file:
            if file.read(len(_PNG_SIGNATURE)) != _PNG_SIGNATURE:
                return False
    except OSError:
        return False
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
    return True


def _write_data(file: Path, document: Json) -> None:
    """Write JSON for js/load.js. As an object literal it would parse slowly, and lose a __proto__ key."""
    text = json.dumps(json.dumps(document, separators=(",", ":")))
    file.write_text(f"document.currentScript.payload = JSON.parse({text});\n", encoding="ascii")


def _write_program(data: Path) -> None:
    """Write the styles, and the code as one script. A page opened from disk may not import modules."""
    start = bundle(_SOURCES / "js" / "main.js", "start")
    (data / "report.js").write_text(f"({start})();\n", encoding="utf-8")
    sheets = sorted((_SOURCES / "css").glob("*.css"))
    (data / "report.css").write_bytes(b"\n".join(sheet.read_bytes() for sheet in sheets))


def _install(draft: Path, out: Path, files: Mapping[str, bytes]) -> None:
    """Put a draft in its place.

    The data comes last, so that a page that says it is public never has an older export beside it.
    """
    if (out / DATA_FOLDER).is_symlink():
        (out / DATA_FOLDER).unlink()
    elif (out / DATA_FOLDER).exists():
        shutil.rmtree(out / DATA_FOLDER)
    for name, content in files.items():
        (out / name).write_bytes(content)
    draft.rename(out / DATA_FOLDER)
