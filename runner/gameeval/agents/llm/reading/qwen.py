"""The syntax of Qwen's vision models: a call of the function computer_use, in <tool_call> tags."""

from typing import ClassVar

from gameeval.agents.llm.reading.calls import Call, Fields, Unreadable
from gameeval.agents.llm.reading.syntax import Point, Syntax, as_keys, at, number, ticks_in, unplayable
from gameeval_projections.models import Json

_CLICKS: dict[str, Fields] = {
    "left_click": {},
    "click": {},
    "right_click": {"button": "right"},
    "middle_click": {"button": "middle"},
    "double_click": {"count": 2},
    "triple_click": {"count": 3},
}
_BUTTON_MOVES = {"left_mouse_down": "mouse_down", "left_mouse_up": "mouse_up"}


class QwenSyntax(Syntax):
    forms: ClassVar = {
        "key": '{"action": "key", "keys": ["ctrl", "c"]} The keys are held together, and then released.',
        "type": '{"action": "type", "text": "text"}',
        "click": '{"action": "left_click", "coordinate": [x, y]} '
        "Or right_click, middle_click, double_click or triple_click.",
        "move": '{"action": "mouse_move", "coordinate": [x, y]}',
        "drag": '{"action": "left_click_drag", "coordinate": [x, y]} It starts where the pointer is.',
        "scroll": '{"action": "scroll", "pixels": -100, "coordinate": [x, y]} Above 0 is up. Or hscroll.',
        "wait": '{"action": "wait", "time": 0.5} The time is in seconds.',
        "key_down": '{"action": "key_down", "keys": ["shift"]} They stay down during later actions.',
        "key_up": '{"action": "key_up", "keys": ["shift"]}',
        "mouse_down": '{"action": "left_mouse_down", "coordinate": [x, y]} It stays down in later actions.',
        "mouse_up": '{"action": "left_mouse_up", "coordinate": [x, y]}',
    }
    how_to_reply = (
        "Those are the arguments of the function computer_use. You may think first. End your reply with:\n"
        '<tool_call>\n{"name": "computer_use", "arguments": {...}}\n</tool_call>'
    )
    names = (
        "computer_use",
        *_CLICKS,
        "key",
        "type",
        "mouse_move",
        "left_click_drag",
        "scroll",
        "hscroll",
        "wait",
    )

    holding_names = ("key_down", "key_up", *_BUTTON_MOVES)

    def action(self, call: Call) -> Fields:
        if call.name == "computer_use":
            fields = dict(call.fields)
            call = Call(str(fields.pop("action", call.name)), fields, call.values)
        if self.basic or call.name not in (*_CLICKS, *_BUTTON_MOVES, "left_click_drag", "scroll", "hscroll"):
            return self._action(call)
        # Its versions name the keys that are held meanwhile differently.
        fields = dict(call.fields)
        keys = [as_keys(given) for name in ("keys", "text") if (given := fields.pop(name, None))]
        if len(keys) > 1:
            raise Unreadable('Give the keys to hold as "keys" or as "text", and not as both.')
        return self._action(Call(call.name, fields, call.values)) | ({"keys": keys[0]} if keys else {})

    def _action(self, call: Call) -> Fields:
        if call.name in _BUTTON_MOVES and not self.basic:
            return at(self._point(call, call.bind("coordinate")), _BUTTON_MOVES[call.name])
        if call.name in ("key_down", "key_up") and not self.basic:
            return {"type": call.name, "keys": as_keys(call.bind("keys", needs=1)["keys"])}
        if call.name in _CLICKS:
            return at(self._point(call, call.bind("coordinate")), "click", **_CLICKS[call.name])
        match call.name:
            case "key":
                return {"type": "key", "keys": as_keys(call.bind("keys", needs=1)["keys"])}
            case "type":
                return {"type": "type", "text": call.bind("text", needs=1)["text"]}
            case "mouse_move":
                return at(self._point(call, call.bind("coordinate", needs=1)), "move")
            case "left_click_drag":
                given = call.bind("coordinate", "start_coordinate", needs=1)
                x, y = _pair(given["coordinate"])
                return at(self._point(call, given, "start_coordinate"), "drag", toX=x, toY=y)
            case "scroll" | "hscroll":
                given = call.bind("pixels", "coordinate", needs=1)
                pixels = number(given["pixels"], "pixels")
                wheel = {"dy": -pixels} if call.name == "scroll" else {"dx": pixels}
                return at(self._point(call, given), "scroll", **wheel)
            case "wait":
                given = call.bind("time")
                return {"type": "wait"} | (
                    {"ticks": ticks_in(given["time"], "time")} if "time" in given else {}
                )
        raise unplayable(call.name)

    def _point(self, call: Call, given: Fields, name: str = "coordinate") -> Point:
        return _pair(given[name]) if name in given else self.here(call)


def _pair(value: Json) -> Point:
    if not isinstance(value, list) or len(value) != 2:
        raise Unreadable("A coordinate is a list of two numbers.")
    return value[0], value[1]
