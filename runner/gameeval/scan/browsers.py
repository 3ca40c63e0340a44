"""The browsers in which pages run as published: one for each reach of the network."""

from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Playwright, async_playwright

from gameeval.browser import launch
from gameeval.browser.cdp import bounded
from gameeval.browser.process import BrowserProcess
from gameeval.scan.targets import Subject
from gameeval_projections.errors import EnvError

_START_SECONDS = 90
# With every frame in one process, each gets the scanner's clock before its first script.
_ONE_PROCESS = "--disable-site-isolation-trials"


def _network_flags(subject: Subject) -> list[str]:
    if subject.network != "loopback":
        return launch.OFFLINE_FLAGS if subject.network == "none" else []
    hosts = ["127.0.0.1", "::1", "localhost", "*.localhost", urlsplit(subject.address).hostname]
    rules = ", ".join(["MAP * ~NOTFOUND", *(f"EXCLUDE {host}" for host in hosts)])
    # The last of two flags with one name counts.
    return [*launch.OFFLINE_FLAGS, f"--host-resolver-rules={rules}", "--no-proxy-server"]


class Browsers:
    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._running: dict[tuple[str, ...], BrowserProcess] = {}

    async def get(self, subject: Subject) -> BrowserProcess:
        flags = (*_network_flags(subject), *launch.REPEATABLE_FLAGS, _ONE_PROCESS)
        if flags not in self._running or not self._running[flags].browser.is_connected():
            path = launch.find_browser()
            self._playwright = self._playwright or await bounded(async_playwright().start(), _START_SECONDS)
            starting = BrowserProcess.start(self._playwright, path, flags)
            self._running[flags] = await bounded(starting, _START_SECONDS)
        return self._running[flags]

    async def close(self) -> None:
        for process in self._running.values():
            with suppress(EnvError):
                await bounded(process.close(), 10)
        if self._playwright:
            with suppress(EnvError):
                await bounded(self._playwright.stop(), 10)
