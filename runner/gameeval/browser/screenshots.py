"""Drawing a frame and taking its picture."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from gameeval._util.concurrency import Result
from gameeval._util.deadlines import Deadline
from gameeval._util.images import Box
from gameeval.browser.bundle import script
from gameeval.browser.cdp.connection import BrowserError, Connection
from gameeval_projections.errors import EnvError

_PNG: dict[str, Any] = {"format": "png", "optimizeForSpeed": True}
_TWO_FRAMES = Path(__file__).with_name("js") / "two-frames.js"
_MAX_TRIES = 20
_ASSET_WAIT_SECONDS = 5
# The seconds between frames while input is awaited. They grow, or the frames would hide a stall.
_FIRST_PAUSES, _LONGEST_PAUSE = [0.002] * 10 + [0.02] * 10 + [0.2] * 2, 1.0


class Screen:
    """A page's screen. With a `lock`, frames are drawn on demand. Without, the browser draws by itself.

    `close_page` is called when a frame has failed, before another tab may draw.
    """

    def __init__(
        self,
        connection: Connection,
        lock: asyncio.Lock | None,
        viewport: tuple[int, int],
        close_page: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._close_page = close_page
        self._connection = connection
        self._lock = lock
        self._viewport = viewport
        self._shown: tuple[Box | None, float] = None, 1
        self._loading: set[str] = set()
        self._assets_asked = 0
        self._idle = asyncio.Event()
        connection.session.on("Network.requestWillBeSent", self._asked)
        connection.session.on("Network.loadingFinished", self._arrived)
        connection.session.on("Network.loadingFailed", self._arrived)

    def _asked(self, event: dict[str, Any]) -> None:
        if event.get("type") in ("Image", "Font", "Stylesheet"):
            self._loading.add(event["requestId"])
            self._assets_asked += 1
            self._idle.clear()

    def _arrived(self, event: dict[str, Any]) -> None:
        self._loading.discard(event["requestId"])
        if not self._loading:
            self._idle.set()

    async def _wait_for_assets(self) -> None:
        """Wait for images, fonts and styles. A style may name an image that no script knows of."""
        if self._loading:
            try:
                async with Deadline(_ASSET_WAIT_SECONDS):
                    await self._idle.wait()
            except TimeoutError:
                self._loading.clear()

    async def watch_assets(self, watching: bool) -> None:
        """Start or stop following requests. A loading page waits for them itself, and each costs events."""
        self._loading.clear()
        if watching:
            await self._connection.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)
        else:
            await self._connection.send("Network.disable")

    async def show_only(self, box: Box | None, scale: float = 1) -> None:
        """Have the browser draw only this part of the document, or all the viewport. The page cannot tell."""
        if (box, scale) == self._shown:
            return
        self._shown = box, scale
        width, height = self._viewport
        part = box and {"x": box.left, "y": box.top, "width": box.width, "height": box.height, "scale": scale}
        cropping: dict[str, Any] = {"viewport": part} if part else {}
        await self._connection.send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            screenWidth=width,
            screenHeight=height,
            screenOrientation={"angle": 0, "type": "landscapePrimary"},
            deviceScaleFactor=1,
            mobile=False,
            **cropping,
        )

    async def _in_turn(self, lock: asyncio.Lock, draw: Callable[[], Awaitable[Result]]) -> Result:
        """Do `draw` while no other tab draws. It goes on even if the caller is cancelled."""

        def unlock(done: asyncio.Future[Any]) -> None:
            lock.release()
            if not done.cancelled():
                done.exception()

        await lock.acquire()
        drawing = asyncio.ensure_future(draw())
        drawing.add_done_callback(unlock)
        return await asyncio.shield(drawing)

    async def _begin_frame(self, **params: Any) -> dict[str, Any]:
        try:
            return await self._connection.send_for_frame("HeadlessExperimental.beginFrame", **params)
        except EnvError:
            # Two frames at once would kill the browser, and this one may last as long as its page.
            if self._close_page:
                await self._close_page()
            raise

    async def draw(self) -> None:
        """Let the page lay itself out and hear of it, with no picture."""
        if self._lock:
            await self._in_turn(self._lock, self._begin_frame)
        else:
            await self._capture_once()

    async def draw_scroll(self) -> None:
        """Draw until a turn of the wheel that has been acknowledged has also reached the page.

        By the page's next frame the compositor knows which box to scroll, and the one after scrolls it.
        """
        if self._lock:
            # A frame may pass without the page, so the page counts them.
            waiting = {"expression": script(_TWO_FRAMES), "awaitPromise": True}
            count = partial(self._connection.send_for_frame, "Runtime.evaluate", **waiting)
            await self._in_turn(self._lock, lambda: self._draw_until(count(), at_once=2))
        else:
            await self._capture_once()
            await self._capture_once()

    async def drawing_until(self, send: Callable[[], Awaitable[object]]) -> None:
        """Make a call, and draw frames until it ends. The browser holds back a move until it draws."""
        if self._lock:
            # All in one turn, or the input's deadline would run while another tab's frame holds this one up.
            await self._in_turn(self._lock, lambda: self._draw_until(send()))
        else:
            await send()

    async def _draw_until(self, call: Awaitable[object], at_once: int = 1) -> None:
        """Draw until `call` ends. The first `at_once` frames have no pause between them."""
        waiting = asyncio.ensure_future(call)
        pauses = chain([0.0] * (at_once - 1), _FIRST_PAUSES, repeat(_LONGEST_PAUSE))
        try:
            await asyncio.sleep(0)
            while not waiting.done():
                # As a task, it follows the call's own tasks. A frame that overtook a move would be one more,
                # and a drag that selects text scrolls its box at each frame.
                await asyncio.ensure_future(self._begin_frame())
                await asyncio.wait([waiting], timeout=next(pauses))
            await waiting
        finally:
            if not waiting.cancel() and not waiting.cancelled():
                waiting.exception()

    async def _capture_once(self) -> str | None:
        if self._lock:
            frame = await self._in_turn(self._lock, lambda: self._begin_frame(screenshot=_PNG))
            return frame.get("screenshotData")
        return (await self._connection.send_for_frame("Page.captureScreenshot", **_PNG)).get("data")

    async def capture(self) -> str:
        """The screen as a PNG in base64, once all that it shows has arrived."""
        picture = None
        for _ in range(_MAX_TRIES):
            await self._wait_for_assets()
            asked = self._assets_asked
            picture = await self._capture_once()
            if picture and asked == self._assets_asked:
                break
        if not picture:
            raise BrowserError("The browser drew no frame.")
        return picture
