"""What a scan costs, in loads of the same page, and what a graph of a million objects costs."""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from playwright.async_api import Browser, async_playwright

from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import GameServer
from gameeval.scan.scanner import DEFAULT_TIMEOUT, Scanner
from gameeval.scan.targets import find_pages

ROUNDS = 5
GAMES = ["fog-maze", "card-pairs", "brick-storm"]
MILLION = """<script>
var graph = Array.from({length: 1e6}, (_, index) => ({index}));
graph.forEach((node, index) => { node.next = graph[index * 7 % 1e6] });
graph[999999].answer = Math.random();
</script>"""


async def seconds(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def load(browser: Browser, target: str) -> None:
    """A new context, as each of a scan's loads needs, up to the first picture of the page."""
    [subject] = find_pages(target)
    assert subject.root
    server = GameServer(Folder(subject.root).respond)
    await server.start()
    context = await browser.new_context(**server.context_options())
    page = await context.new_page()
    await page.goto(subject.address)
    await page.screenshot()
    await context.close()
    await server.close()


async def main() -> None:
    async with async_playwright() as playwright, Scanner() as scanner:
        browser = await playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE_FLAGS)
        await scanner.scan(GAMES[0])
        for game in GAMES:
            pairs = [
                (await seconds(load(browser, game)), await seconds(scanner.scan(game))) for _ in range(ROUNDS)
            ]
            loading, scanning = map(statistics.median, zip(*pairs, strict=True))
            print(
                f"{game}: a scan takes {scanning:.2f} s, or {scanning / loading:.1f} loads of {loading:.2f} s"
            )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "index.html").write_text(MILLION)
            start = time.perf_counter()
            report = await scanner.scan(folder)
            taken = time.perf_counter() - start
        print(
            f"A million objects: {report.verdict} in {taken:.1f} s of {DEFAULT_TIMEOUT}, gaps: {report.gaps}"
        )


if __name__ == "__main__":
    asyncio.run(main())
