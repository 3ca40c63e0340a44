"""Whether random scrolls, drags and clicks over all of MiniWoB's pages ever hang the browser.

An argument replaces the number of steps. Nothing is tried again, so every stall counts.
"""

import asyncio
import random
import sys
import time
from collections import Counter
from dataclasses import replace

from bench import endless_plan

from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import load_game
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json

STEPS, STEPS_AN_EPISODE = 20_000, 50
# Few pages have a box that scrolls, so every other episode is on one of these.
SCROLLING_PAGES = ["email-inbox", "social-media", "scroll-text", "click-scroll-list", "daily-calendar"]
FAULTS = {"deadline": "hangs", "browser": "stalls"}


def random_action(chance: random.Random, width: int, height: int) -> dict[str, Json]:
    kind = chance.choice(["scroll", "scroll", "drag", "click"])
    action = {"type": kind, "x": chance.randrange(width), "y": chance.randrange(height)}
    if kind == "scroll":
        return action | {"dy": chance.choice([-1, 1]) * chance.randint(20, 200)}
    if kind == "drag":
        return action | {"toX": chance.randrange(width), "toY": chance.randrange(height)}
    return action


async def play(episode: Episode, chance: random.Random, steps: int, counts: Counter[str]) -> None:
    """Play and count up to `steps` steps."""
    for _ in range(steps):
        before, action = episode.view.latest.observation, random_action(chance, *episode.space.size)
        counts["steps"] += 1
        after = (await episode.step(action)).observation
        counts["scrolls that changed the screen"] += action["type"] == "scroll" and after.png != before.png
        if episode.result:
            break
    counts["refused actions"] += (await episode.finish()).invalid_actions


async def main(steps: int) -> bool:
    game, chance, began = load_game("miniwob"), random.Random(0), time.perf_counter()
    pages, played = [task.id for task in game.manifest.tasks], set()
    counts = Counter(dict.fromkeys(["steps", "episodes", *FAULTS.values(), "other faults"], 0))
    async with Chromium() as chromium:
        while counts["steps"] < steps and counts["episodes"] < steps:
            number = counts["episodes"]
            among = SCROLLING_PAGES if number % 2 else pages
            played.add(page := among[number // 2 % len(among)])
            plan = replace(
                endless_plan(game, page), seeds=episode_seeds("scrolling", game.name, page, number)
            )
            counts["episodes"] += 1
            try:
                async with Episode(chromium, plan) as episode:
                    await play(episode, chance, min(STEPS_AN_EPISODE, steps - counts["steps"]), counts)
            except EnvError as error:
                counts[FAULTS.get(error.cause, "other faults")] += 1
                print(f"{page}, episode {number}: {error}", flush=True)
    print(f"{len(played)} of {len(pages)} pages in {time.perf_counter() - began:.0f} s")
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    faults = sum(counts[name] for name in (*FAULTS.values(), "other faults", "refused actions"))
    return not faults and counts["steps"] == steps and counts["scrolls that changed the screen"] > 0


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else STEPS)))
