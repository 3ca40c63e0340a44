"""A stall of the browser's is told from a game's endless loop and from a slow frame, and ends one episode."""

import asyncio
import sys

import pytest

from gameeval.browser.cdp import stalls
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval_projections.errors import EnvError
from processes import descendants, with_command
from support import WAIT, picture, plan_for, write_game

pytestmark = pytest.mark.slow

PAGE = "<p id=text>0</p><script>var state = 0; onkeydown = onmousemove = () => { text.innerText = ++state; %s }</script>"
MOVE, KEY = {"type": "move", "x": 20, "y": 20}, {"type": "key", "keys": ["a"]}
WHEEL = {"type": "scroll", "x": 20, "y": 20, "dy": 9}
# Each key draws this so many times that the frame outlasts a stall, while the page's script is idle.
HEAVY = """<canvas id=view width=200 height=150></canvas><script>
const gl = view.getContext("webgl2", {antialias: false}), program = gl.createProgram();
for (const [type, source] of [
  [gl.VERTEX_SHADER, "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"],
  [gl.FRAGMENT_SHADER, `precision highp float; out vec4 colour; void main() { float sum = gl_FragCoord.x;
    for (int n = 0; n < 2000; n++) sum = sin(sum) + gl_FragCoord.y; colour = vec4(1, sum * 1e-9, 0, 1); }`],
]) {
  const shader = gl.createShader(type);
  gl.shaderSource(shader, `#version 300 es\\n${source}`); gl.compileShader(shader); gl.attachShader(program, shader);
}
gl.linkProgram(program); gl.useProgram(program);
var state = 0; onkeydown = () => gl.drawArraysInstanced(gl.TRIANGLES, 0, 3, 40);
</script>"""


def lose_calls(episode, *lost):
    """Have the browser never answer the calls that hold one of these texts."""
    session = episode.controller.tab.connection.session
    send = session.send

    async def losing(method, params):
        is_lost = any(text in f"{method} {params}" for text in lost)
        return await (asyncio.Future() if is_lost else send(method, params))

    session.send = losing


async def failure(episode, action):
    with pytest.raises(EnvError):
        await episode.step(action)
    return episode.result


@pytest.mark.parametrize(
    ("action", "lost"),
    [
        (WAIT, ["beginFrame", "captureScreenshot"]),
        (MOVE, ["mouseMoved"]),
        (KEY, ["keyUp"]),
        (WHEEL, ["requestAnimationFrame", "captureScreenshot"]),
    ],
)
def test_a_stall_is_the_browsers_fault_and_needs_no_deadline(either_host, tmp_path, action, lost):
    async def play():
        async with Episode(either_host.chromium, plan_for(write_game(tmp_path, PAGE % ""))) as episode:
            lose_calls(episode, *lost)
            return await failure(episode, action)

    result = either_host.run(play())
    assert (result.status, result.cause) == ("env_error", "browser")
    assert "The browser stalled" in result.error


@pytest.mark.parametrize("action", [MOVE, KEY])
def test_an_endless_loop_on_input_is_the_games_fault(host, tmp_path, action):
    async def play():
        async with Episode(host.chromium, plan_for(write_game(tmp_path, PAGE % "for (;;);"))) as episode:
            episode.controller.tab.connection.deadline = 3
            return await failure(episode, action)

    result = host.run(play())
    assert result.cause == "deadline"
    assert "endless loop" in result.error


@pytest.mark.parametrize(
    ("code", "lost", "cause"), [("", ["beginFrame"], "browser"), ("for (;;);", [], "deadline")]
)
def test_a_frame_that_never_comes_fails_no_other_tab(host, tmp_path, code, lost, cause):
    async def play():
        async with (
            Episode(host.chromium, plan_for(write_game(tmp_path / "a", PAGE % code))) as stuck,
            Episode(host.chromium, plan_for(write_game(tmp_path / "b", PAGE % ""))) as healthy,
        ):
            lose_calls(stuck, *lost)
            # The healthy tab waits for longer than its own deadline.
            stuck.controller.tab.connection.deadline, healthy.controller.tab.connection.deadline = 6, 3
            result, _ = await asyncio.gather(failure(stuck, MOVE), healthy.step(MOVE))
            await healthy.step(KEY)
            return result.cause, healthy.state

    assert host.run(play()) == (cause, 2)


def test_a_slow_frame_is_no_stall(host, tmp_path, monkeypatch):
    monkeypatch.setattr(stalls, "_SAMPLE_SECONDS", 0.1)
    monkeypatch.setenv("GAMEEVAL_TIMEOUT", "200")
    trace = host.play(write_game(tmp_path, HEAVY), KEY)
    assert picture(trace.frames[trace.steps[1].frame]).getpixel((50, 50)) == (255, 0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the process by its command line.")
def test_a_browser_that_can_draw_no_more_is_replaced(host, tmp_path):
    others, plan = descendants(), plan_for(write_game(tmp_path, PAGE % ""))

    async def play():
        async with Chromium() as chromium:
            async with Episode(chromium, plan) as episode:
                [gpu] = with_command("--type=gpu-process", descendants() - others)
                gpu.suspend()
                stalled = await failure(episode, WAIT)
            async with Episode(chromium, plan) as episode:
                await episode.step(KEY)
                return stalled.cause, episode.state

    assert host.run(play()) == ("browser", 1)
