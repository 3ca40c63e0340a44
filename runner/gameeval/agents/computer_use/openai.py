"""OpenAI's computer tool: a `computer_call` with one action or a batch, or an action by itself."""

from collections.abc import Iterator

from gameeval.agents.computer_use.translator import Fields, Translator
from gameeval_projections.actions import TICKS_PER_SECOND

_BUTTONS = {"left": "left", "right": "right", "wheel": "middle"}


class OpenAITranslator(Translator):
    def _actions(self, call: Fields) -> Iterator[Fields]:
        batch = (call.get("actions") or [call["action"]]) if call["type"] == "computer_call" else [call]
        return (_translated(action) for action in batch if action["type"] != "screenshot")


def _translated(action: Fields) -> Fields:
    match action["type"]:
        case "keypress":
            return {"type": "key", "keys": action["keys"]}
        case "type":
            return {"type": "type", "text": action["text"]}
        case "wait":
            return {"type": "wait", "ticks": TICKS_PER_SECOND}
        case _ if action.get("keys"):
            raise ValueError("no action holds a key while it uses the mouse")
        case "click":
            return {"type": "click", **_point(action), "button": _BUTTONS[action.get("button", "left")]}
        case "double_click":
            return {"type": "click", **_point(action), "count": 2}
        case "move":
            return {"type": "move", **_point(action)}
        case "scroll":
            return {"type": "scroll", **_point(action), "dx": action["scroll_x"], "dy": action["scroll_y"]}
        case "drag":
            first, *_, last = action["path"]
            return {"type": "drag", **_point(first), "toX": last["x"], "toY": last["y"]}
    raise ValueError("an unknown action")


def _point(fields: Fields) -> Fields:
    return {"x": fields["x"], "y": fields["y"]}
