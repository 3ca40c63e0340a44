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
from typing import Self

from playwright.async_api import Browser, CDPSession, Page, Playwright

from gameeval.browser import handover
from gameeval.browser.cdp import Session
from gameeval.browser.pipe import SharedPipe


@dataclass
class BrowserProcess:
    """`session` is Playwright's, with the browser itself. With no `pipe`, all calls go through Playwright."""

    browser: Browser
    session: CDPSession
    pipe: SharedPipe | None
    # Set where frames are drawn on demand.
    frame_lock: asyncio.Lock | None = None
    _caught_up_with = 0

    @classmethod
    async def start(cls, playwright: Playwright, path: str, flags: Sequence[str]) -> Self:
        browser, pipe = await _sharing_pipe(
            path, lambda it: playwright.chromium.launch(executable_path=it, args=flags, handle_sigint=False)
        )
        return cls(browser, await browser.new_browser_cdp_session(), pipe)

    async def connect(self, page: Page) -> Session:
        session = await page.context.new_cdp_session(page)
        if not self.pipe:
            return session
        target = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        await session.detach()
        return await self.pipe.attach(target)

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


async def _sharing_pipe(
    path: str, start: Callable[[str], Awaitable[Browser]]
) -> tuple[Browser, SharedPipe | None]:
    with ExitStack() as stack:
        try:
            program, listener = _prepare_handover(path, stack)
        except OSError:
            return await start(path), None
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
    if sys.platform != "linux":
        raise OSError("the handover is tested only on Linux")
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
