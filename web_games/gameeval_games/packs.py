"""Packs: sets of games, named PACK/GAME, that come from elsewhere."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

from gameeval_games import miniwob
from gameeval_games.files import read_toml
from gameeval_projections.errors import InputError

ENTRY_POINT_GROUP = "gameeval.games"
BUILT_IN = ("puzzlescript",)


def manifests_in(folder: Path) -> dict[str, Path]:
    """The game.toml of each folder in this one, by the name of its game."""
    return {path.parent.name.replace("_", "-"): path for path in sorted(folder.glob("*/game.toml"))}


class Pack:
    """The games that a Python package holds: a folder for each, with its game.toml."""

    def __init__(self, name: str, module: ModuleType) -> None:
        self.name = name
        self._module = module
        folders = getattr(module, "__path__", [])
        self._manifests = {game: path for it in folders for game, path in manifests_in(Path(it)).items()}

    def game_names(self) -> list[str]:
        return list(self._manifests)

    def path(self, game: str) -> Path:
        """The file that describes a game. Its solver is beside it."""
        return self._manifests[game]

    def manifest_data(self, game: str) -> dict[str, Any]:
        """What its game.toml holds. Nothing is fetched."""
        return read_toml(self.path(game)) | {"name": f"{self.name}/{game}"}

    def root(self, game: str) -> Path | None:
        """The folder to serve, if the manifest does not name it."""
        return None


class GeneratedPack(Pack):
    """A built-in pack, whose module writes the manifests."""

    def game_names(self) -> list[str]:
        return list(self._module.game_names())

    def path(self, game: str) -> Path:
        return Path(str(self._module.__file__))

    def manifest_data(self, game: str) -> dict[str, Any]:
        return dict(self._module.manifest_data(game))

    def root(self, game: str) -> Path:
        return Path(self._module.root(game))


def pack_names() -> list[str]:
    """The built-in packs, and those that other packages add. None of them is imported."""
    from importlib.metadata import entry_points

    return list(
        dict.fromkeys([*BUILT_IN, miniwob.NAME, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)])
    )


def find_pack(name: str) -> Pack | None:
    """The pack with this name, if there is one. Raises `InputError` if it does not load."""
    if name in BUILT_IN:
        return GeneratedPack(name, importlib.import_module(f"gameeval_games.{name}.pack"))
    from importlib.metadata import entry_points

    points = {point.value: point for point in entry_points(group=ENTRY_POINT_GROUP, name=name)}
    if not points:
        return None
    if len(points) > 1:
        raise InputError(f"Both {' and '.join(sorted(points))} add a pack named {name}. Uninstall one.")
    [(value, point)] = points.items()
    try:
        pack = Pack(name, point.load())
    except Exception as error:
        raise InputError(f"The pack {name} cannot be loaded from {value}: {error!r}.") from error
    if not pack.game_names():
        raise InputError(f"The pack {name} has no games: {value} is not a package that holds GAME/game.toml.")
    return pack
