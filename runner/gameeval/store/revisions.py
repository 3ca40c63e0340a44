"""Describes a game and a level well enough to tell later whether they are the same."""

from urllib.parse import urlsplit

from gameeval._util.hashing import hash_file, hash_files, hash_json
from gameeval.browser.serve.folder import Folder
from gameeval.store.records import GameRecord, RunManifest
from gameeval_games.catalogue import Game
from gameeval_projections.errors import InputError
from gameeval_projections.models import Settings
from gameeval_projections.trace import Seeds


def world_of(seeds: Seeds) -> str:
    return hash_json(["world", seeds.shown, seeds.hidden, seeds.date])[:16]


def _hash_settings(settings: Settings, *unimportant: str) -> str:
    """The hash of what a file says. Comments, encodings and keys of later releases make no difference."""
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


def with_files(manifest: RunManifest, name: str, files: dict[str, str]) -> RunManifest | None:
    """The manifest with these hashes of a game's files, or None if it has them all.

    Raises `InputError` if it has another hash for one.
    """
    game = manifest.game(name)
    assert game
    if changed := [path for path, digest in files.items() if game.files.get(path, digest) != digest]:
        raise InputError(f"The file {changed[0]} of {name} changed during the run. Put it back to resume.")
    if not files.keys() - game.files.keys():
        return None
    game = game.model_copy(update={"files": dict(sorted((game.files | files).items()))})
    games = [game if other.name == name else other for other in manifest.games]
    return manifest.model_copy(update={"games": games})


def game_change(recorded: GameRecord, game: Game) -> str | None:
    """What is different now, as the end of a sentence."""
    now = describe_game(game)
    if now.policy_hash != recorded.policy_hash:
        return f"the policy of {game.name} has changed"
    if now.manifest_hash != recorded.manifest_hash:
        return f"the manifest of {game.name} has changed"
    for name, digest in recorded.files.items():
        if hash_file(game.root / name) != digest:
            return f"the file {name} of {game.name} has changed"
    return None
