"""Session and AsyncSession."""

import asyncio
import json
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.playing import BREAK, HIT, eventually
from gameeval import AsyncSession, EnvError, InputError, Session
from gameeval.engine.seeds import episode_seeds
from gameeval.store.folder import read_run
from processes import descendants, is_running
from support import WAIT

pytestmark = pytest.mark.usefixtures("shared_browser")


def win(session):
    with session:
        session.reset()
        session.step(HIT)
        return session.result.status


def test_an_episode_step_by_step(board):
    with Session(board) as session:
        with pytest.raises(InputError, match="reset"):
            session.step(WAIT)
        assert session.reset().receipt is None
        assert session.start.controls == ["up", "quit"]
        assert session.step("nonsense").errors[0].code == "invalid_action"
        assert (session.done, session.result) == (False, None)
        assert session.step(json.dumps(HIT)).receipt.accepted
        assert (session.done, session.result.status, session.result.boundary) == (True, "success", "clean")
        with pytest.raises(InputError, match="over"):
            session.step(WAIT)


def test_episodes_are_seeded_as_in_a_run_and_all_are_stored(board, tmp_path):
    with Session(board, seed="a", out=tmp_path / "my run", name="mine") as session:
        session.reset()
        session.step(HIT)
        assert len(read_run(tmp_path / "my run").episodes) == 1
        session.reset()
        session.reset(episode=7)
        session.reset(seed=5)
    episodes = read_run(tmp_path / "my run").episodes
    assert [(it.agent, it.result.status) for it in episodes] == [("mine", "success")] + [
        ("mine", "truncated")
    ] * 3
    assert [it.trace().header.seeds for it in episodes] == [
        episode_seeds(seed, "fixture", "play", number)
        for seed, number in [("a", 0), ("a", 1), ("a", 7), (5, 0)]
    ]


def test_a_failing_game_raises_and_the_session_goes_on(board):
    session = Session(board)
    session.reset()
    with pytest.raises(EnvError):
        session.step(BREAK)
    assert session.result.status == "env_error"
    assert win(session) == "success"


def test_real_time_charges_the_time_between_steps(board):
    with Session(board, real_time=True, max_steps=2) as session:
        session.reset()
        session.step(WAIT)
        time.sleep(0.2)
        assert session.step(WAIT).receipt.end_tick >= 6 + 12 + 6
        assert session.result.mode == "real-time"


@pytest.mark.parametrize("wrong", [{"task": "no-such-task"}, {"max_steps": 0}, {"max_steps": "9"}])
def test_wrong_arguments_are_refused_at_once(board, wrong):
    with pytest.raises(InputError):
        Session(board, **wrong)


def test_it_works_in_a_running_loop_twice_in_a_thread_and_across_threads(board):
    async def in_a_loop():
        with Session(board) as outer:
            outer.reset()
            assert win(Session(board)) == "success"
            await asyncio.to_thread(outer.step, HIT)
            return outer.result.status

    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(asyncio.run, in_a_loop()), *(pool.submit(win, Session(board)) for _ in "ab")]
    assert [it.result() for it in futures] == ["success"] * 3


def test_async_steps_are_whole_and_in_order_even_when_cancelled(board):
    async def play():
        async with AsyncSession(board) as session:
            await session.reset()
            cancelled = asyncio.create_task(session.step({"type": "wait", "ticks": 600}))
            await asyncio.sleep(0)
            cancelled.cancel()
            return await asyncio.gather(session.step(WAIT), session.step(WAIT))

    with ThreadPoolExecutor() as pool:
        steps = pool.submit(asyncio.run, play()).result()
    assert [step.receipt.end_tick for step in steps] == [606, 612]


def test_a_forked_child_plays_its_own_episode_and_leaves_its_parents(board):
    with Session(board) as session:
        session.reset()
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(win(session) != "success")
        )
        child.start()
        child.join()
        assert child.exitcode == 0
        assert session.step(HIT).receipt.action_id == "1"


def test_a_session_can_be_sent_to_a_spawned_child(board):
    child = multiprocessing.get_context("spawn").Process(target=Session(board).reset)
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_no_browser_starts_early_or_outlives_a_session_that_is_never_closed(board, tmp_path, ending):
    source = """
import sys, psutil, gameeval, gameeval.gym
session, env = gameeval.Session(sys.argv[1], out=sys.argv[2]), gameeval.gym.GameEnv(sys.argv[1])
assert not psutil.Process().children()
session.reset()
print("playing", flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", source, board, tmp_path / "run"], **pipes) as process:
        assert process.stdout.readline() == "playing\n"
        children = [child.pid for child in descendants(process.pid)]
        if ending == "kill":
            process.kill()
        else:
            assert process.communicate("\n") == ("", "")
            assert read_run(tmp_path / "run").episodes[0].result.status == "truncated"
    assert children
    eventually(lambda: not any(map(is_running, children)))
