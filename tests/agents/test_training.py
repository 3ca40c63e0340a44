"""What training leans on: the native vector, the reward for progress, and the page that is loaded ahead."""

import os
import signal

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import SyncVectorEnv

from agents.playing import BREAK, CONTROLS, eventually, write_board
from gameeval import EnvError, InputError, Session
from gameeval.engine.episode import Episode
from gameeval.engine.opening import Opening
from gameeval.gym import GameEnv
from gameeval.gym.vector import GameVectorEnv
from gameeval.session import background
from gameeval.store.folder import read_run
from processes import descendants, is_running
from support import WAIT, write_game

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_browser")]
POINTS = [{"type": "key", "keys": ["p"]}, WAIT]
DEALT = "<body><script>var state = {level: %s + Math.random()}; document.body.append(state.level)</script>"


def history(envs, steps=7):
    try:
        envs.action_space.seed(1)
        seen = [envs.reset(seed=5), *(envs.step(envs.action_space.sample()) for _ in range(steps))]
        return [*seen, envs.reset(options={"reset_mask": np.array([False, True, False])}), envs.render()]
    finally:
        envs.close()


@pytest.mark.parametrize(("processes", "mode"), [(1, "NextStep"), (2, "NextStep"), (2, "SameStep")])
def test_the_native_vector_gives_what_gymnasiums_own_does(processes, mode):
    make = gymnasium.make_vec
    name, options = "gameeval/star-guard-v1", {"size": (42, 42), "max_steps": 2, "render_mode": "rgb_array"}
    native = make(name, 3, processes=processes, autoreset_mode=mode, **options)
    plain = make(name, 3, "sync", {"autoreset_mode": mode}, **options)
    assert (type(native), type(plain)) == (GameVectorEnv, SyncVectorEnv)
    ours = history(native)
    assert data_equivalence(ours, history(plain), exact=True)
    assert ours[2][3].all() and len({step[0].tobytes() for step in ours[:-1]}) > 5


def test_its_games_are_stepped_at_once(board, monkeypatch):
    step, under_way, most = Episode.step, set(), []

    async def counted(episode, *args, **options):
        under_way.add(episode)
        most.append(len(under_way))
        try:
            return await step(episode, *args, **options)
        finally:
            under_way.remove(episode)

    monkeypatch.setattr(Episode, "step", counted)
    envs = GameVectorEnv(3, game=board, processes=1, actions=[{"type": "wait", "ticks": 3000}])
    envs.reset()
    envs.step([0, 0, 0])
    envs.close()
    assert max(most) > 1


def test_wrappers_and_vector_arguments_still_work_with_no_mode():
    name = "gameeval/fog-maze-v1"
    wrapped = gymnasium.make_vec(name, 2, wrappers=[gymnasium.wrappers.GrayscaleObservation])
    assert wrapped.observation_space.shape == (2, 480, 640)
    assert gymnasium.make_vec(name, 2, vector_kwargs={"copy": False}).copy is False
    assert type(gymnasium.make_vec(name, 2)) is GameVectorEnv
    assert "vector_entry_point" in gymnasium.spec(name).to_json()


def test_a_wrapper_that_is_put_on_later_decides_the_action(board):
    envs = GameVectorEnv(2, game=board, processes=1)
    envs.envs[1] = gymnasium.wrappers.TransformAction(envs.envs[1], lambda action: 1 - action, None)
    envs.reset()
    assert envs.step([0, 0])[2].tolist() == [False, True]
    envs.close()


def test_a_fault_in_another_process_is_raised_and_its_end_leaves_nothing(board, tmp_path):
    before = set(psutil.Process().children())
    envs = GameVectorEnv(2, game=board, processes=2, actions=[WAIT, BREAK], out=tmp_path / "run")
    [child] = set(psutil.Process().children()) - before
    envs.reset()
    with pytest.raises(EnvError, match="The game failed"):
        envs.step([0, 1])
    assert [result and result.status for result in envs.get_attr("result")] == [None, "env_error"]
    assert envs.reset()[0].shape == (2, 150, 200, 3)
    assert len(read_run(tmp_path / "run").episodes) == 2
    browser = descendants(child.pid)
    os.kill(child.pid, signal.SIGKILL)
    with pytest.raises(EnvError, match="has ended"):
        envs.step([0, 0])
    envs.close()
    eventually(lambda: not any(is_running(it.pid) for it in [child, *browser]))


def test_progress_is_paid_as_an_assist_and_kept_apart(tmp_path):
    task = 'success = "state.points >= 15"\nprogress = { value = "state.points", from = 0, to = 20 }'
    game = write_game(tmp_path, write_board(tmp_path).with_name("index.html").read_text(), task=task)

    def play(**options):
        with GameEnv(game, actions=POINTS, out=tmp_path / "run", **options) as env:
            env.reset()
            return [env.step(action)[1] for action in (0, 1, 0, 0)], env.result.boundary

    assert play(reward="progress") == ([0.25, 0, 0.25, 0.5], "assisted")
    with pytest.raises(InputError, match="played with an assist"):
        play()
    assert play(name="bare") == ([0, 0, 0, 1], "clean")
    assert [batch.assisted for batch in read_run(tmp_path / "run").manifest.batches] == [True, False]


@pytest.mark.parametrize("reward", ["progress", "score"])
def test_a_reward_that_cannot_be_paid_is_refused(tmp_path, reward):
    with pytest.raises(InputError, match=f"reward is '{reward}'"):
        GameEnv(write_board(tmp_path, tables=CONTROLS), reward=reward)


@pytest.fixture
def loads(monkeypatch):
    """The seeds of each page that has been loaded."""
    load, loaded = Opening.load, {}

    async def noted(opening):
        controller = await load(opening)
        loaded[opening] = opening.plan.seeds
        return controller

    monkeypatch.setattr(Opening, "load", noted)
    return loaded


def test_the_next_page_is_loaded_ahead_and_is_the_same_episode(tmp_path, loads):
    game = write_game(tmp_path, DEALT % 0)
    os.utime(tmp_path / "index.html", (0, 0))
    with Session(game, seed=1, audit=False, out=tmp_path / "run") as session:
        in_order = [session.reset() for _ in range(4)]
        eventually(lambda: len(loads) == 5)
        assert len(set(loads.values())) == 5
        assert [session.reset(episode=number) for number in (3, 2)] == in_order[:1:-1]
    assert len({step.observation.png for step in in_order}) == 4
    assert len(read_run(tmp_path / "run").episodes) == 6
    assert background._shared_here().chromium._in_use == 1


@pytest.mark.parametrize("mishap", ["edit", "close"])
def test_a_page_that_has_gone_stale_is_not_played(tmp_path, loads, mishap):
    with Session(write_game(tmp_path, DEALT % 0), audit=False, max_steps=1) as session:
        os.utime(tmp_path / "index.html", (0, 0))
        session.reset()
        session.reset()
        eventually(lambda: len(loads) == 3)
        if mishap == "edit":
            (tmp_path / "index.html").write_text(DEALT % 7)
        else:
            background._shared_here().loop.submit(list(loads)[-1].controller.tab.page.close()).result()
        session.reset()
        session.step(WAIT)
        assert (session.result.status, int(session.result.final_state["level"])) == (
            "truncated",
            7 if mishap == "edit" else 0,
        )
