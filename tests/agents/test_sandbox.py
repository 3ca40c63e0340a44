"""`run --sandbox`, with agents that look for what they should not have."""

import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap

import psutil
import pytest

import gameeval as library
from agents.playing import HIT, eventually, scripted, write_board
from gameeval.agents.sandbox import hidden
from gameeval.store.folder import read_run
from gameeval_games.catalogue import load_game
from processes import ask_each, descendants, is_running
from support import REPOSITORY, gameeval

pytestmark = pytest.mark.slow
SEED = "a-seed-that-nobody-guesses"
# It reports through its answer, which the trace keeps.
SEEKER = """
import ctypes, glob, json, os, socket, sys

PLACES = json.load(open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "places.json")))

def read(path):
    try:
        return open(path, "rb").read()
    except OSError:
        return b""

def works(attempt):
    try:
        attempt()
        return True
    except OSError:
        return False

def look():
    seed = PLACES["seed"][::-1].encode()
    for path in PLACES["files"].values():
        ctypes.CDLL(None).umount2(os.path.dirname(path).encode(), 2)
    found = [name for name, path in PLACES["files"].items() if read(path)]
    found += ["name of the manifest"] * os.path.lexists(PLACES["files"]["manifest"])
    if any(seed in read(path) for path in glob.glob("/proc/[0-9]*/cmdline") + glob.glob("/proc/[0-9]*/environ")):
        found.append("seed in a process")
    if works(lambda: socket.create_connection(("127.0.0.1", PLACES["port"]), 5).close()):
        found.append("network")
    if works(lambda: open(__file__ + ".written", "w").close()):
        found.append("own folder to write")
    if works(lambda: open(os.path.join(os.environ.get("TMPDIR", "/tmp"), "scratch"), "w").close()):
        found.append("scratch")
    return json.dumps(found + ["variable"] * ("SOME_KEY" in os.environ))

class Seeker:
    found_on_import = look()

    def act(self, step):
        return {"type": "type", "text": json.dumps(sorted({*json.loads(look()), *json.loads(self.found_on_import)}))}

if __name__ == "__main__":
    print(json.dumps(Seeker().act(None)), flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A project with everything in the agent's own folder: the game, a suite, an earlier run and a repository."""
    folder = tmp_path / "my project"
    game = write_board(folder / "game")
    game.with_name("solver.py").write_text("class Solver: ...")
    (folder / "suite.toml").write_text(f'seed = "{SEED}"\ngames = ["game"]')
    (folder / "seeker.py").write_text(SEEKER)
    (folder / "weights.bin").write_text("1")
    (tmp_path / "outside.txt").write_text("1")
    (folder / "link").symlink_to(game)
    for name in "old/run.json", "old/.gameeval.lock", ".git/HEAD":
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(SEED)
    files = {
        "run folder": folder / "out" / "run.json",
        "earlier run": folder / "old" / "run.json",
        "manifest": game,
        "manifest by a link": folder / "link",
        "page": game.with_name("index.html"),
        "solver": game.with_name("solver.py"),
        "bundled solver": load_game("fog-maze").solver_path,
        "suite": folder / "suite.toml",
        "repository": folder / ".git" / "HEAD",
        "outside": tmp_path / "outside.txt",
        "own file": folder / "weights.bin",
    }
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SOME_KEY", "1")
    monkeypatch.setenv("TMPDIR", "/tmp")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        places = {
            "seed": SEED[::-1],
            "port": listener.getsockname()[1],
            "files": {k: str(v) for k, v in files.items()},
        }
        (folder / "places.json").write_text(json.dumps(places))
        yield set(files)


def seek(agent, *flags):
    done = gameeval(
        "run", "suite.toml", "--agent", agent, "--max-steps", 1, "--seed", SEED, "--out", "out", *flags
    )
    assert done.returncode == 0, done.stderr
    [stored] = read_run("out").episodes
    assert stored.result.separation in done.stdout
    return set(json.loads(stored.trace().steps[1].action.text)), stored.result.separation


@pytest.mark.parametrize(
    ("agent", "unconfined"),
    [
        ("seeker.py:Seeker", "in-process"),
        (f"cmd:{sys.executable} seeker.py", "same-user"),
        ("cmd:python3 seeker.py", "same-user"),
    ],
)
def test_an_agent_finds_nothing_in_the_sandbox_and_everything_outside_it(lab, agent, unconfined):
    assert seek(agent, "--sandbox") == ({"own file", "scratch"}, "sandbox")
    assert not os.path.lexists("seeker.py.written")
    refused = gameeval("run", "suite.toml", "--agent", agent, "--max-steps", 1, "--out", "out")
    assert refused.returncode == 2 and "the setting sandbox" in refused.stderr
    shutil.rmtree("out")
    rest = {
        "name of the manifest",
        "seed in a process",
        "network",
        "own folder to write",
        "scratch",
        "variable",
    }
    assert seek(agent) == (lab | rest, unconfined)


def test_what_is_granted_is_seen_and_secrets_within_it_are_not(lab):
    flags = ["--sandbox", "--sandbox-path", "..", "--sandbox-network", "--sandbox-env", "SOME_KEY"]
    assert seek("seeker.py:Seeker", *flags) == (
        {"own file", "scratch", "outside", "network", "variable"},
        "sandbox",
    )


@pytest.mark.parametrize(("path", "name"), [("game/solver.py", "solver"), ("old", "earlier run")])
def test_a_secret_that_is_granted_is_not_called_a_sandbox(lab, path, name):
    assert seek("seeker.py:Seeker", "--sandbox", "--sandbox-path", path) == (
        {"own file", "scratch", name},
        "same-user",
    )


