"""What a sandbox hides, even inside a folder that it shows."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import gameeval_games
from gameeval_games.catalogue import Game
from gameeval_games.npm import cache_folder
from gameeval_projections.errors import InputError

MAX_FOLDERS = 100_000
# The files by which a run folder and a report are known. Both may hold seeds.
_RUN_MARKS = {".gameeval-drafts", ".gameeval.lock", "report-data"}
# A repository's history holds whatever its files did.
_HIDDEN_NAMES = {".git", ".hg", ".jj", "gameeval_games"}
_SYSTEM_SECRETS = ["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private"]


def known_secrets(games: Iterable[Game], others: Iterable[Path]) -> set[Path]:
    """The files of these games and of the bundled and fetched ones, the other paths, and passwords."""
    paths = [Path(gameeval_games.__file__).parent, *others, *(Path("/etc", it) for it in _SYSTEM_SECRETS)]
    paths.append(cache_folder())
    for game in games:
        paths += [game.root, game.path, game.solver_path, game.fair_path, game.path.with_name("__pycache__")]
    return {path.resolve() for path in paths}


def installed_games(prefixes: Iterable[Path]) -> set[Path]:
    """The copies of the bundled games in these installations of Python."""
    patterns = ["gameeval_games", "lib*/python*/*-packages/gameeval_games"]
    patterns += [f"{parent}/{patterns[1]}" for parent in ("local", "versions/*", "envs/*")]
    return {found.resolve() for prefix in prefixes for pattern in patterns for found in prefix.glob(pattern)}


def secrets_within(folder: Path, known: Collection[Path]) -> Iterator[Path]:
    """The other runs, reports, games and repositories in a folder. Raises `InputError` if it is too large."""
    for number, (place, folders, files) in enumerate(os.walk(folder.resolve())):
        if number >= MAX_FOLDERS:
            raise InputError(
                f"{folder} has over {MAX_FOLDERS:,} folders, too many to search for runs to hide."
            )
        here, names = Path(place), {*folders, *files}
        if names & _RUN_MARKS or {"run.json", "episodes"} <= names or {"game.toml", "solver.py"} <= names:
            yield here
            folders.clear()
        yield from (here / name for name in names & _HIDDEN_NAMES)
        folders[:] = [name for name in folders if name not in _HIDDEN_NAMES and here / name not in known]
