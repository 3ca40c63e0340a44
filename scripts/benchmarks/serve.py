"""Measures `gameeval serve`: a step against a Session's, many players at once, and live frames a second.

python scripts/benchmarks/serve.py [step|crowd|live]...
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

import gameeval
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.store.folder import read_run

STEPS, PLAYERS, THINKING_SECONDS, CROWD_STEPS, LIVE_SECONDS = 150, 64, 5, 10, 10
MOVES = [{"type": "key", "keys": [key]} for key in ("ArrowRight", "ArrowLeft")]
# Notes when the page puts each frame on its canvas.
COUNT_FRAMES = """
globalThis.drawnAt = [];
const { prototype } = CanvasRenderingContext2D, { drawImage } = prototype;
prototype.drawImage = function (...given) { drawnAt.push(performance.now()); drawImage.apply(this, given) };
"""


@contextmanager
def served(out: Path, *arguments: object) -> Iterator[dict[str, Any]]:
    command = [sys.executable, "-m", "gameeval", "serve", *arguments, "--port", 0, "--json", "--out", out]
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout
        try:
            yield json.loads(process.stdout.readline()) | {"pid": process.pid}
        finally:
            process.terminate()


def client(url: str, token: str) -> Callable[[str, object], Any]:
    connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def post(path: str, body: object) -> Any:
        connection.request("POST", path, json.dumps(body), {"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(answer)
        return answer

    return post


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def step(folder: Path) -> None:
    """Both sides write a trace, and take turns."""
    for game in "fog-maze", "brick-storm", "miniwob/click-button":
        out, moves = folder / game, [{"type": "wait", "ticks": 1}] * 2 if "/" in game else MOVES
        with (
            served(out / "served", game, "--seed", 1, "--max-steps", STEPS + 1) as server,
            gameeval.Session(game, seed=1, max_steps=STEPS + 1, out=out / "session") as session,
        ):
            post = client(server["url"], server["players"][0]["token"])
            path = f"/v1/episodes/{post('/v1/episodes', None)['id']}/actions"
            session.reset()
            turns = [(seconds(post, path, it), seconds(session.step, it)) for it in moves * (STEPS // 2)]
        ours, theirs = (statistics.median(times) * 1000 for times in zip(*turns, strict=True))
        print(f"{game}: {ours:.1f} ms over HTTP, {theirs:.1f} ms in a Session, {ours / theirs:.2f} times")


def crowd(folder: Path) -> None:
    """All begin at the same instant, and play to the end of their budget."""
    flags = ["--task", "find-chest", "--max-steps", CROWD_STEPS, *(f"--player=p{n}" for n in range(PLAYERS))]
    with served(folder / "crowd", "fog-maze", *flags) as server:

        def play(player: dict[str, str]) -> list[float]:
            post = client(server["url"], player["token"])
            path, waits = f"/v1/episodes/{post('/v1/episodes', None)['id']}/actions", []
            for move in MOVES * (CROWD_STEPS // 2):
                time.sleep(THINKING_SECONDS)
                waits.append(seconds(post, path, move))
            return waits

        with ThreadPoolExecutor(PLAYERS) as pool:
            playing = pool.map(play, server["players"])
            time.sleep(THINKING_SECONDS * CROWD_STEPS * 0.8)
            process = psutil.Process(server["pid"])
            memory = sum(it.memory_full_info().pss for it in [process, *process.children(recursive=True)])
            waits = sorted(wait for each in playing for wait in each)
    endings = Counter(
        f"{it.result.status} and {it.result.boundary}" for it in read_run(folder / "crowd").episodes
    )
    median, most = statistics.median(waits) * 1000, waits[-1] * 1000
    print(f"{PLAYERS} players, {len(waits)} steps, no error: {dict(endings)}")
    print(f"A step took {median:.0f} ms in the median and {most:.0f} ms at most, in {memory / 2**30:.1f} GiB")


def live(folder: Path) -> None:
    """The player's browser runs on this machine too."""
    with served(folder / "live", "brick-storm", "--live") as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE_FLAGS).new_page()
        page.add_init_script(COUNT_FRAMES)
        page.goto(server["players"][0]["page"])
        page.get_by_role("button", name="Start").click()
        page.get_by_role("button", name="Give up").wait_for()
        for key in ["ArrowLeft", "ArrowRight"] * LIVE_SECONDS:
            page.keyboard.press("Space")
            page.keyboard.press(key, delay=500)
        drawn = page.evaluate("drawnAt.slice(2)")
        is_over = page.locator("#outcome").count()
    [stored] = read_run(folder / "live").episodes
    span = (drawn[-1] - drawn[0]) / 1000
    gaps = sorted(later - earlier for earlier, later in pairwise(drawn))
    size = (
        sum(file.stat().st_size for file in stored.folder.rglob("*")) / 2**20 / (stored.result.ticks / 3600)
    )
    print(
        f"brick-storm live: {len(gaps) / span:.0f} frames a second for {span:.1f} s{', to its end' * is_over}"
    )
    print(f"99% came within {gaps[len(gaps) * 99 // 100]:.0f} ms. The trace: {size:.0f} MiB a minute")


if __name__ == "__main__":
    measures = {"step": step, "crowd": crowd, "live": live}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or measures:
            measures[name](Path(scratch))
