import asyncio
import json
from types import SimpleNamespace

import pytest

from gameeval.authoring.check import check_game
from gameeval.authoring.task_rollouts import TaskRollouts
from gameeval.cli.check_progress import CheckProgress
from gameeval.engine.rollout import in_turn
from gameeval_games.catalogue import load_game
from support import gameeval, write_game

pytestmark = pytest.mark.slow

CANVAS = """<body style="margin: 0"><canvas width=200 height=150></canvas><script>
const pen = document.querySelector("canvas").getContext("2d"), state = {n: 0};
function box(x, y, size = 10) { pen.clearRect(0, 0, 200, 150); pen.fillRect(x, y, size, size) }
"""
COUNTER = CANVAS + "box(0, 0); onkeydown = () => box(10 * ++state.n, 0);"
DICE = CANVAS + "const y = Math.random() * 140; box(0, y); onkeydown = () => box(10 * ++state.n, y);"
KEYS_ONLY = 'allow_actions = ["key", "wait"]\nallow_keys = ["Space"]'


@pytest.fixture
def check(host, tmp_path):
    def check(html, state="state", **parts):
        closed = html + "</script>" * (html.count("<script") - html.count("</script"))
        game = load_game(write_game(tmp_path, closed, state, **parts))
        report = host.run(check_game(host.chromium, game, game.tasks))
        status, said = (
            {it.name: getattr(it, field) for it in report.checks} for field in ("status", "message")
        )
        return SimpleNamespace(report=report, verdict=report.verdict, status=status, said=said)

    return check


def test_a_sound_game_passes_every_check(check):
    result = check(DICE)
    assert set(result.status.values()) == {"pass"}
    assert result.verdict == "pass"
    assert "after pressing ArrowRight" in result.said["reacts"]


def test_no_randomness_is_a_note_and_no_failure(check):
    result = check(COUNTER, top=KEYS_ONLY)
    assert (result.status["varies"], result.verdict) == ("note", "pass")


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(
            CANVAS
            + """box(163, 21, 8); onclick = ({x, y}) => {
              if (pen.getImageData(x, y, 1, 1).data[3]) box(3, 40 + ++state.n, 8) }""",
            id="a small target on a canvas",
        ),
        pytest.param(
            """<script>const state = {n: 0}</script><h1>Title</h1>
            <b style="position: fixed; right: 3px; bottom: 3px; cursor: pointer" id=b>+</b>
            <script>b.addEventListener("click", () => b.textContent = ++state.n)""",
            id="an element in a corner",
        ),
        pytest.param(CANVAS + "box(0, 0); oncontextmenu = () => box(10 * ++state.n, 0)", id="a right click"),
        pytest.param(
            CANVAS + "box(0, 0); onmousemove = e => e.buttons && box(state.n = e.x, 0)", id="a drag"
        ),
        pytest.param(CANVAS + "box(0, 0); onkeydown = e => e.key == 'j' && box(++state.n, 9)", id="a letter"),
        pytest.param(CANVAS + "box(0, 0); onclick = () => box(50, 50)", id="only on the screen"),
        pytest.param(
            CANVAS + "box(0, 0); onkeydown = () => setTimeout(() => box(++state.n, 9), 1800)", id="only later"
        ),
    ],
)
def test_a_reaction_is_found_with_no_controls_and_no_solver(check, html):
    result = check(html)
    assert (result.status["reacts"], result.verdict) == ("pass", "pass")


def test_cards_that_are_dealt_late_onto_a_picture_are_found(check):
    html = (
        CANVAS
        + """for (let at = 0; at < 7500; at++) {
          pen.fillStyle = `hsl(${at * at % 360} 60% 50%)`; pen.fillRect(at % 100 * 2, ~~(at / 100) * 2, 2, 2) }
        pen.fillStyle = "white";
        setTimeout(() => {
          pen.fillRect(24, 18, 16, 24);
          onclick = ({x, y}) => { if (x > 24 && x < 40 && y > 18 && y < 42) state.n++ };
        }, 4500)"""
    )
    result = check(html, top='allow_actions = ["click", "wait"]')
    assert (result.status["reacts"], result.verdict) == ("pass", "pass"), result.said


