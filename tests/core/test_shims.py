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
FRAMING_PAGE = """<!doctype html><body style="margin: 0">
<iframe src=probes.html width=400 height=300 style="border: 0; display: block"></iframe>"""
# Of the window that has the probes.
STATE = "(({results, finishedAt, unfinished}) => ({results, finishedAt, unfinished: [...unfinished]}))(self[0] ?? self)"
TICKS = 240


def probe_game(folder, kind, page=PAGE):
    scripts = {"harness.js": PROBES / "harness.js", "probes.js": PROBES / f"{kind}.js"}
    files = FILES | {"probes.html": PAGE} | {name: file.read_bytes() for name, file in scripts.items()}
    return write_game(folder, page, STATE, top="viewport = [400, 300]", files=files)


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


def differing(results, expected):
    assert set(results) == set(expected)
    return {name: (results[name], result) for name, result in expected.items() if results[name] != result}


@pytest.mark.parametrize("kind", KINDS)
def test_probes_agree_with_a_plain_page(host, tmp_path, kind):
    game = probe_game(tmp_path, kind)
    sealed = host.state_after(game, {"type": "wait", "ticks": TICKS})
    assert sealed["unfinished"] == []
    assert [result for result in sealed["results"].values() if "the probe threw" in result] == []
    assert differing(sealed["results"], host.run(plain_results(game))) == {}


@pytest.mark.parametrize("kind", KINDS)
def test_probes_end_at_the_same_times_whenever_frames_are_drawn(host, portable_host, tmp_path, kind):
    game = probe_game(tmp_path, kind)
    whole = host.state_after(game, {"type": "wait", "ticks": TICKS})
    steps = [{"type": "wait", "ticks": ticks} for ticks in (1, 1, 2, 3, 13, TICKS - 20)]
    assert whole["finishedAt"]
    assert host.state_after(game, *steps) == whole
    assert portable_host.state_after(game, *steps) == whole


@pytest.mark.parametrize("kind", KINDS)
def test_probes_give_the_same_in_a_frame(host, tmp_path, kind):
    wait = {"type": "wait", "ticks": TICKS}
    alone = host.state_after(probe_game(tmp_path / "alone", kind), wait)
    framed = host.state_after(probe_game(tmp_path / "framed", kind, FRAMING_PAGE), wait)
    assert framed["unfinished"] == []
    assert differing(framed["results"], alone["results"]) == {}
