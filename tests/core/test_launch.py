"""The two speed-ups that rest on private interfaces are tried at launch, and neither can stop a game."""

import re
from pathlib import Path

import playwright
import pytest

from gameeval.browser.cdp import pipe
from gameeval.browser.cdp.pipe import DirectSession
from gameeval.browser.chromium import Chromium
from gameeval.browser.launch import discovery, handover, launcher
from gameeval.browser.launch.discovery import find_browser
from gameeval.engine.episode import Episode
from gameeval_projections.errors import InputError
from support import picture, plan_for, write_game

pytestmark = pytest.mark.slow

PAGE = """<body style="margin: 0"><canvas id=c></canvas><script>
var state = {keys: 0};
onkeydown = () => c.getContext("2d").fillRect(0, 0, 9 * ++state.keys, 9);
</script>"""
PIPE_WARNING, FRAMES_WARNING = "GAMEEVAL_PIPE=off", "GAMEEVAL_FRAMES=portable"


@pytest.fixture
def launch(host, tmp_path, caplog):
    """Plays a step in a new browser. Gives whether it shares the pipe and controls frames, and what it advised."""

    async def play():
        async with Chromium() as chromium, Episode(chromium, plan_for(write_game(tmp_path, PAGE))) as episode:
            screen = picture((await episode.step({"type": "key", "keys": ["a"]})).observation.png)
            assert episode.state == {"keys": 1}
            assert (screen.getpixel((4, 4)), screen.getpixel((12, 4))) == ((0, 0, 0), (255, 255, 255))
            tab = episode.controller.tab
            return isinstance(tab.connection.session, DirectSession), tab.process.frame_lock is not None

    return lambda: (*host.run(play()), re.findall(r"GAMEEVAL_\w+=\w+", caplog.text))


def ignore_frame_control(tmp_path, monkeypatch):
    """As a Chromium would that has dropped the flag, and still has its name."""
    program = tmp_path / "browser"
    program.write_text(
        '#!/bin/sh\nfor flag; do shift; [ "$flag" = --enable-begin-frame-control ] || set -- "$@" "$flag"; done\n'
        f'exec "{find_browser()}" "$@"\n'
    )
    program.chmod(0o700)
    monkeypatch.setenv("GAMEEVAL_BROWSER", str(program))


def break_the_handover(tmp_path, monkeypatch):
    """As a Playwright would that gives the browser its pipe in another way."""
    (tmp_path / "handover.py").write_text("raise SystemExit(1)")
    monkeypatch.setattr(handover, "__file__", str(tmp_path / "handover.py"))


def test_both_are_used_where_they_work(launch):
    assert launch() == (True, True, [])


def test_a_browser_that_draws_no_frame_on_demand(launch, tmp_path, monkeypatch):
    ignore_frame_control(tmp_path, monkeypatch)
    assert launch() == (True, False, [FRAMES_WARNING])


def test_a_pipe_that_cannot_be_taken_over(launch, tmp_path, monkeypatch):
    break_the_handover(tmp_path, monkeypatch)
    assert launch() == (False, True, [PIPE_WARNING])


def test_a_pipe_whose_messages_have_another_form(launch, monkeypatch):
    monkeypatch.setattr(pipe, "_SESSION", re.compile(b"(never)"))
    monkeypatch.setattr(launcher, "_TRIAL_SECONDS", 8)
    assert launch() == (False, True, [PIPE_WARNING])


def test_both_failing_at_once(launch, tmp_path, monkeypatch):
    ignore_frame_control(tmp_path, monkeypatch)
    break_the_handover(tmp_path, monkeypatch)
    assert launch() == (False, False, [PIPE_WARNING, FRAMES_WARNING])


def test_the_setting_turns_the_pipe_off_with_no_warning(launch, monkeypatch):
    monkeypatch.setenv("GAMEEVAL_PIPE", "off")
    assert launch() == (False, True, [])


@pytest.mark.parametrize("variable", ["GAMEEVAL_PIPE", "GAMEEVAL_FRAMES"])
def test_a_wrong_setting_is_named(launch, monkeypatch, variable):
    monkeypatch.setenv(variable, "maybe")
    with pytest.raises(InputError, match=f"{variable} is 'maybe'"):
        launch()


def test_a_browsers_path_of_0_means_inside_playwright(tmp_path, monkeypatch):
    inside = tmp_path / "driver/package/.local-browsers/chromium_headless_shell-1/linux/headless_shell"
    for program in inside, tmp_path / "0" / inside.relative_to(inside.parents[2]):
        program.parent.mkdir(parents=True)
        program.touch(0o700)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(playwright, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", "0")
    monkeypatch.delenv("GAMEEVAL_BROWSER", raising=False)
    assert Path(discovery.find_browser()) == inside
