"""What more workers gain, and whether memory stays flat. Arguments choose parts: cores, waiting, memory.

Times are of the whole command, with its start.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

SLOW_AGENT = """
import time

class Slow:
    def act(self, step):
        time.sleep(1)
        return {"type": "wait"}
"""
GAME = ["card-pairs", "--task", "six-pairs", "--seed", "1"]


def start(folder: Path, *flags: object) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "gameeval", "run", *GAME, "--json", *map(str, flags)]
    with (folder / "out.json").open("w") as out:
        return subprocess.Popen(command, cwd=folder, stdout=out, stderr=subprocess.DEVNULL)


def compare(folder: Path, title: str, workers: int, target: float, *flags: object) -> None:
    seconds, episodes = [], []
    for count in 1, workers:
        began = time.perf_counter()
        if start(folder, *flags, "--workers", count).wait():
            sys.exit("The run failed.")
        seconds.append(time.perf_counter() - began)
        episodes.append(json.loads((folder / "out.json").read_text())["episodes"])
    if episodes[0] != episodes[1]:
        sys.exit("The results depend on the number of workers.")
    one, many = seconds
    print(f"{title}: {one:.1f} s on 1 worker, {many:.1f} s on {workers}: {one / many:.2f}x (target {target})")


def cores(folder: Path) -> None:
    compare(folder, "60 episodes of the random agent", 2, 1.6, "--agent", "random", "--episodes", 60)


def waiting(folder: Path) -> None:
    (folder / "slow.py").write_text(SLOW_AGENT)
    flags = "--agent", "slow.py:Slow", "--episodes", 16, "--max-steps", 20
    compare(folder, "16 episodes of 20 one-second answers", 16, 10, *flags)


def memory(folder: Path) -> None:
    run = start(folder, "--agent", "random", "--episodes", 1000, "--max-steps", 2)
    process, samples = psutil.Process(run.pid), []
    while run.poll() is None:
        with suppress(psutil.Error):
            children = sum(child.memory_info().rss for child in process.children(recursive=True))
            samples.append((process.memory_info().rss, children))
        time.sleep(0.5)
    if run.returncode:
        sys.exit("The run failed.")
    fifth = len(samples) // 5
    for name, sizes in zip(("Python", "the browser and its driver"), zip(*samples, strict=True), strict=True):
        early, late = (statistics.median(part) / 2**20 for part in (sizes[fifth : 2 * fifth], sizes[-fifth:]))
        print(f"1,000 episodes, {name}: {early:.0f} MB in the second fifth, {late:.0f} MB in the last")


if __name__ == "__main__":
    for part in cores, waiting, memory:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
