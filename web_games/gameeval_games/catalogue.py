"""Finding games: the bundled ones and those of packs by name, and any other by the path of its manifest."""

import difflib
import os
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from gameeval_games import miniwob
from gameeval_games.files import beside, check_format, read_toml, validate
from gameeval_games.manifest import MANIFEST_FORMAT, Manifest, Task
from gameeval_games.packs import BUILT_IN, Pack, find_pack, manifests_in, pack_names
from gameeval_projections.actions import ACTION_TYPES, ActionSpace
from gameeval_projections.errors import InputError
from gameeval_projections.policy import Policy

_BUNDLED = Path(__file__).parent
_MINIWOB = Path(miniwob.__file__)


@dataclass(frozen=True, eq=False)
class Game:
    """A checked manifest, and where it was read from."""

    manifest: Manifest
    path: Path
    pack: str | None = None

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def is_bundled(self) -> bool:
        return self.path == bundled_manifests().get(self.name)

    @property
    def reference(self) -> str:
        """What `load_game` takes to give this game again, in any folder."""
        has_name = self.pack or self.path == _MINIWOB or self.is_bundled
        return self.name if has_name else str(self.path)

    @property
    def root(self) -> Path:
        return beside(self.path, self.manifest.root).resolve()

    @property
    def copies(self) -> tuple[tuple[str, str], ...]:
        """Each address without its scheme, and the path of its copy. A folder's both end in a slash."""
        pairs = []
        for address, written in self.manifest.copies.items():
            path = PurePosixPath(written.replace("\\", "/").lstrip("/"))
            pairs.append((address.partition("//")[2], f"{path}/" if address.endswith("/") else str(path)))
        return tuple(pairs)

    @property
    def policy(self) -> Policy:
        return self.manifest.policy

    @property
    def tasks(self) -> list[Task]:
        return [self.manifest.resolved(task) for task in self.manifest.tasks]

    @property
    def solver_path(self) -> Path:
        return self.path.with_name("solver.py")

    @property
    def fair_path(self) -> Path:
        return self.path.with_name("fair.py")

    def action_space(self, task: Task, size: tuple[int, int] | None = None) -> ActionSpace:
        """The actions that an agent may take in a task. `size` is the screenshot's, if it is cropped."""
        return ActionSpace(
            size=size or self.manifest.viewport,
            step_ticks=task.step_ticks,
            controls=self.manifest.controls,
            allow_actions=tuple(task.allow_actions or ACTION_TYPES),
            allow_keys=None if task.allow_keys is None else tuple(task.allow_keys),
            touch=task.touch,
        )

    def task(self, task_id: str | None = None) -> Task:
        """The task with this id, or the first, with the game's options filled in."""
        for task in self.manifest.tasks:
            if task_id in (None, task.id):
                return self.manifest.resolved(task)
        known = ", ".join(task.id for task in self.manifest.tasks[:20])
        raise InputError(f"{self.name} has no task {task_id!r}. It has: {known}.")


def bundled_manifests() -> dict[str, Path]:
    return manifests_in(_BUNDLED)


def bundled_data() -> list[dict[str, Any]]:
    """What the bundled manifests hold. The tests check them, so a listing need not."""
    return [read_toml(path) for path in bundled_manifests().values()]


def list_games() -> list[str]:
    """List the bundled games.

    Returns:
        Their names, which `run` and `Session` take.

    Example:
        >>> "fog-maze" in gameeval.list_games()
        True
    """
    return list(bundled_manifests())


def load_game(game: str | os.PathLike[str] | Game) -> Game:
    """A game by its name, or by the path of its manifest or of the folder that holds game.toml."""
    if isinstance(game, Game):
        return game
    if isinstance(game, str) and miniwob.is_named(game) and not _has_manifest(game):
        return Game(validate(Manifest, miniwob.manifest_data(game), game), _MINIWOB)
    if isinstance(game, str) and (pack := _named_pack(game)):
        return _pack_game(pack, game.partition("/")[2])
    path = _locate(game).absolute()
    return _with_files(Game(_manifest(read_toml(path), path), path))


def pack_games(target: str | os.PathLike[str]) -> list[str]:
    """The names of a pack's games, or none if `target` is not the name of a pack."""
    pack = _named_pack(target) if isinstance(target, str) and "/" not in target else None
    return [f"{pack.name}/{game}" for game in pack.game_names()] if pack else []


