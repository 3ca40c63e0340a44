"""Maps points on a resized screenshot, or on a grid, back to the game's pixels."""

from collections.abc import Mapping
from typing import Any

from pydantic.alias_generators import to_camel

from gameeval._util.images import Size
from gameeval_projections.actions import POINT_FIELDS

GRID: Size = (1000, 1000)
_AXES = {
    key: axis for pair in POINT_FIELDS for axis, name in enumerate(pair) for key in (name, to_camel(name))
}


def map_points(action: Mapping[str, Any], seen: Size, real: Size) -> dict[str, Any]:
    """The action with its points in real pixels.

    A point goes to the real pixel under the middle of the one that was seen. One outside stays outside.
    """
    mapped = dict(action)
    for name, axis in _AXES.items():
        if seen[axis] != real[axis] and (value := _number(action.get(name))) is not None:
            inside = 0 <= value < seen[axis]
            middle = int(value) + 0.5 if inside and value.is_integer() else value
            mapped[name] = int(middle * real[axis] / seen[axis]) if inside else -1
    if isinstance(path := action.get("path"), list | tuple):
        mapped["path"] = [_map_point(point, seen, real) for point in path]
    return mapped


def _map_point(point: Any, seen: Size, real: Size) -> Any:
    """A point of a path, in the form that it came in. What is no point is left for the episode to refuse."""
    if isinstance(point, Mapping) and "path" not in point:
        return map_points(point, seen, real)
    if isinstance(point, list | tuple) and len(point) == 2:
        return list(map_points({"x": point[0], "y": point[1]}, seen, real).values())
    return point


def _number(value: Any) -> float | None:
    """A value as a number, if it is one. The action schema takes "12" for 12, so that must be mapped too."""
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
