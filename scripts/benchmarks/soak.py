"""Whether time and memory stay flat over one very long episode, and over very many short ones."""

import asyncio
import itertools
import os
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path

import psutil

from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval.store.episode_writer import EpisodeWriter
from gameeval_games.catalogue import load_game

STEPS, EPISODES, STEPS_AN_EPISODE = 20_000, 1_000, 3
SAMPLES_A_TENTH = 20
GAME = load_game("fog-maze")
MOVES = itertools.cycle({"type": "control", "name": name} for name in ("left", "up", "right", "down"))


def megabytes() -> Counter[str]:
    used: Counter[str] = Counter()
    for process in [me := psutil.Process(), *me.children(recursive=True)]:
        kind = "Python" if process.pid == os.getpid() else "driver" if "node" in process.name() else "browser"
        used[kind] += process.memory_info().rss // 2**20
    return used


async def soak(title: str, count: int, work: Callable[[int], Awaitable[object]]) -> None:
    tenths = []
    for tenth in range(10):
        times, memory = [], []
        for number in range(tenth * count // 10, (tenth + 1) * count // 10):
            start = time.perf_counter()
            await work(number)
            times.append(1000 * (time.perf_counter() - start))
            if number % (count // 10 // SAMPLES_A_TENTH) == 0:
                memory.append(megabytes())
        used = {f"{kind} MB": statistics.mean(sample[kind] for sample in memory) for kind in memory[0]}
        tenths.append({"ms": statistics.median(times), **used})
    print(f"{title}: the last tenth against the second (target: within 10%)")
    for name, early in tenths[1].items():
        print(f"  {name}: {early:.1f} to {tenths[-1][name]:.1f}, {tenths[-1][name] / early - 1:+.0%}")
    print("  ms in each tenth:", *(f"{tenth['ms']:.1f}" for tenth in tenths))


def plan(number: int, steps: int) -> EpisodePlan:
    task = GAME.task()
    return EpisodePlan(GAME, task, episode_seeds("soak", GAME.name, task.id, number), max_steps=steps)


async def main(folder: Path) -> None:
    async with (
        Chromium() as chromium,
        EpisodeWriter(folder / "long") as writer,
        Episode(chromium, plan(0, STEPS), [writer]) as episode,
    ):
        await soak(f"{STEPS} steps", STEPS, lambda _: episode.step(next(MOVES)))

    async def short_episode(number: int) -> None:
        async with (
            EpisodeWriter(folder / str(number)) as writer,
            Episode(chromium, plan(number, STEPS_AN_EPISODE), [writer]) as episode,
        ):
            while episode.result is None:
                await episode.step(next(MOVES))

    async with Chromium() as chromium:
        await soak(f"{EPISODES} episodes", EPISODES, short_episode)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