def _named_pack(text: str) -> Pack | None:
    """The pack that PACK or PACK/GAME names, unless that is a bundled game or a path to a manifest."""
    is_taken = text in bundled_manifests() or miniwob.is_named(text) or _has_manifest(text)
    return None if is_taken else find_pack(text.partition("/")[0])


def pack_data(name: str) -> list[dict[str, Any]]:
    """What the manifests of a pack's games hold. Nothing is fetched."""
    if name == miniwob.NAME:
        return [miniwob.manifest_data(name)]
    if not (pack := find_pack(name)):
        advice = "It is a game." if name in bundled_manifests() else f"Packs: {', '.join(pack_names())}."
        raise InputError(f"There is no pack named {name!r}. {advice}")
    games = {game: pack.manifest_data(game) for game in pack.game_names()}
    for game, data in games.items():
        if name not in BUILT_IN:
            _manifest(data, pack.path(game))
    return list(games.values())


def _pack_game(pack: Pack, name: str) -> Game:
    if name not in (names := pack.game_names()):
        close = difflib.get_close_matches(name.lower(), names, 1)
        advice = (
            f"Did you mean {pack.name}/{close[0]}?" if close else f"`gameeval list {pack.name}` shows them."
        )
        fault = f"has no game {name!r}" if name else "is a pack, so name one of its games"
        raise InputError(f"{pack.name} {fault}. {advice}")
    path = pack.path(name)
    return _with_files(Game(_manifest(pack.manifest_data(name), path), path, pack.name), pack.root(name))


def _manifest(data: dict[str, Any], origin: object) -> Manifest:
    check_format(data, MANIFEST_FORMAT, origin)
    return validate(Manifest, data, origin)


def _with_files(game: Game, root: Path | None = None) -> Game:
    """The game with its source fetched, if it names one, and its files checked."""
    if source := game.manifest.source:
        from gameeval_games.npm import fetch

        package = fetch(source).resolve()
        root = (package / game.manifest.root.replace("\\", "/")).resolve()
        if not root.is_relative_to(package):
            raise InputError(f"{game.path}: root must be a folder inside the package {source.npm}.")
    if root:
        game = replace(game, manifest=game.manifest.model_copy(update={"root": str(root)}))
    _check_files(game)
    return game


def _has_manifest(path: str) -> bool:
    return any(map(os.path.isfile, (path, f"{path}/game.toml")))


def _locate(game: str | os.PathLike[str]) -> Path:
    bundled = bundled_manifests()
    if isinstance(game, str) and game in bundled:
        return bundled[game]
    path = Path(game).expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
        if not (path / "game.toml").is_file():
            raise InputError(f"{path} holds no game.toml. `gameeval init` writes one.")
        return path / "game.toml"
    if os.path.isfile(path):  # noqa: PTH113
        return path
    close = difflib.get_close_matches(str(game).lower(), bundled, 1)
    advice = f"Did you mean {close[0]}?" if close else "`gameeval list` shows the bundled games."
    raise InputError(f"{str(game)!r} is neither a bundled game nor a manifest file. {advice}")


def _check_files(game: Game) -> None:
    root = game.root
    if not root.is_dir():
        raise InputError(f"{game.path}: root is {root}, which is not a folder.")
    pages = {("entry", task.entry) for task in game.tasks}
    modules = {("module", h.module) for h in game.manifest.oracle.handles.values() if h.module}
    for key, address in sorted(pages | modules):
        parts = urlsplit(address.replace("\\", "/"))
        file = (root / os.fsdecode(unquote_to_bytes(parts.path)).lstrip("/")).resolve()
        if parts.scheme or parts.netloc or not file.is_relative_to(root):
            raise InputError(f"{game.path}: {key} {address!r} must be a path inside the root, {root}.")
        if not (file / "index.html" if file.is_dir() else file).is_file():
            raise InputError(f"{game.path}: {key} {address!r} is not a file in {root}.")
    for address, path in game.copies:
        copy, kind = (root / path).resolve(), "folder" if address.endswith("/") else "file"
        if not copy.is_relative_to(root) or not (copy.is_dir() if kind == "folder" else copy.is_file()):
            raise InputError(f"{game.path}: the copy of {address}, {path!r}, is not a {kind} in {root}.")
