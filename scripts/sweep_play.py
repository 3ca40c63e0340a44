"""How sweep.py plays a game: by one script, in a plain page on the real clock or sealed."""

import asyncio
import base64
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Page

from gameeval.browser.bundle import bundle
from gameeval.browser.cdp.connection import attempt, with_deadline
from gameeval.browser.input_events import InputEvent
from gameeval.browser.launch.launcher import Launcher
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import GameServer
from gameeval.engine.controller import hosting
from gameeval.engine.episode import Episode
from gameeval.engine.input_player import InputPlayer
from gameeval.engine.rollout import Chooser, Turn
from gameeval.explore import targets
from gameeval.explore.shapes import find_shapes
from gameeval_games.catalogue import Game, load_game
from gameeval_games.files import validate
from gameeval_games.manifest import Manifest
from gameeval_projections.actions import TICKS_PER_SECOND, InvalidAction
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json

Step = dict[str, Any]
_PLAIN_SECONDS = 240
_READY_SECONDS = 90
_FIND_TARGETS = bundle(Path(targets.__file__).with_name("targets.js"), "findTargets(getEventListeners)")


def _keys(ticks: int, *names: str) -> list[Step]:
    return [{"type": "key", "keys": [name], "ticks": ticks} for name in names]


# A click with an `aim` goes to the target of that rank on the screen as it is then. None is the centre.
def _clicks(*aims: int | None) -> list[Step]:
    return [{"type": "click", "aim": aim, "ticks": 12} for aim in aims]


_SCRIPT = [
    {"type": "wait", "ticks": 45},
    *_keys(12, "Enter", "Space"),
    *_clicks(0, None, 1, 2),
    {"type": "wait", "ticks": 30},
    *_keys(12, "Space", "Enter"),
    *_clicks(None),
    *_keys(12, "ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown", *"dwas"),
    {"type": "wait", "ticks": 30},
]


@dataclass
class Entry:
    """A game, and the steps to play in it."""

    name: str
    game: Game
    steps: list[Step]

    @classmethod
    def read(cls, folder: Path) -> "Entry":
        manifest, actions = folder.absolute() / "game.toml", folder / "actions.jsonl"
        task = {"id": "play", "goal": "Play.", "success": "false", "max_steps": len(_SCRIPT)}
        default = {"format": 1, "name": "sweep", "viewport": [1024, 768], "oracle": {"state": "null"}}
        default["tasks"] = [task]
        game = load_game(manifest) if manifest.exists() else Game(validate(Manifest, default, ""), manifest)
        lines = actions.read_text(encoding="utf-8").splitlines() if actions.exists() else []
        return cls(folder.name, game, [json.loads(line) for line in lines if line.strip()] or _SCRIPT)

    @property
    def shown(self) -> list[int]:
        """The four steps whose screens go on a contact sheet. Step 1 follows the first action."""
        return [1 + (len(self.steps) - 1) * index // 3 for index in range(4)]

    async def aimed(
        self,
        step: Step,
        find: Callable[[], Awaitable[list[targets.Target]]],
        look: Callable[[], Awaitable[bytes]],
    ) -> Step:
        """The step as an action. A canvas has no elements, so the shapes on the screen follow those."""
        if "aim" not in step:
            return step
        size, rank, points = self.game.manifest.viewport, step["aim"], []
        if rank is not None:
            buttons = [it for it in await find() if it.on_top and it.role not in ("link", "canvas", "leaf")]
            points = targets.likeliest_points(buttons, size)
            points += find_shapes(await look()) if rank >= len(points) else []
        x, y = points[rank % len(points)] if points else (size[0] // 2, size[1] // 2)
        return {"type": "click", "x": x, "y": y, "ticks": step["ticks"]}

    def chooser(self) -> Chooser:
        """Chooses the steps in a sealed episode."""
        steps = iter(self.steps)

        async def choose(episode: Episode) -> Turn | None:
            async def look() -> bytes:
                return episode.view.latest.observation.png

            step = next(steps, None)
            return Turn(await self.aimed(step, lambda: targets.find_targets(episode), look)) if step else None

        return choose


@dataclass
class PlainPlay:
    """A play with no runtime in the page. It has the same server as a sealed one, and no network."""

    entry: Entry
    pngs: list[bytes] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    error: str | None = None

    async def play(self, launcher: Launcher) -> None:
        game, task = self.entry.game, self.entry.game.tasks[0]
        folder = Folder(game.root, game.path, game.copies, hosting(task))
        server, process = GameServer(folder.respond), await launcher.running()
        await server.start()
        context = await process.new_context(game.manifest.viewport, **server.context_options())
        try:
            page = await context.new_page()
            page.on("pageerror", lambda error: self.exceptions.append(error.message[:200]))
            await with_deadline(self._play(page, folder.address(task.entry)), _PLAIN_SECONDS)
        except (Error, EnvError, InvalidAction) as error:
            self.error = str(error).partition("\n")[0]
        finally:
            await attempt(context.close(), 15)
            await server.close()

    async def _play(self, page: Page, address: str) -> None:
        task, session = self.entry.game.tasks[0], await page.context.new_cdp_session(page)

        async def run_ticks(ticks: int, events: Sequence[InputEvent], _: bool) -> None:
            for event in events:
                await session.send(event.method, event.params)
            until = time.monotonic() + ticks / TICKS_PER_SECOND
            # On a busy machine, a game that polls its input would miss a press that lasts for no frame.
            # Playwright's `evaluate` would count as a press by the player.
            frame = {"expression": "new Promise(requestAnimationFrame)", "awaitPromise": True}
            await attempt(session.send("Runtime.evaluate", frame), 2)
            await asyncio.sleep(until - time.monotonic())

        async def find() -> list[targets.Target]:
            options = {"expression": _FIND_TARGETS, "includeCommandLineAPI": True, "returnByValue": True}
            found: Json = (await session.send("Runtime.evaluate", options))["result"].get("value")
            return targets.parse_targets(found or [])

        async def look() -> bytes:
            shot = await session.send("Page.captureScreenshot", {"optimizeForSpeed": True})
            return base64.b64decode(shot["data"])

        await page.goto(address, timeout=_READY_SECONDS * 1000)
        if task.css:
            await page.add_style_tag(content=task.css)
        if task.ready:
            ready = f"() => {{ try {{ return {task.ready}; }} catch {{}} }}"
            await page.wait_for_function(ready, timeout=_READY_SECONDS * 1000, polling=100)
        if task.setup_js:
            await session.send("Runtime.evaluate", {"expression": task.setup_js})
        player, space = InputPlayer(task, run_ticks), self.entry.game.action_space(task)
        for action in task.setup:
            await player.play(space.resolve(action))
        for number, step in enumerate(self.entry.steps, 1):
            await player.play(space.resolve(await self.entry.aimed(step, find, look)))
            if count := self.entry.shown.count(number):
                self.pngs += [await look()] * count
