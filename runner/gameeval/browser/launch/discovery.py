"""Finds a Chromium on this machine."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import playwright

from gameeval_projections.errors import EnvError, InputError

_SHELLS = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"]
_BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
_ADVICE = (
    "No Chromium was found. Install one with `apt-get install chromium-headless-shell` or "
    "`playwright install --with-deps --only-shell chromium`, or set GAMEEVAL_BROWSER to its path."
)


def find_browser() -> str:
    """The path of GAMEEVAL_BROWSER, else of a headless shell, else of a full Chromium."""
    if setting := os.environ.get("GAMEEVAL_BROWSER"):
        if found := shutil.which(str(Path(setting).expanduser())):
            return found
        raise InputError(f"GAMEEVAL_BROWSER is {setting!r}, which is not a program.")
    for candidate in _candidates():
        if found := shutil.which(candidate):
            return found
    raise EnvError(_ADVICE)


def _candidates() -> Iterator[str]:
    for build, names in ("chromium_headless_shell", _SHELLS), ("chromium", _BROWSERS):
        for folder in _playwright_folders():
            downloads = sorted(folder.glob(f"{build}-*/*/*"), reverse=True)
            yield from (str(path) for path in downloads if path.name.removesuffix(".exe") in names)
        yield from names
    yield "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def _playwright_folders() -> list[Path]:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0":  # To Playwright this means inside its own package.
        return [Path(playwright.__file__).with_name("driver") / "package" / ".local-browsers"]
    if chosen:
        return [Path(chosen)]
    caches = [os.environ.get("XDG_CACHE_HOME") or "~/.cache", "~/Library/Caches", "~/AppData/Local"]
    return [Path(os.path.expanduser(cache), "ms-playwright") for cache in caches]  # noqa: PTH111 (no home is no error)
