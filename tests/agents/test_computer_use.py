"""Computer-use calls, built and checked with the providers' own SDK types."""

import base64
import json
import typing

import pytest
from anthropic.types import ComputerMemberName, ComputerToolUseBlock, ToolResultBlockParam, ToolUseBlock
from openai.types.responses import ResponseComputerToolCall
from openai.types.responses.response_computer_tool_call import Action
from openai.types.responses.response_input_param import ComputerCallOutput
from pydantic import TypeAdapter

from agents.playing import error_codes, notes, play, program, scripted
from gameeval import InputError, Session
from gameeval.agents.computer_use.anthropic import AnthropicTranslator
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
    "left_mouse_down": ({}, []),
    "screenshot": ({}, []),
    "cursor_position": ({}, []),
    "zoom": ({"region": [0, 0, 9, 9]}, []),
}  # fmt: skip
OPENAI = {
    "click": ({**XY, "button": "wheel"}, [{"type": "click", **XY, "button": "middle"}]),
    "double_click": (XY, [{"type": "click", **XY, "count": 2}]),
    "drag": ({"path": [XY, XY, {"x": 1, "y": 2}]}, [{"type": "drag", **XY, "toX": 1, "toY": 2}]),
    "keypress": ({"keys": ["CTRL", "S"]}, [{"type": "key", "keys": ["CTRL", "S"]}]),
    "move": (XY, [{"type": "move", **XY}]),
    "screenshot": ({}, []),
    "scroll": ({**XY, "scroll_x": 0, "scroll_y": 40}, [{"type": "scroll", **XY, "dx": 0, "dy": 40}]),
    "type": ({"text": "hi"}, [{"type": "type", "text": "hi"}]),
    "wait": ({}, [{"type": "wait", "ticks": 60}]),
}
MEMBER = TypeAdapter(ComputerToolUseBlock)


def member(name, **given):
    block = {"type": "tool_use", "id": "t1", "name": name, "input": given, "toolset_name": "computer"}
    return MEMBER.validate_python(block | {"caller": {"type": "direct"}})


def computer_call(*actions):
    call = {"type": "computer_call", "id": "1", "call_id": "c1", "status": "completed"}
    given = {"action": actions[0]} if len(actions) == 1 else {"actions": actions}
    return ResponseComputerToolCall.model_validate(call | given | {"pending_safety_checks": []})


def test_the_cases_cover_all_that_the_sdks_define():
    assert {*ANTHROPIC, "left_mouse_up"} == set(typing.get_args(ComputerMemberName))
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


@pytest.mark.parametrize(
    ("translator", "call"),
    [
        (AnthropicTranslator, {"action": "left_click", **AT, "text": "shift"}),
        (AnthropicTranslator, {"action": "left_click", "coordinate": [1]}),
        (AnthropicTranslator, {"action": "left_mouse_up"}),
        (AnthropicTranslator, {"action": "key", "text": "a", "repeat": 10**12}),
        (AnthropicTranslator, {"action": "wait", "duration": "long"}),
        (AnthropicTranslator, {"action": "zoom", "region": [0, 0, 900, 900]}),
        (AnthropicTranslator, {"name": "bash", "input": {"command": "ls"}}),
        (OpenAITranslator, {"type": "click", **XY, "button": "back"}),
        (OpenAITranslator, {"type": "click", **XY, "keys": ["SHIFT"]}),
        (OpenAITranslator, {"type": "computer_call", "actions": [{"type": "wait"}, 7]}),
        (OpenAITranslator, {"type": "drag", "path": []}),
        (OpenAITranslator, "not JSON"),
    ],
)
def test_what_has_no_equivalent_is_one_invalid_action(translator, call):
    assert [list(action) for action in translator((200, 150)).translate(call)] == [["untranslatable"]]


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
        assert ["out_of_bounds" in block["text"] for block in refused["content"]] == [True]
        use(member("mouse_move", coordinate=[5, 6]))
        use(member("left_mouse_down"))
        use(member("mouse_move", coordinate=[50, 60]))
        use(member("left_mouse_up"))
        assert use(member("cursor_position"))["content"] == [{"type": "text", "text": "X=50,Y=60"}]
        last = use(member("left_click", coordinate=[173, 115]))
        assert (last["tool_use_id"], last["toolset_name"], last["is_error"]) == ("t1", "computer", False)
        assert use(member("screenshot"))["is_error"]
        assert (session.result.status, session.result.steps) == ("success", 4)
        assert session.result.final_state["log"][:2] == ["mousedown 5 6 0", "mouseup 50 60 0"]
    assert len(notes(read_run(tmp_path / "run").episodes[0].trace(), "computer.result")) == 9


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
        with pytest.raises(InputError, match="computer_call"):
            session.computer_use({"type": "message"})


def test_a_class_may_answer_with_anthropics_actions(host, board):
    answers = [member("screenshot"), member("key", text="Return", repeat=2), {"type": "wait"}]
    trace = play(host, board, scripted(*answers), steps=4, action_format="anthropic")
    assert trace.result.final_state["log"] == ["key Enter"] * 2
    assert error_codes(trace) == [[], [], [], ["invalid_action"]]


def test_a_program_may_answer_with_openais_actions(host, board, tmp_path):
    line = computer_call({"type": "scroll", **XY, "scroll_x": 0, "scroll_y": 40}).model_dump_json()
    trace = play(host, board, program(tmp_path, f"print({line!r})"), steps=1, action_format="openai")
    assert trace.result.final_state["log"] == ["wheel 10 20 0 40"]
