"""Finds a picture that a plain page shows and a sealed one never does, whatever has moved meanwhile."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise

from PIL import Image, ImageChops, ImageOps

from gameeval._util.images import Box, open_png

# Places are compared in squares of this side, which evens out a small shift.
_CELL = 4
_LEAST_CONTRAST = 32
_COLOUR_BITS = 4
# Smaller than a sprite, and larger than a caret or a changed digit.
_LEAST_PIXELS = 200


class _Shot:
    """A screenshot in cells, and in coarse colours."""

    def __init__(self, png: bytes) -> None:
        picture = open_png(png)
        self.cells = picture.reduce(_CELL)
        self._coarse = ImageOps.posterize(picture, _COLOUR_BITS)
        self.colours = _count_colours(self._coarse)

    def unlike(self, other: "_Shot") -> Image.Image:
        """A mask of the cells that differ."""
        distance = reduce(ImageChops.lighter, ImageChops.difference(self.cells, other.cells).split())
        return distance.point(lambda level: 255 * (level >= _LEAST_CONTRAST))

    def colours_in(self, mask: Image.Image) -> Counter[object]:
        pixels = mask.resize(self._coarse.size, Image.Resampling.NEAREST)
        # No coarse colour is this one.
        outside = Image.new("RGB", pixels.size, (1, 1, 1))
        colours = _count_colours(Image.composite(self._coarse, outside, pixels))
        del colours[1, 1, 1]
        return colours


def _count_colours(picture: Image.Image) -> Counter[object]:
    return Counter({colour: count for count, colour in picture.getcolors(1 + 8**_COLOUR_BITS) or []})


def _in_all(masks: Iterable[Image.Image]) -> Image.Image:
    return reduce(ImageChops.darker, masks)


def missing_picture(
    plain: Sequence[Sequence[bytes]], sealed: Sequence[Sequence[bytes]], steps: Iterable[int]
) -> tuple[int, Box] | None:
    """The first of `steps` at which a picture is missing, and where. Each play is a list of screenshots.

    For two steps running, the sealed plays stand still there, and every plain play shows what none of them
    ever does. Its colours must be scarce in every sealed screenshot too, or it may only be somewhere else.
    """
    shots = {png: _Shot(png) for png in {png for play in (*plain, *sealed) for png in play}}
    seen = [shots[png] for png in {png for play in sealed for png in play}]
    most = reduce(Counter.__or__, (shot.colours for shot in seen))
    unseen = {png: _in_all(map(shots[png].unlike, seen)) for png in {png for play in plain for png in play}}

    def new_pixels(png: bytes, mask: Image.Image) -> int:
        surplus = shots[png].colours - most
        return sum(
            count for colour, count in shots[png].colours_in(mask).items() if surplus[colour] >= count / 2
        )

    for step, following in pairwise(steps):
        moved = (shots[play[step]].unlike(shots[play[following]]) for play in sealed)
        shown = [png for play in plain for png in (play[step], play[following])]
        mask = _in_all([*map(ImageChops.invert, moved), *(unseen[png] for png in shown)])
        if (box := mask.getbbox()) and all(new_pixels(png, mask) >= _LEAST_PIXELS for png in shown):
            left, top, right, bottom = (side * _CELL for side in box)
            return step, Box(left, top, right - left, bottom - top)
    return None
