"""Copies a page from its server to a folder. Only files can be sealed."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, Response

from gameeval.browser.cdp.connection import attempt, with_deadline
from gameeval.browser.serve.server import ORIGIN
from gameeval.scan.targets import ScanPage
from gameeval_projections.errors import EnvError


async def mirror(browser: Browser, address: str, folder: Path, deadline: float) -> ScanPage:
    """Save what the page fetches from its own origin while it loads."""
    context = await with_deadline(browser.new_context(accept_downloads=False), 60)
    try:
        page = await with_deadline(context.new_page(), 60)
        responses: list[Response] = []
        page.on("response", lambda response: responses.append(response))
        document = await with_deadline(page.goto(address, timeout=0), deadline)
        if not document or not document.ok:
            raise EnvError(f"{address} answered with HTTP status {document and document.status}.")
        await attempt(page.wait_for_load_state("networkidle", timeout=0), 3)  # It may never stop asking.
        own = urlsplit(document.url)
        is_file = own.path.endswith((".html", ".htm"))
        entry = own.path if is_file else f"{own.path.rpartition('/')[0]}/index.html"
        for response in list(responses):
            parts = urlsplit(response.url)
            file = (folder / unquote(entry if response is document else parts.path).lstrip("/")).resolve()
            if parts.netloc == own.netloc and response.ok and file.is_relative_to(folder):
                with suppress(EnvError, OSError, ValueError):
                    body = await with_deadline(response.body(), deadline)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(body)
    finally:
        await attempt(context.close(), 5)
    return ScanPage(f"{ORIGIN}{entry}?{own.query}".removesuffix("?"), folder)
