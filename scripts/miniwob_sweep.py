"""Shows that MiniWoB's tasks load and repeat exactly. It is quicker than `gameeval check miniwob`.

python scripts/miniwob_sweep.py [TASK ...]
"""

import asyncio
import sys

from gameeval.authoring.check import check_game
from gameeval.authoring.choosers import one_round
from gameeval.authoring.wording import describe_difference, describe_notes
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Rollout, in_turn
from gameeval.engine.seeds import episode_seeds
from gameeval.explore.explorer import ActionExplorer
from gameeval_games.catalogue import Game, load_game
from gameeval_games.manifest import Task

_ACTIONS = 5
_CROP = (160, 210)
_PAUSES = (0.1, 0, 0.03)
# Its page never gives a reward, so no input makes a difference.
_INERT = {"hover-shape"}


async def faults(chromium: Chromium, game: Game, task: Task) -> list[str]:
    plan = EpisodePlan(game, task, episode_seeds("sweep", game.name, task.id, 0))
    explorer = ActionExplorer(game.action_space(task, _CROP))
    first = await Rollout().play(chromium, plan, one_round(explorer.mixed, _ACTIONS))
    if first.error:
        return [str(first.error)]
    if len(first.trace.frames) == 1:
        # Plays in which nothing happens are alike too, so look harder for input that does something.
        report = await check_game(chromium, game, [task])
        return [it.message for it in report.checks if it.status in ("fail", "inconclusive")]
    again = await Rollout().play(chromium, plan, in_turn(first.turns, _PAUSES))
    if (step := first.parts_from(again)) is not None:
        return [f"At step {step}, {describe_difference(first, again, step)}."]
    return [str(again.error)] if again.error else describe_notes(first.notes, first.missing_files)


async def sweep(names: list[str]) -> bool:
    game = load_game("miniwob")
    tasks, failed = [game.task(name) for name in names] or game.tasks, set()
    async with Chromium() as chromium:
        for task in tasks:
            found = await faults(chromium, game, task)
            failed |= {task.id} if found else set()
            print(f"{'fail' if found else 'pass'} {task.id}", *found, sep="\n    ", flush=True)
    print(f"{len(tasks) - len(failed)} of {len(tasks)} tasks load and repeat exactly.")
    return failed <= _INERT


if __name__ == "__main__":
    sys.exit(not asyncio.run(sweep(sys.argv[1:])))
