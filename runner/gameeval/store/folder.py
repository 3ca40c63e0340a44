"""A run folder's layout, and reading one.

run.json, and the exports
episodes/AGENT/GAME/TASK/NUMBER/{episode.json, host.jsonl, agent.jsonl, frames/}

An episode's folder gets its name in one rename, so one that is there is whole.
"""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from gameeval._util.errors import os_errors_as
from gameeval.store.records import RUN_FORMAT, RUN_KIND, EpisodeRecord, RunManifest
from gameeval.store.traces import read_trace, reporting_damage
from gameeval_games.catalogue import Game, load_game
from gameeval_games.files import check_format
from gameeval_projections.errors import InputError
from gameeval_projections.models import Record
from gameeval_projections.trace import EpisodeResult, Trace

MANIFEST_FILE, EPISODES_FOLDER, EPISODE_FILE = "run.json", "episodes", "episode.json"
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
class RunFolder:
    """A run as it is stored.

    `episodes` are the finished ones, in the order of `manifest.batches` and then by number.
    """

    path: Path
    manifest: RunManifest
    episodes: list[StoredEpisode]

    def load_game(self, name: str) -> Game:
        """The game as it is now, from where it was played. Raises `InputError` if it has gone."""
        if (record := self.manifest.game(name)) is None:
            raise InputError(f"{self.path / MANIFEST_FILE} does not list the game {name}.")
        return load_game(record.source)


def is_run_folder(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST_FILE)  # noqa: PTH113 (Path raises on a name that is too long)


def read_run(path: str | os.PathLike[str]) -> RunFolder:
    """The run in a folder, with no trace loaded. Raises `InputError` if there is none, or it is damaged."""
    path = Path(path).expanduser()
    manifest = read_manifest(path)
    episodes = [read_episode(folder) for folder in episode_folders(path)]
    return RunFolder(path, manifest, in_order(manifest, episodes))


def read_manifest(path: Path) -> RunManifest:
    if not is_run_folder(path):
        raise InputError(f"{path} is not a run folder: it holds no {MANIFEST_FILE}.")
    return _read(RunManifest, path / MANIFEST_FILE)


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
