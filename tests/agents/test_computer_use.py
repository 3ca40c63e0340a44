"""Computer-use calls, built and checked with the providers' own SDK types."""

import base64
import json
import typing

import pytest
from anthropic.types import (
    BrowserMemberName,
    BrowserToolUseBlock,
    ComputerMemberName,
    ComputerToolUseBlock,
    ToolResultBlockParam,
    ToolUseBlock,
)
from hypothesis import HealthCheck, settings
from hypothesis import given as drawing
from hypothesis import strategies as st
from openai.types.responses import ResponseComputerToolCall
from openai.types.responses.response_computer_tool_call import Action
from openai.types.responses.response_input_param import ComputerCallOutput
from pydantic import TypeAdapter

from agents.playing import error_codes, notes, play, program, scripted
from gameeval import InputError, Session
from gameeval.agents.computer_use.anthropic import AnthropicTranslator
from gameeval.agents.computer_use.gemini import GeminiTranslator
from gameeval.agents.computer_use.openai import OpenAITranslator
from gameeval.store.folder import read_run
from support import picture

AT = {"coordinate": [10, 20]}
XY = {"x": 10, "y": 20}
ANTHROPIC = {
    "key": ({"text": "ctrl+s", "repeat": 2}, [{"type": "key", "keys": ["ctrl+s"]}] * 2),
    "hold_key": ({"text": "Up", "duration": 2}, [{"type": "key", "keys": ["Up"], "ticks": 120}]),
    "type": ({"text": "hi"}, [{"type": "type", "text": "hi"}]),
    "wait": ({"duration": 1}, [{"type": "wait", "ticks": 60}]),
    "mouse_move": (AT, [{"type": "move", **XY}]),
    "left_click": ({}, [{"type": "click", "x": 100, "y": 75, "button": "left", "count": 1}]),
    "right_click": (AT, [{"type": "click", **XY, "button": "right", "count": 1}]),
    "middle_click": (AT, [{"type": "click", **XY, "button": "middle", "count": 1}]),
    "double_click": (AT, [{"type": "click", **XY, "button": "left", "count": 2}]),
    "triple_click": (AT, [{"type": "click", **XY, "button": "left", "count": 3}]),
    "left_click_drag": ({"start_coordinate": [1, 2], **AT}, [{"type": "drag", "x": 1, "y": 2, "toX": 10, "toY": 20}]),
    "scroll": ({**AT, "scroll_direction": "up", "scroll_amount": 3}, [{"type": "scroll", **XY, "dx": 0, "dy": -300}]),
    "left_mouse_down": ({}, [{"type": "mouse_down", "x": 100, "y": 75}]),
    "screenshot": ({}, []),
    "cursor_position": ({}, []),
    "zoom": ({"region": [0, 0, 9, 9]}, []),
}  # fmt: skip
TARGET = {"target": {"type": "coordinate", **XY}}
REF = {"target": {"type": "ref", "ref": "ref_7"}}
BROWSER = {
    **{name: ANTHROPIC[name] for name in ("hold_key", "type", "wait", "screenshot", "zoom")},
    **{name: (TARGET, ANTHROPIC[name][1]) for name in ("right_click", "middle_click", "double_click", "triple_click")},
    "left_click": (TARGET, [{"type": "click", **XY, "button": "left", "count": 1}]),
    "key": ({"text": "ctrl+a Delete", "repeat": 2}, [{"type": "key", "keys": [key]} for key in ("ctrl+a", "Delete")] * 2),
    "hover": (TARGET, [{"type": "move", **XY}]),
    "mouse_move": (TARGET, [{"type": "move", **XY}]),
    "left_click_drag": ({"from": {"type": "coordinate", "x": 1, "y": 2}, **TARGET}, ANTHROPIC["left_click_drag"][1]),
    "scroll": ({**TARGET, "scroll_direction": "up"}, ANTHROPIC["scroll"][1]),
    "left_mouse_down": (TARGET, [{"type": "mouse_down", **XY}]),
}  # fmt: skip
NOT_IN_A_GAME = {
    **{name: {} for name in ("list_tabs", "new_tab", "read_page", "get_page_text", "read_console", "read_network")},
    "navigate": {"url": "reload"},
    "switch_tab": {"tab_id": "2"},
    "close_tab": {"tab_id": "2"},
    "find": {"query": "the chest"},
    "form_input": {**REF, "value": "a"},
    "file_upload": REF,
    "scroll_to": REF,
    "javascript_exec": {"text": "state"},
}  # fmt: skip
OPENAI = {
    "click": ({**XY, "button": "wheel"}, [{"type": "click", **XY, "button": "middle", "count": 1}]),
    "double_click": (XY, [{"type": "click", **XY, "button": "left", "count": 2}]),
    "drag": ({"path": [XY, XY, {"x": 1, "y": 2}]}, [{"type": "drag", **XY, "toX": 1, "toY": 2}]),
    "keypress": ({"keys": ["CTRL", "S"]}, [{"type": "key", "keys": ["CTRL", "S"]}]),
    "move": (XY, [{"type": "move", **XY}]),
    "screenshot": ({}, []),
    "scroll": ({**XY, "scroll_x": 0, "scroll_y": 40}, [{"type": "scroll", **XY, "dx": 0, "dy": 40}]),
    "type": ({"text": "hi"}, [{"type": "type", "text": "hi"}]),
    "wait": ({}, [{"type": "wait", "ticks": 60}]),
}
TOOLSETS = {"computer": TypeAdapter(ComputerToolUseBlock), "browser": TypeAdapter(BrowserToolUseBlock)}


