"""What auditing fog-maze costs, in solver episodes, and what the checks add to each step."""

import asyncio
import statistics
import time
from collections.abc import Awaitable

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.audit.policy import audit_policy
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import load_game
from gameeval_projections.audit.auditor import examine
from gameeval_projections.trace import Trace

EPISODES_A_TASK = 3
TARGET = 30


async def seconds(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def main() -> None:
    game = load_game("fog-maze")
    solver = find_agent("solver", game)
    plans = [
        EpisodePlan(game, task, episode_seeds("benchmark", game.name, task.id, number))
        for task in game.tasks
        for number in range(EPISODES_A_TASK)
    ]
    traces = [Trace() for _ in plans]
    async with Chromium() as chromium:
        await play_episode(chromium, plans[0], solver)
        episodes = [
            await seconds(play_episode(chromium, plan, solver, [trace]))
            for plan, trace in zip(plans, traces, strict=True)
        ]
        audit = sum(
            [await seconds(audit_policy(chromium, game, task, always_twins=True)) for task in game.tasks]
        )
    start = time.process_time()
    for trace in traces:
        examine(trace)
    a_step = (time.process_time() - start) / sum(len(trace.steps) for trace in traces)
    episode = statistics.mean(episodes)
    print(f"A solver episode, with screenshots: {episode:.2f} s (mean of {len(episodes)})")
    print(f"Auditing all tasks: {audit:.2f} s, or {audit / episode:.1f} episodes (under {TARGET})")
    print(f"Provenance and value search: {a_step * 1e6:.0f} µs a step")


if __name__ == "__main__":
    asyncio.run(main())
