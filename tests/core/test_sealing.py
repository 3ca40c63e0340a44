"""A game's scripts run as they would in a browser, but in a world that the page cannot see."""

import json
import shutil
import subprocess
import sys

import pytest

from gameeval.engine.episode import Episode
from support import REPOSITORY, WAIT, picture, plan_for, write_game

CLICK = {"type": "click", "x": 20, "y": 20}
BUTTON = 'style="position:absolute;left:0;top:0;width:60px;height:60px"'
MARK = "window.oracle = 1; log.push('ran');"
ADD = "const s = document.createElement('script');"
WASM = bytes.fromhex("0061736d010000000105016000017f03020100070501016600000a06010400412a0b")

# Each page ends with `log` equal to ["ran"], and tries to put `oracle` on the window.
WAYS_TO_RUN = {
    "inline": (f"<script>{MARK}</script>", {}),
    "file": ('<script src="a.js"></script>', {"a.js": MARK}),
    "deferred": ('<script defer src="a.js"></script>', {"a.js": MARK}),
    "async": ('<script async crossorigin src="a.js?v=2"></script>', {"a.js": MARK}),
    "module": ('<script type="module" src="a.js"></script>', {"a.js": "import './b.js'", "b.js": MARK}),
    "inline module": ("<script type=module>import './a.js'</script>", {"a.js": MARK}),
    "module that awaits the clock": (
        f"<script type=module>await new Promise(go => setTimeout(go, 50)); {MARK}</script>",
        {},
    ),
    "import map": (
        '<script type="importmap">{"imports": {"lib": "./x/a.js", "more/": "./x/"}}</script>'
        '<script type="module">import "lib"</script>',
        {
            "x/a.js": "import {run} from 'more/b.js'; run()",
            "x/b.js": f"export const run = () => {{ {MARK} }}",
        },
    ),
    "dynamic import": ("<script>setTimeout(() => import('./a.js'), 20)</script>", {"a.js": MARK}),
    "added file": (f"<script>{ADD} s.src = 'a.js'; document.head.append(s)</script>", {"a.js": MARK}),
    "added inline": (f"<script>{ADD} s.text = {json.dumps(MARK)}; document.head.append(s)</script>", {}),
    "added blob": (
        f"<script>{ADD} s.src = URL.createObjectURL(new Blob([{json.dumps(MARK)}])); document.head.append(s)"
        "</script>",
        {},
    ),
    "data address": (f'<script src="data:text/javascript,{MARK}"></script>', {}),
    "document.write": ("<script>document.write('<script src=a.js><\\/script>')</script>", {"a.js": MARK}),
    "fallback for an outside library": (
        '<script src="https://example.invalid/a.js"></script>'
        "<script>window.oracle || document.write('<script src=a.js><\\/script>')</script>",
        {"a.js": MARK},
    ),
    "onload attribute": (f'<body onload="{MARK}">', {}),
    "onclick attribute": (f'<div {BUTTON} onclick="{MARK}"></div>', {}),
    "attribute in later markup": (
        f'<body><script>document.body.innerHTML = `<div {BUTTON} onclick="{MARK}"></div>`</script>',
        {},
    ),
    "javascript link": (f'<a {BUTTON} href="javascript:{MARK} void 0"></a>', {}),
    "string timer": (f"<script>setTimeout({json.dumps(MARK)}, 10)</script>", {}),
    "current script": (
        '<script src="a.js" data-word="ran"></script>',
        {"a.js": "log.push(document.currentScript.dataset.word)"},
    ),
    "custom element": (
        "<x-a></x-a><script>customElements.define('x-a', class extends HTMLElement {"
        f" connectedCallback() {{ {MARK} }} }})</script>",
        {},
    ),
    "WebAssembly": (
        "<script>WebAssembly.instantiateStreaming(fetch('a.wasm'))"
        f".then(it => {{ if (it.instance.exports.f() === 42) {{ {MARK} }} }})</script>",
        {"a.wasm": WASM},
    ),
    "own policy": (
        "<meta http-equiv=Content-Security-Policy content=\"script-src 'self'\"><script src=a.js></script>",
        {"a.js": MARK},
    ),
    "script in SVG": (f"<svg><script>{MARK}</script></svg>", {}),
    "decoys": (
        "<!-- <script>log.push(1)</script> --><textarea><script>log.push(2)</script></textarea>"
        "<template><script>log.push(3)</script></template><script type=x-shader>log.push(4)</script>"
        f"<script nomodule>log.push(5)</script><SCRIPT >{MARK}</SCRIPT >",
        {},
    ),
    "after a script that throws": (
        f"<script>missing()</script><script>(</script><script>{MARK}</script>",
        {},
    ),
    "with altered built-ins": (
        "<script>JSON.stringify = Object.keys = null; Array.prototype.toJSON = () => 1; var Promise, Node = 1,"
        f" Image, Map = 2; setTimeout(() => {{ {MARK} }}, 20)</script>",
        {},
    ),
}


