import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import gameeval
from gameeval.browser.launch.discovery import find_browser
from gameeval.runs import archive
from gameeval.runs.plan import plan_run
from gameeval.store.folder import read_run
from processes import ask_each, descendants
from runs.ray_cluster import ENVIRONMENT

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster():
    # Short, because Ray's sockets are in it.
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | ENVIRONMENT | {"HOME": home, "RAY_TMPDIR": home, "TMPDIR": home}
        environment["GAMEEVAL_BROWSER"] = find_browser()
        program = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(program, cwd=home, env=environment, **pipes) as process:
            _, process.address = next(line for line in process.stdout if line.startswith("ready")).split()
            process.environment = environment
            yield process


def test_a_cluster_that_loses_a_node_plays_what_one_worker_does(lab, undisturbed, cluster):
    lab.hold_from(1)
    flags = ["--episodes", 6, "--seed", 7, "--workers", 2, "--ray", cluster.address]
    process = lab.start(*flags, env=cluster.environment)
    lab.wait_until(lambda: len(lab.starts()) == 2 or process.poll())
    workers = [lab.worker(0), lab.worker(1)]
    assert len({worker.ppid() for worker in workers}) == 2, (lab.folder / "stderr.log").read_text()
    browsers = [child for worker in workers for child in descendants(worker.pid)]
    for part, connections in ask_each(descendants(cluster.pid), psutil.Process.net_connections).items():
        for connection in connections:
            addresses = [address.ip for address in (connection.laddr, connection.raddr) if address]
            assert set(addresses) <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}, part.cmdline()

    # The nodes share this disk, so the originals go.
    for name in "game.js", "index.html", "agent.py":
        (lab.folder / name).unlink()
    print(file=cluster.stdin, flush=True)
    next(line for line in cluster.stdout if line.startswith("killed"))
    # A worker outlives its node for a moment, in which it could finish its episode.
    lab.wait_for_end(workers, survivors=1)
    lab.release()
    lab.finish(process)
    assert lab.contents() == undisturbed
    assert sorted(episode.record.attempts for episode in read_run(lab.out).episodes) == [1, 1, 1, 1, 1, 2]
    lab.wait_for_end(browsers)


def test_a_parcel_holds_the_game_and_the_agents_and_no_secret(lab, tmp_path):
    for name in ".env", "runs/old/run.json", "venv/pyvenv.cfg", "weights/small.bin", "bot.py":
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (lab.folder / name).write_text("text")
    (lab.folder / "loop").symlink_to(lab.folder)
    plan = plan_run("game.toml", [lab.agent, f"cmd:{sys.executable} bot.py"])
    parcel = archive.pack(plan.inputs)
    shutil.rmtree(lab.folder)
    inputs = parcel.unpack(tmp_path / "far away")
    arrived = {file.name for file in (tmp_path / "far away").rglob("*") if file.is_file()}
    assert arrived == {"index.html", "game.js", "game.toml", "agent.py", "bot.py", "small.bin"}
    assert (inputs.games["fixture"].root / "game.js").is_file()
    assert Path("weights/small.bin").is_file()
    assert all("far away" in entrant.agent for entrant in inputs.agents.values())


def test_a_parcel_over_the_limit_is_refused(lab, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 100)
    with pytest.raises(gameeval.InputError, match="a folder of its own"):
        archive.pack(plan_run("game.toml", ["noop"]).inputs)


def test_a_cluster_that_is_not_there_is_reported_at_once(lab):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(gameeval.EnvError, match="No Ray cluster answers"):
            gameeval.run(lab.game, "noop", ray=f"127.0.0.1:{deaf.getsockname()[1]}")