def member(name, toolset="computer", **given):
    block = {"type": "tool_use", "id": "t1", "name": name, "input": given, "toolset_name": toolset}
    return TOOLSETS[toolset].validate_python(block | {"caller": {"type": "direct"}})


def reason(actions):
    [action] = actions
    return action["untranslatable"]


def computer_call(*actions):
    call = {"type": "computer_call", "id": "1", "call_id": "c1", "status": "completed"}
    given = {"action": actions[0]} if len(actions) == 1 else {"actions": actions}
    return ResponseComputerToolCall.model_validate(call | given | {"pending_safety_checks": []})


def test_the_cases_cover_all_that_the_sdks_define():
    assert {*ANTHROPIC, "left_mouse_up"} == set(typing.get_args(ComputerMemberName))
    assert {*BROWSER, *NOT_IN_A_GAME, "left_mouse_up"} == set(typing.get_args(BrowserMemberName))
    models = typing.get_args(typing.get_args(Action)[0])
    assert set(OPENAI) == {typing.get_args(it.model_fields["type"].annotation)[0] for it in models}


@pytest.mark.parametrize("name", ANTHROPIC)
def test_anthropics_actions_in_both_forms(name):
    given, actions = ANTHROPIC[name]
    older = ToolUseBlock.model_construct(
        type="tool_use", id="t1", name="computer", input={"action": name, **given}
    )
    for call in member(name, **given), older, json.dumps(older.input):
        assert AnthropicTranslator((200, 150)).translate(call) == actions


@pytest.mark.parametrize("name", OPENAI)
def test_openais_actions(name):
    given, actions = OPENAI[name]
    call = computer_call({"type": name, **given})
    for form in call, call.action, call.model_dump():
        assert OpenAITranslator((200, 150)).translate(form) == actions


@pytest.mark.parametrize("name", BROWSER)
def test_the_browser_toolsets_actions(name):
    given, actions = BROWSER[name]
    call = member(name, "browser", **given)
    for form in call, call.model_dump(), call.to_json(), ToolUseBlock.model_validate(call.to_dict()):
        assert AnthropicTranslator((200, 150)).translate(form) == actions


