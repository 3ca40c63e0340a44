"""Starts a browser in the quickest mode that works here.

Two speed-ups rest on private interfaces: the shared pipe, and frame control. Each is tried at the first
launch, and left out with a warning if it fails.
"""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from playwright.async_api import Playwright, async_playwright

from gameeval.browser.cdp.connection import Connection, attempt, with_browser_deadline, with_deadline
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import FRAME_CONTROL_FLAGS, REPEATABLE_FLAGS
from gameeval.browser.launch.process import BrowserProcess
from gameeval.browser.screenshots import Screen
from gameeval_projections.errors import EnvError, InputError

_START_SECONDS = 90
_TRIAL_SECONDS = 30
_STOP_SECONDS = 15
_SLOWER = {
    "shares_pipe": "warning: The browser's pipe cannot be shared, so calls go through Playwright, which is "
    "slower. GAMEEVAL_PIPE=off skips this try. %s",
    "frame_control": "warning: The browser does not draw frames on demand, so screenshots are slower. "
    "chromium-headless-shell can, and GAMEEVAL_FRAMES=portable skips this try. %s",
}


class _Mode(NamedTuple):
    """Which speed-ups a browser is started with."""

    shares_pipe: bool
    frame_control: bool


class _NoFrameControl(EnvError):
    """The browser answers, but draws no frame when it is asked to."""


class Launcher:
    """One browser, which starts when it is first needed, and again if it has died or was closed."""

    def __init__(self, flags: Sequence[str], frame_control: bool = False) -> None:
        self._flags, self._wants_frame_control = [*flags, *REPEATABLE_FLAGS], frame_control
        self._playwright: Playwright | None = None
        self._process: BrowserProcess | None = None
        self._mode: _Mode | None = None
        self._lock = asyncio.Lock()

    async def running(self, dead: BrowserProcess | None = None) -> BrowserProcess:
        """The browser. `dead` is one that failed: a browser whose driver has died still seems connected."""
        async with self._lock:
            if self._process and self._process is not dead and self._process.browser.is_connected():
                return self._process
            return await self._start(self._mode) if self._mode else await self._start_quickest()

    async def close(self) -> None:
        async with self._lock:
            await self._stop()

    async def _start_quickest(self) -> BrowserProcess:
        may_share = _is_wanted("GAMEEVAL_PIPE", "off") and sys.platform == "linux"
        may_control = _is_wanted("GAMEEVAL_FRAMES", "portable") and sys.platform != "darwin"
        wanted, plain = _Mode(may_share, may_control and self._wants_frame_control), _Mode(False, False)
        modes = [wanted, wanted._replace(shares_pipe=False), wanted._replace(frame_control=False), plain]
        faults: list[Exception] = []
        for mode in dict.fromkeys(modes):
            if mode.frame_control and any(isinstance(fault, _NoFrameControl) for fault in faults):
                continue
            try:
                process = await self._start(mode, on_trial=mode != plain)
                break
            except (EnvError, OSError) as fault:
                if mode == plain:
                    raise
                faults.append(fault)
        for name, warning in _SLOWER.items():
            if getattr(wanted, name) and not getattr(mode, name):
                logging.getLogger("gameeval").warning(warning, faults[-1 if name == "frame_control" else 0])
        self._mode = mode
        return process

    async def _start(self, mode: _Mode, on_trial: bool = False) -> BrowserProcess:
        await self._stop()
        path, flags = find_browser(), self._flags + FRAME_CONTROL_FLAGS * mode.frame_control
        self._playwright = await with_browser_deadline(async_playwright().start(), _START_SECONDS)
        starting = BrowserProcess.start(self._playwright, path, flags, mode.shares_pipe)
        seconds = _TRIAL_SECONDS if on_trial else _START_SECONDS
        self._process = process = await with_browser_deadline(starting, seconds)
        process.frame_lock = asyncio.Lock() if mode.frame_control else None
        if on_trial:
            await _try_blank_page(process)
        return process

    async def _stop(self) -> None:
        process, playwright, self._process, self._playwright = self._process, self._playwright, None, None
        if process:
            await attempt(process.close(), _STOP_SECONDS)
        if playwright:
            await attempt(playwright.stop(), _STOP_SECONDS)


def _is_wanted(variable: str, off: str) -> bool:
    """Whether a setting leaves its speed-up on."""
    setting = os.environ.get(variable) or "auto"
    if setting not in ("auto", off):
        raise InputError(f"{variable} is {setting!r}. It can be auto or {off}.")
    return setting == "auto"


async def _try_blank_page(process: BrowserProcess) -> None:
    """Use the speed-ups once, as an episode would. Raises `EnvError` if one fails."""
    page = await with_deadline(process.browser.new_page(viewport={"width": 64, "height": 64}), _TRIAL_SECONDS)
    connection = Connection(await with_deadline(process.connect(page), _TRIAL_SECONDS), _TRIAL_SECONDS)
    await connection.send("Runtime.evaluate", expression="0")
    if process.frame_lock:
        try:
            await Screen(connection, process.frame_lock, (64, 64)).capture()
        except EnvError as error:
            raise _NoFrameControl(str(error)) from None
    await with_deadline(page.close(), _TRIAL_SECONDS)