def test_controls_and_a_solver_reach_what_guessing_cannot(check):
    html = CANVAS + "box(0, 0); onkeydown = e => e.key == 'F7' && box(50, ++state.n)"
    assert check(html, tables='[controls]\ngo = { type = "key", keys = ["F7"] }').verdict == "pass"
    solver = """class Solver:
        def __init__(self, task): pass
        def act(self, state): return {"type": "key", "keys": ["F7"]}"""
    assert check(html, files={"solver.py": solver}).verdict == "pass"


def test_a_game_that_allows_nothing_but_controls_is_judged_like_any_other(check):
    parts = {
        "top": 'allow_actions = ["control"]',
        "tables": '[controls]\ngo = { type = "key", keys = ["a"] }',
    }
    assert check(DICE, **parts).verdict == "pass"
    animation = CANVAS + "setInterval(() => box(++state.n, 9), 50)"
    assert check(animation, **parts).status["reacts"] == "fail"


def test_a_broken_solver_is_named_and_done_without(check):
    result = check(COUNTER, files={"solver.py": "class Solver:\n def act(self, state): pass"})
    assert result.status["reacts"] == "pass"
    assert "solver" in result.said["reacts"] and "TypeError" in result.said["reacts"]


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(CANVAS + "setInterval(() => box(state.n = Math.random() * 190, 9), 50)", id="animates"),
        pytest.param(
            """<style>p:hover { color: red }</style><p>Some text to select</p><button>Idle</button><input>
            <script>const state = {}""",
            id="has only hover, focus and selection",
        ),
    ],
)
def test_a_page_that_ignores_input_does_not_react(check, html):
    result = check(html, top='allow_keys = ["a", "Tab"]\nallow_actions = ["key", "click", "wait"]')
    assert (result.status["draws"], result.status["reacts"]) == ("pass", "fail")
    assert (result.status["repeatable"], result.verdict) == ("inconclusive", "fail")


@pytest.mark.parametrize(
    "html",
    [
        pytest.param("<script>const state = {n: 0}; onkeydown = () => state.n++", id="page"),
        pytest.param(
            "<style>canvas { background: navy }</style><p>Title" + CANVAS + "onkeydown = () => state.n++",
            id="canvas",
        ),
    ],
)
def test_a_blank_game_does_not_pass_as_repeatable(check, html):
    result = check(html, top=KEYS_ONLY)
    assert (result.status["draws"], result.status["repeatable"]) == ("fail", "inconclusive")


def off_the_clock(monkeypatch, script):
    """Stands in for a source of change that the clock misses: the second play alone runs `script`."""
    play = TaskRollouts._play

    async def disturb(episode):
        if episode.steps == 2:
            await episode.controller.world.call("evaluate", script)

    async def repeat(rollouts):
        return await play(rollouts, in_turn(rollouts.acted.actions), watch=disturb)

    monkeypatch.setattr(TaskRollouts, "repeat", repeat)


@pytest.mark.parametrize(
    ("script", "named"),
    [("state.extra = 1", "state.extra"), ("document.body.style.background = 'red'", "pixels")],
)
def test_a_difference_in_state_or_in_pixels_is_placed(check, monkeypatch, script, named):
    off_the_clock(monkeypatch, script)
    result = check(DICE, top=KEYS_ONLY)
    assert (result.status["repeatable"], result.verdict) == ("fail", "fail")
    assert "at step 3" in result.said["repeatable"] and named in result.said["repeatable"]


def test_a_game_that_a_worker_animates_is_not_taken_to_react(check):
    worker = "setInterval(() => postMessage(Math.random() + performance.now()), 10)"
    html = CANVAS + "new Worker('w.js').onmessage = ({data}) => box(state.n = data % 1 * 190, 9); box(0, 0)"
    result = check(html, top=KEYS_ONLY + '\nready = "state.n > 0"', files={"w.js": worker})
    assert (result.status["reacts"], result.status["faithful"]) == ("fail", "pass")
    assert result.report.unclocked == []


