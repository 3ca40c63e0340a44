"""A run folder's layout, and reading one.

run.json, and the exports
episodes/AGENT/GAME/TASK/NUMBER/{episode.json, host.jsonl, agent.jsonl, frames/}

An episode's folder gets its name in one rename, so no crash of ours leaves half of one.
"""

import hashlib
import json
import logging
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from gameeval._util.errors import os_errors_as
from gameeval.store.records import RUN_FORMAT, RUN_KIND, EpisodeRecord, RunManifest
from gameeval.store.traces import DamagedFile, read_trace, reporting_damage
from gameeval_games.catalogue import Game, load_game
from gameeval_games.files import check_format
from gameeval_projections.errors import InputError
from gameeval_projections.models import Record
from gameeval_projections.trace import EpisodeResult, Trace

MANIFEST_FILE, EPISODES_FOLDER, EPISODE_FILE = "run.json", "episodes", "episode.json"
# A second copy of run.json, without which no episode could be used.
SPARE_MANIFEST_FILE = ".gameeval-run.json"
Stored = TypeVar("Stored", bound=Record)


@dataclass(frozen=True)
class StoredEpisode:
    folder: Path
    record: EpisodeRecord

    @property
    def agent(self) -> str:
        return self.record.agent

    @property
    def result(self) -> EpisodeResult:
        """The result without `final_state`, which `trace().result` has."""
        return self.record.result

    @property
    def batch_key(self) -> tuple[str, str, str]:
        return self.agent, self.result.game, self.result.task

    @property
    def key(self) -> tuple[str, str, str, int]:
        """Its agent, game, task and number."""
        return *self.batch_key, self.result.episode

    def trace(self, frames: bool = False) -> Trace:
        return read_trace(self.folder, frames)


@dataclass(frozen=True)
class Damage:
    """What is wrong with the episode in a folder, as a sentence."""

    folder: Path
    text: str
    # Its files are whole, and can be examined as they stand.
    is_edit: bool = False
    # Only its screenshots are damaged.
    is_in_frames: bool = False


@dataclass(frozen=True)
class RunFolder:
    """A run as it is stored.

    `episodes` are the finished ones, in the order of `manifest.batches` and then by number. Those whose
    episode.json is of no use are `unreadable`, and count as not played.
    """

    path: Path
    manifest: RunManifest
    episodes: list[StoredEpisode]
    unreadable: list[Damage] = field(default_factory=list)

    def load_game(self, name: str) -> Game:
        """The game as it is now, from where it was played. Raises `InputError` if it has gone."""
        if (record := self.manifest.game(name)) is None:
            raise InputError(f"{self.path / MANIFEST_FILE} does not list the game {name}.")
        return load_game(record.source)


def is_run_folder(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST_FILE)  # noqa: PTH113 (Path raises on a name that is too long)


def read_run(path: str | os.PathLike[str]) -> RunFolder:
    """The run in a folder, with no trace loaded. Raises `InputError` if there is none."""
    path = Path(path).expanduser()
    return with_episodes(path, read_manifest(path))


def with_episodes(path: Path, manifest: RunManifest) -> RunFolder:
    """The run that has this manifest, with the episodes in its folder."""
    planned, unreadable = {batch.key for batch in manifest.batches}, []
    episodes: dict[tuple[str, str, str, int], StoredEpisode] = {}
    for folder in sorted(episode_folders(path)):
        try:
            stored = read_episode(folder)
        except InputError as error:
            unreadable.append(Damage(folder, str(error)))
            continue
        is_misnumbered = folder.name.isdecimal() and int(folder.name) != stored.result.episode
        if stored.batch_key not in planned or is_misnumbered:
            unreadable.append(Damage(folder, f"{folder} is not an episode that {path} planned."))
        elif (first := episodes.setdefault(stored.key, stored)) is not stored:
            kept, copy = (stored, first) if folder == episode_folder(path, *stored.key) else (first, stored)
            episodes[stored.key] = kept
            unreadable.append(Damage(copy.folder, f"{copy.folder} repeats the episode in {kept.folder}."))
    return RunFolder(path, manifest, in_order(manifest, list(episodes.values())), unreadable)


def read_manifest(path: Path, quiet: bool = False) -> RunManifest:
    """A run's manifest, from the spare copy if run.json is damaged. Unless `quiet`, a warning says so."""
    if not is_run_folder(path):
        raise InputError(f"{path} is not a run folder: it holds no {MANIFEST_FILE}.")
    try:
        return _read(RunManifest, path / MANIFEST_FILE)
    except DamagedFile as error:
        try:
            spare = _read(RunManifest, path / SPARE_MANIFEST_FILE)
        except InputError:
            raise InputError(f"{error} It has no spare copy, so restore it from a backup.") from None
        if not quiet:
            logging.getLogger("gameeval").warning("%s Its spare copy is used.", error)
        return spare


def read_episode(folder: Path) -> StoredEpisode:
    return StoredEpisode(folder, _read(EpisodeRecord, folder / EPISODE_FILE))


def episode_folders(path: Path) -> list[Path]:
    return [folder for folder in (path / EPISODES_FOLDER).glob("*/*/*/[0-9]*") if folder.is_dir()]


def in_order(manifest: RunManifest, episodes: list[StoredEpisode]) -> list[StoredEpisode]:
    places = {batch.key: place for place, batch in enumerate(manifest.batches)}

    def order(stored: StoredEpisode) -> tuple[int, int, Path]:
        return places.get(stored.batch_key, -1), stored.result.episode, stored.folder

    return sorted(episodes, key=order)


def episode_folder(path: Path, agent: str, game: str, task: str, episode: int) -> Path:
    return path.joinpath(EPISODES_FOLDER, *map(folder_name, (agent, game, task)), f"{episode:04}")


def folder_name(name: str) -> str:
    """A name for a folder. It is safe anywhere, and differs for different names even if case is ignored."""
    safe = "-".join(re.findall("[a-z0-9_]+", name.lower()))[-40:].strip("-")
    if safe == name and not re.fullmatch(r"|con|prn|aux|nul|(com|lpt)\d", safe):
        return safe
    return f"{safe}~{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}"


def _read(model: type[Stored], file: Path) -> Stored:
    with os_errors_as(InputError, f"Cannot read {file}"), reporting_damage(file):
        data = json.loads(file.read_bytes())
        if model is RunManifest:
            if not isinstance(data, dict) or data.get("kind") != RUN_KIND:
                raise InputError(f"{file} was not written by gameeval.")
            check_format(data, RUN_FORMAT, file)
        return model.model_validate(data)
