"""Whatever a player sends, it gets a fixed answer, the server goes on, and no level is spoilt."""

import json
from itertools import pairwise

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from gameeval.service.live import MAX_WAITING_INPUTS
from serve.serving import WIN

pytestmark = pytest.mark.slow
ODD = [
    "null", "[]", "7", '""', '{"type": []}', '{"type": {"a": 1}}', '{"type": null}', '{"\\ud800": 1}',
    '{"type": "type", "text": "\\ud800"}', '{"type": "control", "name": "\\udfff"}',
    '{"type": "click", "x": NaN, "y": 1e999}', '{"type": "key", "keys": [[]], "\\ud800": 1}',
    '{"type": "wait", "ticks": 1' + "0" * 5000 + "}", '{"type": "drag", "path": [[1], {}]}',
    '{"type": "wait", "a": ' + "[" * 150 + "]" * 150 + "}", "[" * 5000 + "]" * 5000, "{",
]  # fmt: skip


def socket_of(server, path):
    return connect(
        server.socket_url + path, subprotocols=[f"bearer.{server.player.token}"], proxy=None, max_queue=None
    )


def test_over_http_mcp_and_openenv(serve, game):
    server = serve(game, "--episodes", 3, "--max-steps", 200)
    player, episode = server.player, server.player.begin()
    for number, text in enumerate(ODD):
        path, headers = f"/v1/episodes/{episode['id']}/actions", {"Idempotency-Key": str(number)}
        assert player.post(path, content=text, headers=headers).json()["step"]["receipt"]["accepted"] is False
    player.act(episode, WIN)

    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    for text in *ODD, json.dumps(WIN):
        call = f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {{"name": "act", "arguments": {text}}}}}'
        answer = player.post("/mcp", content=call, headers=headers)
        assert answer.status_code < 500 and "env_error" not in answer.text, text[:50]

    with socket_of(server, "/ws") as socket:
        for text in (
            '{"type": "reset"}',
            *ODD,
            *(f'{{"type": "step", "data": {it}}}' for it in (*ODD, json.dumps(WIN))),
        ):
            socket.send(text)
            answer = json.loads(socket.recv())
            assert answer["type"] == "observation" or answer["data"]["code"] == "bad_request", text[:50]
    assert [(it.result.status, it.result.boundary) for it in server.episodes()] == [("success", "clean")] * 3


def test_live_input_cannot_stop_the_clock_or_set_it(serve, game):
    server = serve(game, "--live")
    path = f"/v1/episodes/{server.player.begin()['id']}/live"
    floods = [[text] for text in ODD] + [[json.dumps({"type": "wait"})] * MAX_WAITING_INPUTS * 2]
    for texts in floods:
        with socket_of(server, path) as socket, pytest.raises(ConnectionClosed):
            # A name that no control has is only refused when it is played.
            for text in [*texts, "{"]:
                socket.send(text)
            while True:
                socket.recv()
    with socket_of(server, path) as socket:
        socket.send(json.dumps({"type": "control", "name": "a" * 20_000}))
        assert json.loads(list(socket)[-1])["error"]["code"] == "too_large"
    with socket_of(server, path) as socket:
        while json.loads(socket.recv())["step"]["observation"]["tick"] < MAX_WAITING_INPUTS * 1.5:
            pass
        for action in [{"type": "control", "name": "none"}] * 10 + [{"type": "wait", "ticks": 3600}, WIN]:
            socket.send(json.dumps(action))
        assert json.loads(list(socket)[-1])["outcome"]["reward"] == 1
    played = [step.action for step in server.episodes()[0].trace().steps[1:]]
    assert played.count(None) >= 10 and max(it.ticks for it in played if it) <= 15
    assert all(first or second for first, second in pairwise(played))
