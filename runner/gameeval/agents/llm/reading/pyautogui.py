"""The syntax of pyautogui, as OSWorld's agents write it. The code is parsed, and never run."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import ClassVar

from gameeval.agents.llm.reading.calls import Call, Fields, Unreadable, python_call, python_statements
from gameeval.agents.llm.reading.joining import joined
from gameeval.agents.llm.reading.mentions import MAX_MENTIONS, Mention
from gameeval.agents.llm.reading.syntax import (
    WHEEL_NOTCH_PIXELS,
    Point,
    Syntax,
    at,
    number,
    ticks_in,
    unplayable,
)

_CODE = re.compile(
    r"```(?:(?:python3?|py)\b)?(?:[ \t]*\r?\n)?(?P<fenced>(?:[^`]|`(?!``))*+)```"
    r"|(?P<bare>(?:^import .*\n+)*+\b(?:pyautogui\.\w+|time\.sleep)\(.*\)(?:[ \t]*#.*)?"
    r"(?:\s*\n[ \t]*(?:pyautogui\.|time\.sleep\(|#).*)*+|^WAIT$)",
    re.M,
)
_CLICKS: dict[str, Fields] = {
    "leftClick": {},
    "rightClick": {"button": "right"},
    "middleClick": {"button": "middle"},
    "doubleClick": {"count": 2},
    "tripleClick": {"count": 3},
}
_BUTTONS = {"primary": "left", "secondary": "right"}
_KEY_MOVES = {"keyDown": "key_down", "keyUp": "key_up"}
_BUTTON_MOVES = {"mouseDown": "mouse_down", "mouseUp": "mouse_up"}
_MUST_COME_UP = "Keys that go down must come up in the same reply, with only a sleep in between."
_NO_TIME = {"ticks": None}
# One more than any reply may hold.
_MAX_PRESSES = 101


class PyautoguiSyntax(Syntax):
    forms: ClassVar = {
        "key": "pyautogui.press('up')\npyautogui.hotkey('ctrl', 'c')\n"
        "pyautogui.keyDown('up'); time.sleep(0.5); pyautogui.keyUp('up')  # One action.",
        "type": "pyautogui.write('text')",
        "click": "pyautogui.click(x, y)  # Or rightClick, middleClick or doubleClick.",
        "move": "pyautogui.moveTo(x, y)",
        "drag": "pyautogui.moveTo(x1, y1); pyautogui.dragTo(x2, y2)  # One action.",
        "scroll": "pyautogui.scroll(-3, x, y)  # Notches. Above 0 is up.",
        "wait": "time.sleep(0.5)",
        "key_down": "pyautogui.keyDown('shift')  # It stays down during later actions.",
        "key_up": "pyautogui.keyUp('shift')",
        "mouse_down": "pyautogui.mouseDown(x, y)  # It stays down during later actions.",
        "mouse_up": "pyautogui.mouseUp(x, y)",
    }
    how_to_reply = (
        "You may think first. End your reply with one python code block, of such calls with plain values."
    )

    def mentions(self, text: str) -> Iterator[Mention]:
        for _, found in zip(range(MAX_MENTIONS), _CODE.finditer(text), strict=False):
            part = "bare" if found["bare"] else "fenced"
            source = textwrap.dedent(found[part]).strip()
            if source in ("WAIT", "DONE", "FAIL"):
                yield Mention(*found.span(part), [Call(source)])
            elif re.search(r"pyautogui\.|time\.sleep", source):
                yield Mention(*found.span(part), _calls(source))

    def knows(self, call: Call) -> bool:
        return True

    def actions(self, calls: list[Call]) -> list[Fields]:
        played: list[Fields] = []
        pointer, remaining = self.pointer, list(calls)
        while remaining:
            call = remaining.pop(0)
            if call.name == "keyDown" and (held := _held([call, *remaining], remaining)):
                played.append(held)
            elif call.name == "keyDown" and self.basic:
                raise Unreadable(_MUST_COME_UP)
            elif call.name in _KEY_MOVES and not self.basic:
                played.append({"type": _KEY_MOVES[call.name], "keys": [call.bind("key", needs=1)["key"]]})
            elif call.name in ("press", "hotkey", "write", "typewrite", "sleep", "WAIT"):
                played += _keyboard(call)
            else:
                action = self._mouse(call, pointer)
                # Each of these begins by moving to its point.
                if played and played[-1] | _NO_TIME == at((action["x"], action["y"]), "move") | _NO_TIME:
                    played.pop()
                played.append(action)
                pointer = action.get("toX", action["x"]), action.get("toY", action["y"])
        return played if self.basic else joined(played)

    def _mouse(self, call: Call, pointer: Point | None) -> Fields:
        def point(given: Fields) -> Point:
            if isinstance(pair := given.get("x"), list) and len(pair) == 2 and "y" not in given:
                return pair[0], pair[1]
            if given.keys() & {"x", "y"}:
                return given.get("x"), given.get("y")
            return pointer or self.here(call)

        def button(given: Fields) -> Fields:
            name = given.get("button", "left")
            return {"button": _BUTTONS.get(str(name), name)}

        if call.name in _CLICKS:
            given = call.bind("x", "y", "interval", "button", "duration")
            return at(point(given), "click", **button(given) | _CLICKS[call.name])
        match call.name:
            case "click":
                given = call.bind("x", "y", "clicks", "interval", "button", "duration")
                return at(point(given), "click", count=given.get("clicks", 1), **button(given))
            case "moveTo":
                given = call.bind("x", "y", "duration", needs=1)
                return at(point(given), "move", **{} if self.basic else _duration(given))
            case "mouseDown" | "mouseUp" if not self.basic:
                given = call.bind("x", "y", "button")
                return at(point(given), _BUTTON_MOVES[call.name], **button(given))
            case "dragTo":
                given = call.bind("x", "y", "duration", "tween", "button", needs=1)
                x, y = point(given)
                return at(point({}), "drag", toX=x, toY=y, **button(given), **_duration(given))
            case "scroll" | "vscroll" | "hscroll":
                given = call.bind("clicks", "x", "y", needs=1)
                pixels = number(given["clicks"], "clicks") * WHEEL_NOTCH_PIXELS
                return at(
                    point(given), "scroll", **{"dx": pixels} if call.name == "hscroll" else {"dy": -pixels}
                )
        raise unplayable(call.name)


def _duration(given: Fields) -> Fields:
    return {"ticks": ticks_in(given["duration"], "duration")} if given.get("duration") else {}


def _calls(source: str) -> list[Call]:
    """The calls in some code. None if it has anything else but imports, such as a loop or a variable."""
    try:
        calls = [python_call(it) for it in python_statements(source) if not isinstance(it, ast.Import)]
    except ValueError:
        return []
    return [Call(re.sub(r"^(pyautogui|time)\.", "", call.name), call.fields, call.values) for call in calls]


def _keyboard(call: Call) -> list[Fields]:
    match call.name:
        case "WAIT":
            return [{"type": "wait"}]
        case "sleep":
            return [{"type": "wait", "ticks": ticks_in(call.bind("seconds", needs=1)["seconds"], "seconds")}]
        case "hotkey":
            Call(call.name, call.fields).bind("interval")
            is_listed = len(call.values) == 1 and isinstance(call.values[0], list)
            return [{"type": "key", "keys": call.values[0] if is_listed else list(call.values)}]
        case "press":
            given = call.bind("keys", "presses", "interval", needs=1)
            keys, times = given["keys"], int(number(given.get("presses", 1), "presses"))
        case _:
            keys, times = call.bind("message", "interval", needs=1)["message"], 1
            if isinstance(keys, str):
                return [{"type": "type", "text": keys}]
    presses = (keys if isinstance(keys, list) else [keys]) * min(times, _MAX_PRESSES)
    return [{"type": "key", "keys": [key]} for key in presses]


def _held(calls: list[Call], remaining: list[Call]) -> Fields | None:
    """The action, if keys go down, stay for a sleep, and all come up. It takes them from `remaining`."""
    names = " ".join(call.name for call in calls) + " "
    found = re.match(r"((?:keyDown )+)(sleep )?((?:keyUp )*)", names)
    assert found
    used = calls[: len(found[0].split())]
    down, up = (
        [str(it.bind("key", needs=1)["key"]) for it in used if it.name == name] for name in _KEY_MOVES
    )
    if sorted(down) != sorted(up):
        return None
    del remaining[: len(used) - 1]
    return {**(_keyboard(used[len(down)])[0] if found[2] else {}), "type": "key", "keys": down}
