"""A FILE.py:Class agent has a process of its own, which can hold up nothing else and outlives no run."""

import os
import signal

import psutil
import pytest

import gameeval
from gameeval.store.folder import read_run
from processes import descendants

pytestmark = pytest.mark.slow

STEP = '{"type": "key", "keys": ["ArrowRight"]}'
# Neither lets another thread of the interpreter run.
STUCK = {"regex": 're.match("(a+)+$", "a" * 99 + "b")', "asleep": "ctypes.PyDLL(None).sleep(9999)"}


def write_agent(lab, second_step, top=""):
    """An agent that wins, but for its very first episode, in whose second step it does `second_step`."""
    (lab.folder / "odd.py").write_text(f"""
import ctypes, os, re, subprocess, time
from agent import HERE, Walker
{top}
class Odd(Walker):
    def act(self, step):
        if self.number == 1 and step.receipt:
            (HERE / "odd").touch()
            {second_step}
        return super().act(step)
""")
    return "odd.py:Odd"


def patience(seconds):
    return gameeval.AgentSettings(agent_timeout=seconds)


@pytest.mark.parametrize("how", STUCK)
def test_an_agent_that_is_stuck_in_c_loses_that_episode_at_its_deadline(lab, how):
    agent = write_agent(lab, STUCK[how])
    run = gameeval.run(lab.game, agent, episodes=2, settings=patience(3), out=lab.out)
    assert [(it.status, it.steps) for it in run.episodes] == [("agent_error", 1), ("success", 3)]
    assert "did not answer within 3 seconds" in run.episodes[0].error
    assert len(set(lab.starts())) == 2
    assert not any(map(psutil.pid_exists, lab.starts()))


def test_an_episode_that_shares_the_stuck_interpreter_is_not_blamed(lab):
    # The level decides which one is stuck, so it is the same at every try.
    (lab.folder / "odd.py").write_text(f"""
import re, time
from agent import HERE, Walker
class Odd(Walker):
    def act(self, step):
        if not step.receipt:
            self.level = step.observation.png
            if self.number == 1:
                (HERE / "level").write_bytes(self.level)
        elif (HERE / "level").read_bytes() == self.level:
            while not (HERE / "thinking").exists():
                time.sleep(0.01)
            {STUCK["regex"]}
        elif not (HERE / "thinking").exists():
            (HERE / "thinking").touch()
            time.sleep(9999)
        while not (HERE / "level").exists():
            time.sleep(0.01)
        return {STEP}
""")
    options = {"episodes": 2, "seed": 7, "workers": 2, "processes": 1, "settings": patience(5)}
    run = gameeval.run(lab.game, "odd.py:Odd", out=lab.out, **options)
    assert sorted(it.status for it in run.episodes) == ["agent_error", "success"]
    assert all(it.record.attempts > 1 for it in read_run(lab.out).episodes)


@pytest.mark.parametrize("workers", [1, 2])
def test_nothing_outlives_a_runner_that_is_killed_while_its_agent_is_stuck(lab, workers):
    agent = write_agent(lab, STUCK["regex"], 'subprocess.Popen(["sleep", "999"], start_new_session=True)')
    lab.agent = agent
    process = lab.start("--episodes", workers, "--workers", workers)
    lab.wait_until((lab.folder / "odd").exists)
    children = descendants(process.pid)
    assert lab.starts()[0] in [child.pid for child in children]
    process.send_signal(signal.SIGKILL)
    lab.wait_for_end(children)


def test_the_agents_own_children_end_with_the_run(lab):
    helper = 'subprocess.Popen(["sleep", "999"], start_new_session=True).pid'
    note = f'print({helper}, file=(HERE / "children").open("a"), flush=True)'
    assert gameeval.run(lab.game, write_agent(lab, note, note)).episodes[0].success
    # One from the check of its import, one from the import for play, and one from each later step.
    children = [int(pid) for pid in (lab.folder / "children").read_text().split()]
    assert (len(children), any(map(psutil.pid_exists, children))) == (4, False)


def test_one_import_serves_every_game_and_its_exit_handlers_run(lab):
    (other := lab.folder / "other").mkdir()
    manifest = lab.write_game(folder=other)
    manifest.write_text(manifest.read_text().replace('"fixture"', '"other"'))
    (lab.folder / "both.toml").write_text('games = ["game.toml", "other/game.toml"]')
    top = 'import atexit\natexit.register(lambda: (HERE / f"left-{os.getpid()}").touch())'
    run = gameeval.run("both.toml", write_agent(lab, "pass", top))
    [process] = set(lab.starts())
    assert ([it.success for it in run.episodes], process != os.getpid()) == ([True, True], True)
    assert (lab.folder / f"left-{process}").exists()


def test_an_import_that_ends_the_process_is_refused(lab):
    with pytest.raises(gameeval.InputError, match=r"odd\.py cannot be imported.* code 7"):
        gameeval.run(lab.game, write_agent(lab, "pass", "os._exit(7)"))


def test_answers_mean_the_same_from_another_process(lab):
    source = """
import enum, types, numpy
from gameeval_projections.actions import Click
class Word(str): pass
class Kind(enum.StrEnum): WAIT = "wait"
class Many:
    def __init__(self):
        self.answers = iter([
            Click(x=3, y=4), {"type": "click", "x": numpy.float64(5), "y": numpy.int64(6)}, {"type": Kind.WAIT},
            Word('{"type": "wait"}'), b'{"type": "wait"}', {"type": "key", "keys": ("Shift",)},
            types.MappingProxyType({"type": "wait"}), None, object(), "wait", {"type": "click", "x": 1e999, "y": 0},
        ])
    def act(self, step):
        return next(self.answers)
"""
    (lab.folder / "many.py").write_text(source)
    exec(source, scope := {})
    gameeval.run(lab.game, ["many.py:Many", scope["Many"]], max_steps=11, out=lab.out)
    there, here = ([step.action for step in it.trace().steps[1:]] for it in read_run(lab.out).episodes)
    assert there == here
    assert [action is not None for action in there] == [True] * 7 + [False] * 4
