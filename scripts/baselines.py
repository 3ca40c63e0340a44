"""Plays the baselines on the bundled tasks, and prints the table of docs/baselines.md."""

import argparse
import asyncio
import statistics
import sys
from dataclasses import replace

from gameeval.agents.kinds import BASELINES, find_agent
from gameeval.agents.play import play_episode
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_games.manifest import Task
from gameeval_projections.limits import MAX_ACTION_TICKS

EPISODES = 20
RUN_SEED = "baselines"
AGENTS = ["solver", "fair", "random"]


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


async def row(chromium: Chromium, game: Game, task: Task, agents: list[str]) -> str:
    # A fair player that is the solver would only repeat the solver's episodes.
    players = ["solver" if it == "fair" and not game.policy.secrets else it for it in agents]
    distinct = list(dict.fromkeys(players))
    cells = await asyncio.gather(*(cell(chromium, game, task, agent) for agent in distinct))
    name = f"{task.id} (luck)" if task.depends_on_luck else task.id
    return f"| {game.name} | {name} | {' | '.join(cells[distinct.index(it)] for it in players)} |"


async def main(targets: list[str], agents: list[str]) -> None:
    print("| Game | Task | " + " | ".join(f"{agent} wins | score" for agent in agents) + " |")
    print("|---|---|" + "--:|" * 2 * len(agents))
    async with Chromium() as chromium:
        for target in targets:
            name, _, task_id = target.partition("/")
            game = load_game(name)
            for task in [game.task(task_id)] if task_id else game.tasks:
                print(await row(chromium, game, task, agents), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="GAME[/TASK]", default=list_games())
    parser.add_argument("--agent", action="append", choices=BASELINES, help="only this one; may be repeated")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.targets, arguments.agent or AGENTS))