@pytest.mark.parametrize("name", NOT_IN_A_GAME)
def test_what_only_a_browser_can_do_is_refused(name):
    actions = AnthropicTranslator((200, 150)).translate(member(name, "browser", **NOT_IN_A_GAME[name]))
    assert reason(actions).startswith(f'"{name}" is not possible here.')


def test_an_unknown_field_is_never_dropped():
    calls = [
        *((AnthropicTranslator, member(name, **given, force=1)) for name, (given, _) in ANTHROPIC.items()),
        *((AnthropicTranslator, member(name, "browser", **it, force=1)) for name, (it, _) in BROWSER.items()),
        *(
            (OpenAITranslator, computer_call({"type": name, **it, "force": 1}))
            for name, (it, _) in OPENAI.items()
        ),
    ]
    reasons = {reason(translator((200, 150)).translate(call)) for translator, call in calls}
    assert reasons == {'This action does not take "force".'}


@pytest.mark.parametrize(
    ("translator", "call", "words"),
    [
        (AnthropicTranslator, {"action": "left_click", **AT, "text": ["shift"]}, "must be text"),
        (AnthropicTranslator, member("left_click", "browser", **REF), "no element references"),
        (AnthropicTranslator, member("left_click", "browser", **TARGET, tab_id="2"), "only one tab"),
        (AnthropicTranslator, {"name": "left_click", "toolset_name": "browser", "input": {}}, "needs target"),
        (AnthropicTranslator, {"action": "left_click", **TARGET, **AT}, 'not take "coordinate"'),
        (AnthropicTranslator, {"action": "left_click", **XY}, 'not take "x", "y"'),
        (AnthropicTranslator, {"action": "left_click", "target": {**XY, "z": 1}}, 'not take "z"'),
        (AnthropicTranslator, {"action": "left_click", "coordinate": [1]}, "list of 2 numbers"),
        (AnthropicTranslator, {"action": "left_mouse_up"}, "not down"),
        (AnthropicTranslator, {"action": "left_mouse_down", "coordinate": [500, 1]}, "outside"),
        (AnthropicTranslator, {"action": "key", "text": "a", "repeat": 10**12}, "at most 100"),
        (AnthropicTranslator, member("key", text="a", repeat=0), "from 1 up"),
        (AnthropicTranslator, member("scroll", scroll_direction="up", scroll_amount=-1), "negative"),
        (AnthropicTranslator, {"action": "wait", "duration": "long"}, "must be a number"),
        (AnthropicTranslator, member("wait", duration=61), "at most 60 seconds"),
        (AnthropicTranslator, {"action": "zoom", "region": [0, 0, 900, 900]}, "part of the screenshot"),
        (AnthropicTranslator, {"name": "bash", "input": {"command": "ls"}}, "not possible"),
        (AnthropicTranslator, {"name": "wait", "toolset_name": "shell", "input": {}}, "not possible"),
        (AnthropicTranslator, {"text": "a"}, "names no action"),
        (OpenAITranslator, {"type": "click", **XY, "button": "back"}, "one of: left, right, wheel"),
        (OpenAITranslator, {"type": "click", **XY, "keys": "SHIFT"}, "must be a list"),
        (OpenAITranslator, {"type": "computer_call", "actions": [{"type": "wait"}, 7]}, "an object"),
        (OpenAITranslator, {"type": "computer_call", "actions": [XY], "action": {}}, "either"),
        (OpenAITranslator, {"type": "drag", "path": []}, "two points"),
        (OpenAITranslator, {"type": "type", "text": 7}, "must be text"),
        (OpenAITranslator, "not JSON", "needs type"),
    ],
)
def test_what_has_no_equivalent_is_one_invalid_action_with_its_reason(translator, call, words):
    assert words in reason(translator((200, 150)).translate(call))


