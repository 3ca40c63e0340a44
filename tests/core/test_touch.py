"""With `touch`, the page has a touch screen and pointer actions are touches."""

import pytest

from gameeval.engine.rollout import Rollout, in_turn
from gameeval_projections.errors import InputError
from support import WAIT, plan_for, write_game

PAD = """<style>body { margin: 0 }</style><div id=pad style="height: 150px">Some words to select</div>
<script>var state = []; for (const type of `pointerdown pointerup pointercancel touchstart touchmove touchend
touchcancel mousedown mouseup click dblclick contextmenu`.split(/\\s/)) addEventListener(type, e => {
  const {clientX, clientY} = e.changedTouches?.[0] ?? e;
  state.push([type, clientX, clientY, e.pointerType ?? e.touches?.length ?? null, e.isTrusted]) }, true)</script>"""
AT = {"x": 30, "y": 10}
TAP, DOWN, UP = ({"type": kind, **AT} for kind in ("click", "mouse_down", "mouse_up"))
TOUCHED = ["pointerdown", "touchstart", "pointerup", "touchend"]
TAPPED = [*TOUCHED, "mousedown", "mouseup", "click"]


@pytest.fixture
def game(tmp_path):
    return lambda html=PAD, state="state", top="": write_game(
        tmp_path, html, state, top=f"touch = true\n{top}"
    )


def types(events):
    return [event[0] for event in events]


def test_the_page_is_told_of_a_touch_screen(host, game):
    told = """[navigator.maxTouchPoints > 0, "ontouchstart" in window,
    ...["pointer: coarse", "hover: none"].map(it => matchMedia(`(${it})`).matches)]"""
    assert [host.state_after(game("", told), TAP) for _ in range(2)] == [[True] * 4] * 2


def test_a_tap_is_as_in_a_plain_browser(either_host, game, browser):
    manifest = game()
    with browser.new_context(has_touch=True) as context:
        page = context.new_page()
        page.goto(manifest.with_name("index.html").as_uri())
        page.touchscreen.tap(**AT)
        page.wait_for_function("state.at(-1)?.[0] === 'click'")
        assert either_host.state_after(manifest, TAP) == page.evaluate("state")


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        ("pad.ontouchstart = () => false", TOUCHED),
        ("pad.ontouchend = e => e.preventDefault()", TOUCHED),
        ("pad.ontouchstart = e => { e.stopImmediatePropagation(); e.preventDefault() }", TOUCHED),
        ("pad.onpointerdown = e => e.preventDefault()", [*TOUCHED, "click"]),
        ("pad.ontouchstart = e => e.stopPropagation()", TAPPED),
        ("pad.ontouchstart = e => e.stopImmediatePropagation()", TAPPED),
        ("addEventListener('touchstart', e => e.stopPropagation(), true)", TAPPED),
        # On the document a listener is passive.
        ("document.ontouchstart = e => { e.preventDefault(); e.stopImmediatePropagation() }", TAPPED),
    ],
)
def test_a_game_decides_whether_a_tap_clicks(host, game, script, heard):
    assert types(host.state_after(game(f"{PAD}<script>{script}</script>"), TAP, WAIT)) == heard


def test_only_game_time_tells_a_tap_from_a_long_press(host, game):
    rollout = Rollout()
    host.run(rollout.play(host.chromium, plan_for(game()), in_turn([DOWN, UP], pauses=[0, 1.5])))
    assert types(rollout.steps[-1].host.state) == TAPPED
    assert types(host.state_after(game(), DOWN | {"ticks": 90}, UP)) == TOUCHED
    assert types(host.state_after(game(), TAP, TAP)) == TAPPED * 2
    assert types(host.state_after(game(), TAP | {"count": 2})) == [*TAPPED * 2, "dblclick"]


def test_a_drag_is_a_swipe(either_host, game):
    events = either_host.state_after(game(), {"type": "drag", **AT, "toX": 70, "toY": 90})
    assert types(events) == [*TOUCHED[:2], *["touchmove"] * 4, *TOUCHED[2:]]
    assert [event[1:3] for event in events[2:6]] == [[40, 30], [50, 50], [60, 70], [70, 90]]


def test_a_second_finger_taps_while_the_first_is_held(host, game):
    actions = [DOWN, {"type": "click", "x": 150, "y": 100}, {"type": "move", "x": 60, "y": 10}, UP]
    events = [event[:4] for event in host.state_after(game(), *actions) if not event[0].startswith("pointer")]
    assert events == [
        ["touchstart", 30, 10, 1],
        ["touchstart", 150, 100, 2],
        ["touchend", 150, 100, 1],
        ["touchmove", 60, 10, 1],
        ["touchmove", 30, 10, 1],
        ["touchend", 30, 10, 0],
    ]


@pytest.mark.parametrize(("style", "scrolled"), [("", 80), ("touch-action: none", 0)])
def test_a_swipe_scrolls_a_box_with_no_fling(host, game, style, scrolled):
    html = f'<div id=box style="height: 130px; overflow: auto; {style}"><p style="height: 900px"></div>'
    swipe = {"type": "drag", "x": 30, "y": 120, "toX": 30, "toY": 40}
    assert host.state_after(game(html, "box.scrollTop"), swipe, WAIT | {"ticks": 60}) == scrolled


def test_fields_take_taps_and_swipes(host, game):
    html = """<body style="margin: 0"><input id=text style="display: block; height: 30px">
    <input id=slider type=range value=0 style="width: 100px; height: 30px; margin: 0">"""
    actions = [TAP, {"type": "type", "text": "hi"}, {"type": "drag", "x": 5, "y": 50, "toX": 150, "toY": 50}]
    assert host.state_after(game(html, "[text.value, slider.value]"), *actions) == ["hi", "100"]


def test_a_finger_does_not_outlive_its_page(host, game):
    manifest = game(PAD + "<script>onkeydown = () => location.reload()</script>")
    actions = [DOWN, {"type": "key", "keys": ["r"]}, {"type": "move", "x": 90, "y": 90}, UP, TAP]
    assert types(host.state_after(manifest, *actions)) == TAPPED


def test_episodes_in_one_tab_hear_the_same_touches(host, game):
    html = """<script>var state = []; for (const type of ["pointerdown", "pointerup", "touchstart", "click"])
    addEventListener(type, e => state.push([e.pointerId, e.changedTouches?.[0].identifier, e.timeStamp]))</script>"""
    manifest = game(html)
    assert host.state_after(manifest, TAP, TAP) == host.state_after(manifest, TAP, TAP)


def test_a_finger_cannot_hover(host, game):
    move = {"type": "move", **AT}
    steps = host.play(game(), move, DOWN, move).steps[1:]
    assert [[error.code for error in step.host.errors] for step in steps] == [["action_not_allowed"], [], []]
    with pytest.raises(InputError, match=r"setup\[0\]: a touch screen has no wheel"):
        host.play(game(top='setup = [{ type = "scroll", x = 1, y = 1 }]'))
