"""Scans a target: loads each of its pages several times, and judges what differed."""

import asyncio
import math
from collections.abc import Awaitable, Callable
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
from gameeval.scan.comparison import LoadComparison
from gameeval.scan.conclusion import conclude
from gameeval.scan.findings import ScanFinding, ScanReport, by_severity, gap
from gameeval.scan.mirror import mirror
from gameeval.scan.play import PageDriver, chances, play, stand_by
from gameeval.scan.probe import ScanState
from gameeval.scan.published import PublishedDriver
from gameeval.scan.sealed import SealedDriver
from gameeval.scan.snapshots import Load, LoadSeed
from gameeval.scan.targets import ScanPage, TargetLike, find_subjects
from gameeval_games.catalogue import Game
from gameeval_projections.errors import EnvError, InputError

DEFAULT_TIMEOUT = 90
# The share of the timeout that one load, or one call to the page, may take.
_PATIENCE = 1 / 6


async def scan_target(
    target: TargetLike,
    *,
    sealed: bool = False,
    strict: bool = False,
    baseline: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    send_input: bool = True,
) -> ScanReport:
    """Find the oracles that a URL, an HTML file, a folder or a game exposes.

    `timeout` is in seconds a page. What could not be examined is in the report's `gaps`, and raises nothing.
    """
    accepted = Baseline.read(baseline)
    async with Scanner() as scanner:
        report = await scanner.scan(target, sealed=sealed, timeout=timeout, send_input=send_input)
    return accepted.apply(report, strict)


class Scanner:
    """Keeps its browsers from one scan to the next."""

    def __init__(self) -> None:
        # Pages run as published in one browser for each reach of the network.
        self._launchers: dict[tuple[str, ...], Launcher] = {}
        self._chromium = Chromium()
        self._blanks: dict[tuple[bool, str], str] = {}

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
        subjects, findings = find_subjects(target), []
        for subject in subjects:
            if sealed and not subject.root:
                found = await self._scan_copy(subject, timeout, send_input)
            else:
                found = await self._scan_page(subject, sealed, timeout, send_input)
            findings += [it.model_copy(update={"page": subject.name}) for it in found]
        name = target.name if isinstance(target, Game) else str(target)
        return ScanReport(
            target=name, sealed=sealed, pages=[it.name for it in subjects], findings=by_severity(findings)
        )

    async def _browser_for(self, subject: ScanPage) -> BrowserProcess:
        flags = (*network_flags(subject.network, subject.host), ONE_PROCESS_FLAG)
        return await self._launchers.setdefault(flags, Launcher(flags)).running()

    async def _scan_copy(self, subject: ScanPage, timeout: float, send_input: bool) -> list[ScanFinding]:
        browser = (await self._browser_for(subject)).browser
        with TemporaryDirectory() as folder:
            try:
                copy = await mirror(browser, subject.address, Path(folder).resolve(), timeout * _PATIENCE)
            except EnvError as error:
                return [gap(str(error))]
            found = await self._scan_page(copy, True, timeout, send_input)
        return [it.model_copy(update={"file": None}) for it in found]

    async def _scan_page(
        self, subject: ScanPage, sealed: bool, timeout: float, send_input: bool
    ) -> list[ScanFinding]:
        known, patience = ScanState(), timeout * _PATIENCE
        new_visit: Callable[[LoadSeed], PageDriver]
        if sealed:
            await self._chromium.version()  # A browser that cannot start is no fault of the page's.
            new_visit = partial(SealedDriver, self._chromium, subject, known, patience)
        else:
            new_visit = partial(PublishedDriver, await self._browser_for(subject), subject, known, patience)

        async def run(load: Load, script: Callable[[PageDriver, Load], Awaitable[None]]) -> None:
            visit = new_visit(load.chance)
            try:
                await visit.open()
                await script(visit, load)
            except EnvError as error:
                known.add_gap(str(error))
            finally:
                await visit.close()

        first, second, third = loads = [Load(chance) for chance in chances(subject, sealed)]
        in_full = partial(play, page=subject, rounds=2 * send_input, with_wait=True)
        # The third is for values that the other two happen to share, and most of those are drawn early.
        in_short = partial(play, page=subject, rounds=1 * send_input, with_wait=False)
        control = Load(first.chance)
        key = sealed, urlsplit(subject.address).netloc
        known.blank = asyncio.ensure_future(self._describe_blank(key, new_visit(first.chance)))
        try:
            async with asyncio.timeout(timeout):
                await gather_all(run(first, in_full), run(second, in_full), run(third, in_short))
                if len(first.looks) > len(third.looks) and LoadComparison(loads, None).needs_control():
                    await run(control, partial(stand_by, played=first))
        except TimeoutError:
            known.add_gap(f"The scan did not finish within {timeout:g} seconds.")
        finally:
            known.blank.cancel()
            await asyncio.gather(known.blank, return_exceptions=True)
        return conclude(subject, LoadComparison([load for load in loads if load.looks], control), known)

    async def _describe_blank(self, key: tuple[bool, str], visit: PageDriver) -> str:
        try:
            if key not in self._blanks:
                self._blanks[key] = await visit.describe_blank()
            return self._blanks[key]
        finally:
            await visit.close()
