"""Whether episodes of every bundled task, played while all cores are kept busy, replay identically.

An argument names a folder in which to keep the run.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

from gameeval.runs.workers import count_cores
from gameeval.store.folder import StoredEpisode, read_run
from gameeval_games.catalogue import bundled_manifests, load_game

EPISODES, MAX_STEPS, AGENTS = 500, 10, ["random", "solver"]
TASKS = {name: len(load_game(name).tasks) for name in bundled_manifests()}


def spin(parent: int) -> None:
    while os.getppid() == parent:
        sum(range(10**6))


@contextmanager
def busy_cores() -> Iterator[None]:
    spinners = [
        multiprocessing.get_context("spawn").Process(target=spin, args=[os.getpid()])
        for _ in range(count_cores())
    ]
    for spinner in spinners:
        spinner.start()
    try:
        yield
        if not all(spinner.is_alive() for spinner in spinners):
            sys.exit("The cores were not kept busy.")
    finally:
        for spinner in spinners:
            spinner.kill()


def suite() -> str:
    """A suite that gives each game a round in turn, until it has enough episodes."""
    rounds, games = Counter[str](), cycle(TASKS)
    while sum(count * TASKS[name] * len(AGENTS) for name, count in rounds.items()) < EPISODES:
        rounds[next(games)] += 1
    listed = ", ".join(f'{{ game = "{name}", episodes = {count} }}' for name, count in rounds.items())
    return f'seed = "replays"\nmax_steps = {MAX_STEPS}\nagents = {json.dumps(AGENTS)}\ngames = [{listed}]\n'


def gameeval(*arguments: object) -> Any:
    """What the command prints. Its exit code is left aside, since the episodes are counted one by one."""
    began, command = time.perf_counter(), [sys.executable, "-m", "gameeval", *map(str, arguments), "--json"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    print(f"{arguments[0]}: {time.perf_counter() - began:.0f} s", flush=True)
    return json.loads(printed)


def fault_of(stored: StoredEpisode, replay: dict[str, Any]) -> str | None:
    """Why an episode does not count as identical, if it does not."""
    result = stored.result
    if result.error or stored.record.attempts > 1:
        return f"{result.status} in try {stored.record.attempts}: {result.error}"
    if replay["verdict"] != "identical":
        return f"{replay['verdict']}: {replay['difference'] or replay['error']}"
    if result.steps <= result.invalid_actions:
        return "no action was played"
    if not replay["steps"] == replay["frames"] == result.steps + 1:
        return "not every state and screenshot was compared"
    return None


def main(folder: Path) -> bool:
    (folder / "suite.toml").write_text(suite())
    with busy_cores():
        gameeval("run", folder / "suite.toml", "--workers", count_cores(), "--out", folder / "run")
    replays = gameeval("replay", folder / "run")["episodes"]
    episodes, identical = read_run(folder / "run").episodes, []
    for stored, replay in zip(episodes, replays, strict=True):
        if fault := fault_of(stored, replay):
            print(*stored.key, fault)
        else:
            identical.append(stored)
    screens = [[step.frame for step in stored.trace().steps] for stored in identical]
    moving = {
        stored.key[1:3] for stored, frames in zip(identical, screens, strict=True) if len(set(frames)) > 1
    }
    print(
        f"{len(identical)} of {len(episodes)} episodes are identical, in {sum(map(len, screens))} screenshots"
    )
    print(f"The screen changed in {len(moving)} of {sum(TASKS.values())} tasks")
    print("Verdicts:", dict(Counter(stored.result.boundary for stored in episodes)))
    return len(identical) == len(episodes) >= EPISODES and len(moving) == sum(TASKS.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch)
        kept.mkdir(exist_ok=not sys.argv[1:])
        sys.exit(not main(kept))
