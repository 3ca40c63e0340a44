"""`check` compares a game with its play in a plain browser, and looks for characters that no font has."""

import io
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw

from gameeval.authoring.faithful import plain_browser
from gameeval.authoring.faithful.differences import PlayComparison
from gameeval.authoring.faithful.observed import ObservedPlay, Sample
from gameeval.authoring.faithful.plain_browser import PlainBrowser
from gameeval.authoring.faithful.trial import FaithfulTrial
from gameeval.engine.rollout import Rollout, in_turn
from support import plan_for, write_game

pytestmark = pytest.mark.slow

SPACE = {"type": "key", "keys": ["Space"]}
# Only a sealed page's clock stands still while a script runs.
PAGE = """<body style="margin: 0"><canvas width=200 height=100></canvas><script>
const began = performance.now(); for (let turn = 0; turn < 5e4 && performance.now() === began; turn++) document.body.offsetTop;
const sealed = performance.now() === began;
const pen = document.querySelector("canvas").getContext("2d"), state = {n: 0};
onkeydown = () => pen.fillRect(10 * ++state.n, 0, 8, 8);
"""


@pytest.fixture(scope="module")
def plain(host):
    browser = PlainBrowser()
    yield browser
    host.run(browser.__aexit__())


@pytest.fixture
def judge(host, plain, tmp_path):
    async def judge(script, actions=(SPACE,), browser=plain, **parts):
        plan = plan_for(write_game(tmp_path, f"{PAGE}{script}</script>", **parts))
        played = await Rollout().play(host.chromium, plan, in_turn(actions))
        trial = FaithfulTrial(host.chromium, browser, plan)
        status, said = await trial.judge(played, len(actions))
        return SimpleNamespace(status=status, said=said, trial=trial)

    return lambda *arguments, **parts: host.run(judge(*arguments, **parts))


def test_both_pages_get_the_same_chance_date_set_up_and_input(judge):
    script = """</script><div id=board style="margin-left: 50px; width: 90px; height: 40px"></div><script>
    Object.assign(state, {shown: Math.random(), hidden: crypto.getRandomValues(new Uint8Array(4))});
    Object.assign(state, {day: new Date().toDateString(), agreed: confirm("Play?")});
    board.onclick = (event) => { state.at = [event.offsetX, event.offsetY] }"""
    top = 'crop = "#board"\nsetup_js = "state.prepared = true"\nsetup = [{ type = "key", keys = ["a"] }]'
    result = judge(script, [{"type": "click", "x": 7, "y": 9}], top=top)
    [sealed], [plain] = result.trial.sealed, result.trial.plain
    state = plain.samples[-1].state
    assert (result.status, state["at"], state["n"], state["prepared"]) == ("pass", [7, 9], 1, True)
    assert state == sealed.samples[-1].state


def test_every_kind_of_difference_is_named(judge):
    script = """
    state.online = !sealed;
    addEventListener("keyup", () => sealed && null.score);
    const bell = new EventTarget();
    bell.addEventListener("ring", () => {});
    if (!sealed) {
      setTimeout(() => bell.dispatchEvent(new Event("ring")), 50);
      fetch("level.json");
      pen.fillStyle = "red";
      pen.fillRect(100, 40, 24, 24);
    }"""
    result = judge(script, files={"level.json": "{}"})
    assert result.status == "fail"
    assert "Only the sealed page throws TypeError" in result.said
    assert "Only the plain page loads level.json" in result.said
    assert "listens for ring on EventTarget, which only the plain page gets" in result.said
    assert "state.online is true in the plain page and false in the sealed one" in result.said


def test_a_missing_picture_is_placed(judge):
    result = judge('if (!sealed) { pen.fillStyle = "red"; pen.fillRect(100, 40, 24, 24) }')
    assert result.status == "fail" and "24 by 24 pixels at (100, 40)" in result.said


def test_a_picture_that_only_the_sealed_page_fails_to_load_is_named(judge):
    script = """const image = document.body.appendChild(new Image());
    image.src = sealed ? "broken.png" : "sound.png";"""
    result = judge(script, files={"broken.png": "not a picture", "sound.png": screen()})
    assert result.status == "fail" and "Only the sealed page fails to load /broken.png" in result.said


