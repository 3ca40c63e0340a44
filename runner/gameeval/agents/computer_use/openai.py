"""OpenAI's computer tool: a `computer_call` with one action or a batch, or an action by itself."""

from collections.abc import Iterator

from gameeval.agents.computer_use.arguments import Arguments, Fields, Refusal
from gameeval.agents.computer_use.mouse import Point, with_keys
from gameeval.agents.computer_use.translator import Translator, not_possible
from gameeval_projections.actions import TICKS_PER_SECOND

_BUTTONS = {"left": "left", "right": "right", "wheel": "middle"}


class OpenAITranslator(Translator):
    """The translator of OpenAI's calls."""

    def _actions(self, call: Fields) -> Iterator[Fields]:
        for action in _batch(call) if call.get("type") == "computer_call" else [call]:
            given = Arguments(action)
            if (name := given.take("type", str)) != "screenshot":
                yield self._action(name, given)
            given.finish()

    def _action(self, name: str, given: Arguments) -> Fields:
        match name:
            case "keypress":
                return {"type": "key", "keys": given.take("keys", list)}
            case "type":
                return {"type": "type", "text": given.take("text", str)}
            case "wait":
                return {"type": "wait", "ticks": TICKS_PER_SECOND}
        return with_keys(self._use_mouse(name, given), given.take("keys", list, []))

    def _use_mouse(self, name: str, given: Arguments) -> Fields:
        match name:
            case "click":
                return self._mouse.click(_point(given), given.choice("button", _BUTTONS, "left"))
            case "double_click":
                return self._mouse.click(_point(given), count=2)
            case "move":
                return self._mouse.move(_point(given))[0]
            case "scroll":
                return self._mouse.scroll(_point(given), given.number("scroll_x"), given.number("scroll_y"))
            case "drag":
                return self._mouse.drag(_path(given))
        raise not_possible(name)


def _batch(call: Fields) -> list[object]:
    given = Arguments(call)
    batch = given.take("actions", list, [])
    if "action" not in given and batch:
        return batch
    single = [given.take("action", dict)]
    if batch and batch != single:
        raise Refusal("A call has either an action or actions.")
    return [*single]


def _point(given: Arguments) -> Point:
    return given.number("x"), given.number("y")


def _path(given: Arguments) -> list[Point]:
    path = []
    for point in map(Arguments, given.take("path", list)):
        path.append(_point(point))
        point.finish()
    if len(path) < 2:
        raise Refusal("path needs at least two points.")
    return path
