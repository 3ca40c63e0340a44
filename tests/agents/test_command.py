"""cmd: agents, well behaved and not."""

import asyncio
import json
import signal
import subprocess
import sys
import tracemalloc

import pytest

from agents.playing import BREAK, HIT, error_codes, eventually, play, playing, program, scripted
from gameeval import AgentStart, AgentStep, InputError
from gameeval.agents.kinds import find_agent
from gameeval.agents.program import lines
from gameeval.agents.program import output as listener
from gameeval.agents.program import player as command
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import load_game
from processes import is_running
from support import WAIT, gameeval

pytestmark = pytest.mark.slow

RECORDER = """
    heard = [json.dumps({"arguments": sys.argv, "environment": dict(os.environ), "folder": os.getcwd()}) + "\\n"]
    answers = iter(json.loads(sys.argv[2]))
    for line in sys.stdin:
        heard.append(line)
        if json.loads(line)["type"] == "step":
            print(json.dumps(next(answers, "ignored")))
    open(sys.argv[1], "w").writelines(heard)
"""
WITH_HELPERS = """
    import signal, subprocess
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    helpers = [subprocess.Popen(["sleep", "600"], start_new_session=apart).pid for apart in {apart}]
    open(sys.argv[1] + ".new", "w").write(json.dumps([os.getpid(), *helpers]))
    os.rename(sys.argv[1] + ".new", sys.argv[1])
    {then}
"""
# Only Linux lets us adopt a helper that leaves its process group.
APART = [False, sys.platform == "linux"]


def heard(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_protocol_ends_with_the_last_step_and_holds_no_seed(board, tmp_path):
    seed, log = "quite-a-secret-seed", tmp_path / "log"
    agent = program(tmp_path, RECORDER, log, json.dumps([WAIT, HIT]))
    done = gameeval("run", board, "--agent", agent, "--seed", seed, "--out", tmp_path / "run", "--json")

    episode = json.loads(done.stdout)["episodes"][0]
    assert (done.returncode, episode["status"], episode["steps"]) == (0, "success", 2)
    _, start, first, second, last, end = heard(log)
    assert start.items() >= {"type": "start", "format": 1, "goal": "Play.", "viewport": [200, 150]}.items()
    assert first["receipt"] is None
    assert second["receipt"] == {
        "actionId": "1",
        "accepted": True,
        "endTick": 6,
        "releaseInputsConfirmed": True,
    }
    assert (last["receipt"]["actionId"], end) == ("2", {"type": "end"})
    for secret in seed, *episode_seeds(seed, "fixture", "play", 0).model_dump().values():
        assert secret not in log.read_text()


def test_a_failing_game_ends_the_talk_without_its_exception(host, board, tmp_path):
    result = play(host, board, program(tmp_path, RECORDER, tmp_path / "log", json.dumps([BREAK]))).result
    assert (result.status, "vault 7" in result.error) == ("env_error", True)
    assert [it["type"] for it in heard(tmp_path / "log")[1:]] == ["start", "step", "end"]
    assert "vault 7" not in (tmp_path / "log").read_text()


def test_bad_lines_cost_a_step_and_play_goes_on(host, board, tmp_path):
    source = f"""
        answers = [b"go up", b"", b"\\xff\\xfe\\x00", b"[" * 99999, b'{{"type": "wait", "ticks": NaN}}']
        answers += [b'{{"type": "wait"}}' + b" " * 40_000_000, b"\\xef\\xbb\\xbf" + b'{json.dumps(HIT)}\\r']
        for line in sys.stdin:
            if json.loads(line)["type"] == "step" and answers:
                os.write(1, answers.pop(0) + b"\\n")
    """
    trace = play(host, board, program(tmp_path, source), steps=9)
    assert error_codes(trace) == [["invalid_action"]] * 5 + [["limit_exceeded"], []]
    assert trace.result.success


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("sys.exit(7)", "exited with code 7"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("os.kill(os.getpid(), 9)", "exited with code 137"),
        ("if not os.fork(): time.sleep(600)", "exited with code 0"),
        ("while True: os.write(1, b'x' * 65536)", "no end of line"),
        ("""while True: os.write(1, b'{"type": "wait"}\\n' * 4000)""", "far more answers"),
    ],
)
def test_an_agent_that_exits_or_floods_loses(host, board, tmp_path, source, complaint):
    result = play(host, board, program(tmp_path, source), steps=200).result
    assert (result.status, result.success) == ("agent_error", False)
    assert complaint in result.error


