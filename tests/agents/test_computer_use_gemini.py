"""Gemini's computer-use calls, built and checked with its SDK's own types."""

import base64
import json
from functools import partial

import pytest
from google.genai import interactions
from google.genai.types import FunctionCall, FunctionResponse, Part
from pydantic_ai.models._google_computer import COMPUTER_FUNCTIONS

from agents.playing import error_codes, notes, play, program
from gameeval import Session
from gameeval.agents.computer_use.gemini import GeminiTranslator
from gameeval_projections.actions import ACTION_TYPES
from support import picture, write_game

# On a screen of 200 by 150, the grid's (50, 140) is the pixel (10, 21).
AT, XY = {"x": 50, "y": 140}, {"x": 10, "y": 21}
CLICK = {"type": "click", **XY, "button": "left", "count": 1}
DRAG = {"type": "drag", **XY, "toX": 199, "toY": 0}


def keys(*names, **more):
    return {"type": "key", "keys": list(names), **more}


def wheel(dx, dy):
    return {"type": "scroll", **XY, "dx": dx, "dy": dy}


CASES = [
    ("click_at", AT, [CLICK]),
    ("click", {"x": 50.0, "y": 140.0, "intent": "Open it."}, [CLICK]),
    ("click", {**AT, "safety_decision": {"decision": "require_confirmation", "explanation": "Risky."}}, [CLICK]),
    ("double_click", AT, [CLICK | {"count": 2}]),
    ("triple_click", AT, [CLICK | {"count": 3}]),
    ("right_click", AT, [CLICK | {"button": "right"}]),
    ("middle_click", AT, [CLICK | {"button": "middle"}]),
    ("hover_at", AT, [{"type": "move", **XY}]),
    ("move", AT, [{"type": "move", **XY}]),
    ("drag_and_drop", {**AT, "destination_x": 999, "destination_y": 0}, [DRAG]),
    ("drag_and_drop", {"start_x": 50, "start_y": 140, "end_x": 999, "end_y": 0}, [DRAG]),
    ("long_press", AT, [DRAG | {"toX": 10, "toY": 21, "ticks": 120}]),
    ("scroll_at", {**AT, "direction": "down"}, [wheel(0, 120)]),
    ("scroll_at", {**AT, "direction": "left", "magnitude": 500}, [wheel(-100, 0)]),
    ("scroll", {**AT, "direction": "up"}, [wheel(0, -300)]),
    ("scroll", {**AT, "direction": "right", "magnitude_in_pixels": 40}, [wheel(40, 0)]),
    ("scroll", {**AT, "direction": "down", "magnitude_in_wheel_clicks": 2}, [wheel(0, 200)]),
    ("scroll_document", {"direction": "down"}, [wheel(0, 150) | {"x": 100, "y": 75}]),
    ("type", {"text": "hi"}, [{"type": "type", "text": "hi"}]),
    ("type", {"text": "hi", "press_enter": True}, [{"type": "type", "text": "hi\n"}]),
    ("type_text_at", {**AT, "text": "hi"}, [CLICK, keys("Control+a"), keys("Delete"), {"type": "type", "text": "hi\n"}]),
    ("type_text_at", {**AT, "text": "hi", "press_enter": False, "clear_before_typing": False}, [CLICK, {"type": "type", "text": "hi"}]),
    ("key_combination", {"keys": "Control+A"}, [keys("Control+A")]),
    ("hotkey", {"keys": ["ctrl", "s"]}, [keys("ctrl", "s")]),
    ("press_key", {"key": "Up"}, [keys("Up")]),
    ("wait_5_seconds", {}, [{"type": "wait", "ticks": 300}]),
    ("wait", {}, [{"type": "wait", "ticks": 60}]),
    ("wait", {"seconds": 0.5}, [{"type": "wait", "ticks": 30}]),
    ("mouse_down", AT, [{"type": "mouse_down", **XY}]),
    ("key_down", {"key": "a"}, [keys("a", type="key_down")]),
    ("take_screenshot", {}, []),
    ("open_web_browser", {}, []),
]  # fmt: skip


def call(name, **args):
    return FunctionCall(id="g1", name=name, args=args)


def translate(*calls, allowed=ACTION_TYPES):
    translator = GeminiTranslator((200, 150), allowed)
    return [action for each in calls for action in translator.translate(each)]


def test_the_cases_cover_the_desktop_functions():
    assert {name for name, *_ in CASES} | {"mouse_up", "key_up"} >= COMPUTER_FUNCTIONS


@pytest.mark.parametrize(("name", "args", "actions"), CASES)
def test_each_function_in_each_form(name, args, actions):
    function, step = call(name, **args), interactions.FunctionCallStep(id="g1", name=name, arguments=args)
    part = Part(function_call=function, thought_signature=b"\xff")
    for form in function, function.model_dump(), part, part.model_dump_json(by_alias=True), step:
        assert translate(form) == actions
    assert translate(call(name, **args, force=1)) == [
        {"untranslatable": 'This action does not take "force".'}
    ]


