"""The form in which an agent gets the screen."""

from typing import Literal, TypeAlias

from gameeval_projections.models import Record

Resize: TypeAlias = Literal["draw", "shrink"]


class Display(Record):
    """An observation that is not the plain screenshot. Its agent points in its pixels.

    With `resize`, the browser is to "draw" at `size`, or the host is to "shrink" a whole screenshot.
    """

    size: tuple[int, int] | None = None
    grey: bool = False
    resize: Resize = "draw"
