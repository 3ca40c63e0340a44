"""Starts a browser under Playwright, and opens the quickest line to each of its pages."""

import asyncio
import os
import shlex
import socket
import sys
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from playwright.async_api import Browser, BrowserContext, CDPSession, Page, Playwright, ViewportSize

from gameeval.browser.cdp.connection import CdpSession
from gameeval.browser.cdp.pipe import SharedPipe
from gameeval.browser.launch import handover


@dataclass
class BrowserProcess:
    """A running browser. With no `pipe`, all calls go through Playwright.

    `session` is with the browser itself. `frame_lock` is set where frames are drawn on demand.
    """

    browser: Browser
    session: CDPSession
    pipe: SharedPipe | None
    frame_lock: asyncio.Lock | None = None
    _caught_up_with = 0

    @classmethod
    async def start(cls, playwright: Playwright, path: str, flags: Sequence[str], shares_pipe: bool) -> Self:
        """Start the browser at `path`. Raises `OSError` if the temporary folder allows no shared pipe."""

        def launch(program: str) -> Awaitable[Browser]:
            return playwright.chromium.launch(executable_path=program, args=flags, handle_sigint=False)

        browser, pipe = await _sharing_pipe(path, launch) if shares_pipe else (await launch(path), None)
        return cls(browser, await browser.new_browser_cdp_session(), pipe)

    async def new_context(self, viewport: tuple[int, int], **options: Any) -> BrowserContext:
        """A context whose language and time zone are the same on any machine."""
        size: ViewportSize = {"width": viewport[0], "height": viewport[1]}
        fixed: dict[str, Any] = {"locale": "en-US", "timezone_id": "UTC", "accept_downloads": False}
        return await self.browser.new_context(viewport=size, **fixed, **options)

    async def connect(self, page: Page) -> CdpSession:
        session = await page.context.new_cdp_session(page)
        if not self.pipe:
            return session
        target = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        await session.detach()
        return await self.pipe.attach(target)

    async def gpu_seconds(self) -> float:
        """The processor time of the process that composes every tab's frames, and draws its WebGL."""
        processes = (await self.session.send("SystemInfo.getProcessInfo"))["processInfo"]
        return float(sum(process["cpuTime"] for process in processes if process["type"] == "GPU"))

    async def catch_up(self) -> None:
        """Wait for the events of Playwright's that our own replies have overtaken."""
        if self.pipe and (passed := self.pipe.events_passed) != self._caught_up_with:
            await self.session.send("Browser.getVersion")
            self._caught_up_with = passed

    async def close(self) -> None:
        try:
            await self.browser.close()
        finally:
            if self.pipe:
                self.pipe.close()


async def _sharing_pipe(path: str, start: Callable[[str], Awaitable[Browser]]) -> tuple[Browser, SharedPipe]:
    with ExitStack() as stack:
        program, listener = _prepare_handover(path, stack)
        taking = asyncio.create_task(_take_pipe(listener))
        try:
            return await start(program), await taking
        except BaseException:
            taking.cancel()
            [pipe] = await asyncio.gather(taking, return_exceptions=True)
            if isinstance(pipe, SharedPipe):
                pipe.close()
            raise


def _prepare_handover(path: str, stack: ExitStack) -> tuple[str, socket.socket]:
    """A program to start in the browser's place, and the socket that it calls, in a private folder."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gameeval-")))
    program, address = folder / "browser", str(folder / "pipe")
    command = shlex.join([sys.executable, "-I", "-S", handover.__file__, address, path])
    program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
    program.chmod(0o700)
    if not os.access(program, os.X_OK):
        raise OSError("the temporary folder does not allow programs")
    listener = stack.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(address)
    listener.listen()
    listener.setblocking(False)
    return str(program), listener


async def _take_pipe(listener: socket.socket) -> SharedPipe:
    browser, _ = await asyncio.get_running_loop().sock_accept(listener)
    # The descriptors follow at once.
    browser.settimeout(30)
    _, descriptors, _, _ = socket.recv_fds(browser, 1, len(handover.PIPE))
    commands, replies = (socket.socket(fileno=descriptor) for descriptor in descriptors)
    for end in commands, replies:
        end.set_inheritable(False)
    return await SharedPipe.between(browser, commands, replies)
