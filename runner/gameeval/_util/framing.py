"""Pickled messages between our own processes, each after its length."""

import asyncio
import pickle
from typing import Any, BinaryIO

_LENGTH_BYTES = 8


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def receive(inbox: BinaryIO) -> Any:
    """The next message, or None once the other process has gone."""
    try:
        return pickle.loads(inbox.read(int.from_bytes(inbox.read(_LENGTH_BYTES))))
    except (EOFError, OSError, pickle.UnpicklingError):
        return None


async def receive_async(reader: asyncio.StreamReader) -> Any:
    """`receive`, to be awaited."""
    try:
        length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
        return pickle.loads(await reader.readexactly(length))
    except (EOFError, OSError):
        return None
