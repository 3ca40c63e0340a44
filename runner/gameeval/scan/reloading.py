"""The whole scan of a page that a test is driving, in new loads in the test's own browser."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from playwright.async_api import Browser, BrowserContext, Page

from gameeval.browser.cdp.connection import attempt, with_deadline
from gameeval.browser.launch.process import BrowserProcess
from gameeval.browser.serve.server import ORIGIN
from gameeval.scan.findings import ScanFinding
from gameeval.scan.loads import PageScan
from gameeval.scan.published import PublishedDriver
from gameeval.scan.targets import ScanPage

# Where a page with no address is loaded. No request for it leaves the browser.
_STAND_IN = f"{ORIGIN}/set-content.html"


@dataclass
class _TestBrowser(BrowserProcess):
    """A test's browser, whose new contexts have the cookies, the routes and the size of the test's page."""

    page: Page = field(kw_only=True)
    # The document of a page that has no address.
    markup: str | None = field(kw_only=True)

    async def new_context(self, viewport: tuple[int, int], **options: Any) -> BrowserContext:
        page, original = self.page._impl_obj, self.page.context._impl_obj
        size = self.page.viewport_size
        # Storage stays behind, because a saved game would give every load the same secret.
        options |= {
            "storage_state": {"cookies": await self.page.context.cookies()},
            "ignore_https_errors": True,
        }
        context = await super().new_context((size["width"], size["height"]) if size else viewport, **options)
        # Playwright has no public way to read a page's routes.
        context._impl_obj._routes = [*page._routes, *original._routes]
        await context._impl_obj._update_interception_patterns()
        if (markup := self.markup) is not None:
            headers = {"content-type": "text/html; charset=utf-8"}
            await context.route(_STAND_IN, lambda route: route.fulfill(headers=headers, body=markup))
        return context


async def scan_in_new_loads(page: Page, browser: Browser, timeout: float) -> list[ScanFinding]:
    """The findings of `gameeval scan` at the page's address. The page itself is not touched."""
    has_address = page.url.startswith(("http:", "https:", "file:", "data:"))
    markup = None if has_address else await with_deadline(page.content(), timeout)
    session = await with_deadline(browser.new_browser_cdp_session(), timeout)
    try:
        target = ScanPage(page.url if has_address else _STAND_IN)
        process = _TestBrowser(browser, session, None, page=page, markup=markup)
        return await PageScan(target, partial(PublishedDriver, process, target), timeout).run({}, None)
    finally:
        await attempt(session.detach(), 5)
