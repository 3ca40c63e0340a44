"""What a person can see in screenshots."""

import io

from PIL import Image, ImageChops

# Out of 255, in the colour channel that differs most.
_VISIBLE_CONTRAST = 10
_VISIBLE_PIXELS = 3


def _open(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")


def is_blank(png: bytes) -> bool:
    return _open(png).getcolors(1) is not None


def differ_faintly(first: bytes, second: bytes) -> bool:
    """Whether two screenshots that are not the same would look it."""
    ours, theirs = _open(first), _open(second)
    if ours.size != theirs.size:
        return False
    red, green, blue = ImageChops.difference(ours, theirs).split()
    contrast = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return sum(contrast.histogram()[_VISIBLE_CONTRAST:]) < _VISIBLE_PIXELS
