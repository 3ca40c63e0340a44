"""The files that a program needs in order to start, wherever it was installed."""

import os
import shutil
import site
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import gameeval
import gameeval_projections

_MOST_LINKS = 40


def program_files(word: str, depth: int = 0) -> Iterator[Path]:
    """The installation of the program that a word names, and of the interpreter on its #! line."""
    if depth > 4 or not (found := shutil.which(word)):
        return
    file = Path(found).absolute()
    for _ in range(_MOST_LINKS):
        yield from _installation(file)
        if not file.is_symlink():
            break
        file = Path(os.path.normpath(file.parent / file.readlink()))
    with suppress(OSError), file.open("rb") as opened:
        if (line := opened.readline(256)).startswith(b"#!"):
            for name in os.fsdecode(line[2:]).split()[:3]:
                yield from program_files(name, depth + 1)


def python_files() -> list[Path]:
    """This interpreter with its packages, and the parts of gameeval that an agent may import."""
    packages = [Path(str(package.__file__)).parent for package in (gameeval, gameeval_projections)]
    own = [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []
    return [*program_files(sys.executable), *own, *packages]


def is_too_wide(folder: Path) -> bool:
    """Whether a folder holds far more than one program: it is a home or a temporary folder, or above one."""
    places = Path.home() / ".local", Path(os.environ.get("TMPDIR") or "/tmp"), Path("/tmp"), Path("/var/tmp")
    return any(place.resolve().is_relative_to(folder.resolve()) for place in places)


def _installation(file: Path) -> Iterator[Path]:
    folder, prefix = file.parent, file.parent.parent
    if folder.name not in ("bin", "shims"):
        yield file
    elif is_too_wide(prefix) or Path.cwd().is_relative_to(prefix.resolve()):
        yield from (folder, prefix / "lib", prefix / "lib64", prefix / "pyvenv.cfg")
    else:
        yield prefix
    # A virtual environment whose interpreter is a copy names the original's folder here.
    with suppress(OSError, ValueError):
        for line in (prefix / "pyvenv.cfg").read_text(encoding="utf-8").splitlines():
            name, _, home = line.partition("=")
            if name.strip() == "home" and Path(home.strip()) != folder:
                yield from _installation(Path(home.strip(), file.name))