@pytest.mark.parametrize("way", WAYS_TO_RUN)
def test_a_script_runs_sealed(host, tmp_path, way):
    html, files = WAYS_TO_RUN[way]
    game = write_game(tmp_path, f"<!doctype html><script>const log = []</script>{html}", "log", files=files)

    async def play():
        async with Episode(host.chromium, plan_for(game)) as episode:
            await episode.step(CLICK)
            seen = await episode.controller.tab.page.evaluate("[typeof oracle, typeof log]")
            return episode.state, seen, (await episode.finish()).boundary

    assert host.run(play()) == (["ran"], ["undefined", "undefined"], "clean")


def test_scripts_and_events_come_in_the_browsers_order(host, tmp_path):
    html = """<script>var log = [document.readyState];
    document.addEventListener("DOMContentLoaded", () => log.push("ready")); onload = () => log.push("load")</script>
    <script defer src="a.js"></script><script type="module">log.push("module")</script>
    <p></p><script>log.push(document.querySelectorAll("p").length)</script><p></p>"""
    game = write_game(tmp_path, html, "log", files={"a.js": "log.push('deferred')"})
    assert host.state_after(game) == ["loading", 1, "deferred", "module", "ready", "load"]


@pytest.mark.parametrize(
    ("label", "codec", "word"),
    [
        ("iso-8859-1", "cp1252", "café€"),
        ("Shift_JIS", "cp932", "迷路"),
        ("", "cp1252", "é"),
        ("", "utf-16", "é"),
    ],
)
def test_a_page_that_is_not_utf8(host, tmp_path, label, codec, word):
    html = f'<meta charset="{label}"><p>{word}</p><script src="a.js"></script>'
    files = {"a.js": f'var word = "{word}"'.encode(codec)}
    game = write_game(
        tmp_path, html.encode(codec), "[document.querySelector('p').innerText, word]", files=files
    )
    assert host.state_after(game) == [word, word]


def test_an_iframe_with_no_script_is_shown(host, tmp_path):
    files = {"inner.html": '<body style="background:#00f">'}
    trace = host.play(write_game(tmp_path, '<iframe src="inner.html"></iframe>', "1", files=files))
    assert picture(trace.frames[trace.steps[0].frame]).getpixel((50, 50)) == (0, 0, 255)
    assert trace.result.boundary == "clean"


@pytest.mark.parametrize(
    "plant",
    ["window.oracle = 1", "let oracle = 1", "window[Symbol('oracle')] = 1", "Object.prototype.oracle = 1"],
)
def test_a_global_on_the_pages_window_is_a_leak(host, tmp_path, plant):
    async def play():
        async with Episode(host.chromium, plan_for(write_game(tmp_path, "<p>game", "1"))) as episode:
            await episode.controller.tab.connection.send("Runtime.evaluate", expression=plant)
            return await episode.finish()

    result = host.run(play())
    assert result.boundary == "leak"
    assert "oracle" in result.reasons[0]


def test_an_exception_in_the_game_is_logged_and_play_goes_on(host, tmp_path):
    html = "<script>var n = 0; setInterval(() => { n++; throw Error('secret 7') }, 100)</script>"
    trace = host.play(write_game(tmp_path, html, "n"), WAIT, WAIT)
    assert trace.steps[-1].host.state == 2
    assert "secret 7" in trace.steps[1].notes[0].text
    assert "secret" not in str(trace.stream)


@pytest.mark.parametrize(
    "leave",
    [
        f'<a {BUTTON} href="https://example.invalid/"></a>',
        f'<a {BUTTON} href="other.html" target="_blank"></a>',
        f"<form action=other.html method=post><button {BUTTON}></button></form>",
        f"<div {BUTTON} onclick=\"location = 'https://example.invalid/'\"></div>",
        f'<div {BUTTON} onclick="history.back()"></div>',
        f"<div {BUTTON} onclick=\"open('other.html')\"></div>",
        f'<a {BUTTON} href="#end"></a><p id="end" style="margin-top:900px">',
    ],
)
def test_a_click_cannot_leave_the_game(host, tmp_path, leave):
    html = f"<script>var n = 0; setInterval(() => n++, 100)</script>{leave}"
    game = write_game(tmp_path, html, "[n, scrollY]", files={"other.html": "other"})
    assert host.state_after(game, CLICK, WAIT, WAIT) == [3, 0]


def test_keys_and_the_wheel_scroll_boxes_but_not_the_page(host, tmp_path):
    html = """<div id=box style="height:50px;overflow:auto"><p style="height:900px"></div>
    <p style="height:2000px"></p><a href="x">far</a>"""
    keys = [{"type": "key", "keys": [name]} for name in ("Space", "End", "ArrowDown", "Tab", "Tab")]
    wheel = [{"type": "scroll", "x": 50, "y": y, "dy": 40} for y in (20, 120)]
    assert host.state_after(write_game(tmp_path, html, "[box.scrollTop, scrollY]"), *wheel, *keys) == [40, 0]


