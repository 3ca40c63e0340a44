"""Actions reach the game as real events, at the right ticks and places."""

import pytest

from support import WAIT, picture, write_game

KEYS = """<input id=field autofocus><script>var events = [], down = new Set, polled = [];
onkeydown = onkeyup = e => { down[e.type === "keydown" ? "add" : "delete"](e.code);
  events.push([e.type, e.key, e.code, e.keyCode, e.ctrlKey, e.isTrusted]) };
(function poll() { if (down.size) polled.push([...down].join()); requestAnimationFrame(poll) })()</script>"""
MOUSE = """<script>var state = []; for (const type of "mousedown mouseup click dblclick contextmenu wheel".split(" "))
addEventListener(type, e => state.push([type, e.clientX, e.clientY, e.deltaY ?? e.button]))</script>"""


def press(*keys, **fields):
    return {"type": "key", "keys": list(keys), **fields}


@pytest.fixture
def keys_game(tmp_path):
    return lambda top="": write_game(tmp_path, KEYS, "({events, polled, text: field.value})", top=top)


def test_aliases_give_the_right_key_code_and_key_code(host, keys_game):
    state = host.state_after(keys_game(), *map(press, ["Esc", "Return", "Up", "SPACE", "A", "ctrl+s"]))
    assert [event[1:] for event in state["events"] if event[0] == "keydown"] == [
        ["Escape", "Escape", 27, False, True],
        ["Enter", "Enter", 13, False, True],
        ["ArrowUp", "ArrowUp", 38, False, True],
        [" ", "Space", 32, False, True],
        ["a", "KeyA", 65, False, True],
        ["Control", "ControlLeft", 17, True, True],
        ["s", "KeyS", 83, True, True],
    ]


def test_a_chord_is_down_together_for_exactly_its_ticks(host, keys_game):
    state = host.state_after(keys_game(), press("Up", "Left", ticks=2), press("x", ticks=1), WAIT)
    assert state["polled"] == ["ArrowUp,ArrowLeft", "ArrowUp,ArrowLeft", "KeyX"]


