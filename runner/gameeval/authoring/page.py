"""Asks the sealed page about itself, with the scripts in js/."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from gameeval.browser.frames import Box
from gameeval.episode import Episode
from gameeval_projections.models import Json

Point = tuple[int, int]


class Targets(NamedTuple):
    """In pixels of the screenshot. The likeliest of `points` come first."""

    points: list[Point]
    canvas: Box | None


@cache
def script(name: str) -> str:
    """The expression in a file of js/."""
    return (Path(__file__).with_name("js") / name).read_text(encoding="utf-8").rstrip().removesuffix(";")


async def evaluate(episode: Episode, name: str) -> Json:
    return await episode.controller.world.call("evaluate", script(name))


async def find_targets(episode: Episode) -> Targets:
    found = await evaluate(episode, "targets.js")
    (left, top), (width, height) = episode.controller.inputs.origin, episode.space.size
    points = dict.fromkeys((int(x - left), int(y - top)) for x, y in found["points"])
    canvas = None
    if found["canvas"]:
        x, y, wide, high = map(round, found["canvas"])
        canvas = Box(x - left, y - top, wide, high)
    return Targets([(x, y) for x, y in points if 0 <= x < width and 0 <= y < height], canvas)
