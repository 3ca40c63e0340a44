"""Workers keep the game's time and chance, and their messages come in a fixed order."""

import pytest

from gameeval_projections.errors import EnvError
from support import WAIT, Host, picture, write_game

pytestmark = pytest.mark.slow
SECOND = {"type": "wait", "ticks": 60}
LISTEN = "var state = []; const hear = (worker) => (worker.onmessage = ({data}) => state.push(data), worker);"
BLOB = "const blob = (code) => URL.createObjectURL(new Blob([code], {type: 'text/javascript'}));"


def game(folder, script, files=None, html="", **parts):
    return write_game(folder, f"{html}<script>{LISTEN}{BLOB}{script}</script>", files=files, **parts)


@pytest.mark.parametrize(
    "start",
    [
        "hear(new Worker('in/w.js'))",
        "hear(new Worker('in/w.js', {type: 'module'}))",
        "fetch('in/w.js').then((r) => r.text()).then((code) => { const u = blob(code); hear(new Worker(u)); URL.revokeObjectURL(u) })",
        "fetch('in/w.js').then((r) => r.text()).then((code) => hear(new Worker(blob(code), {type: 'module'})))",
        "fetch('in/w.js').then((r) => r.text()).then((code) => hear(new Worker('data:text/javascript,' + encodeURIComponent(code))))",
        "hear(new Worker('in/outer.js'))",
        "hear(new Worker('in/importing.js'))",
        "hear(new Worker('in/late.js', {type: 'module'}))",
    ],
)
def test_a_workers_timers_frames_dates_and_chance_are_the_games(host, tmp_path, start):
    files = {
        "in/w.js": """let frames = 0; (function count() { requestAnimationFrame(() => { frames++; count() }) })();
            setTimeout(() => postMessage([performance.now(), new Date().toISOString(), frames, Math.random(), crypto.randomUUID()]), 500)""",
        "in/outer.js": "new Worker('w.js').onmessage = ({data}) => postMessage(data)",
        "in/importing.js": "importScripts('w.js')",
        "in/late.js": "await fetch('w.js'); await import('./w.js')",
    }
    manifest = game(tmp_path, start, files)
    [first], [again], [other] = (host.state_after(manifest, SECOND, seed=seed) for seed in (1, 1, 2))
    assert first[:3] == [500, "2025-01-01T12:00:00.500Z", 30]
    assert first == again
    assert first[3] != other[3] and first[4] != other[4]


def test_starting_a_worker_leaves_the_pages_own_numbers_as_they_were(host, tmp_path):
    draw = "var state = [Math.random(), crypto.randomUUID()]"
    alone, with_worker = (
        host.state_after(write_game(tmp_path, f"<script>{start}; {draw}</script>", files={"w.js": ""}))
        for start in ("", "new Worker('w.js')")
    )
    assert alone == with_worker


def test_computing_takes_no_time_and_the_slower_worker_that_was_asked_first_answers_first(host, tmp_path):
    work = "onmessage = ({data}) => { let x = 0; for (let i = 0; i < data; i++) x ^= i; postMessage([data, performance.now()]) }"
    script = "const pair = [0, 1].map(() => hear(new Worker('w.js'))); setTimeout(() => { pair[0].postMessage(2e8); pair[1].postMessage(1) }, 50)"
    assert host.state_after(game(tmp_path, script, {"w.js": work}), WAIT) == [[2e8, 50], [1, 50]]


def test_a_search_that_watches_the_clock_ends_and_does_the_same_work_each_time(host, tmp_path):
    search = (
        "let nodes = 0; for (const end = Date.now() + 2000; Date.now() < end; ) nodes++; postMessage(nodes)"
    )
    manifest = game(tmp_path, "hear(new Worker('w.js'))", {"w.js": search})
    assert host.state_after(manifest) == host.state_after(manifest) == [2998]


def test_a_worker_knows_its_own_address_and_name(host, tmp_path):
    files = {"in/w.js": "fetch('a.txt').then((r) => r.text()).then((a) => postMessage([`${location}`, name, a]))", "in/a.txt": "a"}  # fmt: skip
    state = host.state_after(game(tmp_path, "hear(new Worker('in/w.js?x=1', {name: 'n'}))", files))
    assert state == [["http://game.localhost/in/w.js?x=1", "n", "a"]]


def test_a_port_works_wherever_its_ends_go_and_keeps_what_was_waiting(host, tmp_path):
    script = """const [a, b] = [hear(new Worker('w.js')), hear(new Worker('w.js'))], {port1, port2} = new MessageChannel();
        const bytes = new ArrayBuffer(4); port1.postMessage('early'); a.postMessage(bytes, [port1, bytes]);
        state.push(bytes.byteLength); setTimeout(() => b.postMessage({port: port2}, {transfer: [port2]}), 50)"""
    relay = """onmessage = ({data, ports: [port]}) => { port.onmessage = (e) => postMessage([e.data, performance.now()]);
        (data.port ?? port).postMessage(data.port ? 'from b' : `from a ${data.byteLength}`) }"""
    state = host.state_after(game(tmp_path, script, {"w.js": relay}), WAIT)
    assert state == [0, ["early", 50], ["from a 4", 50], ["from b", 50]]


