"""Joins the presses and releases of one reply into single actions, where those play the same input."""

from itertools import pairwise

from gameeval.agents.llm.reading.calls import Fields
from gameeval_projections.actions import POINTER_TYPES


def joined(actions: list[Fields]) -> list[Fields]:
    """The actions, with each whole stroke as a drag, and keys around a pointer action as its `keys`."""
    done: list[Fields] = []
    for action in actions:
        done.append(action)
        kinds = [it["type"] for it in done]
        if action["type"] == "mouse_up" and "mouse_down" in kinds:
            start = len(kinds) - 1 - kinds[::-1].index("mouse_down")
            done[start:] = _as_one_stroke(done[start:])
        elif kinds[-3::2] == ["key_down", "key_up"] and len(kinds) > 2:
            done[-3:] = _with_held_keys(*done[-3:])
    return done


def _as_one_stroke(actions: list[Fields]) -> list[Fields]:
    down, *between, up = actions
    kinds = {action["type"] for action in between}
    points = [[action["x"], action["y"]] for action in actions if "x" in action]
    is_still = points == points[:1] * len(points)
    # A drag that moves has no pauses.
    if down["button"] != up["button"] or not kinds <= ({"move", "wait"} if is_still else {"move"}):
        return actions
    ticks = sum(action.get("ticks", 0) for action in between)
    if is_still and not between:
        return [down | {"type": "click"}]
    route = [point for before, point in pairwise(points) if point != before]
    drag = down | {"type": "drag", "toX": up["x"], "toY": up["y"]}
    return [drag | ({"path": route[:-1]} if route[:-1] else {}) | ({"ticks": ticks} if ticks else {})]


def _with_held_keys(down: Fields, action: Fields, up: Fields) -> list[Fields]:
    if down["keys"] != up["keys"] or action["type"] not in (*POINTER_TYPES, "key"):
        return [down, action, up]
    return [action | {"keys": [*down["keys"], *action.get("keys", [])]}]
