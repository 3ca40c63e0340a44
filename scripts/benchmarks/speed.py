"""Times gameeval's whole step beside its peers, in turns within one run, and prints the ratios.

Our step is input, 6 ticks, state, scoring, gate, leak checks, PNG and trace. It needs scripts/test's set-up.
"""

import argparse
import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing
from functools import partial
from pathlib import Path
from typing import Literal

import gymnasium
import numpy as np
from bench import CLICK, Bench, endless_plan, game_2048, keys_of, medians
from playwright.async_api import async_playwright

from gameeval import Session
from gameeval._util.images import open_png
from gameeval.browser.chromium import Chromium
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.engine.controller import Controller
from gameeval.engine.episode import Episode
from gameeval.gym import GameEnv
from gameeval_games.catalogue import Game, load_game

SCENE = str(Path(__file__).with_name("three_scene"))
LIGHT_GAME = "brick-storm"
SMALL = (84, 84)
VECTOR_SIZE, VECTOR_ROUNDS, STEPS_A_ROUND = 8, 5, 800
# What an agent takes over an episode, while the next one's page is loaded.
THINKING_SECONDS = 0.25


def show(measure: str, ratio: float, target: str) -> None:
    print(f"{measure}: {ratio:.2f} (target: {target})")


def snapshot_of(name: str) -> str:
    return f"import('/{name.replace('-', '_')}/main.js').then((game) => game.snapshot())"


async def step_times(bench: Bench, game: Game, state: str) -> dict[str, float]:
    print(game.name)
    episode = await bench.episode(plan := endless_plan(game))
    works = {"ours": bench.ours(episode), "plain": await bench.plain(plan, state)}
    return await medians(works | {"bare frame": episode.controller.plain_screenshot})


async def against_playwright(bench: Bench) -> None:
    light = await step_times(bench, load_game(LIGHT_GAME), snapshot_of(LIGHT_GAME))
    maze = await step_times(bench, load_game("fog-maze"), snapshot_of("fog-maze"))
    page = await step_times(
        bench, load_game("miniwob/click-button"), "[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]"
    )
    tiles = await step_times(bench, game_2048(), "localStorage.gameState")
    show("A light canvas game against plain Playwright", light["plain"] / light["ours"], "3.5")
    mean = statistics.geometric_mean(ms["plain"] / ms["ours"] for ms in (maze, page, tiles))
    show("The other three, geometric mean", mean, "4")
    show("A fog-maze step in bare frames", maze["ours"] / maze["bare frame"], "at most 1.5")


async def gymnasium_step(bench: Bench) -> None:
    plan = endless_plan(load_game(LIGHT_GAME))
    plain_step = await bench.plain(plan, snapshot_of(LIGHT_GAME))

    async def plain() -> object:
        return np.array(open_png(await plain_step(), SMALL))

    def ours(resize: Literal["draw", "shrink"]) -> Callable[[], Awaitable[float]]:
        env, keys = bench.stack.enter_context(GameEnv(LIGHT_GAME, size=SMALL, resize=resize)), keys_of(plan)
        env.reset(seed=1)

        async def step() -> float:
            start = time.perf_counter()
            *_, terminated, truncated, _ = env.step({"type": "key", "keys": [next(keys)]})
            taken = time.perf_counter() - start
            if terminated or truncated:
                env.reset(seed=1)
            return taken

        return step

    ms = await medians({"drawn": ours("draw"), "shrunk": ours("shrink"), "plain": plain})
    show("A Gymnasium step at 84x84 against plain Playwright", ms["plain"] / ms["drawn"], "5")


async def vector(_: Bench, moves: int, title: str) -> None:
    """Random play among the first `moves` controls. With two, the ball is never served, and never lost."""
    name, rates = f"gameeval/{LIGHT_GAME}-v1", {1: list[float](), VECTOR_SIZE: list[float]()}
    one, many = (gymnasium.make_vec(name, count, size=SMALL) for count in rates)
    with closing(one), closing(many):
        for envs in one, many:
            envs.reset(seed=1)
        for envs in [one, many] * (VECTOR_ROUNDS + 1):
            start = time.perf_counter()
            for _step in range(STEPS_A_ROUND // envs.num_envs):
                envs.step(envs.action_space.sample() % moves)
            rates[envs.num_envs].append(STEPS_A_ROUND / (time.perf_counter() - start))
    alone, together = (statistics.mean(taken[1:]) for taken in rates.values())
    print(f"  one {alone:.0f} steps a second, {VECTOR_SIZE} together {together:.0f}")
    show(f"A vector of {VECTOR_SIZE} against one environment, {title}", together / alone, "1.5")


async def against_peers(bench: Bench, python: str) -> None:
    plan = endless_plan(load_game("miniwob/click-button"))
    selenium, browsergym = await bench.peer(python, "miniwob"), await bench.peer(python, "browsergym")
    ours = bench.ours(await bench.episode(plan))
    ms = await medians({"ours": ours, "MiniWoB++": selenium("step"), "BrowserGym": browsergym("step")})
    show("Step against MiniWoB++", ms["MiniWoB++"] / ms["ours"], "8")
    show("Step against BrowserGym", ms["BrowserGym"] / ms["ours"], "20")
    session = bench.stack.enter_context(Session(plan.game.name, audit=False))

    async def reset(thinking: float) -> float:
        start = time.perf_counter()
        session.reset()
        taken = time.perf_counter() - start
        await asyncio.sleep(thinking)
        session.step(CLICK)
        return taken

    works = {"after play": partial(reset, THINKING_SECONDS), "after one quick step": partial(reset, 0)}
    ms = await medians({**works, "MiniWoB++": selenium("reset")})
    show("Reset against MiniWoB++", ms["MiniWoB++"] / ms["after play"], "2")
    show("The same, with no time to load ahead", ms["MiniWoB++"] / ms["after one quick step"], "none")


async def webgl(bench: Bench, name: str, task: str | None = None) -> None:
    plan, episodes = endless_plan(load_game(name), task), dict[str, Episode]()
    for kept in "all", "to textures", "needed":
        Controller.kept_draws = kept
        episodes[f"draws {kept}"] = await bench.episode(plan)
    print(f"{plan.game.name}/{plan.task.id}")
    ms = await medians({kept: bench.ours(episode) for kept, episode in episodes.items()})
    same = "the same" if len({it.view.latest.observation.png for it in episodes.values()}) == 1 else "OTHER"
    show(f"WebGL against every draw, with {same} pixels", ms["draws all"] / ms["draws needed"], "3")
    ratio = ms["draws to textures"] / ms["draws needed"]
    show("Against keeping the draws to textures", ratio, "2, where it has any")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has miniwob and browsergym-miniwob")
    parser.add_argument(
        "--webgl", metavar="GAME", nargs="*", help="WebGL games to time, in place of the scene"
    )
    options = parser.parse_args()
    games = (
        [(SCENE, "watch"), (SCENE, "textures")]
        if options.webgl is None
        else [(it, None) for it in options.webgl]
    )
    parts: list[Callable[[Bench], Awaitable[None]]] = [against_playwright, gymnasium_step]
    parts += [
        partial(vector, moves=2, title="in long episodes"),
        partial(vector, moves=4, title="in short ones"),
    ]
    parts += [lambda bench: against_peers(bench, options.peers)] if options.peers else []
    parts += [partial(webgl, name=name, task=task) for name, task in games]
    async with Chromium() as chromium, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE_FLAGS)
        for part in parts:
            async with AsyncExitStack() as stack:
                await part(Bench(stack, chromium, browser))


if __name__ == "__main__":
    asyncio.run(main())
