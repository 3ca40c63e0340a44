"""Describes a game and a level well enough to tell later whether they are the same."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from gameeval._util.hashing import hash_file, hash_files, hash_json
from gameeval.browser.serve.folder import Folder
from gameeval.store.records import GameRecord, RunManifest
from gameeval_games.catalogue import Game
from gameeval_games.history import first_hash, plays_alike
from gameeval_games.manifest import Manifest
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Seeds

_NO_PART_OF_PLAY: dict[str, Any] = {
    **dict.fromkeys(["root", "source", "summary", "credit"], True),
    "oracle": {"visible"},
    "tasks": {"__all__": {"depends_on_luck"}},
}


def world_of(seeds: Seeds) -> str:
    return hash_json(["world", seeds.shown, seeds.hidden, seeds.date])[:16]


def hash_manifest(manifest: Manifest) -> str:
    """The hash of what a file says. Comments, encodings and keys of later releases make no difference."""
    return hash_json(manifest.model_dump(mode="json", exclude_defaults=True, exclude=_NO_PART_OF_PLAY))


def _hash_policy(manifest: Manifest) -> str:
    return hash_json(manifest.policy.model_dump(mode="json", exclude_defaults=True))


def describe_game(game: Game) -> GameRecord:
    pages = {Folder(game.root).locate(urlsplit(task.entry).path) for task in game.tasks}
    return GameRecord(
        name=game.name,
        version=game.manifest.version,
        source=game.reference,
        manifest_hash=hash_manifest(game.manifest),
        policy_hash=_hash_policy(game.manifest),
        files=hash_files(game.root, filter(None, pages)),
        pack=game.pack,
        credit=game.manifest.credit,
        fixed_levels=game.manifest.fixed_levels,
        public_solutions=game.manifest.public_solutions,
    )


def with_files(manifest: RunManifest, name: str, files: dict[str, str]) -> RunManifest | None:
    """The manifest with these hashes of a game's files, or None if it has them all.

    Raises `InputError` if it has another hash for one.
    """
    game = manifest.game(name)
    assert game
    if changed := [path for path, it in files.items() if not plays_alike(path, game.files.get(path, it), it)]:
        raise InputError(f"The file {changed[0]} of {name} changed during the run. Put it back to resume.")
    if not files.keys() - game.files.keys():
        return None
    game = game.model_copy(update={"files": dict(sorted((game.files | files).items()))})
    games = [game if other.name == name else other for other in manifest.games]
    return manifest.model_copy(update={"games": games})


def first_revision(game: GameRecord) -> GameRecord:
    """The record with the hashes of the oldest revision that plays alike."""
    return game.model_copy(
        update={
            "manifest_hash": first_hash(f"{game.name}/manifest", game.manifest_hash),
            "policy_hash": first_hash(f"{game.name}/policy", game.policy_hash),
            "files": {path: first_hash(path, digest) for path, digest in game.files.items()},
        }
    )


def shorter_manifests(manifest: Manifest) -> Iterator[Manifest]:
    """The manifest, and then each that it could have grown from by gaining tasks and secrets at the end."""
    for tasks in range(len(manifest.tasks), 0, -1):
        for secrets in range(len(manifest.secrets), -1, -1):
            kept = {"tasks": manifest.tasks[:tasks], "secrets": manifest.secrets[:secrets]}
            yield manifest.model_copy(update=kept)


def recorded_manifest(recorded: GameRecord, game: Game) -> Manifest | None:
    """The manifest as a run had it, or None if it has changed. A bundled one may have grown since."""
    candidates = shorter_manifests(game.manifest) if game.is_bundled else [game.manifest]
    return next((it for it in candidates if hash_manifest(it) == recorded.manifest_hash), None)


def game_change(recorded: GameRecord, game: Game) -> str | None:
    """What is different now, as the end of a sentence."""
    manifest = recorded_manifest(recorded, game)
    if _hash_policy(manifest or game.manifest) != recorded.policy_hash:
        return f"the policy of {game.name} has changed"
    if manifest is None:
        return f"the manifest of {game.name} has changed"
    for name, digest in recorded.files.items():
        if not plays_alike(name, digest, hash_file(game.root / name)):
            return f"the file {name} of {game.name} has changed"
    return None
