"""Field paths into JSON, such as `chest.x`, `cells[*].mine`, `grid[2][0]` and `scores["a b"]`."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from types import EllipsisType
from typing import NamedTuple, TypeAlias

from gameeval_projections.errors import InputError
from gameeval_projections.models import Json

Location: TypeAlias = tuple[str | int, ...]
Pattern: TypeAlias = tuple[str | int | EllipsisType, ...]

_NAME = r"""[^\s.\[\]*"']+"""
_SEGMENT = re.compile(rf'\.({_NAME})|\[(\*)\]|\[([0-9]{{1,9}})\]|\[("(?:[^"\\]|\\.)*")\]')


class Match(NamedTuple):
    """A value that a path names. `item` is the list element that its last `[*]` stood for."""

    location: Location
    value: Json
    item: Json


@lru_cache(maxsize=1024)
def parse_path(path: str) -> Pattern:
    """The segments of `path`, with `...` for each `[*]`."""
    text = path if path.startswith("[") else f".{path}"
    segments: list[str | int | EllipsisType] = []
    position = 0
    while position < len(text):
        if not (found := _SEGMENT.match(text, position)):
            raise InputError(f"{path!r} is not a field path such as chest.x or cells[*].mine")
        name, star, index, quoted = found.groups()
        try:
            segments.append(... if star else int(index) if index else name or json.loads(quoted))
        except ValueError:
            raise InputError(f"{path!r} has a quoted name that is not a JSON string") from None
        position = found.end()
    return tuple(segments)


def parse_location(path: str) -> Location:
    """The segments of a path that has no `[*]`."""
    return tuple(segment for segment in parse_path(path) if not isinstance(segment, EllipsisType))


def format_path(location: Pattern) -> str:
    """The inverse of `parse_path`."""
    parts = []
    for segment in location:
        if isinstance(segment, str):
            parts.append(f".{segment}" if re.fullmatch(_NAME, segment) else f"[{json.dumps(segment)}]")
        else:
            parts.append("[*]" if segment is ... else f"[{segment}]")
    return "".join(parts).removeprefix(".")


def generalise(location: Location) -> str:
    """The path of `location` and of its like in every other list element."""
    return format_path(tuple(... if isinstance(segment, int) else segment for segment in location))


def find(path: str, document: Json) -> list[Match]:
    """Everything in `document` that `path` names, in order."""
    matches = [Match((), document, None)]
    for segment in parse_path(path):
        matches = [child for match in matches for child in _children(match, segment)]
    return matches


def _children(match: Match, segment: str | int | EllipsisType) -> Iterator[Match]:
    location, value, item = match
    if isinstance(segment, str):
        if isinstance(value, dict) and segment in value:
            yield Match((*location, segment), value[segment], item)
    elif isinstance(value, list):
        if isinstance(segment, EllipsisType):
            yield from (Match((*location, index), child, child) for index, child in enumerate(value))
        elif segment < len(value):
            yield Match((*location, segment), value[segment], item)


def is_scalar(value: Json) -> bool:
    return value is None or isinstance(value, str | int | float)


def leaves(document: Json, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Every scalar in `document`, with where it is."""
    if isinstance(document, dict | list):
        for key, child in document.items() if isinstance(document, dict) else enumerate(document):
            yield from leaves(child, (*location, key))
    else:
        yield location, document


def place(document: Json, location: Location, value: Json) -> Json:
    """`document` with `value` at `location`, which is made as needed. Skipped list elements are null."""
    if not location:
        return value
    key, rest = location[0], location[1:]
    if isinstance(key, str):
        fields = {} if document is None else document
        fields[key] = place(fields.get(key), rest, value)
        return fields
    elements = [] if document is None else document
    elements += [None] * (key + 1 - len(elements))
    elements[key] = place(elements[key], rest, value)
    return elements
