"""What can be told from a screenshot alone."""

import io
from itertools import product

from PIL import Image, ImageChops, ImageFilter

from gameeval.authoring.page import Point
from gameeval.browser.frames import Box

_CELL = 6
_EDGE_STRENGTH = 8
# Leaves out a canvas's border.
_CANVAS_MARGIN = 12


def _open(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")


def is_one_colour(png: bytes, canvas: Box | None = None) -> bool:
    """Of the whole picture, or of the part of it that shows `canvas`."""
    picture = _open(png)
    if canvas:
        left, top = max(canvas.left + _CANVAS_MARGIN, 0), max(canvas.top + _CANVAS_MARGIN, 0)
        right = min(canvas.left + canvas.width - _CANVAS_MARGIN, picture.width)
        bottom = min(canvas.top + canvas.height - _CANVAS_MARGIN, picture.height)
        if right <= left or bottom <= top:
            return False
        picture = picture.crop((left, top, right, bottom))
    return picture.getcolors(1) is not None


def changed_area(first: bytes, second: bytes) -> Box | None:
    """The smallest box that holds every pixel that differs."""
    box = ImageChops.difference(_open(first), _open(second)).getbbox()
    return box and Box(box[0], box[1], box[2] - box[0], box[3] - box[1])


def find_shapes(png: bytes) -> list[Point]:
    """The middle of each thing that stands out, largest first. A canvas has no elements to click."""
    picture = _open(png)
    edges = ImageChops.difference(picture, picture.filter(ImageFilter.BoxBlur(1)))
    cells = edges.point(lambda level: 255 * (level > _EDGE_STRENGTH)).convert("L").reduce(_CELL)
    levels = cells.tobytes()
    marked = {(index % cells.width, index // cells.width) for index, level in enumerate(levels) if level}
    shapes = []
    while marked:
        shape = [min(marked)]
        marked.remove(shape[0])
        for x, y in shape:
            touching = sorted(marked.intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1))))
            marked.difference_update(touching)
            shape += touching
        shapes.append(shape)

    def middle(places: list[int], limit: int) -> int:
        return min((min(places) + max(places) + 1) * _CELL // 2, limit - 1)

    return [
        (middle([x for x, _ in shape], picture.width), middle([y for _, y in shape], picture.height))
        for shape in sorted(shapes, key=len, reverse=True)
    ]
