"""Takes the pictures of one episode, at the size and in the colours that its agent gets."""

import base64
import math

from PIL import Image

from gameeval._util.images import Box, Size, as_png, open_png, png_of_rows
from gameeval.browser.tab import Tab
from gameeval.browser.world import IsolatedWorld
from gameeval_projections.display import Display
from gameeval_projections.models import Json

_PICTURES_BETWEEN_COLLECTIONS = 500
# A small picture is drawn this much larger and then averaged, or thin things would fall between its pixels.
_OVERSAMPLING = 2


class Camera:
    """The source of an episode's pictures, each a PNG in base64. A `crop` of None is all the viewport.

    An episode that opens on a lone canvas is read from it wherever that can be. Its other pictures are packed
    in the same way, so that the bytes do not tell of an element that cannot be seen.
    """

    def __init__(self, tab: Tab, display: Display | None = None, may_read_canvas: bool = True) -> None:
        self._tab, self._display = tab, display or Display()
        # None until the first picture decides it.
        self._reads_canvas: bool | None = None if may_read_canvas else False
        self._count = 0
        # How many pictures were read from the canvas.
        self.from_canvas = 0
        self.is_scrolled = False

    def request(self, crop: Box | None) -> Json:
        """What js/pictures.js needs to take the picture as a step ends, or None if it is not to."""
        return self._order(crop) if self._reads_canvas else None

    async def picture(self, world: IsolatedWorld, crop: Box | None, taken: Json = None) -> str:
        """The screen now. `taken` is the page's answer to a `request`."""
        self._count += 1
        if self._count % _PICTURES_BETWEEN_COLLECTIONS == 0:
            await self._tab.connection.send("HeapProfiler.collectGarbage")
        if self._reads_canvas is False:
            return await self._drawn(crop)
        order = self._order(crop)
        rows = (
            taken["rows"] if taken and taken["order"] == order else await world.call("canvasPicture", order)
        )
        if self._reads_canvas is None:
            self._reads_canvas = bool(rows) and await self._is_true(rows, world, crop)
            if not self._reads_canvas:
                return await self._drawn(crop)
        self.from_canvas += bool(rows)
        if not rows:
            screenshot = await self.screenshot(crop)
            if not (rows := await world.call("repackedPicture", screenshot, order["size"])):
                return self._fitted(screenshot, self._full_size(crop), crop)
        size = self._drawn_size(crop)
        return self._fitted(_encoded(png_of_rows(base64.b64decode(rows), size)), size, crop)

    async def screenshot(self, crop: Box | None, scale: float = 1) -> str:
        """The browser's own screenshot, in colour."""
        whole = Box(0, 0, *self._tab.config.viewport)
        await self._tab.screen.show_only(crop or (whole if scale < 1 else None), scale)
        return await self._tab.screen.capture()

    async def _is_true(self, rows: str, world: IsolatedWorld, crop: Box | None) -> bool:
        """Whether the canvas's picture is the screenshot's. A tab is tested once, in case CSS has grown."""
        if not self._tab.has_true_canvas:
            again = await world.call("repackedPicture", await self.screenshot(crop), self._drawn_size(crop))
            self._tab.has_true_canvas = again == rows
        return self._tab.has_true_canvas

    async def _drawn(self, crop: Box | None) -> str:
        full, size = self._full_size(crop), self._drawn_size(crop)
        least = _OVERSAMPLING * max(size[0] / full[0], size[1] / full[1])
        # Each edge must fall between two pixels, or what lies beyond it would bleed in.
        steps = math.gcd(*full)
        scale = 1 if crop or self.is_scrolled else min(1, math.ceil(least * steps) / steps)
        return self._fitted(await self.screenshot(crop, scale), full if scale == 1 else None, crop)

    def _order(self, crop: Box | None) -> Json:
        viewport, size = self._tab.config.viewport, self._drawn_size(crop)
        return {"crop": crop and list(crop), "viewport": list(viewport), "size": list(size)}

    def _full_size(self, crop: Box | None) -> Size:
        return (crop.width, crop.height) if crop else self._tab.config.viewport

    def _drawn_size(self, crop: Box | None) -> Size:
        """The size that the browser is asked for. It draws nothing larger than the screen."""
        full, size = self._full_size(crop), self._display.size
        is_drawn = size and self._display.resize == "draw" and size[0] <= full[0] and size[1] <= full[1]
        return size if size and is_drawn else full

    def _fitted(self, png: str, size: Size | None, crop: Box | None) -> str:
        """A picture at the display's size and in its colours. `size` is its present one, if that is known."""
        wanted, is_grey = self._display.size or self._full_size(crop), self._display.grey
        if size == wanted and not is_grey:
            return png
        image = open_png(base64.b64decode(png))
        is_drawn = self._drawn_size(crop) == wanted
        image = image.resize(wanted, Image.Resampling.BOX if is_drawn else Image.Resampling.LANCZOS)
        return _encoded(as_png(image.convert("L") if is_grey else image))


def _encoded(png: bytes) -> str:
    return base64.b64encode(png).decode()
