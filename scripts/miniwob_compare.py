"""Plays the same actions on the same MiniWoB problems here and in MiniWoB's own Selenium environment.

It needs chromium and chromedriver on the PATH (Debian: chromium-driver). With --record, it stores
MiniWoB's results for the tests, which need neither.
"""

import asyncio
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import load_game

SCRIPTS = Path(__file__).with_name("miniwob_scripts.js").read_text(encoding="utf-8").strip().removesuffix(";")
RECORD = Path(__file__).parent.parent / "tests" / "games" / "miniwob_rewards.json"
# The script is careless on the odd ones.
SEEDS = (0, 1, 2, 3)


class Outcome(NamedTuple):
    """`reward` is before the time penalty, which MiniWoB takes from the wall clock."""

    goal: str
    done: bool
    reward: float


def _plan(name: str, seed: int) -> EpisodePlan:
    game = load_game(f"miniwob/{name}")
    task = game.task()
    # MiniWoB's own way to choose a problem.
    seeded = task.model_copy(update={"setup_js": f"Math.seedrandom({seed}); {task.setup_js}"})
    return EpisodePlan(game, seeded, episode_seeds(seed, game.name, name, 0))


async def scripted_tasks(chromium: Chromium) -> list[str]:
    async with Episode(chromium, _plan("click-test", 0)) as episode:
        return list(await episode.controller.world.call("evaluate", f"({SCRIPTS})()"))


async def play_here(chromium: Chromium, name: str, seed: int) -> tuple[Outcome, list[dict[str, Any]]]:
    actions: list[dict[str, Any]] = []
    async with Episode(chromium, _plan(name, seed)) as episode:
        while episode.result is None:
            arguments = json.dumps([name, len(actions), seed % 2 == 1])
            if not (
                action := await episode.controller.world.call("evaluate", f"({SCRIPTS})(...{arguments})")
            ):
                break
            actions.append(action)
            await episode.step(action)
        state = episode.state
        return Outcome(episode.view.start.goal, state["done"], round(state["reward"], 6)), actions


def _as_miniwob_actions(action: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if action["type"] == "type":
        yield "TYPE_TEXT", {"text": action["text"]}
    elif action["type"] == "click":
        yield "CLICK_COORDS", {"coords": [action["x"], action["y"]]}
    else:
        yield "MOUSEDOWN_COORDS", {"coords": [action["x"], action["y"]]}
        yield "MOUSEUP_COORDS", {"coords": [action["toX"], action["toY"]]}


def play_in_selenium(name: str, scripts: dict[int, list[dict[str, Any]]]) -> Iterator[Outcome]:
    import gymnasium

    environment: Any = gymnasium.make(f"miniwob:miniwob/{name}-v1", disable_env_checker=True).unwrapped
    try:
        # Its time limit runs on the wall clock, so a busy machine would lose.
        environment.instance.driver.execute_script("core.EPISODE_MAX_TIME = 1e6")
        for seed, actions in scripts.items():
            observation, info = environment.reset(seed=seed, options={"record_screenshots": False})
            for kind, fields in (it for action in actions for it in _as_miniwob_actions(action)):
                *_, info = environment.step(environment.create_action(kind, **fields))
            yield Outcome(observation["utterance"], info["done"], round(info["raw_reward"], 6))
    finally:
        environment.close()


async def compare() -> bool:
    record, agreed = [], 0
    async with Chromium() as chromium:
        for name in await scripted_tasks(chromium):
            here = {seed: await play_here(chromium, name, seed) for seed in SEEDS}
            there = play_in_selenium(name, {seed: actions for seed, (_, actions) in here.items()})
            for seed, theirs in zip(SEEDS, await asyncio.to_thread(list, there), strict=True):
                ours = here[seed][0]
                print(f"{name} {seed}:", f"both {ours.reward:g}" if ours == theirs else f"{ours} != {theirs}")
                agreed += ours == theirs
                record.append({"task": name, "seed": seed, **theirs._asdict()})
    print(f"{agreed} of {len(record)} episodes agree.")
    if "--record" in sys.argv:
        RECORD.write_text("[\n" + ",\n".join(map(json.dumps, record)) + "\n]\n", encoding="utf-8")
    return agreed == len(record)


if __name__ == "__main__":
    for variable, program in (
        ("MINIWOB_CHROME_BINARY", "chromium"),
        ("MINIWOB_CHROMEDRIVER", "chromedriver"),
    ):
        os.environ.setdefault(variable, shutil.which(program) or sys.exit(f"{program} is not on the PATH."))
    sys.exit(not asyncio.run(compare()))
