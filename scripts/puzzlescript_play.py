"""Plays every task of the puzzlescript pack in the browser, and fails unless the solver wins each."""

import argparse
import asyncio
import sys
import time

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import Game, load_game
from gameeval_games.manifest import Task
from gameeval_games.puzzlescript.pack import game_names
from gameeval_games.puzzlescript.solver import solution
from gameeval_projections.errors import InputError

RUN_SEED = "puzzlescript"
GAMES_AT_ONCE = 3


async def fault(chromium: Chromium, game: Game, task: Task) -> str | None:
    """What went wrong, unless the solver wins at the last move of its solution, with no invalid action."""
    plan = EpisodePlan(game, task, episode_seeds(RUN_SEED, game.name, task.id, 0), screenshots=False)
    result = await play_episode(chromium, plan, find_agent("solver", game))
    moves = len(solution(game.name.partition("/")[2], task.id))
    if result.success and result.steps == moves and not result.invalid_actions:
        return None
    steps = f"{result.steps} steps, {result.invalid_actions} of them invalid"
    return result.error or f"{result.status} after {steps}, with a solution of {moves}"


async def play(games: list[Game]) -> bool:
    """Whether every task of these games is won."""
    started = time.monotonic()
    waiting = iter(games)
    outcomes: list[bool] = []

    async def work(chromium: Chromium) -> None:
        for game in waiting:
            faults = {task.id: await fault(chromium, game, task) for task in game.tasks}
            won = [text is None for text in faults.values()]
            outcomes.extend(won)
            lines = [f"  {task_id}: {text}" for task_id, text in faults.items() if text]
            print(f"{game.name}: {sum(won)} of {len(won)}", *lines, sep="\n", flush=True)

    async with Chromium() as chromium:
        await asyncio.gather(*(work(chromium) for _ in range(GAMES_AT_ONCE)))
    seconds = time.monotonic() - started
    print(f"Won {sum(outcomes)} of {len(outcomes)} tasks in {len(games)} games, in {seconds:.0f} s.")
    return all(outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="such as microban; all by default")
    names = [name.removeprefix("puzzlescript/") for name in parser.parse_args().games] or game_names()
    try:
        games = [load_game(f"puzzlescript/{name}") for name in names]
    except InputError as error:
        parser.error(str(error))
    sys.exit(0 if asyncio.run(play(games)) else 1)


if __name__ == "__main__":
    main()