@pytest.mark.parametrize(
    ("script", "files"),
    [
        pytest.param(
            "</script><iframe src=inner.html></iframe><script>",
            {"inner.html": "<script>if (parent.eval('sealed')) null.inner</script>"},
            id="a frame",
        ),
        pytest.param(
            "new Worker('w.js').postMessage(sealed)",
            {"w.js": "onmessage = ({data}) => data && null.inner"},
            id="a worker",
        ),
        pytest.param(
            "onkeydown = () => { location = 'next.html' }",
            {"next.html": f"{PAGE}if (sealed) null.inner</script>"},
            id="a second page",
        ),
    ],
)
def test_an_exception_is_named_that_is_thrown_in(judge, script, files):
    result = judge(script, files=files)
    assert result.status == "fail" and "Only the sealed page throws" in result.said
    assert "reading 'inner'" in result.said


def test_an_error_from_a_shim_is_the_same_as_the_browsers(judge):
    script = """const sound = new Audio(); sound.play(); sound.pause();
    setTimeout(() => performance.measure("all", "never marked"));"""
    result = judge(script)
    assert len(result.trial.plain[0].reports["threw"]) == 2
    assert result.status == "pass", result.said


def test_a_games_own_errors_that_start_like_the_browsers_are_told_apart(judge):
    result = judge("""throw new Error(`Failed to load '${sealed ? "level" : "music"}': missing`)""")
    assert result.status == "fail" and "Failed to load 'level'" in result.said


def test_a_page_with_no_charset_is_read_alike(judge):
    result = judge('state.label = "é → 日本"</script><h1>é → 日本</h1><script>')
    assert result.status == "pass", result.said
    assert result.trial.plain[0].samples[0].state["label"] == "é → 日本"


def test_a_game_that_only_depends_on_timing_passes(judge):
    script = """state.elapsed = 0; state.frames = 0; state.loadedAt = Date.now();
    setTimeout(() => null.both, 20);
    (function frame(now) {
      Object.assign(state, {elapsed: now ?? 0, frames: state.frames + 1, roll: Math.random()});
      pen.clearRect(0, 20, 200, 80);
      pen.fillRect((now ?? 0) / 7 % 170, 20 + state.roll * 50, 30, 30);
      requestAnimationFrame(frame);
    })()"""
    result = judge(script)
    assert result.status == "pass" and len(result.trial.plain) == 2


def test_a_key_that_a_slow_page_holds_for_longer_is_only_timing(judge, monkeypatch):
    # As if the machine had been busy for too short a time to notice.
    monkeypatch.setattr("gameeval.authoring.faithful.plain_page._MAX_LATE_TICKS", 10**6)
    script = """let pressed;
    onkeydown = () => { pressed = performance.now(); while (!sealed && performance.now() < pressed + 200); };
    onkeyup = () => { state.n = performance.now() - pressed > 150 ? 2 : 1 }"""
    result = judge(script)
    assert [play.samples[-1].state["n"] for play in result.trial.plain] == [2, 2]
    assert result.status == "pass", result.said


def test_a_plain_page_has_drag_and_drop_and_a_clipboard(judge):
    script = """</script><p draggable=true style="position: fixed; inset: 0 150px 0 0"></p><script>
    ondragover = (event) => event.preventDefault();
    ondrop = async () => {
      await navigator.clipboard.writeText("seven");
      state.copied = await navigator.clipboard.readText();
    }"""
    result = judge(
        script, [{"type": "drag", "x": 20, "y": 50, "toX": 150, "toY": 50}, {"type": "wait", "ticks": 60}]
    )
    assert (result.status, result.trial.plain[0].samples[-1].state.get("copied")) == ("pass", "seven")


def test_a_service_worker_that_changes_nothing_is_only_noted(judge):
    worker = "oninstall = (event) => event.waitUntil(fetch('later.txt'))"
    script = "navigator.serviceWorker?.register('sw.js').catch(() => {})"
    result = judge(script, files={"sw.js": worker, "later.txt": ""})
    assert result.status == "note" and "service worker /sw.js" in result.said


def test_with_no_plain_browser_nothing_passes(judge, host, monkeypatch):
    monkeypatch.setattr(plain_browser, "find_browser", lambda: "/bin/false")
    broken = PlainBrowser()
    result = judge("", browser=broken)
    host.run(broken.__aexit__())
    assert result.status == "inconclusive" and "nothing was compared" in result.said


def test_an_oracle_that_fails_in_the_plain_page_passes_nothing(judge):
    result = judge("", state="sealed || state.n < 1 ? state : lost")
    assert result.status == "inconclusive" and "lost is not defined" in result.said


