"""Finds where two JSON documents differ."""

from gameeval_projections.models import Json


def first_difference(before: Json, now: Json, path: str = "") -> tuple[str, Json, Json] | None:
    """The path of the first difference, with the value in each document. None if they are equal."""
    if isinstance(before, dict) and isinstance(now, dict):
        if lone := before.keys() ^ now.keys():
            return f"{path}.{min(lone)}".removeprefix("."), before.get(min(lone)), now.get(min(lone))
        parts = [(before[key], now[key], f"{path}.{key}") for key in before]
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        parts = [(*pair, f"{path}[{index}]") for index, pair in enumerate(zip(before, now, strict=True))]
    else:
        is_same = before == now and isinstance(before, bool) == isinstance(now, bool)
        return None if is_same else (path.removeprefix("."), before, now)
    return next(filter(None, (first_difference(*part) for part in parts)), None)
