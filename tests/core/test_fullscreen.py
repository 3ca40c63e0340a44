"""An element in full screen fills the screenshot, and the game hears of it as it would in a browser."""

import pytest

from support import WAIT, picture, write_game

CLICK = {"type": "click", "x": 5, "y": 5}
ESCAPE = {"type": "key", "keys": ["Escape"]}
RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 128, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)
PAGE = """<!doctype html><style>body { margin: 0 } #box { width: 20px; height: 20px; background: red }
#box:fullscreen { background: green } :root:-webkit-full-screen { background: blue }</style>
<div style="transform: scale(1); overflow: hidden; width: 50px"><div id=box></div></div>
<canvas id=square width=10 height=10></canvas><p style="position: fixed; right: 0; z-index: 9">over</p>
<script>var state = [];
const note = (text) => state.push(text), shown = () => document.fullscreenElement?.localName ?? "nothing";
for (const type of ["fullscreenchange", "webkitfullscreenchange", "fullscreenerror", "keydown", "toggle"])
  document.addEventListener(type, () => note(`${type} ${shown()}`), true);
square.getContext("2d").fillStyle = "red"; square.getContext("2d").fillRect(0, 0, 10, 10);
"""


def play(host, folder, script, *actions):
    trace = host.play(write_game(folder, f"{PAGE}{script}</script>"), *actions)
    return trace.steps[-1].host.state, [picture(trace.frames[step.frame]) for step in trace.steps]


def colors(screen):
    return {color for _, color in screen.getcolors(10**6)}


def test_an_element_fills_the_screen_until_escape(either_host, tmp_path):
    script = "onclick = () => box.requestFullscreen().then(() => note(box.matches(':fullscreen')))"
    log, (before, full, after, _) = play(either_host, tmp_path, script, CLICK, ESCAPE, ESCAPE)
    assert log == ["fullscreenchange div", True, "fullscreenchange nothing", "keydown nothing"]
    assert colors(full) == {GREEN}
    assert after.tobytes() == before.tobytes()


def test_a_canvas_keeps_its_shape_on_black(host, tmp_path):
    log, (_, full) = play(host, tmp_path, "onclick = () => square.webkitRequestFullScreen()", CLICK)
    assert log == ["webkitfullscreenchange canvas"]
    assert [full.getpixel((x, 75)) for x in (10, 30, 170, 190)] == [BLACK, RED, RED, BLACK]


def test_exit_goes_back_one_element_at_a_time(host, tmp_path):
    script = """const calls = [() => document.documentElement.requestFullscreen(), () => box.requestFullscreen(),
        ...Array(3).fill(() => document.exitFullscreen())];
        onclick = () => calls.shift()().catch(({name}) => note(name))"""
    log, screens = play(host, tmp_path, script, *[CLICK] * 5)
    assert log == [*(f"fullscreenchange {name}" for name in ("html", "div", "html", "nothing")), "TypeError"]
    assert [screen.getpixel((100, 140)) for screen in screens] == [WHITE, BLUE, GREEN, BLUE, WHITE, WHITE]


@pytest.mark.parametrize(
    ("delay", "first"), [(4900, "fullscreenchange div"), (5100, "fullscreenerror nothing")]
)
def test_a_press_allows_it_for_five_seconds_of_game_time(host, tmp_path, delay, first):
    script = f"onclick = () => setTimeout(() => box.requestFullscreen().catch(() => {{}}), {delay})"
    log, _ = play(host, tmp_path, script, CLICK, {"type": "wait", "ticks": 320})
    assert log == [first]


def test_it_is_refused_with_no_press(host, tmp_path):
    log, _ = play(host, tmp_path, "box.requestFullscreen().catch(({name}) => note(name))", WAIT)
    assert log == ["fullscreenerror nothing", "TypeError"]


def test_removing_the_element_ends_it(host, tmp_path):
    script = "onclick = () => box.requestFullscreen().then(() => box.remove())"
    log, (_, after) = play(host, tmp_path, script, CLICK)
    assert log == ["fullscreenchange div", "fullscreenchange nothing"]
    assert after.getpixel((100, 140)) == WHITE


def test_an_element_of_a_frame_fills_the_page(host, tmp_path):
    html = "<body style='margin: 0'><iframe src=inner.html width=60 height=60 style='border: 0'></iframe>"
    inner = f"{PAGE}onclick = () => box.requestFullscreen(); onresize = () => note(innerWidth)</script>"
    state = "[frames[0].state, document.fullscreenElement?.localName ?? null]"
    trace = host.play(write_game(tmp_path, html, state, files={"inner.html": inner}), CLICK, ESCAPE)
    assert [step.host.state for step in trace.steps[1:]] == [
        [["fullscreenchange div", 200], "iframe"],
        [["fullscreenchange div", 200, "fullscreenchange nothing", 60], None],
    ]
    assert colors(picture(trace.frames[trace.steps[1].frame])) == {GREEN}
