"""Only ticks move game time, and the same seed and actions give the same states and pixels."""

import asyncio
import io
import random
import wave

import pytest
from PIL import Image

from gameeval.engine.episode import Episode
from gameeval_projections.trace import Trace
from support import WAIT, picture, plan_for, write_game

pytestmark = pytest.mark.slow


def image(*colors, kind="PNG"):
    first, *rest = (Image.new("RGB", (40, 40), color) for color in colors)
    first.save(output := io.BytesIO(), kind, save_all=bool(rest), append_images=rest, duration=20, loop=0)
    return output.getvalue()


def sound(seconds):
    with wave.open(output := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * int(8000 * seconds))
    return output.getvalue()


FILES = {
    "a.png": image("red"),
    "a.gif": image("red", "blue", kind="GIF"),
    "a.wav": sound(0.15),
    "a.json": "1",
}
BOX = (
    "<style>@keyframes k { to { left: 90px } } div { position: absolute; left: 0 }</style><div id=box>x</div>"
)

# Each calls `done` at this many milliseconds of game time.
TIMED = {
    "timeout": ("setTimeout(done, 150)", 150),
    "interval": ("let n = 0; setInterval(() => ++n === 3 && done(), 50)", 150),
    "frames": ("const go = t => t > 149 ? done() : requestAnimationFrame(go); go(0)", 150),
    "Date": ("const t = new Date; setInterval(() => Date.now() - t === 150 && done(), 10)", 150),
    "CSS animation": ("box.style.animation = 'k 150ms'; box.onanimationend = done", 150),
    "transition": (
        "box.offsetLeft; box.style.cssText = 'transition: left 150ms; left: 9px'; box.ontransitionend = done",
        150,
    ),
    "animate": ("box.animate({left: '9px'}, 150).finished.then(done)", 150),
    "message channel": (
        "const c = new MessageChannel; c.port1.onmessage = done; setTimeout(() => c.port2.postMessage(0), 150)",
        150,
    ),
    "event stamp": ("setTimeout(() => new Event('x').timeStamp === 150 && done(), 150)", 150),
    "timeline": ("setTimeout(() => document.timeline.currentTime === 150 && done(), 150)", 150),
    "late image": ("setTimeout(() => Object.assign(new Image, {src: 'a.png', onload: done}), 150)", 150),
    "missing image": ("setTimeout(() => Object.assign(new Image, {src: 'no.png', onerror: done}), 150)", 150),
    "late fetch": ("setTimeout(() => fetch('a.json').then(r => r.json()).then(done), 150)", 150),
    "late request": (
        "const r = new XMLHttpRequest; r.open('GET', 'a.json'); r.onload = done; setTimeout(() => r.send(), 150)",
        150,
    ),
    "late font": ("setTimeout(() => new FontFace('f', 'url(a.json)').load().catch(done), 150)", 150),
    "sound": ("const a = new Audio('a.wav'); a.onended = done; a.play()", 150),
    "web audio": (
        "const o = new AudioContext().createOscillator(); o.onended = done; o.start(); o.stop(0.15)",
        150,
    ),
    "database": ("setTimeout(() => { indexedDB.open('a').onsuccess = done }, 150)", 150),
}


async def play_with_pauses(chromium, game, actions, pause=0.0):
    trace = Trace()
    async with Episode(chromium, plan_for(game), [trace]) as episode:
        for action in actions:
            await asyncio.sleep(random.random() * pause)
            await episode.step(action)
    return trace


@pytest.mark.parametrize("kind", TIMED)
def test_it_happens_in_game_time(host, tmp_path, kind):
    code, due = TIMED[kind]
    html = f"{BOX}<script>var state = null; const done = () => {{ state ??= performance.now() }}; {code}</script>"
    trace = host.run(
        play_with_pauses(host.chromium, write_game(tmp_path, html, files=FILES), [WAIT] * 2, 0.2)
    )
    assert [step.host.state for step in trace.steps] == [None, None, pytest.approx(due)]