@pytest.mark.parametrize(
    ("html", "parts"),
    [
        pytest.param(
            CANVAS
            + """box(0, 0); const worker = new Worker("w.js"); onkeydown = () => worker.postMessage(state.n);
            worker.onmessage = ({data}) => box(10 * (state.n = data), 9)""",
            {"top": KEYS_ONLY, "files": {"w.js": "onmessage = ({data}) => postMessage(data + 1)"}},
            id="a worker",
        ),
        pytest.param(
            "<iframe src=inner.html style='position: fixed; inset: 0; border: 0'></iframe>",
            {
                "state": "({})",
                "files": {"inner.html": CANVAS + "box(0, 0); onclick = () => box(50, 50)</script>"},
            },
            id="a frame, and only on the screen",
        ),
        pytest.param(
            "<a href=play.html style='font-size: 60px'>Play</a>",
            {"state": "({})", "files": {"play.html": COUNTER + "</script>"}},
            id="a link to a second page",
        ),
        pytest.param(
            "<script>location.replace('play.html')",
            {"top": KEYS_ONLY, "files": {"play.html": DICE + "</script>"}},
            id="a page that goes on at once",
        ),
        pytest.param(
            CANVAS
            + """box(0, 0); state.fingers = navigator.maxTouchPoints > 0;
            addEventListener("touchstart", ({touches}) => box(state.n = touches[0].clientX, 9))""",
            {"top": "touch = true"},
            id="touch",
        ),
    ],
)
def test_a_game_passes_that_is_played_through(check, html, parts):
    result = check(html, **parts)
    assert (result.status["faithful"], result.verdict) == ("pass", "pass"), result.said


def test_threads_on_shared_memory_are_labelled_and_fail_nothing(check):
    html = (
        COUNTER
        + """const cells = new Int32Array(new SharedArrayBuffer(4)); new Worker("w.js").postMessage(cells);
        setInterval(() => { state.spins = Atomics.load(cells, 0) }, 20)"""
    )
    worker = (
        "onmessage = ({data}) => { for (;;) { Atomics.add(data, 0, 1); Atomics.wait(data, 0, data[0], 2) } }"
    )
    top = KEYS_ONLY + '\ncross_origin_isolated = true\nready = "state.spins > 0"'
    result = check(html, top=top, files={"w.js": worker})
    assert (result.status["repeatable"], result.status["reacts"]) == ("note", "pass")
    assert result.verdict == "pass", result.said
    assert "share memory" in result.report.unrepeatable[0]
    assert all(
        "cannot be relied on to repeat" in text
        for text in (*result.report.warnings, result.said["repeatable"])
    )


def test_a_game_that_loads_only_in_a_plain_page_is_unfaithful(check):
    html = """<script>navigator.serviceWorker.register("sw.js");
    navigator.serviceWorker.ready.then(() => { window.state = {} })"""
    result = check(html, top='ready = "window.state"', files={"sw.js": ""})
    assert (result.status["loads"], result.status["faithful"]) == ("fail", "fail")


def test_the_command_warns_of_division_and_of_glyphs_and_says_what_it_is_doing(tmp_path):
    html = DICE + "</script><p style='position: fixed; top: 0'>&#x10FF01;"
    done = gameeval("check", write_game(tmp_path, html, top=KEYS_ONLY, task='score = "state.n / 4"'))
    assert done.returncode == 0, done.stdout
    assert "warning: In score of the task play, state.n / 4 drops the remainder" in done.stdout
    assert "warning: No font has a glyph for \U0010ff01 (U+10FF01)" in done.stdout
    assert done.stderr.startswith("Checking play (1 of 1): loading the game\n")


def test_a_long_stage_is_announced_again_and_again(host, monkeypatch, tmp_path):
    monkeypatch.setattr("gameeval.cli.check_progress._SECONDS_BETWEEN_LINES", 0.01)
    tasks = load_game(write_game(tmp_path, "")).tasks

    async def listen():
        lines = asyncio.Queue()
        monkeypatch.setattr("gameeval.cli.check_progress.say", lines.put_nowait)
        with CheckProgress(tasks) as progress:
            progress.announce(tasks[0], "loading")
            progress.announce(tasks[0], "auditing")
            return [await lines.get() for _ in range(3)]

    assert [line.partition(": ")[2] for line in host.run(listen())] == [
        "loading",
        "auditing, 0.01 s so far",
        "auditing, 0.02 s so far",
    ]


