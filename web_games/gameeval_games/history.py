"""Which revisions of the bundled games play their tasks alike, so that a stored run outlives an upgrade.

history.json lists the hashes that each file, manifest and policy has had, oldest first, since its game's
`version` was last raised. scripts/game_history.py adds to it.
"""

import json
from functools import cache
from pathlib import Path

HISTORY_FILE = Path(__file__).with_name("history.json")


@cache
def read_history() -> dict[str, list[str]]:
    return dict(json.loads(HISTORY_FILE.read_bytes()))


def first_hash(part: str, digest: str) -> str:
    """The oldest hash of a part that plays as this one does.

    `part` is a file's path in the game's root, GAME/manifest, GAME/policy, GAME/solver.py or GAME/fair.py.
    """
    hashes = read_history().get(part, [])
    return hashes[0] if digest in hashes else digest


def plays_alike(part: str, digest: str, other: str) -> bool:
    return digest == other or first_hash(part, digest) == first_hash(part, other)
