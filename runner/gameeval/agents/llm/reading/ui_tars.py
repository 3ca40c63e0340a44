"""The syntax of UI-TARS: a thought, and then a call such as click(point='<point>10 20</point>')."""

import re
from typing import ClassVar

from gameeval.agents.llm.reading.calls import Call, Fields, Unreadable, quoted
from gameeval.agents.llm.reading.syntax import WHEEL_NOTCH_PIXELS, Point, Syntax, at, unplayable
from gameeval_projections.models import Json

_AT_A_POINT: dict[str, tuple[str, Fields]] = {
    **dict.fromkeys(("click", "left_single"), ("click", {})),
    **dict.fromkeys(("left_double", "left_double_click"), ("click", {"count": 2})),
    **dict.fromkeys(("right_single", "right_click"), ("click", {"button": "right"})),
    "hover": ("move", {}),
}
_SCROLL = 5 * WHEEL_NOTCH_PIXELS
_DIRECTIONS = {"up": (0, -_SCROLL), "down": (0, _SCROLL), "left": (-_SCROLL, 0), "right": (_SCROLL, 0)}
_KEY_MOVES = {"keydown": "key_down", "keyup": "key_up", "release": "key_up"}
# Its versions name these differently.
_SAME = {"start_box": "point", "start_point": "point", "end_box": "end_point", "hotkey": "key"}


class UiTarsSyntax(Syntax):
    forms: ClassVar = {
        "click": "click(point='<point>x y</point>')\nleft_double(point='<point>x y</point>')\n"
        "right_single(point='<point>x y</point>')",
        "move": "hover(point='<point>x y</point>')",
        "drag": "drag(start_point='<point>x1 y1</point>', end_point='<point>x2 y2</point>')",
        "key": "hotkey(key='ctrl c') # One key, or several with spaces between them.",
        "type": "type(content='text') # A \\n presses Enter.",
        "scroll": "scroll(point='<point>x y</point>', direction='down') # Or up, left or right.",
        "wait": "wait() # Lets one step of game time pass.",
        "key_down": "press(key='shift') # Holds it down during later actions.",
        "key_up": "release(key='shift')",
        "mouse_down": "mouse_down(point='<point>x y</point>') # Holds the button down during later actions.",
        "mouse_up": "mouse_up(point='<point>x y</point>')",
    }
    how_to_reply = "Reply in this form:\nThought: ...\nAction: ..."
    names = (
        *_AT_A_POINT,
        "drag",
        "select",
        "hotkey",
        "press",
        "type",
        "scroll",
        "wait",
        "finished",
        "call_user",
    )

    holding_names = ("keydown", "keyup", "release", "mouse_down", "mouse_up")

    def action(self, call: Call) -> Fields:
        name, fields = call.name.lower(), {_SAME.get(key, key): value for key, value in call.fields.items()}
        call = Call(name, fields, call.values)
        if name in _AT_A_POINT:
            kind, more = _AT_A_POINT[name]
            return at(_point(call.bind("point", needs=1)["point"]), kind, **more)
        if name in ("drag", "select"):
            given = call.bind("point", "end_point", needs=2)
            x, y = _point(given["end_point"])
            return at(_point(given["point"]), "drag", toX=x, toY=y)
        if name in ("mouse_down", "mouse_up") and not self.basic:
            given = call.bind("point", "button")
            point = _point(given.pop("point")) if "point" in given else self.here(call)
            return at(point, name, button=given.get("button", "left"))
        if key_type := self._key_types().get(name):
            keys = call.bind("key", needs=1)["key"]
            return {"type": key_type, "keys": (keys.split() or [keys]) if isinstance(keys, str) else keys}
        if name == "type":
            return {"type": "type", "text": call.bind("content", needs=1)["content"]}
        if name == "scroll":
            given = call.bind("direction", "point", needs=1)
            if (direction := str(given["direction"]).lower()) not in _DIRECTIONS:
                raise Unreadable("The direction is up, down, left or right.")
            dx, dy = _DIRECTIONS[direction]
            return at(_point(given["point"]) if "point" in given else self.here(call), "scroll", dx=dx, dy=dy)
        if name == "wait":
            call.bind()
            return {"type": "wait"}
        raise unplayable(call.name)

    def _key_types(self) -> dict[str, str]:
        """The type of each call that takes keys. To UI-TARS a press lasts until its release, if it can."""
        press = "key_down" if "key_down" in self.start.actions and not self.basic else "key"
        return {"hotkey": "key", "press": press} | ({} if self.basic else _KEY_MOVES)


def _point(value: Json) -> Point:
    """A point, or the middle of a box, in any of its wrappings."""
    bare = re.sub(r"<[^<>]*>|[()\[\],]", " ", str(value)).split()
    if len(bare) not in (2, 4) or not all(re.fullmatch(r"-?\d{1,9}(\.\d+)?", part) for part in bare):
        raise Unreadable(f"{quoted(value)} is not a point.")
    xs, ys = ([float(part) for part in bare[axis::2]] for axis in (0, 1))
    return sum(xs) / len(xs), sum(ys) / len(ys)
