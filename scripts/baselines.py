"""Plays solver, random and noop on every bundled task, and prints the table of docs/baselines.md."""

import asyncio
import statistics
import sys
from dataclasses import replace

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_games.manifest import Task
from gameeval_projections.limits import MAX_ACTION_TICKS

EPISODES = 20
RUN_SEED = "baselines"
AGENTS = ["solver", "random", "noop"]


def in_long_waits(plan: EpisodePlan) -> EpisodePlan:
    """The same game time in fewer steps. Waiting is the same however it is cut up."""
    ticks = min(plan.step_budget * plan.task.step_ticks, plan.task.max_ticks or sys.maxsize)
    task = plan.task.model_copy(update={"step_ticks": min(ticks, MAX_ACTION_TICKS // 6), "max_ticks": ticks})
    return replace(plan, task=task)


async def cell(chromium: Chromium, game: Game, task: Task, agent: str) -> str:
    results = []
    for number in range(EPISODES):
        plan = EpisodePlan(game, task, episode_seeds(RUN_SEED, game.name, task.id, number), screenshots=False)
        result = await play_episode(
            chromium, in_long_waits(plan) if agent == "noop" else plan, find_agent(agent, game)
        )
        if result.error:
            sys.exit(f"{game.name} {task.id} {agent} {number}: {result.error}")
        results.append(result)
    wins = sum(result.success for result in results)
    return f"{wins} | {round(statistics.mean(result.score for result in results), 1):g}"


async def main() -> None:
    print("| Game | Task | " + " | ".join(f"{agent} wins | score" for agent in AGENTS) + " |")
    print("|---|---|" + "--:|" * 2 * len(AGENTS))
    async with Chromium() as chromium:
        for game in map(load_game, sys.argv[1:] or list_games()):
            for task in game.tasks:
                cells = await asyncio.gather(*(cell(chromium, game, task, agent) for agent in AGENTS))
                print(f"| {game.name} | {task.id} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
