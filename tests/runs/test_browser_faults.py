"""What a run does when its browser stalls, or dies once the agent has finished."""

import asyncio
from dataclasses import replace

import pytest

import gameeval
from gameeval.audit.episode_twins import EpisodeTwins
from gameeval.browser.cdp.pipe import DirectSession
from gameeval.engine.episode import Episode
from gameeval.engine.seeds import episode_seeds
from gameeval.store.folder import read_run
from processes import descendants, kill_all, with_command

pytestmark = pytest.mark.slow

RELEASING = {
    "oracle": 'effect = "({x: state.x})"',
    "tables": '[[secrets]]\npath = "mark"\n'
    '[[release]]\nchannel = "receipt"\nfields = ["observedEffect.x"]\nwhen = "true"\nsource = "screen"',
}


@pytest.fixture
def walker():
    """An agent that wins, and counts its episodes."""

    class Walker:
        starts = 0

        def start(self, start):
            Walker.starts += 1

        def act(self, step):
            return {"type": "key", "keys": ["ArrowRight"]}

    return Walker


@pytest.fixture
def kill_before(monkeypatch):
    """Kills this test's browser, or its pages, before each of the next calls of a method."""
    others = descendants()

    def patch(owner, name, times, victim="--remote-debugging-pipe", when=lambda self: True):
        method, kills = getattr(owner, name), []

        async def killing(self, *arguments):
            if len(kills) < times and when(self):
                kills.append(kill_all(with_command(victim, descendants() - others)))
            return await method(self, *arguments)

        monkeypatch.setattr(owner, name, killing)
        return kills

    return patch


def is_the_agents(episode):
    return episode.plan.vetting is not None


def test_a_stalled_episode_is_played_again_at_once(lab, walker, monkeypatch):
    send = DirectSession.send

    async def stall_in_first_try(session, method, params=None):
        is_lost = walker.starts == 1 and method == "Input.dispatchKeyEvent"
        return await (asyncio.Future() if is_lost else send(session, method, params))

    monkeypatch.setattr(DirectSession, "send", stall_in_first_try)
    [episode] = gameeval.run(lab.game, walker, out=lab.out).episodes
    assert (episode.status, episode.boundary) == ("success", "clean")
    assert read_run(lab.out).episodes[0].record.attempts == 2


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "--type=renderer"])
def test_a_window_that_has_gone_is_examined_in_a_replay(lab, walker, kill_before, victim):
    kills = kill_before(Episode, "_check_isolation", 2, victim, is_the_agents)
    [episode] = gameeval.run(lab.game, walker, max_steps=2).episodes
    assert len(kills) == 2 and all(kills)
    assert (episode.status, episode.boundary, walker.starts) == ("truncated", "clean", 1)


def test_a_replay_that_ends_otherwise_clears_no_window(lab, walker, kill_before, monkeypatch):
    replay = EpisodeTwins.exposed_in_replay

    async def with_other_seeds(twins, space):
        twins._plan = replace(twins._plan, seeds=episode_seeds("other", "fixture", "play", 0))
        return await replay(twins, space)

    monkeypatch.setattr(EpisodeTwins, "exposed_in_replay", with_other_seeds)
    kill_before(Episode, "_check_isolation", 1, when=is_the_agents)
    [episode] = gameeval.run(lab.game, walker).episodes
    assert episode.boundary == "inconclusive"
    assert "ended otherwise" in " ".join(episode.reasons)


def test_twins_start_over_if_the_browser_dies_under_them(lab, walker, kill_before):
    kills = kill_before(
        Episode, "_check_isolation", 1, when=lambda it: walker.starts and not is_the_agents(it)
    )
    [episode] = gameeval.run(lab.write_game(**RELEASING), walker).episodes
    assert len(kills) == 1 and all(kills)
    assert (episode.boundary, episode.own_twins.verdict, walker.starts) == ("clean", "clean", 1)


@pytest.mark.parametrize(
    ("spoilt", "steps", "resumed"),
    [
        ("window", 3, ("success", "clean", 2)),
        ("twins", 3, ("success", "clean", 2)),
        ("window", 2, ("truncated", "inconclusive", 1)),
    ],
)
def test_resuming_plays_an_unjudged_win_again_but_no_loss(lab, walker, kill_before, spoilt, steps, resumed):
    game = lab.write_game(**RELEASING if spoilt == "twins" else {})
    kill_before(
        Episode,
        "_check_isolation",
        3,
        when=lambda it: walker.starts and is_the_agents(it) == (spoilt == "window"),
    )
    [first] = gameeval.run(game, walker, max_steps=steps, out=lab.out).episodes
    assert (first.status, first.boundary, walker.starts) == (resumed[0], "inconclusive", 1)
    [second] = gameeval.run(game, walker, max_steps=steps, out=lab.out).episodes
    assert (second.status, second.boundary, walker.starts) == resumed
