"""How long a report of 1,000 episodes takes to open, in openings of a report of 10, and to write."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.report.site import write_report
from gameeval.store.folder import EPISODE_FILE, MANIFEST_FILE, RunFolder, episode_folder, read_run

ROUNDS = 5
SIZES = [10, 1000]


def multiplied(run: RunFolder, count: int, path: Path) -> Path:
    """A run of `count` copies of one real episode."""
    (episode,), (batch,) = run.episodes, run.manifest.batches
    for number in range(count):
        folder = episode_folder(path, batch.agent, batch.game, batch.task, number)
        shutil.copytree(
            episode.folder, folder, copy_function=lambda source, copy: Path(copy).hardlink_to(source)
        )
        result = episode.result.model_copy(update={"episode": number})
        record = episode.record.model_copy(update={"result": result, "world": str(number)})
        (folder / EPISODE_FILE).unlink()
        (folder / EPISODE_FILE).write_text(record.model_dump_json())
    manifest = run.manifest.model_copy(update={"batches": [batch.model_copy(update={"episodes": count})]})
    (path / MANIFEST_FILE).write_text(manifest.model_dump_json())
    return path


def seconds_to_open(browser: Browser, report: Path) -> float:
    """By the page's own clock, until the leaderboard has been drawn."""
    with browser.new_page() as page:
        page.goto(report.as_uri())
        drawn = page.wait_for_function("document.querySelector('#leaderboard') && performance.now()")
        return float(drawn.json_value()) / 1000


def main(scratch: Path) -> None:
    play = ["run", "card-pairs", "--task", "six-pairs", "--agent", "random", "--seed", "1", "--out"]
    subprocess.run(
        [sys.executable, "-m", "gameeval", *play, scratch / "one"], check=True, capture_output=True
    )
    one = read_run(scratch / "one")
    pages = []
    for size in SIZES:
        run, began = multiplied(one, size, scratch / str(size)), time.perf_counter()
        pages.append(write_report([read_run(run)], run / "report").page)
        seconds = time.perf_counter() - began
        print(f"{size} episodes of {one.episodes[0].result.steps} steps: written in {seconds:.1f} s")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE_FLAGS)
        rounds = [[seconds_to_open(browser, page) for page in pages] for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    print(f"{SIZES[1]} episodes open in {large:.2f} s, {large / small:.2f} times as long as {SIZES[0]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
