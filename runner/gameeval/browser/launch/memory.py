"""Keeps one page from using up the machine. The heap's own limit does not count buffers and canvases."""

import sys
from contextlib import suppress
from pathlib import Path

from playwright.async_api import CDPSession

PAGE_LIMIT_BYTES = 3 * 1024**3


async def limit_renderers(browser: CDPSession) -> None:
    if sys.platform != "linux":
        return
    import resource

    processes = (await browser.send("SystemInfo.getProcessInfo"))["processInfo"]
    for process in processes:
        with suppress(OSError, ValueError):
            # A browser in a container of its own gives ids that mean other processes here.
            if b"--type=renderer" in Path(f"/proc/{process['id']}/cmdline").read_bytes():
                resource.prlimit(process["id"], resource.RLIMIT_DATA, (PAGE_LIMIT_BYTES, PAGE_LIMIT_BYTES))