def test_held_input_is_played_as_it_comes():
    calls = [call("key_down", key="Shift"), call("mouse_down", **AT), call("type", text="a")]
    assert translate(*calls, call("mouse_up", **AT), call("key_up", key="shift")) == [
        keys("Shift", type="key_down"),
        {"type": "mouse_down", **XY},
        {"type": "type", "text": "a"},
        {"type": "mouse_up", **XY},
        keys("Shift", type="key_up"),
    ]


def test_where_a_task_cannot_hold_input_it_is_played_as_whole_steps():
    played = partial(translate, allowed=["key", "type", "click", "drag", "wait"])
    down, up = call("key_down", key="Right"), call("key_up", key="ArrowRight")
    assert played(down, up) == [keys("ArrowRight")]
    held = played(down, call("wait", seconds=2), call("press_key", key="Space"), up, call("wait"))
    assert held == [keys("ArrowRight", ticks=120), keys("ArrowRight", "Space"), {"type": "wait", "ticks": 60}]
    assert played(down, call("click", **AT), up) == [CLICK | {"keys": ["ArrowRight"]}]
    assert played(call("mouse_down", **AT), call("mouse_up", x=999, y=0)) == [DRAG]
    for calls in (down, call("type", text="a")), (call("mouse_down", **AT), down):
        assert "This task cannot" in played(*calls)[0]["untranslatable"]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        *(([call(name)], "not possible") for name in ("go_back", "go_forward", "search", "list_apps")),
        ([call("navigate", url="game.localhost")], "not possible"),
        ([call("click_at", x=1000, y=0)], "from 0 to 999"),
        ([call("click_at", x=5)], "needs y"),
        ([call("click", **AT, safety_decision={"decision": "blocked"})], "does not allow"),
        ([call("scroll", **AT, direction="up", magnitude=1, magnitude_in_pixels=1)], "not take"),
        ([call("type", text="a", press_enter="no")], "true or false"),
        ([call("key_down", key="Jump")], "not the name of one key"),
        ([call("key_up", key="a")], "not down"),
        ([FunctionCall(name="wait", will_continue=True)], "not complete"),
        ([{"name": "wait", "seconds": 3}], 'not take "seconds"'),
    ],
)
def test_what_cannot_be_played_as_given_is_refused(calls, words):
    [action] = translate(*calls)
    assert words in action["untranslatable"]


def test_a_session_answers_each_form_in_kind(board, shared_browser):
    with Session(board) as session:
        session.reset()
        seen = FunctionResponse.model_validate(session.computer_use(call("open_web_browser")))
        assert (seen.id, seen.name, list(seen.response)) == ("g1", "open_web_browser", ["url"])
        assert picture(seen.parts[0].inline_data.data).getpixel((173, 115)) == (255, 0, 0)

        part = Part.model_validate(session.computer_use(Part(function_call=call("go_back"))))
        assert "not possible" in part.function_response.response["error"]

        hit = interactions.FunctionCallStep(id="g2", name="click", arguments={"x": 867, "y": 770})
        result = interactions.FunctionResultStep.model_validate(session.computer_use(hit))
        text, image = result.result
        assert (result.call_id, result.is_error) == ("g2", False)
        assert json.loads(text.text)["notice"] == "The episode is over."
        assert picture(base64.b64decode(image.data)).size == (200, 150)

        assert session.computer_use(call("wait"))["response"]["error"] == "The episode is over."
        assert (session.result.status, session.result.steps, session.result.boundary) == (
            "success",
            2,
            "clean",
        )


def test_typing_at_a_field_replaces_its_text(tmp_path, shared_browser):
    page = '<body style="margin: 0"><input id="field" value="old" style="height: 40px">'
    with Session(write_game(tmp_path, page, "({ text: field.value })"), max_steps=4) as session:
        session.reset()
        session.computer_use(call("type_text_at", **AT, text="new"))
        assert session.result.final_state == {"text": "new"}


def test_a_program_is_told_its_budget_and_why_a_call_was_refused(host, board, tmp_path):
    source = """
        answers = iter(sys.argv[2:])
        with open(sys.argv[1], "w", buffering=1) as log:
            for line in sys.stdin:
                log.write(line)
                if json.loads(line)["type"] == "step":
                    print(next(answers, ""))
    """
    lines = [each.model_dump_json() for each in (call("go_back"), call("wait"), call("click_at", **AT))]
    trace = play(host, board, program(tmp_path, source, tmp_path / "log", *lines), action_format="gemini")
    start, _, refused, played, *_ = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert (start["maxSteps"], played["errors"]) == (3, [])
    assert [refused["errors"][0]["detail"]] == notes(trace, "computer.refusal")
    assert "not possible" in refused["errors"][0]["detail"]["reason"]
    assert error_codes(trace) == [["invalid_action"], [], []]
    assert trace.result.final_state["log"] == ["mousedown 10 21 0", "mouseup 10 21 0"]
