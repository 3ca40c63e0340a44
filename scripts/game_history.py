"""Records that the bundled games, as they are now, play their released tasks as they did before.

Run it after adding a task or a secret. If a released task plays otherwise, raise the game's `version` first:
its history then starts again, and stored runs of it are no longer resumed.
"""

import json

from gameeval._util.hashing import hash_file, hash_files
from gameeval.store.revisions import describe_game, hash_manifest, shorter_manifests
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_games.history import HISTORY_FILE, read_history


def hashes_of(game: Game) -> dict[str, str]:
    """The hash of each part of a game, by its name in the history."""
    record = describe_game(game)
    pages = [
        file
        for folder in (game.path.parent, game.root / "kit")
        for file in folder.resolve().iterdir()
        if file.is_file() and file.suffix not in (".py", ".toml")
    ]
    players = {f"{game.name}/{file.name}": hash_file(file) for file in (game.solver_path, game.fair_path)}
    settings = {f"{game.name}/manifest": record.manifest_hash, f"{game.name}/policy": record.policy_hash}
    return settings | players | hash_files(game.root, pages)


def updated(history: dict[str, list[str]], games: list[Game]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {}
    for game in games:
        earlier = {hash_manifest(manifest) for manifest in shorter_manifests(game.manifest)}
        only_grew = not earlier.isdisjoint(history.get(f"{game.name}/manifest", []))
        for part, digest in hashes_of(game).items():
            is_kept = only_grew or part.startswith("kit/")
            parts[part] = list(dict.fromkeys([*(history.get(part, []) if is_kept else []), digest]))
    return dict(sorted(parts.items()))


if __name__ == "__main__":
    now = updated(read_history(), [load_game(name) for name in list_games()])
    HISTORY_FILE.write_text(json.dumps(now, indent=2) + "\n", encoding="utf-8")