@pytest.mark.parametrize(
    ("translator", "call"),
    [
        (AnthropicTranslator, {"action": "left_click", **AT, "text": "shift"}),
        (AnthropicTranslator, {"action": "left_click", **AT, "key": "shift"}),
        (AnthropicTranslator, member("scroll", **AT, scroll_direction="up", scroll_amount=1, text="shift")),
        (AnthropicTranslator, member("left_click", "browser", **TARGET, modifiers="shift")),
        *(
            (OpenAITranslator, computer_call({"type": name, **OPENAI[name][0], "keys": ["shift"]}))
            for name in ("click", "double_click", "drag", "move", "scroll")
        ),
    ],
)
def test_keys_go_with_the_mouse(translator, call):
    [action] = translator((200, 150)).translate(call)
    assert (action["x"], action["keys"]) == (10, ["shift"])


def test_a_drag_keeps_every_point_of_its_path():
    call = computer_call({"type": "drag", "path": [XY, {"x": 50, "y": 21}, {"x": 90, "y": 20}]})
    assert OpenAITranslator((200, 150)).translate(call) == [
        {"type": "drag", **XY, "toX": 90, "toY": 20, "path": [[50, 21]]}
    ]


def test_a_button_stays_down_across_calls():
    translate = AnthropicTranslator((200, 150)).translate
    calls = [member("left_mouse_down"), member("key", text="a"), member("mouse_move", **AT)]
    assert [action for call in [*calls, member("left_mouse_up")] for action in translate(call)] == [
        {"type": "mouse_down", "x": 100, "y": 75},
        {"type": "key", "keys": ["a"]},
        {"type": "move", **XY},
        {"type": "mouse_up", **XY},
    ]


def test_where_a_task_cannot_hold_a_button_it_is_played_when_it_comes_up():
    translate = AnthropicTranslator((200, 150), ["click", "drag", "key"]).translate
    down, up = (member(f"left_mouse_{way}", "browser", **TARGET) for way in ("down", "up"))
    assert translate(down) + translate(up) == BROWSER["left_click"][1]
    assert translate(down) + translate(member("wait", duration=2)) == []
    assert "down already" in reason(translate(down))
    assert "button is down" in reason(translate(member("key", text="a")))
    assert translate(up) == [{"type": "drag", **XY, "toX": 10, "toY": 20, "ticks": 120}]
    assert translate(down) + translate(member("mouse_move", coordinate=[90, 90])) == []
    assert translate(up) == [{"type": "drag", **XY, "toX": 10, "toY": 20, "path": [[90, 90]]}]
    assert "not down" in reason(translate(up))


def test_a_refused_call_does_not_move_the_pointer():
    translate = AnthropicTranslator((200, 150)).translate
    assert reason(translate(member("left_click", **AT, force=1)))
    assert translate(member("left_click")) == ANTHROPIC["left_click"][1]


NAMES = st.sampled_from(sorted({*ANTHROPIC, *BROWSER, *OPENAI, "click_at", "key_down", "drag_and_drop"}))
FIELDS = st.sampled_from([
    "x", "y", "text", "keys", "key", "repeat", "duration", "seconds", "coordinate", "start_coordinate", "target",
    "from", "region", "path", "scroll_amount", "scroll_direction", "direction", "safety_decision", "decision",
])  # fmt: skip
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("up"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=8,
)


@settings(deadline=None, suppress_health_check=[HealthCheck.too_slow])
@drawing(NAMES, st.dictionaries(FIELDS, VALUES, max_size=4))
def test_any_arguments_are_translated_or_refused(name, given):
    for translator, call in (
        (AnthropicTranslator, {"name": name, "input": given}),
        (OpenAITranslator, {"type": name, **given}),
        (GeminiTranslator, {"name": name, "args": given}),
    ):
        assert all("type" in it or it["untranslatable"] for it in translator((200, 150)).translate(call))


def shown(result):
    checked = TypeAdapter(ToolResultBlockParam)
    assert list(checked.validate_python(result)["content"]) == result["content"]
    return picture(base64.b64decode(result["content"][-1]["source"]["data"]))


