"""Which action is read from what a model writes, and what stays invalid."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gameeval import AgentError, AgentSettings
from gameeval.agents.llm.reading.reader import ModelReply, ReplyReader
from gameeval_projections.actions import ACTION_TYPES, parse_action
from gameeval_projections.messages import AgentStart

START = AgentStart(
    instructions="", goal="", controls=["up", "down"], viewport=(640, 480), actions=ACTION_TYPES, step_ticks=6
)
KEY, WAIT = {"type": "key", "keys": ["ArrowUp"]}, {"type": "wait"}
UP, DOWN = ({"type": "control", "name": name} for name in ("up", "down"))
CLICK = {"type": "click", "x": 10, "y": 20}
K, D = json.dumps(KEY), json.dumps(DOWN)
ARGS = '{"keys": ["ArrowUp"]}'


def read(text="", calls=(), **chosen):
    return ReplyReader(START, AgentSettings(**chosen)).read(ModelReply(text, calls, words=text))


def plays(reading, *actions):
    assert not reading.refusal, reading.refusal.reason
    return list(map(parse_action, reading.actions)) == list(map(parse_action, actions))


@pytest.mark.parametrize(
    "text",
    [
        K,
        f"\ufeff{K}",
        f"Not {D}, I think.\n{K}\n",
        f"So:\r\n```json\r\n{json.dumps(KEY, indent=2)}\r\n```",
        f"```json\n{K}\n```\nThat should open the way.",
        f"```\n{K}\n```\nThis moves up instead of down, but I will check the next screenshot.",
        f"{K}\nThis lets me pass the guard.",
        f"Left is not open, so I go up:\n```json\n{K}\n```\nIt will not hit the wall.",
        f"To avoid the wall I will go up:\n{K}",
        f"Up is the only option:\n{K}",
        f"The best option is:\n```json\n{K}\n```\nIt is the only option left.",
        f"I am against the wall:\n{K}",
        f"It looks like a corridor:\n{K}",
        f"I can't go left:\n{K}",
        f"```json\n{K}\n```\nThe cell below is a trap, and going left would lose.",
        f"```json\n{K}\n```\nIf that doesn't work, I will go down instead.",
        f"```json\n{K}\n```\nHowever, I will keep an eye on the guard.",
        f"Maybe up is best:\n{K}",
        f"I tried down last turn and it did not work.\n{K}",
        f"I cannot go left.\n{K}",
        f"I will go up: {K}",
        f"The way is clear. {K}",
        f"My action is `{K}`.",
        f"I could send {D}, but that is a wall. I choose {K}",
        f"**Action:** `{K}`",
        f"Thought: the chest is above.\nAction: {K}",
        f"Action: {K} (towards the chest)",
        f"### Action\n```json\n{K}\n```\nThen I will look around.",
        f"Action: {K}\n```json\n{K}\n```",
        f"Draft:\n{D}\nFinal answer: {K}",
        f"One idea:\n```json\n{D}\n```\nNo.\n<answer>{K}</answer>",
        f"<think>\n{D}\n</think>{K}",
        f"{D}\nNo.</think>\n{K}",
        f"<thinking>{D}</thinking><action>\n```json\n{K}\n```\n</action>",
        f"<|begin_of_box|>{K}<|end_of_box|>",
        f"The answer is $\\boxed{{{K}}}$.",
        f'The map:\n{{"type": "wall", "x": 3}}\nSo:\n{K}',
        f'<tool_call>\n{{"name": "key", "arguments": {ARGS}}}\n</tool_call>',
        f'I press up.<tool_call>{{"name": "key", "arguments": {json.dumps(ARGS)}}}',
        f'{{"name": "key", "parameters": {ARGS}}}',
        f'<|python_tag|>{{"type": "function", "name": "key", "parameters": {ARGS}}}<|eom_id|>',
        f'[TOOL_CALLS][{{"name": "key", "arguments": {ARGS}}}]',
        f"[TOOL_CALLS]key[ARGS]{ARGS}",
        f"<function=key>{ARGS}</function>",
        '<tool_call>\n<function=key>\n<parameter=keys>\n["ArrowUp"]\n</parameter>\n</function>\n</tool_call>',
        '<function_calls><invoke name="key"><parameter name="keys">["ArrowUp"]</parameter></invoke>',
        '<tool_call>key\n<arg_key>keys</arg_key>\n<arg_value>["ArrowUp"]</arg_value>\n</tool_call>',
        f"<|tool_call_begin|>functions.key:0<|tool_call_argument_begin|>{ARGS}<|tool_call_end|>",
        f"<|channel|>commentary to=functions.key <|constrain|>json<|message|>{ARGS}<|call|>",
        f"Action: key\nAction Input: {ARGS}",
        f'{{"tool_calls": [{{"id": "1", "type": "function", "function": {{"name": "key", "arguments": {ARGS}}}}}]}}',
        f"key({ARGS})",
        "```tool_code\nkey(keys=['ArrowUp'])\n```",
        "[key(keys=['ArrowUp'])]",
        "{'type': 'key', 'keys': ['ArrowUp'], 'ticks': None,}",
        '{type: "key", keys: ["ArrowUp"]}',
        f"[{K}]",
        f"{K} // The door is north.",
        f"Action: {K}. This moves me up.",
        f'{{"state": "In a hall.", "next_goal": "Leave.", "action": [{K}]}}',
        '{"type": "key", "keys": ["ArrowUp"], "chain_of_thought": "North."}',
        '{"type": "key", "keys": ["ArrowUp"], "x": null, "y": null, "button": "left"}',
        '{"reasoning": "I will not go {down}.", "type": "key", "keys": ["ArrowUp"]}',
        f'{{"thought": {json.dumps("not " + D)}, "action": {K}}}',
        '{"action": "key", "keys": "ArrowUp"}',
        '{"type": "KEY", "key": "up"}',
        f'{{"key": {ARGS}}}',
        f"<notebook>{D} is a wall.</notebook>\n{K}",
    ],
)
def test_an_action_that_is_clearly_the_answer_is_played(text):
    assert plays(read(text), KEY)


@pytest.mark.parametrize(
    ("text", "action"),
    [
        (" Up.", UP),
        ("**up**", UP),
        ("Going down is blocked.\n\nup", UP),
        ("Down is a wall.\nAction: UP", UP),
        ("Action: up (towards the chest)", UP),
        ('{"name": "control", "arguments": {"name": "up"}}', UP),
        ("<answer>up</answer>", UP),
        ("So \\boxed{\\text{up}}", UP),
        ('{"reasoning": "Not down.", "action": "up"}', UP),
        ('{"type": "up", "ticks": 3}', UP | {"ticks": 3}),
        ('control("Up")', UP),
        ("Action: wait", WAIT),
        ("click(10, 20)", CLICK),
        ('{"type": "click", "coordinate": [10, 20]}', CLICK),
        ('{"type": "click", "x": [10, 20]}', CLICK),
        (
            '{"type": "drag", "x": 1, "y": 2, "to_x": 3, "toY": 4}',
            {"type": "drag", "x": 1, "y": 2, "toX": 3, "toY": 4},
        ),
    ],
)
def test_other_actions_are_read_as_they_were_meant(text, action):
    assert plays(read(text), action)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I will not go up",
        "I could go up or down.",
        "Options:\n- up\n- down",
        "up\ndown",
        "Up?",
        "Action: up or down",
        "Action: up is not possible",
        "Previous action: up",
        f"<think>Perhaps\n{K}",
        f"<think>{K}</think>",
        f"<think>{K}</think>I need another look.",
        f"I would never play {K}",
        f"I could send {K} here, but I am not sure, so let me look again.",
        f"I could send {K}",
        f"Should I play {K}?",
        f"If the door were open, I would send: {K}",
        f"Last turn I played {K}.",
        f"Last turn I played:\n```json\n{K}\n```",
        f"Do not play this:\n```json\n{K}\n```",
        f"Here is what I would do if the door were open:\n```json\n{K}\n```",
        f"```json\n{K}\n```\nThat is what I would send if I were sure.",
        f"```json\n{K}\n```\nShould I play it?",
        f"I decided against:\n{K}",
        f"Wrong: {K}",
        f"I will not go up:\n{K}",
        f"```json\n{K}\n```\nBut that won't work.",
        f"```json\n{K}\n```\nHowever, going down is safer.",
        f"```json\n{K}\n```\nThat is just one option.",
        f'{{"action": {K}, "execute": false}}',
        "Up. That is where the trap is, so I need another way.",
        f"I won't send:\n{K}",
        f"An action looks like this:\n```json\n{K}\n```\nWhat should I do?",
        f"For example:\n{K}",
        f"One option is:\n```json\n{K}\n```",
        f"I might try\n```json\n{K}\n```\nafter I have seen more.",
        f"{K}\nNo, that would lose.",
        f"{K} would lose.",
        f"{K}\nis what I played before.",
        f"```json\n{K}\n```\nThat would be a mistake.",
        f"```json\n{K}\n```\nActually, I should go down.",
        f"```json\n{K}\n```\nI will go down instead.",
        f"```json\n{K}\n```\nI am not going to play that.",
        f"```json\n{K}\n```\nOr rather {D}",
        f"<answer>{K}</answer> Wait, that is wrong.",
        f"Do not answer <answer>{K}</answer>",
        f"Either\n{K}\nor\n{D}",
        f"```json\n{K}\n```\nand then\n```json\n{D}\n```",
        f"<answer>{K}</answer><answer>{D}</answer>",
        f"Action: {K}\nAction: {D}",
        f"{K}\n{K}",
        f"[{K}, {D}]",
        f'{K}\n\nBetter:\n{{"type": "click", "x": 1,',
        f'{K}\nThen again:\n{{"type": "fly"}}',
        f'{{"rejected": {K}}}',
        f'{{"action": {K}, "alternative": {D}}}',
        f"<notebook>{K}</notebook>",
        f"<notebook>Next:\n{K}",
        '{"type": "wait"',
        '{"type": ["wait"]}',
        '{"type": "key", "keys": ["a"], "keys": ["b"]}',
        '{"type": "click", "x": 1}',
        '{"type": "click", "x": 1, "y": 2, "path": [[3, 4]]}',
        '{"type": "wait", "seconds": 3}',
        "wait(3)",
        "click(x=5 + 5, y=20)",
        "key(keys=[__import__('os').getcwd()])",
        pytest.param('{"a":' * 50_000, id="deep"),
        pytest.param('{"\n' * 100_000, id="long"),
        pytest.param("up " * 100_000, id="words"),
        pytest.param("click(" * 100_000, id="calls"),
        pytest.param("<function=key>" * 20_000, id="elements"),
    ],
)
def test_a_move_that_is_not_clearly_the_answer_stays_invalid(text):
    reading = read(text)
    assert not reading.actions
    assert reading.refusal.reason.endswith((".", '">.'))


@pytest.mark.parametrize(
    ("call", "action"),
    [
        (("key", {"keys": '["ArrowUp"]'}), KEY),
        (("key", json.dumps(ARGS)), KEY),
        (("functions.key", {"keys": "ArrowUp", "ticks": None, "reasoning": "Up."}), KEY),
        (("wait", ""), WAIT),
        (("up", {}), UP),
        (("click", {"x": "10", "y": "20", "notebook": "Seen."}), CLICK),
    ],
)
def test_a_tool_call_outranks_the_text_beside_it(call, action):
    assert plays(read(f"Not this:\n{D}", [call]), action)


@pytest.mark.parametrize(
    ("calls", "reason"),
    [
        ([("click", '{"x": 1,')], "not one JSON object"),
        ([("click", "[1, 2]")], "not one JSON object"),
        ([("wait", {"type": "control", "name": "up"})], "contradict"),
        ([("fly", {})], '"fly" is not an action'),
        ([("click", {"x": 1, "y": 2, "force": 9})], 'with "force"'),
        ([("click", {"x": "left", "y": 2})], '"x": <number>'),
        ([("wait", {}), ("wait", {})], "It has 2 actions"),
    ],
)
def test_a_refusal_says_why_in_plain_words(calls, reason):
    assert reason in read(calls=calls).refusal.reason


@pytest.mark.parametrize(
    "text",
    [
        f"{K}\n{D}",
        f"```json\n[{K}, {D}]\n```",
        f"Action: {K}\nAction: {D}",
        f'{{"reasoning": "Two.", "actions": [{K}, {D}]}}',
        f"<tool_call>{K}</tool_call>\n<tool_call>{D}</tool_call>",
    ],
)
def test_several_actions_are_played_only_up_to_the_limit(text):
    assert plays(read(text, actions_per_reply=2), KEY, DOWN)
    assert read(text).refusal
    assert read(f"Either\n{K}\nor\n{D}", actions_per_reply=2).refusal


def qwen(**arguments):
    return f"Action: Do it.\n<tool_call>\n{json.dumps({'name': 'computer_use', 'arguments': arguments})}\n</tool_call>"


def code(source):
    return f"I see it.\n```python\nimport pyautogui\n{source}\n```"


DRAG = {"type": "drag", "x": 10, "y": 20, "toX": 30, "toY": 40}
SCROLL = {"type": "scroll", "x": 10, "y": 20}
COPY = {"type": "key", "keys": ["Control", "c"]}


@pytest.mark.parametrize(
    ("syntax", "text", "action"),
    [
        (
            "ui-tars",
            "Thought: I could click(point='1 1').\nAction: click(point='<point>10 20</point>')",
            CLICK,
        ),
        ("ui-tars", "Action: click(start_box='<|box_start|>(10,20)<|box_end|>')", CLICK),
        ("ui-tars", "Action: left_double(start_box='[0, 10, 20, 30]')", CLICK | {"count": 2}),
        ("ui-tars", "Action: right_single(start_box='(10,20)')", CLICK | {"button": "right"}),
        ("ui-tars", "Action: drag(start_box='(10,20)', end_box='(30,40)')", DRAG),
        ("ui-tars", "Action: hotkey(key='ctrl c')", COPY),
        ("ui-tars", "Action: type(content='it\\'s (so)\\n')", {"type": "type", "text": "it's (so)\n"}),
        ("ui-tars", "Action: scroll(point='<point>10 20</point>', direction='up')", SCROLL | {"dy": -500}),
        ("ui-tars", "Action: wait()", WAIT),
        ("ui-tars", "Action: finished(content='Done.')", None),
        ("ui-tars", "Action: click(point='<point>x y</point>')", None),
        ("ui-tars", "Thought: click(point='10 20') would lose.", None),
        ("qwen", qwen(action="left_click", coordinate=[10, 20]), CLICK),
        ("qwen", qwen(action="triple_click", coordinate=[10, 20]), CLICK | {"count": 3}),
        ("qwen", qwen(action="key", keys=["ctrl", "c"]), COPY),
        ("qwen", qwen(action="type", text="hi"), {"type": "type", "text": "hi"}),
        ("qwen", qwen(action="scroll", pixels=-70, coordinate=[10, 20]), SCROLL | {"dy": 70}),
        ("qwen", qwen(action="wait", time=0.5), WAIT | {"ticks": 30}),
        ("qwen", qwen(action="left_click"), None),
        ("qwen", qwen(action="terminate", status="success"), None),
        ("pyautogui", code("pyautogui.click(10, 20)"), CLICK),
        ("pyautogui", "Action: pyautogui.click(x=10, y=20, clicks=2)", CLICK | {"count": 2}),
        (
            "pyautogui",
            code("# Aim.\npyautogui.moveTo(10, 20)\npyautogui.rightClick()"),
            CLICK | {"button": "right"},
        ),
        ("pyautogui", code("pyautogui.moveTo(10, 20); pyautogui.dragTo(30, 40, 0.5)"), DRAG | {"ticks": 30}),
        ("pyautogui", "pyautogui.press('up')", KEY),
        ("pyautogui", code("pyautogui.hotkey('ctrl', 'c')"), COPY),
        (
            "pyautogui",
            code("pyautogui.keyDown('up')\ntime.sleep(1)\npyautogui.keyUp('up')"),
            KEY | {"ticks": 60},
        ),
        ("pyautogui", code("pyautogui.write('hi', interval=0.1)"), {"type": "type", "text": "hi"}),
        ("pyautogui", code("pyautogui.scroll(-3, x=10, y=20)"), SCROLL | {"dy": 300}),
        ("pyautogui", "```WAIT```", WAIT),
        ("pyautogui", "```DONE```", None),
        ("pyautogui", code("pyautogui.press('up', presses=2)"), None),
        ("pyautogui", code("for _ in range(3):\n    pyautogui.press('up')"), None),
        ("pyautogui", "for _ in range(3):\n    pyautogui.press('up')", None),
        ("pyautogui", code("pyautogui.press(open('/no/such/file').read())"), None),
        ("pyautogui", code("os.remove('x')\npyautogui.press('up')"), None),
        ("pyautogui", "I would not call pyautogui.press('up') here.", None),
    ],
)
def test_a_native_syntax_is_played_as_given_or_refused(syntax, text, action):
    reading = read(text, reply=syntax)
    assert plays(reading, action) if action else reading.refusal


SHIFT = {"keys": ["Shift"]}
STROKE = "pyautogui.mouseDown(10, 20)\npyautogui.moveTo(5, 6)\npyautogui.moveTo(30, 40)\npyautogui.mouseUp()"


@pytest.mark.parametrize(
    ("syntax", "text", "action"),
    [
        ("text", json.dumps(CLICK | SHIFT), CLICK | SHIFT),
        ("text", json.dumps(DRAG | {"path": [[5, 6]]}), DRAG | {"path": [[5, 6]]}),
        ("text", '{"type": "drag", "path": [[10, 20], [30, 40]]}', DRAG),
        ("text", "key_down(keys='Shift')", {"type": "key_down"} | SHIFT),
        ("text", "mouse_up(10, 20)", CLICK | {"type": "mouse_up"}),
        ("ui-tars", "Action: release(key='shift')", {"type": "key_up"} | SHIFT),
        ("ui-tars", "Action: mouse_down(point='<point>10 20</point>')", CLICK | {"type": "mouse_down"}),
        ("qwen", qwen(action="left_click", coordinate=[10, 20], text="shift"), CLICK | SHIFT),
        ("qwen", qwen(action="key_down", keys=["shift"]), {"type": "key_down"} | SHIFT),
        ("qwen", qwen(action="left_mouse_down", coordinate=[10, 20]), CLICK | {"type": "mouse_down"}),
        ("pyautogui", code("pyautogui.keyDown('shift')"), {"type": "key_down"} | SHIFT),
        ("pyautogui", code("pyautogui.mouseUp(10, 20)"), CLICK | {"type": "mouse_up"}),
        ("pyautogui", code(STROKE), DRAG | {"path": [[5, 6]]}),
        (
            "pyautogui",
            code("pyautogui.keyDown('shift')\npyautogui.click(10, 20)\npyautogui.keyUp('shift')"),
            CLICK | SHIFT,
        ),
        (
            "pyautogui",
            code("pyautogui.mouseDown(10, 20)\ntime.sleep(1)\npyautogui.mouseUp()"),
            DRAG | {"toX": 10, "toY": 20, "ticks": 60},
        ),
    ],
)
def test_held_input_and_paths_are_played_except_by_earlier_scaffolds(syntax, text, action):
    assert plays(read(text, reply=syntax), action)
    assert read(text, reply=syntax, scaffold=2).refusal


def test_a_call_with_no_point_acts_where_the_pointer_was_left():
    reader = ReplyReader(START, AgentSettings(reply="qwen"))
    reader.played({"type": "move", "x": 10, "y": 20})
    assert plays(reader.read(ModelReply(qwen(action="left_click_drag", coordinate=[30, 40]))), DRAG)


def test_the_users_parser_replaces_ours(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def parse(reply):\n"
        "    if reply == 'huh': raise ValueError('no arrow')\n"
        "    return {'^': {'type': 'control', 'name': 'up'}, 'odd': 7}.get(reply) if reply else 1 / 0\n"
    )
    parser = f"{tmp_path / 'mine.py'}:parse"
    assert plays(read("^", parser=parser), UP)
    assert read(K, parser=parser).refusal
    refusal = read("huh", parser=parser).refusal
    assert (refusal.detail, "arrow" in refusal.reason) == ("no arrow", False)
    for reply, complaint in ("", "ZeroDivisionError"), ("odd", "not an action"):
        with pytest.raises(AgentError, match=complaint):
            read(reply, parser=parser)


def test_the_first_scaffold_keeps_its_own_parser():
    assert plays(read(f"So:\n{K}", scaffold=1), KEY)
    assert read(f"<answer>{K}</answer>", scaffold=1).refusal


PIECES = [K, ARGS, *"{}[]()'\"\n,:\0\ud83d", "```", "<answer>", "Action:", "up", "click(", "key", "1e999", "9" * 5000,
          '"type"', '"action"', '"name"', '"notebook"', "null", "[]", "pyautogui.", "keyDown(", "keyUp(", "mouseDown(", "mouseUp(",
          "press(", "scroll(", "x=",
          "computer_use", "<function=key>", "</function>", "**", "1", "point=", "time.sleep("]  # fmt: skip


@settings(max_examples=500, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["text", "ui-tars", "qwen", "pyautogui"])
)
def test_any_text_gives_actions_or_a_reason(pieces, syntax):
    reading = read("".join(pieces), reply=syntax)
    assert bool(reading.actions) != bool(reading.refusal)
