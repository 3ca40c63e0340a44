"""Copies a page from its server to a folder. Only files can be sealed."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, Response

from gameeval.browser.cdp import bounded
from gameeval.browser.server import ORIGIN
from gameeval.scan.targets import Subject
from gameeval_projections.errors import EnvError


async def mirror(browser: Browser, address: str, folder: Path, patience: float) -> Subject:
    """Save what the page fetches from its own origin while it loads."""
    context = await bounded(browser.new_context(accept_downloads=False), 60)
    try:
        page = await bounded(context.new_page(), 60)
        responses: list[Response] = []
        page.on("response", lambda response: responses.append(response))
        document = await bounded(page.goto(address, timeout=0), patience)
        if not document or not document.ok:
            raise EnvError(f"{address} answered with HTTP status {document and document.status}.")
        with suppress(EnvError):  # It may never stop asking.
            await bounded(page.wait_for_load_state("networkidle", timeout=0), 3)
        own = urlsplit(document.url)
        entry = (
            own.path if own.path.endswith((".html", ".htm")) else f"{own.path.rpartition('/')[0]}/index.html"
        )
        for response in list(responses):
            parts = urlsplit(response.url)
            file = (folder / unquote(entry if response is document else parts.path).lstrip("/")).resolve()
            if parts.netloc == own.netloc and response.ok and file.is_relative_to(folder):
                with suppress(EnvError, OSError, ValueError):
                    body = await bounded(response.body(), patience)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(body)
    finally:
        with suppress(EnvError):
            await bounded(context.close(), 5)
    return Subject(f"{ORIGIN}{entry}?{own.query}".removesuffix("?"), folder)
