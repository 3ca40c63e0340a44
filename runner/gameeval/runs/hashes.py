"""Describing a game or an agent well enough to tell later whether it has changed."""

import hashlib
import inspect
import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gameeval.agents.command import command_line
from gameeval.browser.folder import Folder
from gameeval.runs.records import GameRecord
from gameeval_games.catalogue import Game
from gameeval_projections.models import Json, Settings
from gameeval_projections.trace import Seeds

_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl", ".lua", ".r", ".jl", ".jar"}
_ABSENT = "absent"


def hash_json(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def hash_file(file: Path) -> str:
    try:
        status = file.stat()
        return _hash_version(file, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    except OSError:
        return _ABSENT


@lru_cache(maxsize=10_000)
def _hash_version(file: Path, *_: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def hash_files(root: Path, files: Iterable[Path]) -> dict[str, str]:
    return {Path(os.path.relpath(file, root)).as_posix(): hash_file(file) for file in sorted(files)}


def hash_callable(factory: Callable[..., Any]) -> str:
    """Of a class's or function's source, where Python still has it, and of a partial's plain arguments."""
    arguments: list[object] = []
    if isinstance(factory, partial):
        given = [*enumerate(factory.args), *factory.keywords.items()]
        arguments = [pair for pair in given if isinstance(pair[1], str | int | float | None)]
        factory = factory.func
    try:
        source = inspect.getsource(factory)
    except (OSError, TypeError):
        source = None
    return hash_json([source, arguments])


def changed_file(root: Path, hashes: dict[str, str]) -> str | None:
    return next((name for name, digest in hashes.items() if hash_file(root / name) != digest), None)


def world_of(seeds: Seeds) -> str:
    return hash_json(["world", seeds.shown, seeds.hidden, seeds.date])[:16]


def _hash_settings(settings: Settings, *unimportant: str) -> str:
    """Of what the file says. Comments, encodings and keys that later releases add make no difference."""
    return hash_json(settings.model_dump(mode="json", exclude_defaults=True, exclude=set(unimportant)))


def describe_game(game: Game) -> GameRecord:
    pages = {Folder(game.root).locate(urlsplit(task.entry).path) for task in game.tasks}
    return GameRecord(
        name=game.name,
        version=game.manifest.version,
        source=game.reference,
        manifest_hash=_hash_settings(game.manifest, "root", "summary"),
        policy_hash=_hash_settings(game.policy),
        files=hash_files(game.root, filter(None, pages)),
    )


def game_change(recorded: GameRecord, game: Game) -> str | None:
    """What is different now, as the end of a sentence."""
    now = describe_game(game)
    if now.policy_hash != recorded.policy_hash:
        return f"the policy of {game.name} has changed"
    if now.manifest_hash != recorded.manifest_hash:
        return f"the manifest of {game.name} has changed"
    name = changed_file(game.root, recorded.files)
    return name and f"the file {name} of {game.name} has changed"


def agent_programs(agent: str) -> dict[str, Path]:
    """The user's programs in `FILE.py:Class` or `cmd:COMMAND`, by their words. Other files may be logs."""
    if not agent.startswith("cmd:"):
        file = agent.rpartition(":")[0]
        return {file: Path(file).expanduser().resolve()} if file.lower().endswith(".py") else {}
    words = command_line(agent.removeprefix("cmd:"))
    scripts = [word for word in words if Path(word).suffix.lower() in _SCRIPTS and os.path.lexists(word)]
    is_installed = words[0] == sys.executable or shutil.which(Path(words[0]).name)
    return {word: Path(word).resolve() for word in scripts or ([] if is_installed else words[:1])}


def imported_neighbours(file: Path) -> list[Path]:
    """The modules that this process has imported from beside `file`, and from packages there."""
    folder, found = file.resolve().parent, []
    libraries = [Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib")]
    for name, module in list(sys.modules.items()):
        source = Path(vars(module).get("__file__") or "") if hasattr(module, "__dict__") else Path()
        home = folder.joinpath(*name.split("."))
        if source in (home.with_name(f"{home.name}.py"), home / "__init__.py") and not any(
            map(source.is_relative_to, libraries)
        ):
            found.append(source)
    return found
