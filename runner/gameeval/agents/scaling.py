"""Resizing screenshots, and mapping points on them back to the game's pixels."""

import io
from collections.abc import Mapping
from typing import Any

from PIL import Image

from gameeval.agents.briefing import POINT_FIELDS

Size = tuple[int, int]
GRID: Size = (1000, 1000)


def picture(png: bytes, size: Size) -> Image.Image:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return image if image.size == size else image.resize(size, Image.Resampling.LANCZOS)


def as_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()


def map_points(action: Mapping[str, Any], seen: Size, real: Size) -> dict[str, Any]:
    """A point goes to the real pixel under the middle of the one that was seen. One outside stays outside."""
    mapped = dict(action)
    for name, axis in (POINT_FIELDS | {"to_x": 0, "to_y": 1}).items():
        if seen[axis] != real[axis] and (value := _number(action.get(name))) is not None:
            inside = 0 <= value < seen[axis]
            middle = int(value) + 0.5 if inside and value.is_integer() else value
            mapped[name] = int(middle * real[axis] / seen[axis]) if inside else -1
    return mapped


def _number(value: Any) -> float | None:
    """The action schema takes "12" for 12, so it must be mapped too."""
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
