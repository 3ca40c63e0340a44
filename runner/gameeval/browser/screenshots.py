"""Drawing a frame and taking its picture."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from gameeval._util.images import Box
from gameeval.browser.cdp.connection import BrowserError, Connection

_PNG: dict[str, Any] = {"format": "png", "optimizeForSpeed": True}
_MAX_TRIES = 20
_ASSET_WAIT_SECONDS = 5


class Screen:
    """A page's screen. With a `lock`, frames are drawn on demand. Without, the browser draws by itself."""

    def __init__(self, connection: Connection, lock: asyncio.Lock | None, viewport: tuple[int, int]) -> None:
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
                await asyncio.wait_for(self._idle.wait(), _ASSET_WAIT_SECONDS)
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

    async def _begin_frame(self, lock: asyncio.Lock, **params: Any) -> dict[str, Any]:
        # Two frames at once would kill the browser, so the lock is kept even if the caller is cancelled.
        def unlock(done: asyncio.Future[Any]) -> None:
            lock.release()
            if not done.cancelled():
                done.exception()

        await lock.acquire()
        frame = asyncio.ensure_future(self._connection.send("HeadlessExperimental.beginFrame", **params))
        frame.add_done_callback(unlock)
        return await asyncio.shield(frame)

    async def draw(self) -> None:
        """Let the page lay itself out and hear of it, with no picture."""
        if self._lock:
            await self._begin_frame(self._lock)
        else:
            await self._capture_once()

    async def drawing_until(self, call: Awaitable[object]) -> None:
        """Draw frames until `call` ends. The browser holds back a move of the pointer until it draws."""
        waiting = asyncio.ensure_future(call)
        try:
            await asyncio.sleep(0)
            while self._lock and not waiting.done():
                await self._begin_frame(self._lock)
                await asyncio.wait([waiting], timeout=0.002)
            await waiting
        finally:
            waiting.cancel()

    async def _capture_once(self) -> str | None:
        if self._lock:
            return (await self._begin_frame(self._lock, screenshot=_PNG)).get("screenshotData")
        return (await self._connection.send("Page.captureScreenshot", **_PNG)).get("data")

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
