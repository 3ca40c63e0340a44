"""Checks a page that someone else is driving, and leaves it as it was."""

import asyncio
import datetime as dt
from pathlib import Path
from weakref import WeakKeyDictionary

from playwright import async_api, sync_api

from gameeval.browser.cdp.connection import with_deadline
from gameeval.engine.seeds import episode_seeds
from gameeval.scan.baseline import Baseline
from gameeval.scan.canary import canary_secret
from gameeval.scan.comparison import LoadComparison
from gameeval.scan.conclusion import conclude
from gameeval.scan.findings import ScanFinding, ScanReport, by_severity
from gameeval.scan.formats import explain, summary
from gameeval.scan.inspector import Inspector
from gameeval.scan.reloading import scan_in_new_loads
from gameeval.scan.snapshots import Load, LoadSeed
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage
from gameeval.scan.values import root_name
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
    page: sync_api.Page,
    *,
    baseline: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    reload: bool = False,
) -> None:
    """Fail if a Playwright page hands out game state, or if the check could not finish.

    The page is left as it was.

    Args:
        page: A Chromium page of `playwright.sync_api`.
        baseline: The path of a file of accepted findings.
        timeout: The limit for the check, in seconds.
        reload: Run the whole of `gameeval scan` too, which finds more. It loads the page's address several
            times, with the page's cookies and routes, and sends those loads input.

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
    _assert_clean(page._sync(_check(_AsyncWrapper(page), browser, baseline, timeout, reload)))


async def assert_no_oracle_async(
    page: async_api.Page,
    *,
    baseline: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    reload: bool = False,
) -> None:
    """`assert_no_oracle`, for a page of `playwright.async_api`.

    Args:
        page, baseline, timeout, reload: As for `assert_no_oracle`.

    Raises:
        AssertionError: The page is not clean.
    """
    __tracebackhide__ = True
    _assert_clean(await _check(page, page.context.browser, baseline, timeout, reload))


def _assert_clean(report: ScanReport) -> None:
    __tracebackhide__ = True
    if report.verdict != "clean":
        failing = [row for row in report.findings if row.severity == "error" or row.rule == "incomplete"]
        details = [f"{finding.path}\n{explain(finding)}" for finding in failing]
        raise AssertionError("\n\n".join([summary(report), *details]))


async def _check(
    page: async_api.Page,
    browser: async_api.Browser | None,
    baseline: str | Path | None,
    timeout: float,
    reload: bool,
) -> ScanReport:
    accepted = Baseline.read(baseline)
    if browser and (name := browser.browser_type.name) != "chromium":
        raise InputError(f"Checking for oracles needs Chromium, and this page is in {name}.")
    findings = await _look_in_place(page, browser, timeout)
    if reload and browser:
        # Only the page itself has the test's harness, and what the test's own steps have led to.
        in_place = [finding for finding in findings if finding.severity == "error"]
        whole = await scan_in_new_loads(page, browser, timeout)
        findings = whole + [finding for finding in in_place if not _is_judged(finding, whole)]
    placed = [finding.model_copy(update={"page": page.url}) for finding in by_severity(findings)]
    return accepted.apply(ScanReport(target=page.url, pages=[page.url], findings=placed), strict=False)


def _is_judged(finding: ScanFinding, whole: list[ScanFinding]) -> bool:
    """Whether the whole scan has seen the same root, which settles what the source could only suggest."""
    if finding.rule == "harness-control":
        return any(other.path == finding.path for other in whole)
    # That warning says that the scan never saw it change, which the test may have.
    seen = [other for other in whole if (other.rule, other.severity) != ("writable-state", "warning")]
    return finding.surface == "expando" or root_name(finding.path) in {
        root_name(other.path) for other in seen
    }


async def _look_in_place(
    page: async_api.Page, browser: async_api.Browser | None, timeout: float
) -> list[ScanFinding]:
    state = ScanState()
    # Readings of the clock from the last few minutes are known as such.
    load = Load(LoadSeed(episode_seeds("", "", "", 0), dt.datetime.now(dt.UTC) - dt.timedelta(minutes=4)))
    inspector = None
    try:
        async with asyncio.timeout(timeout):
            state.blank = asyncio.get_running_loop().create_future()
            state.blank.set_result(await _blank_of(browser, timeout))
            inspector = await Inspector.open(page, state, timeout / 3)
            inspector.canary = canary_secret(load.seed)
            load.snapshots.append(await inspector.snapshot(side_channels=False))
    except TimeoutError:
        state.add_gap(f"The check did not finish within {timeout:g} seconds.")
    except EnvError as error:
        state.add_gap(str(error))
    finally:
        if inspector:
            await inspector.detach()
    comparison = LoadComparison([load] if load.snapshots else [], None)
    return conclude(ScanPage(page.url), comparison, state, is_single=True)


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
