"""Checks a page that someone else is driving, with no reload and no input."""

import asyncio
import datetime as dt
from pathlib import Path
from weakref import WeakKeyDictionary

from playwright import async_api, sync_api

from gameeval.browser.cdp.connection import with_deadline
from gameeval.engine.seeds import episode_seeds
from gameeval.scan.baseline import Baseline
from gameeval.scan.comparison import LoadComparison
from gameeval.scan.conclusion import conclude
from gameeval.scan.findings import ScanReport
from gameeval.scan.formats import explain, summary
from gameeval.scan.inspector import Inspector
from gameeval.scan.probe import ScanState
from gameeval.scan.snapshots import Load, LoadSeed
from gameeval.scan.targets import ScanPage
from gameeval_projections.errors import EnvError, InputError

DEFAULT_TIMEOUT = 60
_blanks: WeakKeyDictionary[object, str] = WeakKeyDictionary()


class _AsyncWrapper(async_api.Page):
    """A sync page as an async one: only on Playwright's loop can a call have a deadline.

    Playwright keeps one wrapper for each object, so those that the test can reach must stay its own.
    """

    def __init__(self, page: sync_api.Page) -> None:
        super().__init__(page._impl_obj)
        self._page = page

    @property
    def context(self) -> async_api.BrowserContext:
        return async_api.BrowserContext(self._page.context._impl_obj)

    @property
    def frames(self) -> list[async_api.Frame]:
        return [async_api.Frame(frame._impl_obj) for frame in self._page.frames]


def assert_no_oracle(
    page: sync_api.Page, *, baseline: str | Path | None = None, timeout: float = DEFAULT_TIMEOUT
) -> None:
    """Fail if a global of a Playwright page hands out game state, or if the check could not finish.

    The page is left as it was. `gameeval scan` finds more, because it can compare several loads.

    Args:
        page: A Chromium page of `playwright.sync_api`.
        baseline: The path of a file of accepted findings.
        timeout: The limit for the check, in seconds.

    Raises:
        AssertionError: The page is not clean. The text lists each finding.
        InputError: The page is of another kind, or the baseline is wrong.
    """
    __tracebackhide__ = True
    if not isinstance(page, sync_api.Page):
        raise InputError(
            "assert_no_oracle takes a sync page. For an async one, await assert_no_oracle_async."
        )
    browser = async_api.Browser(page.context.browser._impl_obj) if page.context.browser else None
    _assert_clean(page._sync(_check(_AsyncWrapper(page), browser, baseline, timeout)))


async def assert_no_oracle_async(
    page: async_api.Page, *, baseline: str | Path | None = None, timeout: float = DEFAULT_TIMEOUT
) -> None:
    """`assert_no_oracle`, for a page of `playwright.async_api`.

    Args:
        page, baseline, timeout: As for `assert_no_oracle`.

    Raises:
        AssertionError: The page is not clean.
    """
    __tracebackhide__ = True
    _assert_clean(await _check(page, page.context.browser, baseline, timeout))


def _assert_clean(report: ScanReport) -> None:
    __tracebackhide__ = True
    if report.verdict != "clean":
        failing = [row for row in report.findings if row.severity == "error" or row.rule == "incomplete"]
        details = [f"{finding.path}\n{explain(finding)}" for finding in failing]
        raise AssertionError("\n\n".join([summary(report), *details]))


async def _check(
    page: async_api.Page, browser: async_api.Browser | None, baseline: str | Path | None, timeout: float
) -> ScanReport:
    accepted = Baseline.read(baseline)
    if browser and (name := browser.browser_type.name) != "chromium":
        raise InputError(f"Checking for oracles needs Chromium, and this page is in {name}.")
    state = ScanState()
    # Readings of the clock from the last few minutes are known as such.
    load = Load(LoadSeed(episode_seeds("", "", "", 0), dt.datetime.now(dt.UTC) - dt.timedelta(minutes=4)))
    inspector = None
    try:
        async with asyncio.timeout(timeout):
            state.blank = asyncio.get_running_loop().create_future()
            state.blank.set_result(await _blank_of(browser, timeout))
            inspector = await Inspector.open(page, state, timeout / 3)
            load.snapshots.append(await inspector.snapshot(side_channels=False))
    except TimeoutError:
        state.add_gap(f"The check did not finish within {timeout:g} seconds.")
    except EnvError as error:
        state.add_gap(str(error))
    finally:
        if inspector:
            await inspector.detach()
    comparison = LoadComparison([load] if load.snapshots else [], None)
    findings = conclude(ScanPage(page.url), comparison, state, is_single=True)
    return accepted.apply(ScanReport(target=page.url, pages=[page.url], findings=findings), strict=False)


async def _blank_of(browser: async_api.Browser | None, timeout: float) -> str:
    """Describe a blank page. It has a context of its own, since the page's may add a harness's controls."""
    if browser is None:
        raise EnvError("The page has no browser in which to open a blank one.")
    if (key := browser._impl_obj) not in _blanks:
        context = await with_deadline(browser.new_context(), timeout)
        try:
            blank = await with_deadline(context.new_page(), timeout)
            _blanks[key] = await (await Inspector.open(blank, ScanState(), timeout)).describe_blank()
        finally:
            await with_deadline(context.close(), 10)
    return _blanks[key]
