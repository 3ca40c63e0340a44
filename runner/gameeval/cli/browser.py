"""A browser for the length of one command."""

import asyncio
from collections.abc import Awaitable, Callable

from gameeval._util.concurrency import Result
from gameeval.browser.chromium import Chromium


def with_browser(work: Callable[[Chromium], Awaitable[Result]]) -> Result:
    """The result of `work`. The browser starts if it is needed, and is closed afterwards."""

    async def run() -> Result:
        async with Chromium() as chromium:
            return await work(chromium)

    return asyncio.run(run())