def test_stderr_is_passed_on_until_it_floods(host, board, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(listener, "MAX_LOG_BYTES", 2 * listener.MAX_SHOWN_LOG_BYTES)
    result = play(host, board, program(tmp_path, "while True: os.write(2, b'log ' * 9999)")).result
    assert (result.status, "to stderr" in result.error) == ("agent_error", True)
    assert capsys.readouterr().err.count("log ") == listener.MAX_SHOWN_LOG_BYTES // 4


def test_a_hang_ends_only_its_own_episode(host, board, tmp_path):
    async def both():
        hanging = playing(host, board, program(tmp_path, "time.sleep(600)"), agent_timeout=0.5)
        return await asyncio.gather(hanging, playing(host, board, scripted(WAIT, HIT)))

    hung, other = host.run(both())
    assert (hung.result.status, other.result.status) == ("agent_error", "success")
    assert "0.5 seconds" in hung.result.error


def test_a_script_of_actions_is_played_although_it_reads_nothing(host, board, tmp_path):
    script = tmp_path / "actions.jsonl"
    script.write_text(f"{json.dumps(WAIT)}\n{json.dumps(HIT)}")
    assert play(host, board, f"cmd:cat '{script}'").result.success


def test_memory_is_bounded_if_the_agent_never_reads(host, board, tmp_path):
    start = host.play(board).stream[0].body
    observation = {"tick": 0, "screenshot": "A" * 1_000_000}
    step = AgentStep(observation=observation, receipt=None, events=[], errors=[])
    agent = program(tmp_path, "print('{}\\n' * 300); time.sleep(600)")
    player = find_agent(agent, load_game(board)).make(None)

    async def ask_often():
        await player.start(AgentStart(**start))
        tracemalloc.start()
        try:
            return [await player.act(step) for _ in range(300)], tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            await player.close()

    answers, peak = host.run(ask_often())
    assert answers == [b"{}"] * 300
    assert peak < 4 * command.MAX_UNREAD_BYTES


def test_long_lines_that_are_written_ahead_are_a_flood():
    output = lines.LineBuffer()
    for _ in range(20):
        output.feed(b"x" * 1_000_000 + b"\n")
    assert "far more answers" in output.flood


def test_no_process_outlives_its_episode(host, board, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "_EXIT_SECONDS", 0.5)
    source = WITH_HELPERS.format(apart=APART, then=f"print('{json.dumps(HIT)}'); time.sleep(600)")
    assert play(host, board, program(tmp_path, source, tmp_path / "pids")).result.success
    eventually(lambda: not any(map(is_running, json.loads((tmp_path / "pids").read_text()))))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_runner(board, tmp_path, number):
    pids = tmp_path / "pids"
    agent = program(tmp_path, WITH_HELPERS.format(apart=APART, then="time.sleep(600)"), pids)
    arguments = ["run", board, "--agent", agent, "--out", tmp_path / "run"]
    with subprocess.Popen([sys.executable, "-m", "gameeval", *arguments]) as runner:
        try:
            eventually(pids.exists)
            assert all(map(is_running, json.loads(pids.read_text())))
        finally:
            runner.send_signal(number)
    eventually(lambda: not any(map(is_running, json.loads(pids.read_text()))))


@pytest.mark.parametrize("name", ["cmd:", "cmd:no-such-program-here", "cmd:cat 'unclosed", "randm"])
def test_a_wrong_name_is_refused_before_play(board, name):
    with pytest.raises(InputError):
        find_agent(name, load_game(board))
