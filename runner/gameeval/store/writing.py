"""Writing a run folder so that nothing is lost, and nothing of anyone else's is touched."""

import datetime as dt
import errno
import itertools
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic_core import to_jsonable_python

from gameeval._util.errors import os_errors_as
from gameeval.store.checksums import checksums_of, frame_files
from gameeval.store.folder import (
    EPISODE_FILE,
    EPISODES_FOLDER,
    MANIFEST_FILE,
    SPARE_MANIFEST_FILE,
    folder_name,
    read_manifest,
)
from gameeval.store.records import EpisodeRecord, RunManifest
from gameeval.store.traces import AGENT_FILE, HOST_FILE
from gameeval_projections.errors import EnvError, InputError
from gameeval_projections.trace import EpisodeResult, StreamRecord

LOCK_FILE, DRAFTS_FOLDER = ".gameeval.lock", ".gameeval-drafts"


def storing(path: Path) -> AbstractContextManager[None]:
    """A block that writes to `path`, in which a failure is an `EnvError`."""
    return os_errors_as(EnvError, f"Cannot write to {path}")


def new_run_folder(name: str) -> Path:
    stem = f"{dt.datetime.now():%Y-%m-%d-%H%M%S}-{folder_name(name.lower())}"
    for count in itertools.count(1):
        path = Path("runs", stem if count == 1 else f"{stem}-{count}")
        try:
            path.mkdir(parents=True)
            break
        except OSError as error:
            if not os.path.lexists(path):
                raise InputError(f"Cannot make {path}: {error.strerror}. Give a folder with --out.") from None
    return path


def abandon(path: Path, exports: Iterable[str], is_ours: bool) -> None:
    """Take back a run that has no episode. The folder goes only if it was made for the run."""
    with suppress(OSError):
        for name in *exports, MANIFEST_FILE, SPARE_MANIFEST_FILE:
            (path / name).unlink(missing_ok=True)
    if is_ours:
        discard(path)


@contextmanager
def claimed(path: Path, exports: Collection[str], wait_seconds: float = 0) -> Iterator[RunManifest | None]:
    """Keeps other processes out of `path`, and gives its manifest if it has one. Dying frees the folder.

    `exports` are the names of the other files that will be written, which must be nobody else's.
    """
    lock = FileLock(path / LOCK_FILE, thread_local=False)
    try:
        _existing_manifest(path, exports, quiet=True)  # Before anything is put there.
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire(wait_seconds)
    except Timeout:
        raise InputError(
            f"Another gameeval is using {path}. Wait for it, or choose another folder."
        ) from None
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path} cannot be a run folder: a file is in the way.") from None
    except OSError as error:
        kind = EnvError if error.errno in (errno.ENOSPC, errno.EDQUOT) else InputError
        raise kind(f"Cannot write to {path}: {error.strerror}.") from None
    try:
        yield _existing_manifest(path, exports)
    finally:
        lock.release()


def _existing_manifest(path: Path, exports: Iterable[str], quiet: bool = False) -> RunManifest | None:
    if os.path.lexists(path / MANIFEST_FILE):
        return read_manifest(path, quiet)
    for name in EPISODES_FOLDER, *exports:
        if os.path.lexists(path / name):
            raise InputError(f"{path} is not a run folder, and its {name} is in the way. Choose another.")
    return None


@contextmanager
def drafting(path: Path) -> Iterator[None]:
    """A block that clears away unfinished episodes: a killed run's first, and this one's last."""
    discard(path / DRAFTS_FOLDER)
    try:
        yield
    finally:
        discard(path / DRAFTS_FOLDER)


def new_draft(path: Path) -> Path:
    """A name for an episode in progress that no other, not even one of a killed run, can have."""
    return path.absolute() / DRAFTS_FOLDER / secrets.token_hex(8)


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def save_manifest(path: Path, manifest: RunManifest) -> None:
    # pydantic's own JSON refuses a path that the locale could not decode.
    text = json.dumps(manifest.model_dump(), indent=2, default=to_jsonable_python)
    save_files(path, dict.fromkeys([MANIFEST_FILE, SPARE_MANIFEST_FILE], f"{text}\n".encode()))


def save_record(path: Path, folder: Path, record: EpisodeRecord) -> None:
    """Replace the episode.json of an episode whose trace has been amended."""
    save_files(folder, {EPISODE_FILE: _episode_file(folder, record)}, drafts_in=path)


def _episode_file(folder: Path, record: EpisodeRecord) -> bytes:
    record = record.model_copy(update={"checksums": checksums_of(folder)})
    return record.model_dump_json(indent=2).encode() + b"\n"


def save_files(path: Path, files: dict[str, bytes], drafts_in: Path | None = None) -> None:
    """Replace each of these files whole, or not at all."""
    with storing(path):
        for name, content in files.items():
            draft = new_draft(drafts_in or path)
            draft.parent.mkdir(exist_ok=True)
            draft.write_bytes(content)
            _flush(draft)
            draft.replace(path / name)


def commit(draft: Path, record: EpisodeRecord, folder: Path) -> None:
    """Make the trace in `draft` the episode at `folder`, in place of any that is there."""
    with storing(folder):
        (draft / EPISODE_FILE).write_bytes(_episode_file(draft, record))
        for file in *frame_files(draft), draft / HOST_FILE, draft / AGENT_FILE, draft / EPISODE_FILE:
            _flush(file)
        folder.parent.mkdir(parents=True, exist_ok=True)
        replaced = draft.with_suffix(".old")
        if folder.exists():
            folder.rename(replaced)
        draft.rename(folder)
    discard(replaced)


def amend(path: Path, folder: Path, result: EpisodeResult, records: Sequence[StreamRecord] = ()) -> None:
    """Add messages to a whole trace, and replace its result."""
    with storing(folder):
        host = (folder / HOST_FILE).read_bytes().splitlines(keepends=True)[:-1]
        added = [f"{record.model_dump_json()}\n".encode() for record in records]
        files = {HOST_FILE: b"".join([*host, f"{result.model_dump_json()}\n".encode()])}
        files[AGENT_FILE] = b"".join([(folder / AGENT_FILE).read_bytes(), *added])
        save_files(folder, files, drafts_in=path)


def _flush(file: Path) -> None:
    with file.open("r+b") as opened:
        os.fsync(opened.fileno())
