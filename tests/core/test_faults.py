"""Whatever a game or the browser does, only its own episode ends, with a status that says why."""

import asyncio
import sys

import psutil
import pytest

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.browser.chromium import Chromium
from gameeval.browser.launch.discovery import find_browser
from gameeval.engine.episode import Episode
from gameeval_projections.errors import EnvError, InputError
from processes import descendants, kill_all, living, with_command
from support import WAIT, plan_for, write_game

pytestmark = pytest.mark.slow

LATER = "<script>var state = {ok: true}; setTimeout(() => { %s }, 150)</script>"


def play(chromium, game):
    plan = plan_for(game, max_steps=3)
    return play_episode(chromium, plan, find_agent("noop", plan.game))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("Object.defineProperty(state, 'ok', {get() { throw Error('broken') }})", "broken"),
        ("state.self = state", "self is part of a cycle"),
        ("state.list = [1, NaN]", "list[1] is NaN"),
        ("state.text = 'x'.repeat(1e8)", "over the limit"),
        ("state.list = new Array(1e9)", "over the limit"),
        ("for (let i = 0; i < 60; i++) state = {state}", "levels deep"),
        ("for (let i = 0; i < 40; i++) state = [state, state]", "over the limit"),
        ("state = document.body ?? document", "part of the page"),
    ],
)
def test_an_oracle_that_fails(host, tmp_path, code, words):
    result = host.run(play(host.chromium, write_game(tmp_path, LATER % code)))
    assert (result.status, result.cause, result.steps) == ("env_error", "game", 2)
    assert words in result.error
    assert result.final_state == {"ok": True}


def test_an_oracle_that_fails_after_the_win_does_not_undo_it(host, tmp_path):
    html = LATER % "state.ok = false; setTimeout(() => { state.ok = NaN }, 20)"
    assert host.run(play(host.chromium, write_game(tmp_path, html, task='success = "!state.ok"'))).success


@pytest.mark.parametrize(
    "code",
    ["for (;;);", "(function go() { Promise.resolve().then(go) })()"],
)
def test_an_endless_loop_ends_only_its_own_episode(host, tmp_path, code):
    async def both():
        async with Episode(host.chromium, plan_for(write_game(tmp_path, LATER % code))) as stuck:
            stuck.controller.tab.connection.deadline = 3
            healthy = asyncio.create_task(play(host.chromium, "fog-maze"))
            with pytest.raises(EnvError, match="did not answer within 3 seconds"):
                await stuck.step({"type": "wait", "ticks": 12})
        return stuck.result, await healthy

    stuck, healthy = host.run(both())
    assert (stuck.status, stuck.boundary, healthy.status) == ("env_error", "inconclusive", "truncated")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the limit.")
def test_a_page_cannot_have_more_buffers_than_the_limit(host, tmp_path):
    html = LATER % "state = 0; for (const kept = []; state < 60; state++) kept.push(new Uint8Array(1e8))"
    assert 10 < host.state_after(write_game(tmp_path, html), WAIT, WAIT) < 33


def test_a_page_that_eats_memory(host, tmp_path):
    html = LATER % "for (const kept = []; ; ) kept.push(new Array(1e7).fill(0.5))"
    result = host.run(play(host.chromium, write_game(tmp_path, html)))
    assert result.status == "env_error"
    assert "memory" in result.error
    assert host.run(play(host.chromium, "fog-maze")).status == "truncated"


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_killed_process_ends_the_episode_and_the_next_one_plays(host, victim):
    others = descendants()

    async def kill_and_go_on():
        async with Chromium() as chromium:
            async with Episode(chromium, plan_for("fog-maze")) as episode:
                started = descendants() - others
                assert kill_all(with_command(victim, started))
                # Steps do not pass the driver, so one may be over before its death is known.
                with pytest.raises(EnvError):
                    for _ in range(100 if victim == "run-driver" else 1):
                        await episode.step(WAIT)
            following = await play(chromium, "fog-maze")
            return episode.result, following, started | (descendants() - others)

    result, following, started = host.run(kill_and_go_on())
    assert (result.status, following.status) == ("env_error", "truncated")
    _, alive = psutil.wait_procs(living(started), timeout=20)
    assert living(alive) == []


def test_with_no_browser_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("GAMEEVAL_BROWSER", str(tmp_path / "none"))
    with pytest.raises(InputError, match="GAMEEVAL_BROWSER"):
        find_browser()
    monkeypatch.delenv("GAMEEVAL_BROWSER")
    monkeypatch.setattr("shutil.which", lambda _: None)
    with pytest.raises(EnvError, match="apt-get install chromium-headless-shell"):
        find_browser()
