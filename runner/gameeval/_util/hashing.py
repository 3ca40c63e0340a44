"""SHA-256 digests of JSON, files and Python source."""

import hashlib
import inspect
import json
import os
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from gameeval_projections.models import Json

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


def named_from(root: Path, files: Iterable[Path]) -> dict[str, Path]:
    """Files by their paths from `root`, in order."""
    return {Path(os.path.relpath(file, root)).as_posix(): file for file in sorted(files)}


def hash_files(root: Path, files: Iterable[Path]) -> dict[str, str]:
    return {name: hash_file(file) for name, file in named_from(root, files).items()}


def hash_callable(factory: Callable[..., Any]) -> str:
    """The hash of a callable's source, where Python still has it, and of a partial's plain arguments."""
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
