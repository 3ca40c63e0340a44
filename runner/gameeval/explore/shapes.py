"""Finds things to click in a screenshot. A canvas has no elements."""

from itertools import product

from PIL import ImageChops, ImageFilter

from gameeval._util.images import Point, open_png

_CELL = 6
_EDGE_STRENGTH = 8


def find_shapes(png: bytes) -> list[Point]:
    """The middle of each thing that stands out, largest first."""
    picture = open_png(png)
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
