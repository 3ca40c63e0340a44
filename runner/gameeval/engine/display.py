"""A display from a user's options, and an answer's points on it."""

import operator
from collections.abc import Mapping
from typing import get_args

from gameeval._util.images import Size
from gameeval.engine.scaling import map_points
from gameeval_projections.actions import parse_action
from gameeval_projections.display import Display, Resize
from gameeval_projections.errors import InputError
from gameeval_projections.limits import MAX_VIEWPORT_SIDE


def checked_display(size: Size | None, grey: bool, resize: Resize) -> Display | None:
    """The display that these options ask for, or None for the plain screenshot. Raises `InputError`."""
    if resize not in get_args(Resize):
        raise InputError(f"resize is {resize!r}. It can be draw or shrink.")
    if grey not in (True, False):
        raise InputError(f"grey is {grey!r}. It can be True or False.")
    if size is None and not grey:
        return None
    return Display(size=None if size is None else _checked_size(size), grey=bool(grey), resize=resize)


def in_game_pixels(answer: object, seen: Size, real: Size) -> object:
    """An answer whose points were in a picture of the size `seen`. Raises `InvalidAction`."""
    if seen == real:
        return answer
    if isinstance(answer, Mapping):
        return map_points(answer, seen, real)
    return map_points(parse_action(answer).model_dump(mode="json", exclude_none=True), seen, real)


def _checked_size(size: Size) -> Size:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width <= MAX_VIEWPORT_SIDE and 0 < height <= MAX_VIEWPORT_SIDE):
        raise InputError(f"size is {size!r}. It must be (width, height), each from 1 to {MAX_VIEWPORT_SIDE}.")
    return width, height
