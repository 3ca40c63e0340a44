"""The one finder of click targets. Random clicks would miss a small button."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from gameeval._util.images import Box, Point, Size
from gameeval.browser.bundle import bundle
from gameeval.engine.episode import Episode
from gameeval_projections.models import Json

# How likely a click on each is to do something, likeliest first. One that listens for clicks ranks 1.
_RANKS = {"button": 0, "field": 0, "picker": 0, "pointer": 2, "canvas": 3, "frame": 3, "leaf": 3}


class Target(NamedTuple):
    """An element that is on show, in pixels of the screenshot. `on_top` is false if another covers it."""

    role: Literal["link", "canvas", "frame", "picker", "field", "button", "pointer", "leaf", "container"]
    box: tuple[float, float, float, float]
    listens: bool
    on_top: bool

    def at(self, across: float = 0.5, down: float = 0.5) -> Point:
        """The point at these shares of its width and height."""
        left, top, width, height = self.box
        return int(left + width * across), int(top + height * down)


def parse_targets(found: Json, origin: Point = (0, 0)) -> list[Target]:
    """What targets.js found. `origin` is where the screenshot is in the viewport."""
    return [
        Target(role, (left - origin[0], top - origin[1], width, height), listens, on_top)
        for role, (left, top, width, height), listens, on_top in found
    ]


async def find_targets(episode: Episode) -> list[Target]:
    """The elements of an episode's page, in the document's order."""
    source = bundle(Path(__file__).with_name("targets.js"), "findTargets(getEventListeners)")
    return parse_targets(await episode.world.evaluate_in_console(source), episode.controller.inputs.origin)


def inside(points: Iterable[Point], size: Size) -> list[Point]:
    """The points that are on the screen, once each."""
    return [(x, y) for x, y in dict.fromkeys(points) if 0 <= x < size[0] and 0 <= y < size[1]]


def likeliest_points(targets: list[Target], size: Size) -> list[Point]:
    """The middle of each target that a click may do something to, likeliest first."""
    likely = [target for target in targets if target.listens or target.role in _RANKS]
    likely.sort(key=lambda target: min(_RANKS.get(target.role, 3), 1 if target.listens else 3))
    return inside((target.at() for target in likely), size)


def largest_canvas(targets: list[Target]) -> Box | None:
    boxes = [Box(*map(round, target.box)) for target in targets if target.role == "canvas"]
    return max(boxes, key=lambda box: box.width * box.height, default=None)
