"""Games from npm: an exact package, fetched once into the user's cache, verified, and never run."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from filelock import FileLock

from gameeval_games.manifest import NpmSource
from gameeval_projections.errors import InputError
from gameeval_projections.limits import MAX_FETCH_SECONDS, MAX_PACKAGE_BYTES

# By default npm waits over a minute for a registry that cannot be reached.
_NPM_FLAGS = ["--ignore-scripts", "--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=1000"]


def cache_folder() -> Path:
    if own := os.environ.get("GAMEEVAL_CACHE"):
        return Path(own).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gameeval"


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache. If it is new, `fill` writes it in an empty one first, so it is always whole."""
    cache = cache_folder()
    if (folder := cache / name).is_dir():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f".{name}.lock"), tempfile.TemporaryDirectory(prefix=".", dir=cache) as scratch:
            if not folder.is_dir():
                (draft := Path(scratch, "draft")).mkdir()
                fill(draft)
                draft.rename(folder)
    except OSError as error:
        raise InputError(
            f"Cannot write to the cache, {cache}: {error.strerror}. GAMEEVAL_CACHE names another folder."
        ) from None
    return folder


def fetch(source: NpmSource) -> Path:
    """The folder of the unpacked package. Raises `InputError` if it cannot be had, or has another hash."""

    def fill(folder: Path) -> None:
        given = cache_folder() / f"{source.stem}.tgz"
        archive = given if given.is_file() else _download(source, folder.parent, given)
        _verify(source, archive, str(given) if archive == given else "the registry's archive")
        _unpack(source, archive, folder)

    digest = base64.b64decode(source.integrity.removeprefix("sha512-")).hex()
    return cached_folder(f"{source.stem}-{digest[:32]}", fill)


def _download(source: NpmSource, scratch: Path, given: Path) -> Path:
    """Fetch with npm, which knows the user's registry, proxy and credentials."""
    if not (npm := shutil.which("npm")):
        raise _unavailable(source, given, "npm is not installed")
    command = [npm, "pack", source.npm, f"--pack-destination={scratch}", *_NPM_FLAGS]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_FETCH_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise _unavailable(source, given, f"npm took over {MAX_FETCH_SECONDS} seconds") from None
    if done.returncode or not (archive := next(scratch.glob("*.tgz"), None)):
        # Only the code, since the rest may hold the registry's address with a password.
        code = re.search(r"\bcode (\w+)", done.stderr.decode(errors="replace"))
        raise _unavailable(source, given, f"npm failed with {code[1] if code else 'no archive'}")
    return archive


def _unavailable(source: NpmSource, given: Path, cause: str) -> InputError:
    return InputError(
        f"{source.npm} is not in the cache, and could not be fetched: {cause}. "
        f"Run `npm pack {source.npm}` where the registry can be reached, and save the file as {given}."
    )


def _verify(source: NpmSource, archive: Path, origin: str) -> None:
    with archive.open("rb") as file:
        found = "sha512-" + base64.b64encode(hashlib.file_digest(file, "sha512").digest()).decode()
    if found != source.integrity:
        raise InputError(
            f"{source.npm} does not match its integrity hash, so it was not used. "
            f"The manifest names {source.integrity}, and {origin} has {found}."
        )


def _unpack(source: NpmSource, archive: Path, folder: Path) -> None:
    """Write the plain files under the archive's top folder, as npm does."""
    size = 0
    try:
        with tarfile.open(archive) as packed:
            for member in packed:
                if (size := size + member.size) > MAX_PACKAGE_BYTES:
                    raise InputError(f"{source.npm} unpacks to over {MAX_PACKAGE_BYTES >> 20} MB, the limit.")
                if member.isfile() and (parts := PurePosixPath(member.name).parts[1:]):
                    packed.extract(member.replace(name="/".join(parts), deep=False), folder, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{source.npm} cannot be unpacked: {error}.") from None
