"""Frames of the game's own are sealed and on the clock, and the oracle can read them."""

import pytest

from gameeval.browser.page_log import Unsealable
from gameeval.engine.episode import Episode
from gameeval_projections.errors import GameError
from support import WAIT, picture, plan_for, write_game

pytestmark = pytest.mark.slow
CLICK = {"type": "click", "x": 50, "y": 50}
STYLE = "<style>body { margin: 0 } iframe { border: 0; width: 200px; height: 150px }</style>"
INNER = """<body bgcolor=blue><script src=/in/lib.js></script><script>var ticks = 0, roll = Math.random();
requestAnimationFrame(function count() { ticks++; requestAnimationFrame(count) });
onclick = () => parent.postMessage({at: performance.now()}, "*"); onkeydown = (e) => parent.heard.push(e.key)</script>"""
FILES = {"in/game.html": INNER, "in/lib.js": "var lib = document.currentScript.src"}
MAKE = "const f = document.createElement('iframe');"
WITH_SOURCE = "fetch('in/game.html').then((r) => r.text()).then((html) => {"
WAYS = {
    "markup": "<iframe src=in/game.html></iframe>",
    "lazy": "<iframe loading=lazy src=in/game.html></iframe>",
    "added": f"<script>{MAKE} f.src = 'in/game.html'; document.body.append(f)</script>",
    "address after": f"<script>{MAKE} document.body.append(f); f.contentWindow; f.src = 'in/game.html'</script>",
    "through its window": f"<script>{MAKE} document.body.append(f); f.contentWindow.location = 'in/game.html'</script>",
    "redirected": "<iframe src=in/first.html></iframe>",
    "srcdoc": f"<script>{WITH_SOURCE} {MAKE} f.srcdoc = html; document.body.append(f) }})</script>",
    "blob": f"<script>{WITH_SOURCE} {MAKE} f.src = URL.createObjectURL(new Blob([html.replace('/in', origin + '/in')], {{type: 'text/html'}})); document.body.append(f) }})</script>",
    "written": f"<script>{WITH_SOURCE} {MAKE} const d = document.body.appendChild(f).contentDocument; d.open(); d.write(html); d.close() }})</script>",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_frame_is_sealed_clocked_and_readable(host, tmp_path, way):
    html = f"""{STYLE}<body><script>var heard = [], loads = 0; document.addEventListener("load", (e) => e.target.contentWindow?.lib && loads++, true);
    onmessage = (e) => heard.push([e.data.at, e.data instanceof Object, e.source === frames[0], e.origin])</script>{WAYS[way]}"""
    state = "({heard, loads, ticks: frames[0].ticks, roll: frames[0].roll, lib: frames[0].lib})"
    files = FILES | {"in/first.html": "<script>location.replace('game.html')</script>"}
    game = write_game(tmp_path, html, state, files=files)
    first, again = (host.play(game, WAIT, CLICK, {"type": "key", "keys": ["k"]}) for _ in range(2))
    seen = first.steps[-1].host.state
    assert seen["heard"] == [[pytest.approx(7000 / 60), True, True, "http://game.localhost"], "k"]
    assert (seen["loads"], seen["ticks"], seen["lib"]) == (1, 19, "http://game.localhost/in/lib.js")
    assert picture(first.frames[first.steps[0].frame]).getpixel((50, 50)) == (0, 0, 255)
    assert first.steps == again.steps
    assert (first.result.boundary, first.steps[0].notes) == ("clean", [])


def test_the_pages_own_world_sees_nothing_of_a_frame_and_a_global_there_is_a_leak(host, tmp_path):
    game = write_game(tmp_path, WAYS["markup"], "frames[0].ticks", files=FILES)

    async def play(plant):
        async with Episode(host.chromium, plan_for(game)) as episode:
            frame = episode.controller.tab.page.frames[1]
            assert await frame.evaluate("[typeof ticks, typeof lib]") == ["undefined"] * 2
            await frame.evaluate(f"void setTimeout({plant!r})")
            await frame.evaluate("new Promise((done) => setTimeout(done))")
            return await episode.finish()

    assert host.run(play("")).boundary == "clean"
    for plant in "window.oracle = 1", "let oracle = 1":
        result = host.run(play(plant))
        assert result.boundary == "leak" and "oracle in a frame" in result.reasons[0]


def test_each_window_knows_who_sent_a_message_and_ports_pass_between_them(host, tmp_path):
    inner = """<script>onmessage = ({source, ports: [port]}) => { port.postMessage([name, source === parent]); source.postMessage(name, "/") }</script>"""
    html = """<iframe name=a src=in.html></iframe><iframe name=b src=in.html></iframe><script>var state = [];
    onmessage = (e) => state.push([e.data, e.source.name]);
    onload = () => { for (const to of [a, b]) { const c = new MessageChannel(); c.port1.onmessage = (e) => state.push(e.data); to.postMessage(0, "*", [c.port2]) }
      postMessage("self", "*"); postMessage("lost", "https://example.invalid") }</script>"""
    state = host.state_after(write_game(tmp_path, html, files={"in.html": inner}))
    assert state == [["self", ""], ["a", True], ["a", "a"], ["b", True], ["b", "b"]]


def test_a_frame_that_goes_takes_its_timers_and_workers_with_it(host, tmp_path):
    inner = """<script>for (let id = 0; id < 99; id++) clearTimeout(id); setInterval(() => top.state.inner++, 10);
    new Worker("w.js").onmessage = () => top.state.worker++;
    setTimeout(() => fetch("w.js").then(() => { fetch("w.js"); frameElement.remove() }), 55)</script>"""
    html = "<script>var state = {inner: 0, worker: 0, own: 0}; setInterval(() => state.own++, 10)</script><iframe src=in.html></iframe>"
    game = write_game(tmp_path, html, files={"in.html": inner, "w.js": "setInterval(postMessage, 10, 0)"})
    trace = host.play(game, WAIT, WAIT)
    assert (trace.steps[-1].host.state, trace.steps[1].notes) == ({"inner": 5, "worker": 5, "own": 20}, [])


def test_frames_nest_and_a_link_in_one_loads_its_next_page_in_no_time(host, tmp_path):
    files = {
        "middle.html": f"{STYLE}<iframe src=title.html></iframe>",
        "title.html": "<a href=play.html style='display:block;height:99px'></a>",
        "play.html": "<script type=module>top.state = performance.now()</script>",
    }
    html = f"{STYLE}<script>var state = null</script><iframe src=middle.html></iframe>"
    assert host.state_after(write_game(tmp_path, html, files=files), CLICK) == pytest.approx(1000 / 60)


@pytest.mark.parametrize(
    "page",
    [
        "<body><script>document.body.innerHTML = `<iframe src='?${Math.random()}'></iframe>`.repeat(2)</script>",
        "<body><script>for (let d = document, n = 0; n < 50; n++) d = d.body.appendChild(d.createElement('iframe')).contentDocument</script>",
    ],
)
def test_frames_without_end_end_only_their_own_episode(host, tmp_path, page):
    with pytest.raises(GameError, match="nests them over 8 deep"):
        host.play(write_game(tmp_path, page, "1"))
    assert host.state_after(write_game(tmp_path, WAYS["markup"], "frames[0].ticks", files=FILES)) == 1


@pytest.mark.parametrize(
    "frame",
    [
        "<iframe sandbox=allow-scripts src=in/game.html></iframe>",
        "<iframe src='data:text/html,<script>1</script>'></iframe>",
        "<object data=in/game.html></object>",
    ],
)
def test_scripts_that_cannot_be_reached_are_refused(host, tmp_path, frame):
    with pytest.raises(Unsealable, match="scripts"):
        host.play(write_game(tmp_path, frame, "1", files=FILES))


def test_a_frame_that_is_missing_or_elsewhere_loads_and_the_game_goes_on(host, tmp_path):
    frames = [f"<iframe src={to} onload=state++></iframe>" for to in ("none.html", "http://example.invalid/")]
    trace = host.play(write_game(tmp_path, "<script>var state = 0</script>" + "".join(frames)), WAIT)
    assert (trace.steps[0].host.state, trace.result.boundary) == (2, "clean")