def test_typing_and_editing(host, keys_game):
    text = {"type": "type", "text": "Héllo, 世界 😀!"}
    assert host.state_after(keys_game(), text, press("Backspace"))["text"] == "Héllo, 世界 😀"
    assert host.state_after(keys_game(), text, press("ctrl+a"), press("shift", "b"))["text"] == "B"


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (press("Up", "Nonsense"), "unknown_key"),
        ("go left", "invalid_action"),
        (None, "invalid_action"),
        ({"type": "teleport"}, "invalid_action"),
        ({"type": "click", "x": float("nan"), "y": 1}, "invalid_action"),
        ({"type": "click", "x": 200, "y": 1}, "out_of_bounds"),
        ({"type": "control", "name": "up"}, "unknown_control"),
        ({"type": "wait", "ticks": 10**9}, "limit_exceeded"),
        ({"type": "type", "text": "a" * 10**6}, "limit_exceeded"),
        ({"type": "type", "text": "\ud800"}, "invalid_action"),
        ("[" * 10**5, "invalid_action"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_action_sends_nothing_costs_a_step_and_play_goes_on(host, keys_game, answer, code):
    trace = host.play(keys_game(), answer, press("a"))
    refused, played = (record.body for record in trace.stream[2:] if record.source == "gate")
    assert refused["receipt"] == {
        "actionId": "1",
        "accepted": False,
        "endTick": 0,
        "releaseInputsConfirmed": True,
    }
    assert [error["code"] for error in refused["errors"]] == [code]
    assert trace.steps[1].host.state["events"] == []
    assert played["receipt"]["accepted"]
    assert (trace.result.steps, trace.result.invalid_actions) == (2, 1)
    assert all(record.model_dump_json() for record in trace.stream + trace.steps)


def test_allowed_keys_and_actions(host, keys_game):
    game = keys_game('allow_keys = ["up"]\nallow_actions = ["key", "type"]')
    trace = host.play(game, press("Escape"), {"type": "type", "text": "r"}, WAIT, press("ArrowUp"))
    codes = [error.code for step in trace.steps for error in step.host.errors]
    assert codes == ["key_not_allowed", "key_not_allowed", "action_not_allowed"]
    assert len(trace.steps[-1].host.state["events"]) == 2


def test_held_keys_stay_down_until_an_action_leaves_them_out(host, keys_game):
    trace = host.play(keys_game("hold_keys = true"), press("a"), press("a", "b"), press("b"), "nonsense")
    assert [step.host.receipt.release_inputs_confirmed for step in trace.steps[1:]] == [
        False,
        False,
        False,
        True,
    ]
    events = [event[:2] for event in trace.steps[-1].host.state["events"]]
    assert events == [["keydown", "a"], ["keydown", "b"], ["keyup", "a"], ["keyup", "b"]]


@pytest.mark.parametrize(
    ("action", "types", "last"),
    [
        ({"type": "click"}, "mousedown mouseup click", [30, 40, 0]),
        ({"type": "click", "count": 2, "ticks": 1}, "mousedown mouseup click " * 2 + "dblclick", [30, 40, 0]),
        ({"type": "click", "button": "right"}, "mousedown contextmenu mouseup", [30, 40, 2]),
        ({"type": "drag", "toX": 90, "toY": 10}, "mousedown mouseup click", [90, 10, 0]),
        ({"type": "scroll", "dy": 120}, "wheel", [30, 40, 120]),
    ],
)
def test_the_mouse(host, tmp_path, action, types, last):
    events = host.state_after(write_game(tmp_path, MOUSE), {"x": 30, "y": 40, **action})
    assert [event[0] for event in events] == types.split()
    assert events[-1][1:] == last


def test_drag_and_drop(host, tmp_path):
    html = """<style>body { margin: 0 } div { height: 60px }</style><script>var state = null</script>
    <div draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">card</div>
    <div ondragover="event.preventDefault()" ondrop="state = event.dataTransfer.getData('text/plain')"></div>"""
    drag = {"type": "drag", "x": 20, "y": 20, "toX": 20, "toY": 100}
    assert host.state_after(write_game(tmp_path, html), drag) == "card"


def test_an_option_can_be_chosen_from_a_list(host, tmp_path):
    html = '<body style="margin:0"><select id=pick style="width:90px"><option>a<option>b<option>c</select>'
    game = write_game(tmp_path, html, "pick.value")
    show = {"type": "click", "x": 9, "y": 9}
    assert host.state_after(game, show, press("Down"), press("Enter")) == "b"
    assert host.state_after(game, show, press("Down"), press("Escape")) == "a"
    trace = host.play(game, show, {"type": "click", "x": 9, "y": 65})
    assert trace.steps[-1].host.state == "c"
    lit = [picture(trace.frames[step.frame]).getpixel((60, 28)) != (255, 255, 255) for step in trace.steps]
    assert lit == [False, True, False]


@pytest.mark.parametrize("kind", ["date", "color", "file"])
def test_a_field_with_a_pop_up_does_not_block_the_page(host, tmp_path, kind):
    html = f'<body style="margin:0"><input type={kind} style="width:120px" onkeyup="state++"><script>var state = 0'
    actions = [{"type": "click", "x": 112, "y": 9}, press("Space"), press("Enter"), press("a")]
    assert host.state_after(write_game(tmp_path, f"{html}</script>"), *actions) == 3


def test_pointer_lock_gives_movement(host, tmp_path):
    html = """<canvas id=view onclick="this.requestPointerLock()"></canvas><script>var state = 0;
    onmousemove = e => { if (document.pointerLockElement === view) state += e.movementX }</script>"""
    moves = [{"type": "move", "x": x, "y": 20} for x in (50, 90)]
    assert host.state_after(write_game(tmp_path, html), {"type": "click", "x": 20, "y": 20}, *moves) == 70


@pytest.mark.parametrize("top", [30, 700])
def test_a_marker_found_in_a_cropped_screenshot_is_hit(host, tmp_path, top):
    html = f"""<script>var state = false</script>
    <div id=board style="position:absolute;left:50px;top:{top}px;width:100px;height:80px;background:#00f">
    <div onclick="state = true" style="margin:60px 70px;width:3px;height:3px;background:#f00"></div></div>"""
    game = write_game(tmp_path, html, top='crop = "#board"')
    trace = host.play(game)
    shown = picture(trace.frames[trace.steps[0].frame])
    assert list(shown.size) == trace.stream[0].body["viewport"] == [100, 80]
    assert sorted(shown.getcolors()) == [(9, (255, 0, 0)), (7991, (0, 0, 255))]
    assert shown.getpixel((71, 61)) == (255, 0, 0)
    assert host.state_after(game, {"type": "click", "x": 71, "y": 61}) is True
    assert host.state_after(game, {"type": "click", "x": 75, "y": 61}) is False


def test_a_crop_follows_its_element_and_the_wheel_still_turns_a_box(either_host, tmp_path):
    html = """<div id=board style="position:absolute;left:90px;top:70px;width:100px;height:60px;overflow:auto">
    <div style="height:30px;background:#00f"></div><div style="height:200px;background:#f00"></div></div>
    <script>onkeydown = () => { board.style.left = "5px" }</script>"""
    game = write_game(tmp_path, html, "[innerWidth, board.scrollTop]", top='crop = "#board"')
    trace = either_host.play(game, press("a"), {"type": "scroll", "x": 9, "y": 9, "dy": 20})
    blue = [dict(map(reversed, picture(trace.frames[it.frame]).getcolors()))[0, 0, 255] for it in trace.steps]
    assert blue == [3000, 3000, 1000]
    assert trace.steps[-1].host.state == [200, 20]


def test_a_page_is_told_of_a_mouse(host, tmp_path):
    queries = (
        "['hover: hover', 'pointer: fine', 'any-pointer: coarse'].map(it => matchMedia(`(${it})`).matches)"
    )
    assert host.state_after(write_game(tmp_path, "", queries)) == [True, True, False]
