"""Reading, resizing and comparing PNG screenshots."""

import io
import struct
import zlib
from typing import NamedTuple, TypeAlias

from PIL import Image, ImageChops

Size: TypeAlias = tuple[int, int]
Point: TypeAlias = tuple[int, int]


class Box(NamedTuple):
    """A rectangle, in pixels."""

    left: int
    top: int
    width: int
    height: int


def open_png(png: bytes, size: Size | None = None) -> Image.Image:
    """The picture in RGB, resized if a `size` is given."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return image.resize(size, Image.Resampling.LANCZOS) if size and size != image.size else image


def as_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()


def png_of_rows(rows: bytes, size: Size) -> bytes:
    """The PNG whose RGB rows are in this zlib stream."""
    chunks = [(b"IHDR", struct.pack(">2I5B", *size, 8, 2, 0, 0, 0)), (b"IDAT", rows), (b"IEND", b"")]
    parts = (
        len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4) for kind, data in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


def changed_area(first: Image.Image, second: Image.Image) -> Box | None:
    """The smallest box that holds every pixel in which two pictures of one size differ."""
    box = ImageChops.difference(first, second).getbbox()
    return box and Box(box[0], box[1], box[2] - box[0], box[3] - box[1])
