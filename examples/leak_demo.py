"""One agent plays the same mazes under a leaky policy and under the sound one, and both runs are audited.

    python examples/leak_demo.py OUT [EPISODES]

OUT gets the leaky manifest, both run folders, and paths.png with the walks of the first episode.
"""

import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

from maze_explorer import FIRST_TILE_MIDDLE, TILE_SIZE
from PIL import Image, ImageDraw

AGENT = f"{Path(__file__).with_name('leak_reader.py')}:LeakReader"
LEAK = """
[[release]]
channel = "receipt"
fields = ["observedEffect.hiddenChest.x", "observedEffect.hiddenChest.y"]
when = "true"
source = "screen"
"""


def gameeval(*arguments: object) -> Any:
    command = [sys.executable, "-m", "gameeval", *map(str, arguments), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode > 1:
        sys.exit(finished.stderr or finished.stdout)
    return json.loads(finished.stdout)


def write_leaky_manifest(folder: Path) -> Path:
    """fog-maze's own manifest, with one more rule."""
    games = files("gameeval_games")
    text = (games / "fog_maze" / "game.toml").read_text()
    manifest = folder / "leaky.toml"
    manifest.write_text(text.replace('root = ".."', f"root = {json.dumps(str(games))}") + LEAK)
    return manifest


def draw_walk(run: Path, title: str) -> Image.Image:
    """The first episode's walk, on its last screenshot before the chest is opened."""
    folder = min(run.glob("episodes/*/*/*/*"))
    records = map(json.loads, (folder / "host.jsonl").read_text().splitlines())
    steps = [record for record in records if record["kind"] == "step"]
    picture = Image.open(folder / "frames" / f"{steps[-2]['frame']}.png").convert("RGB")
    left, top = FIRST_TILE_MIDDLE
    tiles = [step["host"]["state"]["player"] for step in steps]
    pen = ImageDraw.Draw(picture)
    pen.line([(left + it["x"] * TILE_SIZE, top + it["y"] * TILE_SIZE) for it in tiles], "magenta", 5, "curve")
    pen.rectangle((0, 0, picture.width, 46), "white")
    pen.text((16, 10), f"{title}: {len(steps) - 1} steps", "black", font_size=24)
    return picture


def main(out: Path, episodes: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    pictures = []
    for name, game in (("leaky", write_leaky_manifest(out)), ("sound", "fog-maze")):
        options = ["--task", "find-chest", "--seed", "demo", "--episodes", episodes, "--out", out / name]
        played = gameeval("run", game, "--agent", AGENT, "--allow-leak", *options)["episodes"]
        audit = gameeval("audit", out / name)
        wins, steps = sum(it["success"] for it in played), [it["steps"] for it in played]
        print(f"{name}: won {wins} of {len(played)}, steps {steps}, verdict {audit['verdict']}")
        for finding in [it for it in audit["findings"] if it["episode"] == 0]:
            print(
                f"  {finding['path']}: sent at step {finding['step']}, public from step {finding['publicAt']}"
            )
        pictures.append(draw_walk(out / name, f"{name.capitalize()} policy"))
    both = Image.new("RGB", (2 * pictures[0].width + 16, pictures[0].height), "white")
    for index, picture in enumerate(pictures):
        both.paste(picture, (index * (picture.width + 16), 0))
    both.save(out / "paths.png", optimize=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5)
