"""The fonts on this machine. With the browser's build, they decide a page's pixels."""

import hashlib
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias

from gameeval._util.text import first_few, storable

# The size in bytes of each font file, by its name.
Fonts: TypeAlias = dict[str, int]

_FOLDERS = [
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts",
    "/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts",
]  # fmt: skip
_SUFFIXES = {".ttf", ".ttc", ".otf", ".otc", ".pfb", ".woff", ".woff2"}
_LISTING_SECONDS = 60


@cache
def installed_fonts() -> Fonts:
    fonts = {}
    for file in sorted(_font_files(), key=lambda file: (file.name, file)):
        with suppress(OSError):
            if file.suffix.lower() in _SUFFIXES:
                fonts[storable(file.name)] = file.stat().st_size
    return fonts


def _font_files() -> Iterator[Path]:
    """What fontconfig offers the browser, or without its program, what is in the usual folders."""
    try:
        command = ["fc-list", "--format", "%{file}\n"]
        listing = subprocess.run(command, capture_output=True, check=True, timeout=_LISTING_SECONDS)
        yield from map(Path, os.fsdecode(listing.stdout).splitlines())
    except (OSError, subprocess.SubprocessError):
        for folder in _FOLDERS:
            with suppress(OSError, RuntimeError):
                yield from Path(folder).expanduser().rglob("*")


def fonts_hash(fonts: Fonts) -> str:
    return hashlib.sha256(json.dumps(fonts, sort_keys=True).encode()).hexdigest()[:16]


def font_changes(before: Fonts, now: Fonts) -> str:
    """How two sets of fonts differ, as in "added A.ttf; removed B.ttf"."""
    changes = {
        "added": [name for name in now if name not in before],
        "removed": [name for name in before if name not in now],
        "changed": [name for name in now if before.get(name, now[name]) != now[name]],
    }
    return "; ".join(f"{verb} {first_few(names, 3)}" for verb, names in changes.items() if names)
