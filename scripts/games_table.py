"""Writes the table in docs/games.md from the manifests. With --pictures, it takes the pictures again too."""

import asyncio
import io
import re
import sys
from pathlib import Path

from PIL import Image

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.seeds import episode_seeds
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_projections.trace import Trace

PAGE = Path(__file__).parent.parent / "docs" / "games.md"
PICTURES = PAGE.parent / "images" / "games"
_TABLE = re.compile(r"^\| Picture \|.*\n(\|.*\n)*", re.MULTILINE)
_PICTURE_WIDTH = 320
_MAX_STEPS = 60


def row(game: Game) -> str:
    manifest, first = game.manifest, game.task()
    inputs = [kind for kind in first.allow_actions or [] if kind not in ("wait", "control")]
    hidden = [f"`{secret.path}`" for secret in manifest.secrets]
    about = f"**{game.name}**<br>{manifest.summary}<br>Input: {', '.join(inputs)}"
    about += f"<br>Secrets: {', '.join(hidden)}" if hidden else ""
    tasks = "<br>".join(f"`{task.id}` ({task.max_steps}): {task.goal}" for task in game.tasks)
    return f"| ![{game.name} in play](images/games/{game.name}.png) | {about} | {tasks} |\n"


def page_text() -> str:
    rows = "".join(row(load_game(name)) for name in list_games())
    table = f"| Picture | Game | Tasks, easiest first (most steps) |\n|---|---|---|\n{rows}"
    return _TABLE.sub(lambda _: table, PAGE.read_text(encoding="utf-8"))


async def take_picture(chromium: Chromium, game: Game) -> None:
    """From the middle of the solver's play of the second task, where the most is on the screen."""
    task, trace = game.tasks[1], Trace()
    plan = EpisodePlan(game, task, episode_seeds("picture", game.name, task.id, 0), max_steps=_MAX_STEPS)
    await play_episode(chromium, plan, find_agent("solver", game), [trace])
    middle = trace.steps[len(trace.steps) // 4 : len(trace.steps) * 3 // 4 + 1]
    busiest = max((trace.frames[step.frame or ""] for step in middle), key=len)
    picture = Image.open(io.BytesIO(busiest)).convert("RGB")
    picture.thumbnail((_PICTURE_WIDTH, _PICTURE_WIDTH), Image.Resampling.LANCZOS)
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(PICTURES / f"{game.name}.png", optimize=True)


async def take_pictures() -> None:
    PICTURES.mkdir(parents=True, exist_ok=True)
    async with Chromium() as chromium:
        for name in list_games():
            await take_picture(chromium, load_game(name))


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
    if "--pictures" in sys.argv:
        asyncio.run(take_pictures())
