"""Times gameeval's whole step beside its peers, in turns within one run, and prints the ratios.

Our step is input, 6 ticks, state, scoring, gate, leak checks, PNG and trace. It needs scripts/test's set-up.
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, async_playwright

from gameeval.browser.chromium import Chromium
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import ORIGIN, GameServer
from gameeval.engine.controller import Controller
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval.store.episode_writer import EpisodeWriter
from gameeval_games.catalogue import Game, load_game

REPOSITORY = Path(__file__).parents[2]
WEBGL_GAMES = [str(Path(__file__).with_name("three_scene")), "tunnel-run"]
ROUNDS, CALLS_A_ROUND = 8, 10
KEYS = ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"]
CLICK = {"type": "click", "x": 5, "y": 5, "ticks": 6}
# Gives its own time in seconds, or None to be timed from here.
Work = Callable[[], Awaitable[Any]]


async def medians(works: dict[str, Work]) -> dict[str, float]:
    """Milliseconds for each, taken in turns. The first round warms up."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _, name, _ in itertools.product(range(ROUNDS + 1), works, range(CALLS_A_ROUND)):
        start = time.perf_counter()
        own = await works[name]()
        times[name].append(own if isinstance(own, float) else time.perf_counter() - start)
    result = {name: 1000 * statistics.median(taken[CALLS_A_ROUND:]) for name, taken in times.items()}
    print("  " + ", ".join(f"{name} {ms:.1f} ms" for name, ms in result.items()))
    return result


def endless_plan(game: Game) -> EpisodePlan:
    task = game.task()
    if game.name.startswith("miniwob"):
        task = task.model_copy(update={"setup_js": f"core.EPISODE_MAX_TIME = 1e9; {task.setup_js}"})
    return EpisodePlan(game, task, episode_seeds("benchmark", game.name, task.id, 0), max_steps=10**6)


def game_2048() -> Game:
    path = REPOSITORY / "examples" / "2048.toml"
    manifest = load_game(path).manifest
    return Game(manifest.model_copy(update={"tasks": manifest.tasks[-1:]}), path)


class Bench:
    def __init__(self, stack: AsyncExitStack, chromium: Chromium, browser: Browser) -> None:
        self.stack, self.chromium, self.browser = stack, chromium, browser

    async def episode(self, plan: EpisodePlan) -> Episode:
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        writer = await self.stack.enter_async_context(EpisodeWriter(folder))
        return await self.stack.enter_async_context(Episode(self.chromium, plan, [writer]))

    def ours(self, episode: Episode) -> Work:
        if episode.plan.game.name.startswith("miniwob"):
            return lambda: episode.step(CLICK)
        keys = itertools.cycle(KEYS)
        return lambda: episode.step({"type": "key", "keys": [next(keys)], "ticks": 6})

    async def plain(self, plan: EpisodePlan, state: str) -> Work:
        """Input, page.clock.run_for, evaluate and page.screenshot, on the page as it is published."""
        server = GameServer(Folder(plan.game.root).respond)
        await server.start()
        self.stack.push_async_callback(server.close)
        width, height = plan.game.manifest.viewport
        page = await self.browser.new_page(
            viewport={"width": width, "height": height}, **server.context_options()
        )
        await page.clock.install(time=0)
        await page.goto(f"{ORIGIN}/{plan.task.entry}")
        await page.clock.pause_at(60)
        await page.evaluate(f"() => {{ {plan.task.setup_js or ''} }}")
        clip = await page.locator(plan.task.crop).bounding_box() if plan.task.crop else None
        keys = itertools.cycle(KEYS)

        async def step() -> None:
            if plan.game.name.startswith("miniwob"):
                await page.mouse.click(5, 5)
                await page.clock.run_for(100)
            else:
                await page.keyboard.down(key := next(keys))
                await page.clock.run_for(100)
                await page.keyboard.up(key)
            await page.evaluate(state)
            await page.screenshot(clip=clip)

        return step

    async def peer(self, python: str, name: str) -> Callable[[str], Work]:
        script, pipe = Path(__file__).with_name("peers.py"), asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            python, script, name, find_browser(), stdin=pipe, stdout=pipe
        )
        self.stack.push_async_callback(process.communicate, b"")

        async def ask(measure: str) -> float:
            assert process.stdin and process.stdout
            process.stdin.write(f"{measure}\n".encode())
            return float(await process.stdout.readline())

        return lambda measure: lambda: ask(measure)


def show(measure: str, ratio: float, target: str) -> None:
    print(f"{measure}: {ratio:.2f} (target: {target})")


async def against_playwright(bench: Bench) -> None:
    ratios = []
    for game, state in [
        (load_game("fog-maze"), "import('/fog_maze/main.js').then((game) => game.snapshot())"),
        (load_game("miniwob/click-button"), "[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]"),
        (game_2048(), "localStorage.gameState"),
    ]:
        print(game.name)
        episode = await bench.episode(plan := endless_plan(game))
        works = {"ours": bench.ours(episode), "plain": await bench.plain(plan, state)}
        ms = await medians(works | {"bare frame": episode.controller.screenshot})
        ratios.append(ms["plain"] / ms["ours"])
        print(
            f"  {ratios[-1]:.2f} times as fast as plain, {ms['ours'] / ms['bare frame']:.2f} bare frames long"
        )
    show("Against plain Playwright, geometric mean", statistics.geometric_mean(ratios), "3")


async def against_peers(bench: Bench, python: str) -> None:
    plan = endless_plan(load_game("miniwob/click-button"))
    selenium, browsergym = await bench.peer(python, "miniwob"), await bench.peer(python, "browsergym")
    ours = bench.ours(await bench.episode(plan))
    ms = await medians({"ours": ours, "MiniWoB++": selenium("step"), "BrowserGym": browsergym("step")})
    show("Step against MiniWoB++", ms["MiniWoB++"] / ms["ours"], "8")
    show("Step against BrowserGym", ms["BrowserGym"] / ms["ours"], "20")

    async def reset() -> None:
        async with Episode(bench.chromium, plan):
            pass

    ms = await medians({"ours": reset, "MiniWoB++": selenium("reset")})
    show("Reset against MiniWoB++", ms["MiniWoB++"] / ms["ours"], "1")


async def webgl(bench: Bench, game: Game) -> None:
    plan = endless_plan(game)
    plan = replace(plan, task=plan.task.model_copy(update={"failure": None, "success": "false"}))
    skipping = await bench.episode(plan)
    Controller.draws_every_tick = True
    drawing = await bench.episode(plan)
    Controller.draws_every_tick = False
    ms = await medians({"skipping": bench.ours(skipping), "every tick": bench.ours(drawing)})
    same = "the same" if skipping.view.latest == drawing.view.latest else "OTHER"
    show(f"WebGL in {game.name}, with {same} pixels", ms["every tick"] / ms["skipping"], "3")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has miniwob and browsergym-miniwob")
    parser.add_argument("--webgl", metavar="GAME", nargs="*", default=WEBGL_GAMES, help="WebGL games to time")
    options = parser.parse_args()
    parts: list[Callable[[Bench], Awaitable[None]]] = [against_playwright]
    parts += [lambda bench: against_peers(bench, options.peers)] if options.peers else []
    parts += [partial(webgl, game=load_game(name)) for name in options.webgl]
    async with Chromium() as chromium, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE_FLAGS)
        for part in parts:
            async with AsyncExitStack() as stack:
                await part(Bench(stack, chromium, browser))


if __name__ == "__main__":
    asyncio.run(main())
