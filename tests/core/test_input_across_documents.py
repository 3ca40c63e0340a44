"""Input reaches a game's frames and its later pages as it does its first page."""

import pytest

from support import WAIT, write_game

INNER = """<style>body { margin: 0 } body > * { position: absolute; width: 60px; height: 40px }</style>
<div id=card draggable=true>card</div><div id=pile style="left: 130px"></div>
<input id=field value=word style="top: 50px"><script>var log = [];
for (const type of "keydown keyup mousedown mouseup click touchstart touchmove touchend dragend".split(" "))
  addEventListener(type, e => log.push(type + (e.shiftKey ? "+shift" : "") + (e.repeat ? " again" : "")));
onmousemove = e => e.buttons && log.push(`${e.clientX},${e.clientY}`);
card.ondragstart = e => e.dataTransfer.setData("game/card", "seven");
pile.ondragover = () => false;
pile.ondrop = e => { log.push(e.dataTransfer.getData("game/card")); return false }</script>"""
WRAPPER = """<body style="margin: 0"><iframe id=frame src=inner.html style="border: 0; width: 200px; height: 110px;
display: block"></iframe><input id=own><span draggable=true style="position: absolute; left: 0; top: 135px"
ondragstart="event.dataTransfer.setData('game/card', 'ace')">a card</span>"""
LINK = "<script>onkeydown = e => { if (e.key === 'F2') location = 'inner.html' }</script>"
AT, FIELD = {"x": 100, "y": 90}, {"type": "click", "x": 30, "y": 70}
SHIFT = {"keys": ["Shift"]}
DEAL = {"type": "drag", "x": 20, "y": 10, "toX": 150, "toY": 20}


def press(*chords):
    return [{"type": "key", "keys": [chord]} for chord in chords]


@pytest.fixture(params=["frame", "later page"])
def heard(request, host, tmp_path):
    """Gives what the inner page has logged."""

    def heard(*actions, top=""):
        if request.param == "frame":
            html, state, before = WRAPPER, "frames[0].log", []
        else:
            html, state, before = LINK, "globalThis.log ?? []", press("F2")
        game = write_game(tmp_path, html, state, top=top, files={"inner.html": INNER})
        steps = host.play(game, *before, *actions).steps
        return steps[-1].host.state[len(steps[len(before)].host.state) :]

    return heard


def test_held_input_and_key_repeat(heard):
    actions = [
        {"type": "mouse_down", **AT},
        {"type": "key_down", **SHIFT},
        {"type": "move", "x": 110, "y": 95},
    ]
    actions += [{"type": "key", "keys": ["a"], "ticks": 32}, {"type": "mouse_up", "x": 110, "y": 95}]
    assert heard(*actions, top="key_repeat = true") == [
        *("mousedown", "keydown+shift", "110,95"),
        *("keydown+shift", "keydown+shift again", "keyup+shift", "mouseup+shift", "click+shift"),
    ]


def test_a_path(heard):
    drag = {"type": "drag", "path": [[100, 90], [150, 90], [150, 70], [100, 70]], "ticks": 1}
    assert heard(drag) == ["mousedown", "150,90", "150,70", "100,70", "mouseup", "click"]


def test_drag_and_drop(heard):
    assert heard(DEAL)[-2:] == ["seven", "dragend"]


def test_touch(heard):
    swipe = {"type": "drag", **AT, "toX": 160, "toY": 90, "ticks": 4}
    assert heard({"type": "click", **AT}, swipe, top="touch = true") == [
        *("touchstart", "touchend", "mousedown", "mouseup", "click"),
        *("touchstart", "touchmove", "touchmove", "touchend"),
    ]


def test_a_card_is_dropped_into_a_frame(host, tmp_path):
    game = write_game(tmp_path, WRAPPER, "frames[0].log", files={"inner.html": INNER})
    assert host.state_after(game, DEAL | {"y": 142}) == ["ace"]


def test_the_clipboard_is_shared_with_a_frame_and_outlasts_it(host, tmp_path):
    html = f"{WRAPPER}<script>own.onfocus = () => frame.remove()</script>"
    game = write_game(tmp_path, html, "own.value", files={"inner.html": INNER})
    paste = [{"type": "click", "x": 30, "y": 120}, *press("ctrl+v")]
    assert host.state_after(game, FIELD, *press("ctrl+a", "ctrl+c"), *paste) == "word"
    assert host.state_after(game, *paste) == ""


def test_the_clipboard_goes_on_to_the_next_page(host, tmp_path):
    html = f"<input value=pass autofocus>{LINK}"
    game = write_game(tmp_path, html, "globalThis.field?.value ?? ''", files={"inner.html": INNER})
    actions = [*press("ctrl+a", "ctrl+c", "F2"), FIELD, *press("ctrl+a", "ctrl+v")]
    assert host.state_after(game, *actions) == "pass"


def test_what_is_held_stays_down_on_the_next_page(host, tmp_path):
    game = write_game(tmp_path, LINK, "globalThis.log ?? []", files={"inner.html": INNER})
    actions = [{"type": "key_down", **SHIFT}, {"type": "mouse_down", **AT}, *press("F2"), WAIT]
    actions += [{"type": "mouse_up", "x": 110, "y": 95}, {"type": "key_up", **SHIFT}]
    assert host.state_after(game, *actions) == ["keyup+shift", "110,95", "mouseup+shift", "keyup"]
