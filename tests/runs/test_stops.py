"""Time for which a run is stopped, as by Ctrl-Z or a machine's sleep, is charged to nobody."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from gameeval.store.folder import read_run

pytestmark = pytest.mark.slow

PATIENCE = 5
PROGRAM = """
import json, sys
from agent import Walker
walker = Walker()
walker.start(sys.stdin.readline())
for line in sys.stdin:
    print(json.dumps(walker.act(line)), flush=True)
"""


def stop_for(seconds, processes, meanwhile):
    for process in processes:
        process.suspend()
    meanwhile()
    time.sleep(seconds)
    for process in processes:
        process.resume()


@pytest.mark.parametrize(
    ("kind", "workers", "is_whole_machine"), [("class", 1, False), ("class", 2, True), ("program", 1, True)]
)
def test_a_quick_agent_does_not_lose_by_a_stop(lab, kind, workers, is_whole_machine):
    if kind == "program":
        (lab.folder / "bot.py").write_text(PROGRAM)
        lab.agent = f"cmd:{sys.executable} bot.py"
    lab.hold_from(workers)
    flags = ["--agent-timeout", PATIENCE, "--episodes", workers, "--workers", workers]
    runner = psutil.Process((process := lab.start(*flags)).pid)
    lab.wait_until(lambda: len(lab.starts()) == workers)
    others = [psutil.Process(pid) for pid in lab.starts()[-1:]] if is_whole_machine else []
    others = [*others, *(it for agent in others for it in agent.parents() if runner in it.parents())]
    stop_for(PATIENCE + 1, [runner, *others], lab.release)
    assert [it["status"] for it in lab.finish(process)["episodes"]] == ["success"] * workers
    assert [it.record.attempts for it in read_run(lab.out).episodes] == [1] * workers


def test_a_stop_is_no_thinking_time(lab):
    (lab.folder / "stopper.py").write_text("""
import os, signal, time, psutil
class Stopper:
    def act(self, step):
        if step.receipt and step.receipt.action_id == "1":
            runner = psutil.Process().parents()[1]
            runner.suspend()
            time.sleep(5)
            runner.resume()
        return {"type": "wait"}
""")
    lab.agent = "stopper.py:Stopper"
    lab.finish(lab.start("--real-time"))
    [episode] = read_run(lab.out).episodes
    assert episode.trace().steps[2].thinking_ticks < 5 * 60


def test_a_deadline_waits_out_a_stop_and_then_ends():
    program = """
import asyncio, os, signal, time
from gameeval.browser.cdp.connection import PageHung, with_deadline
async def main():
    async def stopped():
        print(flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)
        await asyncio.sleep(0.01)
        return "answered"
    print(await with_deadline(stopped(), 2))
    try:
        await with_deadline(asyncio.Event().wait(), 0.1)
    except PageHung:
        print("hung")
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as process:
        os.waitpid(process.pid, os.WUNTRACED)
        time.sleep(2.5)
        process.send_signal(signal.SIGCONT)
        assert process.stdout.read().split() == ["answered", "hung"]