def test_a_session_answers_anthropics_calls(board, shared_browser, tmp_path):
    with Session(board, out=tmp_path / "run") as session:
        session.reset()
        use = session.computer_use
        assert shown(use(member("screenshot"))).getpixel((173, 115)) == (255, 0, 0)
        assert shown(use(member("zoom", region=[171, 113, 177, 119]))).getcolors() == [
            (150 * 150, (255, 0, 0))
        ]
        refused = use(member("left_click", coordinate=[500, 5]))
        assert refused["is_error"]
        assert "out_of_bounds" in refused["content"][0]["text"]
        assert refused["content"][1:] == [{"type": "text", "text": "That point is outside the screenshot."}]
        use(member("mouse_move", coordinate=[5, 6]))
        assert '"releaseInputsConfirmed": false' in use(member("left_mouse_down"))["content"][0]["text"]
        use(member("mouse_move", coordinate=[50, 60]))
        use(member("left_mouse_up"))
        assert use(member("cursor_position"))["content"] == [{"type": "text", "text": "X=50,Y=60"}]
        last = use(member("left_click", coordinate=[173, 115]))
        assert (last["tool_use_id"], last["toolset_name"], last["is_error"]) == ("t1", "computer", False)
        assert use(member("screenshot"))["is_error"]
        assert (session.result.status, session.result.steps) == ("success", 6)
        assert session.result.final_state["log"][:2] == ["mousedown 5 6 0", "mouseup 50 60 0"]
    assert len(notes(read_run(tmp_path / "run").episodes[0].trace(), "computer.result")) == 10


def test_a_session_answers_the_browser_toolset(board, shared_browser):
    with Session(board, max_steps=3) as session:
        session.reset()
        assert session.start.max_steps == 3
        clicked = session.computer_use(member("left_click", "browser", **TARGET))
        assert (clicked["toolset_name"], shown(clicked).size) == ("browser", (200, 150))
        refused = session.computer_use(member("javascript_exec", "browser", text="state"))
        assert (refused["is_error"], "not possible" in refused["content"][-1]["text"]) == (True, True)
        session.computer_use(member("key", "browser", text="a b"))
        assert session.result.final_state["log"] == ["mousedown 10 20 0", "mouseup 10 20 0", "key a"]
        assert (session.result.invalid_actions, session.result.boundary) == (1, "clean")


def test_a_session_answers_openais_calls(board, shared_browser):
    key, hit = (
        {"type": "keypress", "keys": ["ENTER"]},
        {"type": "click", "x": 173, "y": 115, "button": "left"},
    )
    with Session(board) as session:
        session.reset()
        session.computer_use(computer_call(key, {"type": "keypress", "keys": ["NO SUCH KEY"]}, hit))
        assert not session.done
        output = session.computer_use(computer_call(hit, key))
        assert TypeAdapter(ComputerCallOutput).validate_python(output) == output
        assert picture(base64.b64decode(output["output"]["image_url"].partition(",")[2])).size == (200, 150)
        assert (session.result.status, session.result.steps) == ("success", 3)
        function = {"type": "function_call", "id": "1", "call_id": "c1", "name": "wait", "arguments": "{}"}
        for other in {"type": "message"}, function, {"name": "wait", "input": {}}:
            with pytest.raises(InputError, match="computer_call"):
                session.computer_use(other)


def test_a_class_may_answer_with_anthropics_actions(host, board):
    answers = [member("screenshot"), member("key", text="Return", repeat=2), {"type": "wait"}]
    trace = play(host, board, scripted(*answers), steps=4, action_format="anthropic")
    assert trace.result.final_state["log"] == ["key Enter"] * 2
    assert error_codes(trace) == [[], [], [], ["invalid_action"]]


def test_a_program_may_answer_with_openais_actions(host, board, tmp_path):
    line = computer_call({"type": "scroll", **XY, "scroll_x": 0, "scroll_y": 40}).model_dump_json()
    trace = play(host, board, program(tmp_path, f"print({line!r})"), steps=1, action_format="openai")
    assert trace.result.final_state["log"] == ["wheel 10 20 0 40"]