def test_broadcasts_and_shared_workers_are_on_the_clock(host, tmp_path):
    script = """hear(new BroadcastChannel('c')); for (const n of [1, 2]) hear(new SharedWorker('w.js').port).postMessage(n)"""
    shared = """let sum = 0; onconnect = ({ports: [port]}) => { port.onmessage = ({data}) => port.postMessage(sum += data) };
        setTimeout(() => new BroadcastChannel('c').postMessage(performance.now()), 50)"""
    assert host.state_after(game(tmp_path, script, {"w.js": shared}), WAIT) == [1, 3, 50]


def test_an_endless_exchange_lets_time_pass(host, tmp_path):
    script = "var n = 0; const w = new Worker(blob('onmessage = () => postMessage(0)')); (w.onmessage = () => w.postMessage(n++))()"
    assert 100 < host.state_after(game(tmp_path, script, state="n"), WAIT) < 200


def test_errors_closing_and_terminating_are_as_in_a_browser(host, tmp_path):
    script = """new Worker('none.js').onerror = (e) => state.push(['missing', e instanceof ErrorEvent]);
        new Worker(blob('throw Error("loud")')).onerror = (e) => state.push(e.message);
        new Worker(blob('onerror = () => true; setTimeout(() => { throw 1 })')).onerror = () => state.push('caught');
        hear(new Worker(blob('setTimeout(postMessage, 0, "late"); close(); postMessage("last")')));
        const w = new Worker(blob('postMessage(1); postMessage(2)')); w.onmessage = ({data}) => w.terminate(state.push(data))"""
    trace = host.play(game(tmp_path, script), WAIT)
    assert trace.steps[-1].host.state == [["missing", False], "Uncaught Error: loud", "last", 1]
    assert ["loud" in note.text for note in trace.steps[0].notes] == [True]


DRAWINGS = {
    "2d": "g.fillStyle = '#f00'; g.clearRect(0, 0, 200, 150); g.fillRect(n * 10, 0, 10, 150)",
    "webgl": "g.enable(g.SCISSOR_TEST); g.scissor(n * 10, 0, 10, 150); g.clearColor(1, 0, 0, 1); g.clear(g.COLOR_BUFFER_BIT)",
}


@pytest.mark.parametrize("where", ["worker", "page"])
@pytest.mark.parametrize("kind", DRAWINGS)
def test_an_offscreen_canvas_shows_the_frame_of_this_very_tick(either_host, tmp_path, kind, where):
    loop = f"""onmessage = ({{data}}) => {{ data.width = 200; const g = data.getContext('{kind}'); let n = 0;
        requestAnimationFrame(function draw() {{ {DRAWINGS[kind]}; n++; requestAnimationFrame(draw) }}) }}"""
    send = "new Worker('w.js').postMessage(o, [o])" if where == "worker" else f"({loop})({{data: o}})"
    script = f"const o = c.transferControlToOffscreen(); {send}"
    manifest = game(tmp_path, script, {"w.js": loop}, "<body style=margin:0><canvas id=c width=9></canvas>")
    trace = either_host.play(manifest, WAIT, WAIT)
    screens = [picture(trace.frames[step.frame]) for step in trace.steps]
    red = [[x for x in range(20) if screen.getpixel((x * 10 + 5, 50)) == (255, 0, 0)] for screen in screens]
    assert red == [[0], [6], [12]]


def test_threads_on_shared_memory_run_and_are_labelled(host, tmp_path):
    script = """const cells = new Int32Array(new SharedArrayBuffer(8)); new Worker('w.js').postMessage({deep: [cells]});
        setInterval(() => { Atomics.store(cells, 0, 1); Atomics.notify(cells, 0) }, 20)"""
    blocking = "onmessage = ({data: {deep: [c]}}) => { for (;;) { Atomics.wait(c, 0, 0); c[0] = 0; c[1]++ } }"
    top = 'cross_origin_isolated = true\nready = "cells[1] > 2"'
    trace = host.play(game(tmp_path, script, {"w.js": blocking}, state="cells[1]", top=top), WAIT)
    assert [note.kind for note in trace.steps[0].notes] == ["unrepeatable"]
    assert trace.result.status == "truncated"


def test_a_worker_in_an_isolated_page_that_shares_nothing_is_not_labelled(host, tmp_path):
    script = "hear(new Worker('w.js')).postMessage(new Int32Array(2))"
    files = {"w.js": "onmessage = () => postMessage(crossOriginIsolated)"}
    [step] = host.play(game(tmp_path, script, files, top="cross_origin_isolated = true")).steps
    assert (step.host.state, step.notes) == ([True], [])


@pytest.mark.parametrize(
    ("code", "cause"),
    [("for (;;);", "A worker did not yield within 4.5 seconds"), ("new Worker('w.js')", "nests them")],
)
def test_a_runaway_worker_ends_only_its_own_episode(tmp_path, monkeypatch, code, cause):
    monkeypatch.setenv("GAMEEVAL_TIMEOUT", "5")
    host = Host()
    try:
        with pytest.raises(EnvError, match=cause):
            host.play(game(tmp_path, "onkeydown = () => new Worker('w.js')", {"w.js": code}), {"type": "key", "keys": ["a"]})  # fmt: skip
        assert host.state_after(game(tmp_path, "hear(new Worker('w.js'))", {"w.js": "postMessage(1)"})) == [1]
    finally:
        host.close()
