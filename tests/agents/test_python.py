"""Python classes, the baselines, and real-time mode."""

import asyncio
import json
import threading
import time

import pytest

from agents.playing import HIT, error_codes, eventually, notes, play, scripted, write_board
from gameeval import EnvError, InputError
from gameeval.agents.kinds import find_agent
from gameeval.agents.loading import load_class
from gameeval.engine.episode import Episode
from gameeval_games.catalogue import load_game
from gameeval_projections.trace import Trace
from support import REPOSITORY, WAIT, gameeval, plan_for, write_game

pytestmark = pytest.mark.slow

EXPLORER = f"{REPOSITORY / 'examples' / 'maze_explorer.py'}:MazeExplorer"


def raising(error):
    class Raising:
        def act(self, step):
            raise error

    return Raising


@pytest.mark.parametrize("seed", [1, 2])
def test_the_explorer_wins_fog_maze_from_screenshots(host, seed):
    assert play(host, "fog-maze", EXPLORER, steps=200, seed=seed).result.success


def test_nothing_hidden_is_sent_before_the_chest_is_on_screen(host):
    heard = []

    class Recording(load_class(REPOSITORY / "examples" / "maze_explorer.py", "MazeExplorer")):
        def start(self, start):
            heard.append(start.model_dump(mode="json"))

        def act(self, step):
            self.end(step)
            # A bad action and a walk into a wall make the game and the host raise errors with hints.
            opening = ["nonsense", *[{"type": "control", "name": "up"}] * 6]
            return opening[len(heard) - 2] if len(heard) - 2 < len(opening) else super().act(step)

        def end(self, step):
            heard.append(step.model_dump(mode="json", exclude={"observation": {"screenshot"}}))

    trace = play(host, "fog-maze", Recording, steps=200, seed=3)
    pairs = list(zip(trace.steps, heard[1:], strict=True))
    hidden = [(record.host, message) for record, message in pairs if not record.host.state["chestSeen"]]

    assert len(hidden) > 7
    assert "hiddenChest" in hidden[-1][0].receipt.observed_effect
    assert any(host.events for host, _ in hidden)
    assert any(error.code == "game_error" for host, _ in hidden for error in host.errors)
    fixed = {"code": "invalid_action", "message": "That was not one valid action."}
    for number, (_, message) in enumerate(hidden):
        tick = 6 * max(number - 1, 0)
        receipt = {"actionId": str(number), "accepted": number != 1, "endTick": tick}
        assert message == {
            "type": "step",
            "observation": {"tick": tick},
            "receipt": receipt | {"releaseInputsConfirmed": True} if number else None,
            "events": [],
            "errors": [fixed] * (number == 1),
        }
    assert not any(seed in json.dumps(heard) for seed in trace.header.seeds.model_dump().values())
    chest = trace.result.final_state["chest"]
    assert heard[-1]["receipt"]["observedEffect"] == {"chest": {"x": chest["x"], "y": chest["y"]}}


def test_the_baselines(host):
    assert play(host, "fog-maze", "solver", steps=200).result.success
    assert notes(play(host, "fog-maze", "noop"), "action") == [WAIT] * 3
    first, again, other = (
        notes(play(host, "fog-maze", "random", steps=9, seed=n), "action") for n in (1, 1, 2)
    )
    assert first == again != other


def test_the_random_agent_holds_nothing_and_keeps_to_what_a_finger_can_do(host, tmp_path):
    trace = play(host, write_game(tmp_path, "", "0", top="touch = true"), "random", steps=30)
    assert trace.result.invalid_actions == 0
    assert {step.action.type for step in trace.steps[1:]} == {"key", "type", "click", "drag"}


def test_the_random_agent_plays_only_valid_actions(host, tmp_path):
    trace = play(
        host, write_board(tmp_path, tables="", top='allow_keys = ["a", "Enter"]'), "random", steps=30
    )
    assert trace.result.invalid_actions == 0
    assert len({action["type"] for action in notes(trace, "action")}) == 6


@pytest.mark.parametrize(
    "error", [KeyError("x"), SystemExit(0), StopIteration(), TimeoutError(), OSError("\udc80")]
)
def test_an_agent_that_raises_loses(host, board, error):
    result = play(host, board, raising(error)).result
    assert result.status == "agent_error"
    assert type(error).__name__ in result.model_dump_json()
    assert "test_python.py, line" in result.error


