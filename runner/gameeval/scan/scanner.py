"""Scans a target: finds its pages, and gives each a browser that can reach what it should."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from urllib.parse import urlsplit

from gameeval._util.concurrency import gather_all
from gameeval.browser.chromium import Chromium
from gameeval.browser.launch.flags import ONE_PROCESS_FLAG, network_flags
from gameeval.browser.launch.launcher import Launcher
from gameeval.browser.launch.process import BrowserProcess
from gameeval.scan.baseline import Baseline
from gameeval.scan.findings import ScanFinding, ScanReport, by_severity, gap
from gameeval.scan.loads import DEADLINE_SHARE, PageScan
from gameeval.scan.mirror import mirror
from gameeval.scan.play import PageDriver
from gameeval.scan.published import PublishedDriver
from gameeval.scan.sealed import SealedDriver
from gameeval.scan.snapshots import LoadSeed
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage, TargetLike, find_pages
from gameeval_games.catalogue import Game
from gameeval_projections.errors import EnvError, InputError

DEFAULT_TIMEOUT = 90


async def scan_target(
    target: TargetLike,
    *,
    sealed: bool = False,
    strict: bool = False,
    baseline: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    send_input: bool = True,
) -> ScanReport:
    """Find the oracles that a page exposes, as `gameeval scan` does.

    Args:
        target: A URL, an HTML file, a folder, a manifest or a bundled game.
        sealed: Scan the page as an episode runs it, and not as it is published.
        strict: Treat warnings as errors.
        baseline: The path of a file of accepted findings.
        timeout: The limit for each page, in seconds.
        send_input: False presses no keys and clicks nothing. At a URL, it calls nothing with side effects.

    Returns:
        A `ScanReport`. What could not be examined is in its `gaps`, and raises nothing.

    Raises:
        InputError: The target, the baseline or the timeout is wrong.

    Example:
        >>> asyncio.run(gameeval.scan_target("fog-maze")).verdict
        'clean'
    """
    accepted = Baseline.read(baseline)
    async with Scanner() as scanner:
        report = await scanner.scan(target, sealed=sealed, timeout=timeout, send_input=send_input)
    return accepted.apply(report, strict)


class Scanner:
    """A scanner that keeps its browsers from one scan to the next."""

    def __init__(self) -> None:
        # Pages run as published in one browser for each reach of the network.
        self._launchers: dict[tuple[str, ...], Launcher] = {}
        self._chromium = Chromium()
        self._blanks: dict[object, str] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await gather_all(self._chromium.close(), *(launcher.close() for launcher in self._launchers.values()))

    async def scan(
        self,
        target: TargetLike,
        *,
        sealed: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
        send_input: bool = True,
    ) -> ScanReport:
        if not 0 < timeout < math.inf:
            raise InputError(f"The timeout is {timeout}, and must be a number of seconds above 0.")
        pages, findings = find_pages(target), []
        for page in pages:
            if sealed and not page.root:
                found = await self._scan_copy(page, timeout, send_input)
            else:
                found = await self._scan_loads(page, sealed, timeout, send_input)
            findings += [finding.model_copy(update={"page": page.name}) for finding in found]
        name = target.name if isinstance(target, Game) else str(target)
        names = [page.name for page in pages]
        return ScanReport(target=name, sealed=sealed, pages=names, findings=by_severity(findings))

    async def _browser_for(self, page: ScanPage) -> BrowserProcess:
        flags = (*network_flags(page.network, page.host), ONE_PROCESS_FLAG)
        return await self._launchers.setdefault(flags, Launcher(flags)).running()

    async def _scan_copy(self, page: ScanPage, timeout: float, send_input: bool) -> list[ScanFinding]:
        browser = (await self._browser_for(page)).browser
        with TemporaryDirectory() as folder:
            try:
                copy = await mirror(browser, page.address, Path(folder).resolve(), timeout * DEADLINE_SHARE)
            except EnvError as error:
                return [gap(str(error))]
            found = await self._scan_loads(copy, True, timeout, send_input)
        return [finding.model_copy(update={"file": None}) for finding in found]

    async def _scan_loads(
        self, page: ScanPage, sealed: bool, timeout: float, send_input: bool
    ) -> list[ScanFinding]:
        new_driver: Callable[[ScanState, float, LoadSeed], PageDriver]
        if sealed:
            await self._chromium.version()  # A browser that cannot start is no fault of the page's.
            new_driver = partial(SealedDriver, self._chromium, page)
        else:
            new_driver = partial(PublishedDriver, await self._browser_for(page), page)
        scan = PageScan(page, new_driver, timeout, sealed, send_input)
        return await scan.run(self._blanks, (sealed, urlsplit(page.address).netloc))