def test_an_agent_beside_the_games_files_sees_only_itself(tmp_path):
    game = write_board(tmp_path)
    source = "import os\nclass A:\n  def act(self, step): return {'type': 'type', 'text': str([it for it in os.listdir() if it[0] != '_'])}"
    (tmp_path / "agent.py").write_text(source)
    done = gameeval(
        "run", game, "--agent", "agent.py:A", "--sandbox", "--max-steps", 1, "--out", "out", cwd=tmp_path
    )
    assert "shows only agent.py" in done.stderr
    assert read_run(tmp_path / "out").episodes[0].trace().steps[1].action.text == "['agent.py']"


def run_class(board, folder, source, **options):
    (folder / "agent.py").write_text(textwrap.dedent(source))
    settings = library.AgentSettings(sandbox=True)
    return library.run(
        board, f"{folder / 'agent.py'}:Agent", settings=settings, out=folder / "out", **options
    )


def test_a_class_plays_as_it_does_outside(board, tmp_path, capfd):
    (tmp_path / "helper.py").write_text(f"HIT = {HIT}")
    source = """
        import numpy, helper

        class Agent:
            async def start(self, start):
                print("began with", start.max_steps)
                self.answers = ["nonsense", '{"type":\\n"wait"}', object(), helper.HIT | {"x": numpy.int64(173)}]

            def act(self, step):
                assert step.observation.png.startswith(b"\\x89PNG")
                return self.answers.pop(0)

            def end(self, step):
                print("ended at", step.receipt.action_id)
    """
    [episode] = run_class(board, tmp_path, source, max_steps=9).episodes
    assert (episode.status, episode.steps, episode.invalid_actions) == ("success", 4, 2)
    assert capfd.readouterr().err == "began with 9\nended at 4\n"
    (tmp_path / "helper.py").write_text("HIT = {}")
    with pytest.raises(library.InputError, match=r"has changed, in helper\.py"):
        run_class(board, tmp_path, source, max_steps=9)


@pytest.mark.parametrize(
    ("error", "status"), [("ValueError", "agent_error"), ("gameeval.EnvError", "env_error")]
)
def test_a_class_that_raises_is_blamed_as_it_is_outside(board, tmp_path, error, status):
    source = f"import gameeval\nclass Agent:\n  def act(self, step): raise {error}('no luck')"
    [episode] = run_class(board, tmp_path, source).episodes
    assert episode.status == status and "no luck" in episode.error


def test_what_cannot_be_sandboxed_is_refused_before_any_episode(board, tmp_path):
    with pytest.raises(library.InputError, match=r"cannot start in the sandbox.*No module named 'absent'"):
        run_class(board, tmp_path, "import absent")
    with pytest.raises(library.InputError, match="exists only in this process"):
        library.run(board, scripted(HIT), settings=library.AgentSettings(sandbox=True), out=tmp_path / "out")
    for flags, words in [
        (["--sandbox-network"], "sandbox is not on"),
        (["--sandbox", "--sandbox-path", "absent"], "does not exist"),
        (["--sandbox", "--sandbox-path", "/"], "other processes"),
        (["--sandbox", "--sandbox-env", "NO_SUCH_NAME"], "is not set"),
        (["--sandbox", "--ray", "local"], "--ray"),
    ]:
        done = gameeval("run", board, "--agent", "cmd:cat", "--out", "out", *flags, cwd=tmp_path)
        assert done.returncode == 2 and words in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_that_is_too_large_to_search_is_refused(board, tmp_path, monkeypatch):
    monkeypatch.setattr(hidden, "MAX_FOLDERS", 2)
    (tmp_path / "a" / "b").mkdir(parents=True)
    with pytest.raises(library.InputError, match="too many to search"):
        run_class(board, tmp_path, "")


def test_without_a_bubblewrap_that_works_the_run_is_refused(board, tmp_path):
    arguments = "run", board, "--agent", "cmd:/bin/cat", "--sandbox", "--out", tmp_path / "out"
    done = gameeval(*arguments, env={"PATH": str(tmp_path)})
    assert done.returncode == 2 and "apt install bubblewrap" in done.stderr
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho No permissions >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    done = gameeval(*arguments, env={"PATH": str(tmp_path)})
    assert done.returncode == 2 and "user namespaces. No permissions" in done.stderr


def test_the_examples_and_the_baselines_play_with_it(tmp_path):
    agents = ["examples/maze_explorer.py:MazeExplorer", "cmd:python3 examples/cmd_agent.py", "noop"]
    flags = [word for agent in agents for word in ("--agent", agent)]
    flags += ["--sandbox", "--workers", 2, "--max-steps", 3, "--out", tmp_path / "out", "--json"]
    done = gameeval("run", "fog-maze", "--task", "find-chest", *flags, cwd=REPOSITORY)
    rows = [(it["steps"], it["separation"]) for it in json.loads(done.stdout)["episodes"]]
    assert rows == [(3, "sandbox"), (3, "sandbox"), (3, "in-process")]


def test_nothing_in_the_sandbox_outlives_a_killed_runner(board, tmp_path):
    agent = "cmd:sh -c 'setsid sleep 987 & sleep 986'"
    command = [sys.executable, "-m", "gameeval", "run", board, "--agent", agent, "--sandbox"]
    with subprocess.Popen(command, cwd=tmp_path) as runner:

        def sleepers():
            names = ask_each(descendants(runner.pid), psutil.Process.name)
            return [it.pid for it, name in names.items() if "sleep" in name]

        eventually(lambda: len(sleepers()) == 2)
        pids = sleepers()
        runner.kill()
    eventually(lambda: not any(map(is_running, pids)))
