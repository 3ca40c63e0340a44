"""Each probe in probes/ gives the same result sealed on the game clock as in a plain page on the real one."""

from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.browser.serve.folder import Folder, Hosting
from gameeval.browser.serve.server import ORIGIN, GameServer
from samples import FILES
from support import write_game

pytestmark = pytest.mark.slow

PROBES = Path(__file__).with_name("probes")
KINDS = sorted(file.stem for file in PROBES.glob("*.js") if file.stem != "harness")
PAGE = "<!doctype html><body><script src=harness.js></script><script src=probes.js></script>"
STATE = "({results, finishedAt, unfinished: [...unfinished]})"
TICKS = 240


def probe_game(folder, kind):
    scripts = {"harness.js": PROBES / "harness.js", "probes.js": PROBES / f"{kind}.js"}
    files = FILES | {name: file.read_bytes() for name, file in scripts.items()}
    return write_game(folder, PAGE, STATE, top="viewport = [400, 300]", files=files)


async def plain_results(manifest):
    server = GameServer(Folder(manifest.parent, manifest, (), Hosting()).respond)
    await server.start()
    try:
        async with async_playwright() as playwright:
            flags = [*OFFLINE_FLAGS, "--autoplay-policy=no-user-gesture-required"]
            browser = await playwright.chromium.launch(executable_path=find_browser(), args=flags)
            page = await browser.new_page(viewport={"width": 400, "height": 300}, **server.context_options())
            await page.goto(f"{ORIGIN}/index.html")
            await page.wait_for_function("unfinished.size === 0", timeout=120_000)
            return await page.evaluate("results")
    finally:
        await server.close()


@pytest.mark.parametrize("kind", KINDS)
def test_probes_agree_with_a_plain_page(host, tmp_path, kind):
    game = probe_game(tmp_path, kind)
    sealed = host.state_after(game, {"type": "wait", "ticks": TICKS})
    assert sealed["unfinished"] == []
    assert [result for result in sealed["results"].values() if "the probe threw" in result] == []
    assert sealed["results"] == host.run(plain_results(game))


@pytest.mark.parametrize("kind", KINDS)
def test_probes_end_at_the_same_times_whenever_frames_are_drawn(host, portable_host, tmp_path, kind):
    game = probe_game(tmp_path, kind)
    whole = host.state_after(game, {"type": "wait", "ticks": TICKS})
    steps = [{"type": "wait", "ticks": ticks} for ticks in (1, 1, 2, 3, 13, TICKS - 20)]
    assert whole["finishedAt"]
    assert host.state_after(game, *steps) == whole
    assert portable_host.state_after(game, *steps) == whole