def test_characters_with_no_font_are_found_wherever_they_are_shown(judge):
    script = r"""pen.fillText("ok \u{10FF01}", 0, 50)</script>
    <style>b::after { content: "\10FF02" }</style><b>é → &#x10FF03; &zwj;&#xFE0F;</b><input value="&#x10FF04;">
    <p hidden>&#x10FF05;</p><script>"""
    glyphs = judge(script).trial.missing_glyphs
    assert {ord(glyph) - 0x10FF00 for glyph in glyphs} == {1, 2, 3, 4}


def screen(*boxes):
    image, file = Image.new("RGB", (200, 100), "white"), io.BytesIO()
    for left, colour in boxes:
        ImageDraw.Draw(image).rectangle((left, 40, left + 23, 63), colour)
    image.save(file, "PNG")
    return file.getvalue()


def play(states=({}, {}, {}), png=None, draws=0, kept_up=True, **reports):
    observed = ObservedPlay([Sample(state, png or screen(), draws, 0) for state in states], kept_up=kept_up)
    for kind, texts in reports.items():
        observed.reports[kind] = dict.fromkeys(texts, 0)
    return observed


def found(sealed, plain):
    return [(it.text, it.grave) for it in PlayComparison(sealed, plain).discrepancies()]


def test_a_difference_must_set_every_play_apart():
    ended = {"listens": ["ended on <audio>"], "heard": ["ended on <audio>"]}
    waiting = {"listens": ["ended on <audio>"]}
    assert len(found([play(**waiting), play(**waiting)], [play(**ended), play(**ended)])) == 1
    assert found([play(**waiting), play(**ended)], [play(**ended), play(**ended)]) == []
    assert found([play(**waiting), play(**waiting)], [play(**ended), play(**waiting)]) == []
    assert found([play(threw=["Error: at 16 ms"])], [play(threw=["Error: at 213.5 ms"])]) == []


def test_a_thing_that_is_somewhere_else_is_not_missing():
    here, there = screen((20, "red")), screen((120, "red"))
    assert found([play(png=here)] * 2, [play(png=there)] * 2) == []
    assert len(found([play(png=here)] * 2, [play(png=screen((120, "blue")))] * 2)) == 1


@pytest.mark.parametrize("kept_up", [True, False])
def test_a_player_who_walked_further_may_see_something_else(kept_up):
    def walk(x, y=0, png=None):
        return play([{"x": 0, "y": 0}, *[{"x": x, "y": y}] * 2], png, kept_up=kept_up)

    door = screen((120, "blue"))
    assert found([walk(1)] * 2, [walk(2, 0, door), walk(3, 0, door)]) == []
    assert found([walk(1, 2), walk(2, 1)], [walk(1, 1, door), walk(2, 2, door)]) == []
    assert len(found([walk(1)] * 2, [walk(1, 0, door), walk(3, 0, door)])) == 1


def test_a_clock_in_the_state_excuses_a_missing_picture_only_in_a_late_play():
    def timed(pace, png=None, kept_up=True):
        return play([{"ms": step * pace, "loaded": pace} for step in range(3)], png, kept_up=kept_up)

    door = screen((120, "blue"))
    assert len(found([timed(100)] * 2, [timed(101, door), timed(102, door)])) == 1
    assert found([timed(100)] * 2, [timed(150, door, False), timed(160, door, False)]) == []


def test_another_ending_counts_only_where_timing_had_no_part():
    def scores(*values, **others):
        return play([{"score": value} for value in values], **others)

    sealed, plain = [scores(0, 1, 2)] * 2, [scores(0, 1, 3)] * 2
    assert found(sealed, plain) == [("state.score is 3 in the plain page and 2 in the sealed one", True)]
    assert found(sealed, [scores(0, 1, 3, kept_up=False)] * 2) == []
    assert found(sealed, [scores(0, 1, 3, listens=["message on Worker"])] * 2) == []
    assert found([scores(0, 1, 2), scores(0, 1, 2, draws=5)], plain) == []


def test_a_file_that_only_the_sealed_page_fails_to_load_is_named():
    failed = ["http://game.localhost/hero.png", "http://game.localhost/gone.png", "http://cdn.invalid/a.png"]
    sealed = play(failed=failed, missing=["/gone.png"])
    assert found([sealed], [play()]) == [("Only the sealed page fails to load /hero.png", True)]