def test_requests_files_and_exceptions_are_listed(check):
    html = '<img src="gone.png"><img src="http://elsewhere.invalid/a.png"><script>null.x</script>' + DICE
    report = check(html, top=KEYS_ONLY + "\nviewport = [200, 200]").report
    assert report.blocked_requests == ["http://elsewhere.invalid/a.png"]
    assert report.missing_files == ["/gone.png"]
    assert len(report.exceptions) == 1 and "null" in report.exceptions[0]
    assert report.verdict == "pass"


def test_a_game_that_does_not_load_says_why_and_passes_nothing(check):
    result = check("<script src=lost.js></script><script>start(); const state = {}")
    assert "oracle.state" in result.said["loads"]
    assert result.status == dict.fromkeys(result.status, "inconclusive") | {"loads": "fail"}
    assert "start is not defined" in result.report.exceptions[0]
    assert result.report.missing_files == ["/lost.js"]


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ({"task": 'success = "state.n == 0"'}, "before the first action"),
        ({"task": 'success = "state.typo"'}, "typo"),
        ({"state": "state.n > 1 ? missing : state"}, "step 2 failed"),
    ],
)
def test_a_fault_in_the_task_or_the_oracle_fails_loading(check, parts, named):
    result = check(DICE, top=KEYS_ONLY, **parts)
    assert result.status["loads"] == "fail" and named in result.said["loads"]


def test_a_game_that_cannot_be_sealed_fails_isolation(check):
    result = check("<object data=inner.html></object>" + DICE, files={"inner.html": "<script>1</script>"})
    assert (result.status["isolated"], result.verdict) == ("fail", "fail")
    assert "inner.html" in result.said["isolated"]


def test_a_name_on_the_pages_own_window_fails_isolation(check, monkeypatch):
    async def expose(episode):
        await episode.controller.tab.page.evaluate("window.answer = 42")

    async def repeat(rollouts):
        return await rollouts._play(in_turn(rollouts.acted.actions), watch=expose)

    monkeypatch.setattr(TaskRollouts, "repeat", repeat)
    result = check(DICE, top=KEYS_ONLY)
    assert result.status["isolated"] == "fail" and "answer" in result.said["isolated"]


def test_a_leak_fails(check):
    html = COUNTER + "state.code = crypto.getRandomValues(new Uint32Array(1))[0]"
    tables = """[[secrets]]\npath = "code"
        [[release]]\nchannel = "observe"\nfields = ["code"]\nwhen = "true"\nsource = "screen" """
    result = check(html, top=KEYS_ONLY, tables=tables)
    assert (result.status["leak-free"], result.verdict) == ("fail", "fail")


def test_every_task_is_checked_and_the_worst_is_named(tmp_path):
    second = '[[tasks]]\nid = "blank"\ngoal = "x"\nsuccess = "false"\nmax_steps = 5\nentry = "blank.html"'
    blank = {"blank.html": "<script>const state = {}</script>"}
    game = write_game(tmp_path, DICE + "</script>", top=KEYS_ONLY, tables=second, files=blank)
    done = gameeval("check", game, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"]) == (1, "fail")
    assert [task["task"] for task in report["tasks"]] == ["play", "blank"]
    assert "Task blank" in next(it["message"] for it in report["checks"] if it["name"] == "draws")
    done = gameeval("check", game, "--task", "play")
    assert done.returncode == 0
    assert "repeats exactly" in done.stdout and "No request was blocked." in done.stdout


def test_with_no_browser_nothing_is_decided(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text("#!/bin/sh\nexit 1\n")
    browser.chmod(0o755)
    done = gameeval(
        "check", "fog-maze", "--task", "find-chest", "--json", env={"GAMEEVAL_BROWSER": str(browser)}
    )
    assert done.returncode == 3
    assert {check["status"] for check in json.loads(done.stdout)["checks"]} == {"inconclusive"}


def test_an_unknown_task_is_bad_usage():
    done = gameeval("check", "fog-maze", "--task", "nope")
    assert done.returncode == 2 and "find-chest" in done.stderr
