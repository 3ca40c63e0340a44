"""Packing the user's games and agents for a machine that does not have them."""

import io
import os
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from gameeval.browser.serve.folder import Folder
from gameeval.runs.plan import RunInputs
from gameeval.store.folder import is_run_folder
from gameeval_games.catalogue import Game
from gameeval_projections.errors import InputError

MAX_ARCHIVE_BYTES = 500 * 1024 * 1024
_SETTINGS = ("GAMEEVAL_TIMEOUT", "GAMEEVAL_FRAMES", "GAMEEVAL_PIPE")


@dataclass(frozen=True)
class RunArchive:
    """A run's inputs with their files, for another machine.

    Files keep their whole paths under a new top folder, so that paths between them still hold.
    """

    inputs: RunInputs
    archive: bytes
    working_folder: Path
    # The files of each agent, by the words that name them.
    programs: dict[str, Path]
    environment: dict[str, str]

    def unpack(self, top: Path) -> RunInputs:
        """Unpack the inputs under `top`, and give this process the sender's working folder and settings."""
        with tarfile.open(fileobj=io.BytesIO(self.archive)) as archive:
            archive.extractall(top, filter="data")
        (folder := _under(top, self.working_folder)).mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        os.environ.update(self.environment)
        paths = {word: str(_under(top, file)) for word, file in self.programs.items()}
        games = {name: _moved_game(game, top) for name, game in self.inputs.games.items()}
        agents = {name: own.moved(paths) for name, own in self.inputs.agents.items()}
        return RunInputs(games, agents)


def pack(inputs: RunInputs) -> RunArchive:
    """Pack each game's pages, and each agent's folder. No run folder goes, since it holds a seed."""
    specs = [agent.spec for agent in inputs.agents.values()]
    programs = {word: file for agent in inputs.agents.values() for word, file in agent.programs().items()}
    files: set[Path] = set()
    size = 0
    for folder, file in _files(inputs, list(programs.values()), any(spec.reads_state for spec in specs)):
        size += 0 if file in files else file.stat().st_size
        files.add(file)
        if size > MAX_ARCHIVE_BYTES:
            raise InputError(
                f"With {folder}, the files for the cluster are over {MAX_ARCHIVE_BYTES >> 20} MB. "
                "Give each game and agent a folder of its own."
            )
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
        for file in sorted(files):
            archive.add(file, _under(Path(), file).as_posix())
    games = {name: _rooted(game, game.root, game.path) for name, game in inputs.games.items()}
    environment = {name: os.environ[name] for name in _SETTINGS if name in os.environ}
    return RunArchive(replace(inputs, games=games), packed.getvalue(), Path.cwd(), programs, environment)


def _files(inputs: RunInputs, programs: list[Path], solvers: bool) -> Iterator[tuple[Path, Path]]:
    for game in inputs.games.values():
        served = Folder(game.root, game.path)
        for file in _walk(game.root):
            if served.locate(quote(os.fsencode(file.relative_to(game.root).as_posix()))):
                yield game.root, file
        if solvers:
            folder = game.path.parent.resolve()
            yield from ((folder, file) for file in _walk(folder) if file.suffix == ".py")
    for program in programs:
        yield program.parent, program
        yield from ((program.parent, file) for file in _walk(program.parent))


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files under a folder, but for hidden ones such as .env, caches, environments and run folders."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__" or not os.access(path, os.R_OK):
            continue
        if path.is_file():
            if not (is_run_folder(folder) and path.name == "run.json"):
                yield path
        elif path.is_dir() and path.resolve() not in (*above, folder.resolve()):
            is_episodes = path.name == "episodes" and is_run_folder(folder)
            if not (is_episodes or is_run_folder(path) or (path / "pyvenv.cfg").exists()):
                yield from _walk(path, (*above, folder.resolve()))


def _under(top: Path, path: Path) -> Path:
    return top.joinpath(*path.parts[1:])


def _rooted(game: Game, root: Path, path: Path) -> Game:
    manifest = game.manifest.model_copy(update={"root": str(root)})
    return replace(game, manifest=manifest, path=path.parent.resolve() / path.name)


def _moved_game(game: Game, top: Path) -> Game:
    return _rooted(game, _under(top, Path(game.manifest.root)), _under(top, game.path))
