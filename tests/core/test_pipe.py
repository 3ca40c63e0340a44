import asyncio
import tempfile
from pathlib import Path

import psutil
import pytest

from gameeval.browser.cdp.connection import BrowserError
from gameeval.browser.cdp.pipe import DirectSession
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from processes import ask_each, descendants, with_command
from support import WAIT, plan_for, write_game

PAGE = """<canvas id=c></canvas><script>
var state = {text: "é\\0😀".repeat(40000), keys: 0};
onkeydown = () => c.getContext("2d").fillRect(0, 0, 9 * ++state.keys, 9);
</script>"""


async def one_step(chromium, game):
    async with Episode(chromium, plan_for(game)) as episode:
        step = await episode.step({"type": "key", "keys": ["a"]})
        is_direct = isinstance(episode.controller.tab.connection.session, DirectSession)
        return is_direct, episode.state, step


def test_where_the_pipe_cannot_be_shared_playwright_gives_the_same_step(host, tmp_path, monkeypatch):
    game = write_game(tmp_path, PAGE)
    is_direct, *direct = host.run(one_step(host.chromium, game))
    too_long_for_a_socket = tmp_path / ("x" * 120)
    too_long_for_a_socket.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(too_long_for_a_socket))
    chromium = Chromium()
    try:
        assert host.run(one_step(chromium, game)) == (False, *direct)
    finally:
        host.run(chromium.close())
    assert is_direct
    assert direct[0] == {"text": "é\0😀" * 40000, "keys": 1}
    assert not list(too_long_for_a_socket.iterdir())


def test_no_other_process_has_a_way_in(host, tmp_path, monkeypatch):
    scratch = tempfile.mkdtemp(prefix="it's $a ")
    monkeypatch.setattr(tempfile, "tempdir", scratch)
    before, chromium = descendants(), Chromium()
    try:
        assert host.run(one_step(chromium, write_game(tmp_path, PAGE)))[0]
        started = descendants() - before
        assert with_command("--remote-debugging-pipe", started)
        connections = ask_each(started, psutil.Process.net_connections)
        assert not [end for ends in connections.values() for end in ends if end.status == "LISTEN"]
    finally:
        host.run(chromium.close())
        # Fails unless the socket has gone.
        Path(scratch).rmdir()


def test_a_call_to_a_closed_page_fails_at_once(host, tmp_path):
    async def call_while_closing():
        async with Episode(host.chromium, plan_for(write_game(tmp_path, PAGE))) as episode:
            await episode.step(WAIT)
            tab = episode.controller.tab
            never = {"expression": "new Promise((done) => window.kept = done)", "awaitPromise": True}
            waiting = asyncio.ensure_future(tab.connection.session.send("Runtime.evaluate", never))
            await tab.close()
            later = tab.connection.session.send("Runtime.evaluate", {"expression": "1"})
            return await asyncio.gather(waiting, later, return_exceptions=True)

    assert [type(it) for it in host.run(call_while_closing())] == [BrowserError, BrowserError]


def test_a_browser_that_exits_at_its_start_is_an_error(host, monkeypatch):
    monkeypatch.setenv("GAMEEVAL_BROWSER", "false")
    chromium = Chromium()
    with pytest.raises(BrowserError, match="The browser failed"):
        host.run(chromium.version())
    host.run(chromium.close())