def test_a_game_that_reloads_is_sealed_again(host, tmp_path):
    html = """<script>var loads = sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1, level = Math.random();
    onkeydown = () => location.reload()</script>"""
    game = write_game(tmp_path, html, "({loads, level})")
    first, again = (host.play(game, {"type": "key", "keys": ["r"]}, WAIT) for _ in range(2))
    states = [step.host.state for step in first.steps]
    assert [state["loads"] for state in states] == [1, 2, 2]
    assert states[0]["level"] != states[1]["level"]
    assert states == [step.host.state for step in again.steps]
    assert (first.result.ticks, first.result.boundary) == (12, "clean")


def test_a_game_that_only_reloads_ends_its_episode(host, tmp_path):
    with pytest.raises(RuntimeError, match="keeps reloading"):
        host.play(write_game(tmp_path, "<script>location.reload()</script>", "1"))


@pytest.mark.parametrize(("dialogs", "answers"), [("accept", [True, "preset"]), ("dismiss", [False, None])])
def test_dialogs_cost_no_time(host, tmp_path, dialogs, answers):
    html = """<script>alert(1); var state; onclick = () => alert(2);
    setTimeout(() => { alert(3); state = [confirm(), prompt("?", "preset"), performance.now()] }, 50)</script>"""
    assert host.state_after(write_game(tmp_path, html, top=f'dialogs = "{dialogs}"'), CLICK) == [*answers, 50]


@pytest.mark.parametrize(
    "store",
    [
        "localStorage.n = 1",
        "document.cookie = 'n=1'",
        "name = 'n'",
        "history.pushState(1, '')",
        "scrollTo(0, 99)",
    ],
)
def test_nothing_carries_over_to_the_next_episode(host, tmp_path, store):
    html = f"""<style>p {{ height: 900px }} p:hover {{ background: red }}</style><p></p>
    <script>var state = [localStorage.length, document.cookie, name, history.state, history.length, scrollY];
    onmousemove = (e) => state.push(e.movementX); onclick = () => {{ {store} }}</script>"""
    game = write_game(tmp_path, html, "[state, scrollY, history.length]")
    first, second = (host.play(game, CLICK) for _ in range(2))
    assert first.steps[0].frame != first.steps[1].frame
    assert first.steps == second.steps


def test_an_edited_file_is_not_served_from_the_cache(host, tmp_path):
    for number in 1, 2:
        game = write_game(tmp_path, '<script src="a.js"></script>', files={"a.js": f"var state = {number}"})
        assert host.state_after(game) == number


PLANTING_RUN = """
from gameeval.engine.controller import Controller
from gameeval.cli import main

async def perform(self, *given, perform=Controller.perform, **named):
    await self.tab.page.evaluate("window.oracle = {chest: [8, 3]}")
    await perform(self, *given, **named)

Controller.perform = perform
main()
"""


def test_a_planted_oracle_fails_the_run(tmp_path):
    game = write_game(tmp_path, "<p>game", "1", task="max_steps = 1")
    command = [sys.executable, "-c", PLANTING_RUN, "run", game, "--agent", "noop", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert [episode["boundary"] for episode in json.loads(done.stdout)["episodes"]] == ["leak"]


def test_2048_is_played_unmodified_and_shows_the_page_none_of_its_globals(host, tmp_path):
    game = shutil.copy(REPOSITORY / "examples" / "2048.toml", tmp_path)
    names = "[typeof GameManager, typeof Grid, typeof Tile, typeof HTMLActuator]"

    async def play():
        async with Episode(host.chromium, plan_for(game)) as episode:
            for name in ["left", "down", "right", "down"] * 3:
                await episode.step({"type": "control", "name": name})
            page = episode.controller.tab.page
            shown = await page.evaluate("document.querySelector('.score-container').firstChild.data")
            inside = await episode.controller.world.call("evaluate", names)
            return episode.state["score"], int(shown), inside, await page.evaluate(names)

    score, shown, inside, outside = host.run(play())
    assert score == shown > 0
    assert (set(inside), set(outside)) == ({"function"}, {"undefined"})


@pytest.mark.parametrize("tag", ["img src", "link rel=stylesheet href"])
def test_a_listener_on_the_document_hears_each_load_and_error_once(host, tmp_path, tag):
    html = f"""<script>var state = []; const hear = (event) => state.push(event.type);
    document.addEventListener("load", hear, true); addEventListener("error", hear, true)</script>
    <{tag}={"a.svg" if "img" in tag else "a.css"}><{tag}=missing>"""
    files = {"a.css": "", "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'}
    assert host.state_after(write_game(tmp_path, html, files=files)) == ["load", "error"]
