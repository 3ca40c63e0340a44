"""What more workers gain. Arguments choose parts: cores, waiting.

Times are of the whole command, with its start.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SLOW_AGENT = """
import time

class Slow:
    def act(self, step):
        time.sleep(1)
        return {"type": "wait"}
"""
GAME = ["card-pairs", "--task", "six-pairs", "--seed", "1"]


def compare(folder: Path, title: str, workers: int, target: float, *flags: object) -> None:
    seconds, episodes = [], []
    for count in 1, workers:
        command = [sys.executable, "-m", "gameeval", "run", *GAME, "--json", "--workers", count, *flags]
        began = time.perf_counter()
        done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, check=True)
        seconds.append(time.perf_counter() - began)
        episodes.append(json.loads(done.stdout)["episodes"])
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


if __name__ == "__main__":
    for part in cores, waiting:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
