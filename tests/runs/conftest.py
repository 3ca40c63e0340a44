import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from gameeval.store.folder import episode_folders, read_run
from processes import living
from support import write_game

_GAME = """
const state = { x: 0, mark: crypto.getRandomValues(new Uint32Array(1))[0] };
const pen = document.querySelector("canvas").getContext("2d");
const shade = Math.floor(Math.random() * 200);
function draw() {
  pen.fillStyle = `rgb(${shade} 0 90)`;
  pen.fillRect(0, 0, 200, 150);
  pen.fillStyle = "white";
  pen.fillRect(20 * state.x, 20, 20, 20);
}
addEventListener("keydown", () => { state.x += 1; draw(); });
draw();
"""
# It notes each start in starts.log. From the start whose number is in the file `hold`, it waits.
_AGENT = """
import fcntl, os, time
from pathlib import Path

HERE = Path({folder!r})


class Walker:
    def start(self, start):
        with (HERE / "starts.log").open("a") as log:
            # Two episodes that start together must not get the same number.
            fcntl.flock(log, fcntl.LOCK_EX)
            print(os.getpid(), file=log, flush=True)
            self.number = len((HERE / "starts.log").read_text().split())

    def act(self, step):
        while self.is_held():
            time.sleep(0.02)
        return {{"type": "key", "keys": ["ArrowRight"]}}

    def is_held(self):
        try:
            return self.number >= int((HERE / "hold").read_text())
        except FileNotFoundError:
            return False
"""


class Lab:
    """A user's folder, with a game that three key presses win and an agent that wins it."""

    agent = "agent.py:Walker"

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.game = self.write_game()
        (folder / "agent.py").write_text(_AGENT.format(folder=str(folder)))
        self.started = []

    def write_game(self, script="", state="state", folder=None, **parts):
        parts.setdefault("task", 'success = "state.x == 3"\nscore = "state.mark % 1000"\nmax_steps = 5')
        page = '<body style="margin:0"><canvas></canvas><script src="game.js"></script>'
        return write_game(folder or self.folder, page, state, files={"game.js": _GAME + script}, **parts)

    def arguments(self, *more):
        return ["run", "game.toml", "--agent", self.agent, "--out", "out", "--json", *map(str, more)]

    def start(self, *more, **options):
        """Its output goes to files, which no orphan can hold open."""
        with (self.folder / "stdout.log").open("w") as out, (self.folder / "stderr.log").open("w") as err:
            command = [sys.executable, "-m", "gameeval", *self.arguments(*more)]
            self.started.append(subprocess.Popen(command, stdout=out, stderr=err, **options))
        return self.started[-1]

    def finish(self, process, code=0):
        assert process.wait() == code, (self.folder / "stderr.log").read_text()
        return json.loads((self.folder / "stdout.log").read_text())

    def starts(self):
        """The process of each episode that the agent has begun."""
        log = self.folder / "starts.log"
        return [int(pid) for pid in log.read_text().split()] if log.exists() else []

    def worker(self, place=0):
        """The process that has the browser of an episode that the agent has begun."""
        return psutil.Process(self.starts()[place]).parents()[1]

    def hold_from(self, number):
        (self.folder / "hold").write_text(str(number))

    def release(self):
        (self.folder / "hold").unlink()

    def stored(self):
        return len(episode_folders(self.out))

    def wait_until(self, condition):
        deadline = time.monotonic() + 200
        while not condition():
            assert time.monotonic() < deadline, (self.folder / "stderr.log").read_text()
            time.sleep(0.05)

    def wait_for_end(self, processes, survivors=0):
        self.wait_until(lambda: len(living(processes)) <= survivors)

    def contents(self, out=None):
        """Every episode's states, screenshots and result."""
        traces = [episode.trace(frames=True) for episode in read_run(out or self.out).episodes]
        return [(trace.steps, trace.frames, trace.result) for trace in traces]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    (folder := tmp_path / "my läb").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    lab = Lab(folder)
    yield lab
    for process in lab.started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def sound(tmp_path_factory):
    """A lab that has played six episodes with the seed 7, one at a time."""
    import gameeval

    lab = Lab(tmp_path_factory.mktemp("sound"))
    lab.agent = os.fspath(lab.folder / lab.agent)
    gameeval.run(lab.game, lab.agent, episodes=6, seed=7, out=lab.out)
    return lab


@pytest.fixture(scope="session")
def undisturbed(sound):
    contents = sound.contents()
    assert len({result.final_state["mark"] for _, _, result in contents}) == 6
    assert all(len(frames) == 4 and result.success for _, frames, result in contents)
    return contents
