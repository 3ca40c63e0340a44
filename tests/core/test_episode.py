"""Scoring at every tick, the manifest's options, and handles."""

import pytest

from gameeval.store.episode_writer import EpisodeWriter
from gameeval.store.traces import read_trace
from gameeval_projections.errors import EnvError, InputError
from support import WAIT, write_game

COUNTER = "<script>var state = {n: 0}; setInterval(() => { state.n = (state.n + 1) % 5 }, 50)</script>"
KEY = {"type": "key", "keys": ["a"]}


def test_an_end_in_the_middle_of_a_step_counts_though_the_game_restarts(host, tmp_path):
    task = 'success = "state.n == 4"\nscore = "state.n * 10"'
    trace = host.play(write_game(tmp_path, COUNTER, task=task), {"type": "wait", "ticks": 16})
    result = trace.result
    assert (result.status, result.ticks, result.score, result.final_state) == ("success", 12, 40, {"n": 4})
    assert (trace.steps[1].host.state, trace.steps[1].host.receipt.end_tick) == ({"n": 0}, 16)


@pytest.mark.parametrize(
    ("task", "status", "steps", "ticks"),
    [
        ('failure = "state.n == 1"\nsuccess = "state.n == 2"', "failure", 1, 3),
        ('success = "tick == 7"', "success", 2, 7),
        ("max_steps = 2", "truncated", 2, 12),
        ('max_ticks = 8\nsuccess = "state.n == 3"', "truncated", 2, 8),
        ('max_ticks = 9\nsuccess = "state.n == 3"', "success", 2, 9),
        ('success = "true"', "success", 0, 0),
    ],
)
def test_how_an_episode_ends(host, tmp_path, task, status, steps, ticks):
    result = host.play(write_game(tmp_path, COUNTER, task=task), *[WAIT] * 5).result
    assert (result.status, result.steps, result.ticks) == (status, steps, ticks)


def test_progress_is_the_best_so_far(host, tmp_path):
    game = write_game(tmp_path, COUNTER, task='progress = { value = "state.n", from = 2, to = 10 }')
    assert host.play(game, WAIT, WAIT, WAIT).result.progress == 0.25


def test_ready_then_setup_js_then_setup_come_before_tick_zero(host, tmp_path):
    html = "<script>var log; setTimeout(() => { log = ['ready'] }, 500); onkeydown = e => log.push(e.key)</script>"
    top = """ready = "log.length"\nsetup_js = "log.push('js');"\nsetup = [{ type = "key", keys = ["s"] }]"""
    trace = host.play(write_game(tmp_path, html, "log", top=top + '\ngoal_from = "log.join()"'))
    assert (trace.steps[0].host.state, trace.steps[0].host.tick) == (["ready", "js", "s"], 0)
    assert trace.stream[0].body["goal"] == "ready,js,s"


def test_a_task_overrides_the_games_options(host, tmp_path):
    task = 'entry = "b c/é.html?n=3#x"\nstep_ticks = 2\ncss = "p { color: rgb(1, 2, 3) }"'
    state = "[location.search, location.hash, getComputedStyle(document.querySelector('p')).color]"
    game = write_game(tmp_path, "", state, top="step_ticks = 9", task=task, files={"b c/é.html": "<p>"})
    for _ in range(2):
        trace = host.play(game, WAIT)
        assert (trace.steps[1].host.state, trace.result.ticks) == (["?n=3", "#x", "rgb(1, 2, 3)"], 2)


@pytest.mark.parametrize(("settled", "ticks"), [("!state.busy", 30), ("false", 606)])
def test_a_step_runs_on_until_it_has_settled_and_the_agent_is_not_told_how_long(
    host, tmp_path, settled, ticks
):
    html = """<script>var state = {busy: false};
    onkeydown = () => { state.busy = true; setTimeout(() => { state.busy = false }, 500) }</script>"""
    trace = host.play(write_game(tmp_path, html, top=f'settled = "{settled}"'), KEY)
    assert (trace.steps[1].host.state, trace.result.ticks) == ({"busy": False}, ticks)
    assert trace.stream[-1].body["observation"]["tick"] == 6


HIDDEN = """<script>(() => { class Board { moves = 0 } const board = new Board(); let score = 0;
function onKey() { board.moves++; score += 1 }
addEventListener("keydown", onKey, {once: true}); window.start = () => onKey; })()</script>"""
LEVELS = """<script>var adders = [0, 0, 0].map((score) => () => score++); onkeydown = adders[1]</script>"""


