import json
import sys

import pytest

from gameeval.results.exports import EXPORTS
from gameeval.store.folder import read_run
from support import gameeval

pytestmark = pytest.mark.slow

CONTRACT = {"game", "task", "episode", "status", "success", "progress", "score", "steps", "ticks"}
LEAKY = """
[[secrets]]
path = "mark"
[[release]]
channel = "observe"
fields = ["mark"]
when = "true"
source = "screen"
"""


def test_the_solver_wins_in_a_new_folder_under_runs(lab):
    done = gameeval("run", "fog-maze", "--task", "find-chest", "--agent", "solver", "--json")
    assert done.returncode == 0, done.stderr
    document = json.loads(done.stdout)
    [episode], [folder] = document["episodes"], (lab.folder / "runs").iterdir()
    assert episode.keys() >= CONTRACT
    assert (episode["status"], episode["boundary"]) == ("success", "assisted")
    assert "twins" in episode["checks"]
    assert "finalState" not in episode
    assert "[1/1, done] solver on fog-maze/find-chest #0: success" in done.stderr
    manifest = read_run(folder).manifest
    assert len(manifest.seed) == 32
    assert manifest.seed not in done.stdout + done.stderr + str(folder)
    assert manifest.browser[0].isdigit()
    assert {"fog_maze/index.html", "fog_maze/maze.js"} <= manifest.games[0].files.keys()
    assert all((folder / name).stat().st_size for name in EXPORTS)


def test_hidden_state_is_printed_only_on_request(lab):
    table = gameeval(*[it for it in lab.arguments() if it != "--json"])
    shown = json.loads(gameeval(*lab.arguments("--show-state")).stdout)
    mark = str(shown["episodes"][0]["finalState"]["mark"])
    assert "success" in table.stdout
    assert mark not in table.stdout + table.stderr + (lab.out / "results.json").read_text()


@pytest.mark.parametrize("workers", [1, 2])
def test_an_agents_prints_do_not_spoil_the_json(lab, workers):
    (lab.folder / "agent.py").write_text(
        "import atexit, os\nprint('importing')\natexit.register(print, 'leaving')\n"
        "class Walker:\n  def act(self, step):\n    print('thinking'); os.write(1, b'raw'); return {'type': 'wait'}"
    )
    done = gameeval(*lab.arguments("--workers", workers))
    assert done.returncode == 0
    assert json.loads(done.stdout)["episodes"][0]["status"] == "truncated"
    assert "thinking" in done.stderr


def test_invalid_actions_are_counted_and_the_first_is_explained(lab):
    wait = '{"type": "wait"}\n'
    (lab.folder / "moves").write_text(wait + '{"type": "wait", "tick": 3}\n\n' + wait * 2)
    done = gameeval(*lab.arguments("--agent", "cmd:cat moves", "--episodes", 2))
    [warning] = [line for line in done.stderr.splitlines() if "invalid" in line]
    assert "cmd:cat moves lost 4 of 10 steps" in warning
    assert "step 2 of" in warning
    assert "wait.tick:" in warning


def test_a_program_is_not_given_the_seed(lab):
    (lab.folder / "nosy.py").write_text(
        "import os, sys\nopen('seen.log', 'w').write(repr([sys.argv, dict(os.environ), input(), input()]))"
    )
    lab.agent, seed = f"cmd:{sys.executable} nosy.py", "open-sesame"
    inherited = {"SEED": seed, "SUDO_COMMAND": f"gameeval run --seed {seed} --json", "KEPT": "as-it-was"}
    done = gameeval(*lab.arguments("--seed", seed), env=inherited)
    assert json.loads(done.stdout)["episodes"][0]["status"] == "agent_error"
    assert done.returncode == 0
    assert "as-it-was" in (seen := (lab.folder / "seen.log").read_text())
    assert seed not in seen


def test_a_leak_stops_the_run_before_the_agent_is_called(lab):
    lab.write_game(tables=LEAKY)
    stopped = gameeval(*lab.arguments())
    document = json.loads(stopped.stdout)
    assert (stopped.returncode, lab.starts(), lab.stored()) == (1, [], 0)
    assert document["stoppedByLeak"]
    assert [(it["boundary"], it["steps"]) for it in document["episodes"]] == [("leak", 0)]
    [vetting] = document["vettings"]
    assert any("mark" in finding["path"] for finding in vetting["findings"])
    assert not any("values" in finding for finding in vetting["findings"])
    assert "<failure" in (lab.out / "junit.xml").read_text()

    allowed = gameeval(*lab.arguments("--allow-leak"))
    [episode] = json.loads(allowed.stdout)["episodes"]
    assert (allowed.returncode, episode["status"], episode["boundary"]) == (1, "success", "leak")


def test_min_success_decides_the_exit_code(lab):
    lab.agent = "noop"
    assert gameeval(*lab.arguments("--min-success", 0.5)).returncode == 1
    assert gameeval(*lab.arguments("--min-success", 0)).returncode == 0


def test_a_broken_oracle_exits_with_3(lab):
    lab.write_game(state="state.no.such")
    done = gameeval(*lab.arguments())
    assert (done.returncode, json.loads(done.stdout)["episodes"][0]["status"]) == (3, "env_error")
    assert "oracle.state" in done.stderr


@pytest.mark.parametrize(
    ("flags", "env", "cause"),
    [
        (["--min-success", 80], {}, "from 0 to 1"),
        (["--ray", "local"], {}, "HOST:PORT of a running cluster"),
        (["--workers", 2], {"GAMEEVAL_BROWSER": "no-such-browser"}, "GAMEEVAL_BROWSER"),
    ],
)
def test_bad_usage_exits_with_2_and_leaves_no_folder(lab, flags, env, cause):
    done = gameeval("run", "game.toml", "--agent", "noop", "--json", *flags, env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(lab.folder.glob("runs/*"))
