"""A closed pipe, a full log or an odd locale changes no result and no exit code."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import support
from gameeval.store.folder import read_run

pytestmark = pytest.mark.slow

TALKER = """
class Talker:
    def act(self, step):
        print("→ thinking", flush=True)
        return {"type": "key", "keys": ["ArrowRight"]}
"""


def exit_code(arguments, **streams):
    return subprocess.run([sys.executable, "-m", "gameeval", *arguments], **streams).returncode


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_leaves_each_command_its_own_exit_code(lab, closed_pipe):
    (lab.folder / "talker.py").write_text(TALKER, encoding="utf-8")
    run = ["run", "game.toml", "--agent", "talker.py:Talker", "--out", "out", "--min-success", "1"]
    commands = [run, [*run, "--json"], ["report", "out"], ["list"], ["--help"], ["run", "no-such-game"]]
    assert [exit_code(it, stdout=closed_pipe, stderr=closed_pipe) for it in commands] == [0, 0, 0, 0, 0, 2]


def test_a_full_disk_under_the_log_is_no_fault_and_under_the_result_is(lab):
    (lab.folder / "talker.py").write_text(TALKER, encoding="utf-8")
    run = ["run", "game.toml", "--agent", "talker.py:Talker", "--out", "out", "--min-success", "1"]
    with Path("/dev/full").open("w") as full:
        assert (exit_code(run, stderr=full), exit_code(run, stdout=full)) == (0, 3)
        assert exit_code(["list"], stdout=full) == 3


def test_a_fault_of_our_own_is_not_the_code_for_a_leak():
    program = "import gameeval.cli as cli, gameeval.cli.list as it\nit.command = lambda: 1 / 0\ncli.main()"
    done = subprocess.run([sys.executable, "-c", program, "list"], capture_output=True, text=True)
    assert (done.returncode, "ZeroDivisionError" in done.stderr) == (3, True)


def test_accented_paths_work_in_an_ascii_locale(lab):
    (folder := lab.folder / "jeu é").mkdir()
    lab.write_game(folder=folder)
    (folder / "game.js").rename(folder / "scène.js")
    page = folder / "index.html"
    page.write_text(page.read_text().replace("game.js", "sc%C3%A8ne.js"))
    (lab.folder / "tälker.py").write_text(TALKER, encoding="utf-8")
    (lab.folder / "süite.toml").write_text('games = ["jeu é/game.toml"]', encoding="utf-8")
    run = ["run", "süite.toml", "--agent", "tälker.py:Talker", "--out", "out", "--min-success", "1"]
    for command in run, run, ["replay", "out"], ["report", "out"]:
        done = support.gameeval(*command, "--json", env={"LC_ALL": "C", "PYTHONUTF8": "0"})
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["episodes"][0]["agent"] == "tälker.py:Talker"
    assert read_run(lab.out).load_game("fixture").path.samefile(folder / "game.toml")
