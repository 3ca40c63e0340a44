"""Finding a Chromium, and the flags that make it repeatable and keep it off the network."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from gameeval_projections.errors import EnvError, InputError

HEAP_LIMIT_MB = 1024

# Requests go to the game's server as a proxy. These close the ways round a proxy.
OFFLINE_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
REPEATABLE_FLAGS = [
    "--disable-smooth-scrolling",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-new-content-rendering-timeout",
    "--blink-settings=imageAnimationPolicy=2",
    "--autoplay-policy=no-user-gesture-required",
    "--enable-unsafe-swiftshader",
    f"--js-flags=--max-old-space-size={HEAP_LIMIT_MB}",
    # This replaces Playwright's list, so the features that matter in it are repeated.
    "--disable-features=DeferRendererTasksAfterInput,RenderDocument,BackForwardCache,PaintHolding,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,Translate",
]
FRAME_CONTROL_FLAGS = ["--enable-begin-frame-control", "--run-all-compositor-stages-before-draw"]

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
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return [Path(chosen)]
    caches = [os.environ.get("XDG_CACHE_HOME") or "~/.cache", "~/Library/Caches", "~/AppData/Local"]
    return [Path(os.path.expanduser(cache), "ms-playwright") for cache in caches]  # noqa: PTH111 (no home is no error)