def test_pauses_change_no_state_and_no_pixel(either_host, tmp_path):
    html = f"""{BOX}<input autofocus><img src=a.gif><canvas width=50 height=50></canvas><script>
    box.style.animation = "k 1s infinite"; var state = []; const pen = document.querySelector("canvas").getContext("2d");
    onmousemove = onkeydown = e => state.push(e.timeStamp, Math.random(), crypto.randomUUID(), Date());
    (function draw() {{ pen.fillRect(Math.random() * 50, Math.random() * 50, 2, 2); requestAnimationFrame(draw) }})()
    </script>"""
    game = write_game(tmp_path, html, files=FILES)
    actions = [{"type": "type", "text": "ab"}, {"type": "move", "x": 9, "y": 9}, WAIT, WAIT, WAIT]
    quick, slow = (
        either_host.run(play_with_pauses(either_host.chromium, game, actions, p)) for p in (0, 0.4)
    )
    assert len(quick.frames) == 6
    assert len(quick.steps[-1].host.state) == 12
    assert quick.steps == slow.steps


def test_fog_maze_repeats_and_varies_with_the_seed(either_host):
    actions = [{"type": "control", "name": name} for name in ("up", "left", "down", "down", "right")]
    quick, slow = (
        either_host.run(play_with_pauses(either_host.chromium, "fog-maze", actions, p)) for p in (0, 0.2)
    )
    assert len(quick.frames) > 2
    assert len(picture(quick.frames[quick.steps[0].frame]).getcolors(10**6)) > 50
    assert quick.steps == slow.steps
    assert either_host.play("fog-maze", seed=2).steps[0].host.state != quick.steps[0].host.state


def test_an_image_that_only_a_style_names_is_in_the_next_screenshot(host, tmp_path):
    html = "<script>onkeydown = () => document.documentElement.style.background = 'url(a.png)'</script>"
    trace = host.play(
        write_game(tmp_path, html, "1", files=FILES), {"type": "key", "keys": ["a"], "ticks": 1}
    )
    assert picture(trace.frames[trace.steps[1].frame]).getpixel((5, 5)) == (255, 0, 0)


@pytest.mark.parametrize(
    "code",
    [
        "(function go() { setTimeout(go) })()",
        "onkeyup = () => { const t = Date.now(); while (Date.now() < t + 5); }",
    ],
)
def test_a_game_that_waits_busily_does_not_hang(host, tmp_path, code):
    trace = host.play(write_game(tmp_path, f"<script>{code}</script>", "1"), {"type": "key", "keys": ["a"]})
    assert trace.result.ticks == 6


def test_a_start_date_is_drawn_from_its_range(host, tmp_path):
    game = write_game(tmp_path, "", "new Date().toISOString()", top="start_date = [2022-01-01, 2022-12-31]")
    dates = {host.state_after(game, seed=seed)[:10] for seed in range(3)}
    assert len(dates) == 3
    assert all(date.startswith("2022") for date in dates)


def test_ready_waits_for_a_slow_worker(host, tmp_path):
    html = "<script>var state; new Worker('w.js').onmessage = (event) => { state = event.data }</script>"
    files = {"w.js": "setTimeout(() => postMessage('late'), 2000)"}
    assert host.state_after(write_game(tmp_path, html, top='ready = "state"', files=files)) == "late"


def test_an_animations_time_does_not_depend_on_when_the_timeline_was_stopped(host, tmp_path):
    page = """<p>x</p><script>let state = [];
    onkeydown = () => {
      const fade = () => document.querySelector("p").animate({opacity: [0, 1]}, 1234);
      const animations = [fade(), fade(), fade()];
      animations[1].reverse();
      animations[2].playbackRate = 0.7;
      (function note() {
        for (const it of animations) state.push([it.effect.getComputedTiming(), it.currentTime, it.overallProgress]);
        requestAnimationFrame(note);
      })();
    }</script>"""
    plan = plan_for(write_game(tmp_path, page))

    async def play(rate):
        async with Episode(host.chromium, plan) as episode:
            # As if the page had drawn before the host stopped its timeline.
            await episode.controller.tab.connection.send("Animation.setPlaybackRate", playbackRate=rate)
            await episode.step(WAIT)
            await episode.controller.tab.connection.send("Animation.setPlaybackRate", playbackRate=0)
            for _ in range(6):
                await episode.step(WAIT if episode.state else {"type": "key", "keys": ["a"], "ticks": 1})
            return episode.state

    stopped_at_once = host.run(play(0))
    assert len(stopped_at_once) > 60
    assert host.run(play(1000)) == stopped_at_once
