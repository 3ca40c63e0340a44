"""A game reaches its own files and nothing else, and nobody else reaches them."""

import http.client
import json
import select
import socket
import time

import pytest

from gameeval.browser.serve.folder import Folder
from gameeval.engine.episode import Episode
from gameeval_projections.trace import Trace
from support import WAIT, plan_for, write_game

WAYS_OUT = """<form id=form method=post action="http://HOST/form"></form><iframe src="http://HOST/frame"></iframe>
<img src="http://HOST/image"><link rel=preconnect href="http://HOST"><script src="http://HOST/script"></script>
<script>
fetch("http://HOST/fetch", {mode: "no-cors"}); fetch("https://HOST/secure").catch(() => {});
new WebSocket("ws://HOST/socket"); new EventSource("http://HOST/events");
navigator.sendBeacon("http://HOST/beacon", "x"); open("http://HOST/window");
new Worker(URL.createObjectURL(new Blob(['fetch("http://HOST/worker")'])));
new WebTransport("https://HOST/transport").ready.catch(() => {});
const peer = new RTCPeerConnection({iceServers: [{urls: "stun:HOST"},
  {urls: "turn:HOST?transport=tcp", username: "a", credential: "b"}]});
peer.createDataChannel("x"); peer.setLocalDescription();
setTimeout(() => form.submit(), 50);
</script>"""


def test_a_game_cannot_reach_a_second_loopback_server(host, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(stream.getsockname())
        address = f"127.0.0.1:{stream.getsockname()[1]}"
        game = write_game(tmp_path, WAYS_OUT.replace("HOST", address), "1", task="max_steps = 500")
        expected = {address} | {
            f"http://{address}/{way}" for way in ("fetch", "beacon", "worker", "image", "script")
        }

        async def play():
            async with Episode(host.chromium, plan_for(game), [trace := Trace()]) as episode:
                while episode.steps < 10 or not expected <= set(episode.controller.tab.server.blocked):
                    await episode.step(WAIT)
                    time.sleep(0.05)
                await episode.step(WAIT)
            return {note.text for step in trace.steps for note in step.notes if note.kind == "blocked"}

        assert expected | {f"navigation to http://{address}/form"} <= host.run(play())
        assert select.select([stream, datagrams], [], [], 0)[0] == []
        socket.create_connection(stream.getsockname()).close()
        assert select.select([stream], [], [], 5)[0] == [stream]


def test_a_game_gets_its_own_files_but_not_the_hosts(host, tmp_path):
    (root := tmp_path / "game").mkdir()
    (tmp_path / "outside.txt").write_text("x")
    (root / "link.txt").symlink_to(tmp_path / "outside.txt")
    kept = ["solver.py", "game.toml~", ".git/config", "runs/1/run.json", "runs/1/.gameeval.lock"]
    paths = ["level.txt", "game.toml", "GAME.TOML", "link.txt", "..%2Foutside.txt", "%00", *kept]
    html = f"<script>var state = []; for (const p of {json.dumps(paths)}) fetch(p).then(r => r.ok && state.push(p))"
    game = write_game(root, f"{html}</script>", files=dict.fromkeys([*kept, "level.txt"], "x"))
    assert host.state_after(game) == ["level.txt"]


@pytest.mark.parametrize(
    "path", ["/../outside.txt", "//etc/hostname", "/%2e%2e/outside.txt", "/" + "a" * 5000]
)
def test_no_path_leads_outside_the_root(tmp_path, path):
    (tmp_path / "game").mkdir()
    (tmp_path / "outside.txt").write_text("x")
    assert Folder(tmp_path).locate("/outside.txt")
    assert Folder(tmp_path / "game").locate(path) is None


def test_the_server_answers_only_its_own_browser(host):
    episode = Episode(host.chromium, plan_for("fog-maze"))
    host.run(episode.open())
    server = episode.controller.tab.server

    def status(target, headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", target, headers=headers)
        return connection.getresponse().status

    address = "http://game.localhost/fog_maze/main.js"
    assert status(address, server.context_options()["extra_http_headers"]) == 200
    cookie = "{name}={value}".format(**server.context_options()["storage_state"]["cookies"][0])
    assert status(address, {"Cookie": f"a=1; {cookie}; b=2"}) == 200
    assert status(address, {"Cookie": f"{cookie}0"}) == status(address, {"Cookie": f"x{cookie}"}) == 403
    assert status(address, {}) == status("/fog_maze/main.js", {}) == 403
    host.run(episode.close())
