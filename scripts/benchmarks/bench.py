"""What speed.py times: gameeval's step, a plain Playwright loop's and a peer's, and the timing itself."""

import asyncio
import itertools
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from playwright.async_api import Browser

from gameeval.browser.chromium import Chromium
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import ORIGIN, GameServer
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval.store.episode_writer import EpisodeWriter
from gameeval_games.catalogue import Game, load_game

REPOSITORY = Path(__file__).parents[2]
ROUNDS, CALLS_A_ROUND = 16, 10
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


def endless_plan(game: Game, task_id: str | None = None) -> EpisodePlan:
    task = game.task(task_id).model_copy(update={"failure": None, "success": "false", "max_ticks": None})
    if game.name.startswith("miniwob"):
        task = task.model_copy(update={"setup_js": f"core.EPISODE_MAX_TIME = 1e9; {task.setup_js}"})
    return EpisodePlan(game, task, episode_seeds("benchmark", game.name, task.id, 0), max_steps=10**6)


def keys_of(plan: EpisodePlan) -> Iterator[str]:
    """The keys that both sides press in turn."""
    allowed = plan.task.allow_keys or KEYS
    return itertools.cycle([key for key in [*KEYS, "Space"] if key in allowed])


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
        keys = keys_of(episode.plan)

        async def step() -> None:
            played = await episode.step({"type": "key", "keys": [next(keys)], "ticks": 6})
            assert not played.errors

        return step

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
        keys = keys_of(plan)

        async def step() -> bytes:
            if plan.game.name.startswith("miniwob"):
                await page.mouse.click(5, 5)
                await page.clock.run_for(100)
            else:
                await page.keyboard.down(key := next(keys))
                await page.clock.run_for(100)
                await page.keyboard.up(key)
            await page.evaluate(state)
            return await page.screenshot(clip=clip)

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