def test_an_agent_may_report_that_its_service_is_down(host, board):
    assert play(host, board, raising(EnvError("Out of quota."))).result.status == "env_error"


def test_a_result_stands_whatever_end_does(host, board):
    class Sore(scripted(HIT)):
        def end(self, step):
            raise EnvError

    assert play(host, board, Sore).result.success


def test_any_answer_that_is_no_action_is_invalid(host, board):
    trace = play(host, board, scripted(None, object(), [WAIT], {"type": "wait", "ticks": 10**9}), steps=4)
    assert error_codes(trace) == [["invalid_action"]] * 3 + [["limit_exceeded"]]


@pytest.mark.parametrize("how", ["spinning", "spinning in a coroutine", "awaiting"])
def test_a_stuck_agent_loses_and_is_stopped(host, board, how):
    threads = []

    def spin():
        while True:
            time.sleep(0.001)

    async def stuck():
        return spin() if how != "awaiting" else await asyncio.sleep(600)

    class Stuck:
        def act(self, step):
            threads.append(threading.current_thread())
            return spin() if how == "spinning" else stuck()

    assert "did not answer" in play(host, board, Stuck, agent_timeout=0.5).result.error
    eventually(lambda: not any(thread.is_alive() for thread in threads))
    assert play(host, board, scripted(HIT)).result.success


def test_a_class_of_this_process_that_is_late_in_c_loses(host, board):
    class Late:
        def act(self, step):
            sum(range(30_000_000))
            return HIT

    assert "did not answer" in play(host, board, Late, agent_timeout=0.05).result.error


def test_an_async_agent_keeps_its_loop_from_one_episode_to_the_next(host, board):
    loops = []

    class Awaiting:
        async def act(self, step):
            loops.append(asyncio.get_running_loop())
            return HIT

    assert all(play(host, board, Awaiting).result.success for _ in range(2))
    assert loops[0] is loops[1]


def test_an_agents_prints_do_not_spoil_json(board, tmp_path):
    (tmp_path / "neighbour.py").write_text(f"HIT = {HIT}")
    source = """import atexit, os, neighbour
print("importing")
atexit.register(print, "leaving")
class Noisy:
    def act(self, step):
        print("thinking"); os.write(1, b"raw"); os.system("echo child")
        return neighbour.HIT
"""
    (tmp_path / "my agént.py").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
    done = gameeval("run", board, "--agent", "my agént.py:Noisy", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["episodes"][0]["success"]
    assert all(word in done.stderr for word in ("importing", "thinking", "raw", "child"))


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        (None, "no file"),
        ("class Agent: pass", "method act"),
        ("def (", "SyntaxError"),
        ("exit()", "SystemExit"),
        ("class Agent:\n def __init__(self, model): pass\n def act(self, step): pass", "no arguments"),
    ],
)
def test_a_wrong_file_is_refused_before_play(board, tmp_path, source, complaint):
    if source:
        (tmp_path / "agent.py").write_text(source)
    with pytest.raises(InputError, match=complaint):
        find_agent(f"{tmp_path / 'agent.py'}:Agent", load_game(board))


def test_an_instance_is_refused(board):
    with pytest.raises(InputError, match="not an instance"):
        find_agent(scripted()(), load_game(board))


def test_real_time_charges_thinking_and_replays_exactly(host):
    class Slow:
        def act(self, step):
            time.sleep(0.2)
            return {"type": "control", "name": "serve"}

    paused, timed = (play(host, "brick-storm", Slow, mode=mode) for mode in ("paused", "real-time"))
    assert (paused.result.mode, paused.result.ticks, timed.result.mode) == ("paused", 18, "real-time")
    assert [step.thinking_ticks >= 12 for step in timed.steps[1:]] == [False, True, True]
    assert timed.steps[-1].frame != paused.steps[-1].frame

    async def replay():
        trace = Trace()
        async with Episode(host.chromium, plan_for("brick-storm"), [trace]) as episode:
            for step in timed.steps[1:]:
                await episode.step(step.action, step.thinking_ticks)
        return trace

    assert host.run(replay()).steps == timed.steps
