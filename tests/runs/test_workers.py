import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import gameeval
from gameeval.runs.processes import ChildProcess
from gameeval.store.folder import read_run
from processes import descendants, kill_all

pytestmark = pytest.mark.slow


def attempts(lab):
    return [episode.record.attempts for episode in read_run(lab.out).episodes]


def test_two_workers_play_what_one_does(lab, undisturbed):
    (lab.folder / "random.py").write_text("raise SystemExit('the wrong random')")
    gameeval.run(lab.game, lab.agent, episodes=6, seed=7, workers=2, processes=2, out=lab.out)
    assert lab.contents() == undisturbed
    assert os.getpid() not in lab.starts()


def test_episodes_wait_for_their_agents_together(lab, undisturbed):
    everyone = threading.Barrier(6)

    class Sociable:
        def act(self, step):
            everyone.wait(200)
            return {"type": "key", "keys": ["ArrowRight"]}

    gameeval.run(lab.game, Sociable, episodes=6, seed=7, workers=6, out=lab.out)
    assert lab.contents() == undisturbed


def test_all_agents_get_the_same_seeds(lab):
    run = gameeval.run(lab.game, ["noop", "random"], episodes=2, show_state=True, screenshots=False)
    marks = [episode.final_state["mark"] for episode in run.episodes]
    assert [episode.agent for episode in run.episodes] == ["noop", "noop", "random", "random"]
    assert marks[:2] == marks[2:]
    assert marks[0] != marks[1]
    assert not list(run.out.rglob("*.png"))


@pytest.mark.parametrize("victim", ["worker", "agent"])
def test_a_process_that_dies_loses_only_its_own_episode(lab, undisturbed, victim):
    lab.hold_from(1)
    process = lab.start("--episodes", 6, "--seed", 7, "--workers", 2, "--processes", 2)
    lab.wait_until(lambda: len(lab.starts()) == 2)
    worker = lab.worker() if victim == "worker" else psutil.Process(lab.starts()[0])
    children = descendants(worker.pid)
    worker.kill()
    lab.release()
    lab.finish(process)
    lab.wait_for_end(children)
    assert lab.contents() == undisturbed
    assert sorted(attempts(lab)) == [1, 1, 1, 1, 1, 2]


@pytest.mark.parametrize("workers", [1, 2])
def test_an_agent_that_kills_its_process_loses_and_harms_no_other(lab, workers):
    (lab.folder / "bomb.py").write_text("import os\nclass Bomb:\n  def act(self, step): os._exit(9)")
    run = gameeval.run(lab.game, ["bomb.py:Bomb", lab.agent], workers=workers, processes=1, out=lab.out)
    assert [episode.status for episode in run.episodes] == ["agent_error", "success"]
    assert "process died" in run.episodes[0].error
    assert attempts(lab)[0] == 3


@pytest.mark.parametrize("victim", ["browser", "driver"])
def test_an_episode_starts_again_if_the_browser_dies(lab, undisturbed, victim):
    lab.hold_from(1)
    process = lab.start("--episodes", 2, "--seed", 7)
    lab.wait_until(lab.starts)
    [driver] = [child for child in lab.worker().children() if child.name() != lab.worker().name()]
    assert kill_all([driver] if victim == "driver" else descendants(driver.pid))
    lab.release()
    lab.finish(process)
    assert (lab.contents(), attempts(lab)) == (undisturbed[:2], [2, 1])


def test_a_worker_that_cannot_start_is_named(lab, monkeypatch, caplog):
    faults = [gameeval.EnvError("No browser on this node.")]

    class Flawed(ChildProcess):
        async def do(self, job):
            if faults:
                raise faults.pop()
            return await super().do(job)

    monkeypatch.setattr("gameeval.runs.workers.ChildProcess", Flawed)
    run = gameeval.run(lab.game, "noop", episodes=2, workers=2, processes=2)
    assert [episode.status for episode in run.episodes] == ["truncated"] * 2
    assert "A worker could not start, and the others go on without it. No browser on" in caplog.text


def test_an_endless_loop_costs_one_deadline(lab):
    lab.write_game('addEventListener("keydown", () => { while (true); });')
    process = lab.start(env=os.environ | {"GAMEEVAL_TIMEOUT": "5"})
    [episode] = lab.finish(process, 3)["episodes"]
    assert (episode["status"], episode["cause"], attempts(lab)) == ("env_error", "deadline", [1])


def test_faults_of_the_game_and_the_agent_are_never_played_again(lab):
    lab.write_game(state="state.x ? state.no.such : state")
    made = []

    def crasher():
        made.append(1)
        raise KeyError("oops")

    for _ in range(2):
        run = gameeval.run(lab.game, [lab.agent, crasher], out=lab.out)
        assert [episode.status for episode in run.episodes] == ["env_error", "agent_error"]
    assert (len(lab.starts()), len(made)) == (1, 1)


def test_resuming_plays_what_a_service_spoilt(lab):
    outages = [gameeval.EnvError("The model is down.")]

    class Client:
        def act(self, step):
            if outages:
                raise outages.pop()
            return {"type": "wait"}

    statuses = [gameeval.run(lab.game, Client, out=lab.out).episodes[0].status for _ in range(2)]
    assert statuses == ["env_error", "truncated"]


def test_run_works_inside_a_loop_and_can_be_cancelled(lab):
    async def main():
        assert gameeval.run(lab.game, "noop").episodes[0].steps == 5
        lab.hold_from(2)
        running = asyncio.create_task(gameeval.run_async(lab.game, lab.agent, episodes=2, out=lab.out))
        await asyncio.to_thread(lab.wait_until, lambda: len(lab.starts()) == 2)
        running.cancel()
        await asyncio.wait([running])
        lab.release()
        return await gameeval.run_async(lab.game, lab.agent, episodes=2, out=lab.out)

    before = psutil.Process().children()
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(asyncio.run, main()).result()
    assert ([episode.success for episode in run.episodes], len(lab.starts())) == ([True, True], 3)
    assert set(psutil.Process().children()) <= set(before)