@pytest.mark.parametrize(
    ("handle", "state", "html"),
    [
        ('instance_of = "Board"', "it.moves", HIDDEN),
        ('closure = "score"', "it", HIDDEN),
        ('closure = "score", of = "start"', "it", HIDDEN),
        ('closure = "board", of = "start().bind(null)"', "it.moves", HIDDEN),
        ('closure = "score"', "it", "<script>{ let score = 0; for (const key of 'abc')"
         " addEventListener('keydown', () => { score += key == 'a' }) }</script>"),
        ('closure = "score", of = "adders[1]"', "it", LEVELS),
        ('module = "m.js"', "it.score", '<script type="module" src="m.js?v=3"></script>'),
        ('closure = "score"', "it", '<script type="module" src="m.js"></script>'),
        ('instance_of = "Late"', "it.n", "<script>class Late { n = 0 } setTimeout(() => {"
         " const late = new Late; onkeydown = () => late.n++ }, 300)</script>"),
    ],
)  # fmt: skip
def test_a_handle_follows_what_has_no_global_name(host, tmp_path, handle, state, html):
    files = {"m.js": "export let score = 0; onkeydown = () => score++"}
    game = write_game(tmp_path, html, state, oracle=f"handles.it = {{ {handle} }}", files=files)
    assert [step.host.state for step in host.play(game, KEY).steps] == [0, 1]


@pytest.mark.parametrize(
    ("handle", "state"), [('closure = "round"', "it"), ('instance_of = "Game"', "it.round")]
)
def test_a_handle_leaves_the_game_that_set_up_replaced(host, tmp_path, handle, state):
    html = """<script>class Game {}
    function begin(round) { const game = Object.assign(new Game, {round}), go = () => [round, game, go]; onkeydown = go }
    begin(1)</script>"""
    top = f'setup_js = "begin({state} + 1)"'
    assert (
        host.state_after(write_game(tmp_path, html, state, top=top, oracle=f"handles.it = {{ {handle} }}"))
        == 2
    )


def test_one_of_several_like_closures_is_never_taken_by_chance(host, tmp_path):
    with pytest.raises(EnvError, match="several closures each have a variable score"):
        host.play(write_game(tmp_path, LEVELS, "it", oracle='handles.it = { closure = "score" }'))


@pytest.mark.parametrize(
    ("parts", "error", "words"),
    [
        ({"state": "({"}, InputError, "oracle.state is not valid JavaScript"),
        ({"top": 'crop = "##"'}, InputError, "crop is not a CSS selector"),
        ({"top": 'setup = [{type = "click", x = 999, y = 0}]'}, InputError, r"setup\[0\].*outside"),
        (
            {"state": "nothing.here", "task": 'success = "state.n == 1"'},
            EnvError,
            "oracle.state failed.*nothing",
        ),
        ({"top": 'crop = "#none"'}, EnvError, "no such element"),
        ({"top": 'ready = "nothing.yet"'}, EnvError, "ready did not hold.*nothing is not defined"),
        ({"top": 'setup_js = "nothing()"'}, EnvError, "setup_js failed"),
        ({"top": 'goal_from = "7"'}, EnvError, "goal_from gave 7"),
        ({"oracle": 'events = "[1]"'}, EnvError, "oracle.events gave 1"),
        ({"oracle": 'handles.it = { instance_of = "Nothing" }'}, EnvError, "handles.it.*0 instances"),
        ({"oracle": 'handles.it = { closure = "nothing" }'}, EnvError, "no variable nothing"),
        ({"task": 'success = "state.wno"'}, EnvError, "wno"),
        ({"task": 'success = "state.n"'}, EnvError, "neither true nor false"),
    ],
)
def test_a_wrong_manifest_is_told_what_is_wrong(host, tmp_path, parts, error, words):
    with pytest.raises(error, match=words):
        host.play(write_game(tmp_path, COUNTER, **parts))


def test_a_trace_is_read_as_it_was_written_and_damage_is_named(host, tmp_path):
    trace = host.play("fog-maze", {"type": "control", "name": "up"}, "nonsense")

    async def write():
        async with EpisodeWriter(tmp_path) as writer:
            for record in [trace.header, *trace.steps, *trace.stream, trace.result]:
                writer.add(record)
            for name, png in trace.frames.items():
                writer.add_frame(name, png)

    host.run(write())
    assert read_trace(tmp_path, frames=True) == trace
    assert "hiddenChest" in (tmp_path / "host.jsonl").read_text()
    assert "hiddenChest" not in (tmp_path / "agent.jsonl").read_text()
    (tmp_path / "agent.jsonl").write_text('{"step"')
    with pytest.raises(InputError, match=r"agent\.jsonl, line 1, is damaged"):
        read_trace(tmp_path)
