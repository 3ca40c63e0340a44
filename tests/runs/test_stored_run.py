"""stored/format-1 was written by version 0.1.0, and every later version must open it. Never write it again.

Its one edit is that the game's `source` is a relative path.
"""

import json
import shutil
from pathlib import Path

import pytest

import gameeval
import support
from gameeval.store.folder import read_run

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("stored"), tmp_path / "stored"))


def test_it_is_read():
    run = read_run("format-1")
    assert [(it.agent, it.result.status) for it in run.episodes] == [
        ("random", "success"),
        ("noop", "truncated"),
    ]
    assert run.manifest.vetting("stroll", "cross").verdict == "clean"
    trace = run.episodes[0].trace(frames=True)
    assert ([step.host.state["x"] for step in trace.steps], len(trace.frames)) == ([0, 1, 2], 3)


def test_it_is_resumed():
    shutil.rmtree("format-1/episodes/noop")
    before = json.loads(Path("format-1/results.json").read_text())["episodes"]
    run = gameeval.run("game", ["random", "noop"], out="format-1")
    assert [(it.status, it.score) for it in run.episodes] == [(it["status"], it["score"]) for it in before]


@pytest.mark.parametrize("command", ["replay", "audit", "report"])
def test_the_commands_open_it(command):
    done = support.gameeval(command, "format-1")
    assert done.returncode == 0, done.stdout + done.stderr
