"""The tokens of a served run. They are made from a random key in its folder, and are stored nowhere."""

import base64
import hmac
import os
import secrets
from pathlib import Path

from gameeval.store import writing
from gameeval_projections.errors import InputError

KEY_FILE = ".gameeval-key"
_KEY_BYTES = 32


def stored_key(folder: Path) -> bytes:
    """The folder's key, which is made if it has none. Only its owner can read the file."""
    file = folder / KEY_FILE
    with writing.storing(file):
        if not file.exists():
            draft = writing.new_draft(folder)
            draft.parent.mkdir(exist_ok=True)
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as opened:
                opened.write(new_key())
                opened.flush()
                os.fsync(opened.fileno())
            draft.replace(file)
        key = file.read_bytes()
    if len(key) != _KEY_BYTES:
        raise InputError(f"{file} is damaged. Delete it, and every player gets a new token.")
    return key


def new_key() -> bytes:
    return secrets.token_bytes(_KEY_BYTES)


def token_for(key: bytes, player: str | None) -> str:
    """A player's token, or with None the host's."""
    digest = hmac.digest(key, b"host" if player is None else f"player {player}".encode(), "sha256")
    return base64.b32encode(digest[:25]).decode().lower()
