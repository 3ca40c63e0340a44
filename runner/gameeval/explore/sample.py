"""A sample of input in two short rounds, for a scan, which has no time to try every candidate."""

from collections.abc import Iterable

from gameeval._util.images import Point, Size
from gameeval.explore.targets import Target, inside
from gameeval_projections.actions import Click, Input, Press, Type

# More to the right and down than back, so that the moves do not cancel out.
_KEYS = (
    ["Enter", "ArrowRight", "ArrowDown", "Space", "ArrowRight"],
    ["Space", "ArrowUp", "ArrowLeft", "ArrowUp", "ArrowRight", "d", "s"],
)
_TEXTS = ("5\n", "crane\n")
_MAX_CONTROLS, _MAX_FIELDS, _MAX_CLICKS = 8, 2, 8


def key_round(number: int, controls: Iterable[Input]) -> list[Input]:
    """The keys of round 0 or 1. The second adds a game's other controls, and a word."""
    actions: list[Input] = [Press(keys=[key]) for key in _KEYS[number]]
    if not number:
        return actions
    pressed = [[key] for keys in _KEYS for key in keys]
    actions += [control for control in list(controls)[:_MAX_CONTROLS] if control.key_names not in pressed]
    return [*actions, Type(text=_TEXTS[number])]


def click_round(number: int, targets: list[Target], size: Size) -> list[Input]:
    """Text for a few fields, then clicks spread over the page. Links and pop-ups are left alone."""

    def points(*roles: str, at: Iterable[tuple[float, float]] = ((0.5, 0.5),)) -> list[Point]:
        reachable = [target for target in targets if target.role in roles and target.on_top]
        return inside((target.at(*shares) for target in reachable for shares in at), size)

    actions: list[Input] = []
    for x, y in points("field")[:_MAX_FIELDS]:
        actions += [Click(x=x, y=y), Type(text=_TEXTS[number])]
    others = points("pointer", "leaf") + points("canvas", "frame", at=[(0.2, 0.3), (0.7, 0.8)])
    buttons = _spread(points("button", "canvas", "frame"), _MAX_CLICKS - min(len(others), 3))
    chosen = _spread(others, _MAX_CLICKS - len(buttons)) + buttons
    return actions + [Click(x=x, y=y) for x, y in chosen or [(size[0] // 2, size[1] // 2)]]


def _spread(points: list[Point], count: int) -> list[Point]:
    return points[:: -(-len(points) // count)] if points else []
