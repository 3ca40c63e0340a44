"""Shows that MiniWoB's tasks load and repeat exactly. It is quicker than `gameeval check miniwob`.

python scripts/miniwob_sweep.py [TASK ...]
"""

import asyncio
import sys

from gameeval.authoring.check import check_game
from gameeval.authoring.explorer import Explorer
from gameeval.authoring.plays import in_turn, one_round, play
from gameeval.authoring.wording import describe_difference, describe_notes
from gameeval.browser.chromium import Chromium
from gameeval.episode import EpisodePlan
from gameeval.seeds import episode_seeds
from gameeval_games.catalogue import Game, load_game
from gameeval_games.manifest import Task

_ACTIONS = 5
_PAUSES = (0.1, 0, 0.03)
# Its page never gives a reward, so no input makes a difference.
_INERT = {"hover-shape"}


async def faults(chromium: Chromium, game: Game, task: Task) -> list[str]:
    plan = EpisodePlan(game, task, episode_seeds("sweep", game.name, task.id, 0))
    first = await play(chromium, plan, one_round(Explorer().choose, _ACTIONS))
    if first.error:
        return [str(first.error)]
    if len(first.trace.frames) == 1:
        # Plays in which nothing happens are alike too, so look harder for input that does something.
        report = await check_game(chromium, game, [task])
        return [it.message for it in report.checks if it.status in ("fail", "inconclusive")]
    again = await play(chromium, plan, in_turn(first.answers, _PAUSES))
    if (step := first.parts_from(again)) is not None:
        return [f"At step {step}, {describe_difference(first, again, step)}."]
    return [str(again.error)] if again.error else describe_notes(first.notes, first.missing)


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
