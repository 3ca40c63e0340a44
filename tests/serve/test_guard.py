"""Who may ask what, and the limits."""

import asyncio
import http.client
import json
import stat
from contextlib import ExitStack

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from gameeval.serve import guard
from gameeval.serve.guard import Caller, Guard, HostNames
from gameeval.service.refusals import RequestRefused
from serve.serving import PRESS, WIN, Player, Server, code, small_game
from support import gameeval

pytestmark = pytest.mark.slow
SEED = "a-seed-that-nobody-guesses"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    flags = ["--episodes", 20, "--seed", SEED, "--allow-host", "games.example", "--max-open", 2]
    players = [word for name in ("ann", "bo", "cy", "di") for word in ("--player", name)]
    server = Server(folder / "run", small_game(folder / "game"), *flags, *players)
    yield server
    server.stop()
    assert "Traceback" not in server.log


def socket_status(server, path, **options):
    try:
        with connect(server.socket_url + path, proxy=None, **options):
            return 101
    except InvalidStatus as error:
        return error.response.status_code


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("path", ["/v1/episodes", "/v1/episodes/1/actions", "/v1/watch", "/mcp", "/run.json"])
def test_nothing_answers_without_the_token(server, path):
    token = server.player.token
    for value in None, "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}a", f"Basic {token}", b"Bearer \xe9":
        headers = {"Authorization": value} if value else {}
        for method in "GET", "POST":
            answer = httpx2.request(
                method, f"{server.url}{path}?token={token}", headers=headers, trust_env=False
            )
            assert code(answer) == (401, "unauthorized")
    assert socket_status(server, "/ws") == 401


def test_a_player_reaches_only_its_own_episodes_and_the_host_plays_none(server):
    ann, bo, host = (
        server.players["ann"],
        server.players["bo"],
        Player(server.url, server.announced["host"]["token"]),
    )
    episode = ann.begin()
    path = f"/v1/episodes/{episode['id']}"
    for answer in bo.get(path), bo.submit(episode, WIN), bo.delete(path):
        assert code(answer) == (404, "unknown_episode")
    for player, status in (bo, 404), (ann, 409):
        assert socket_status(server, f"{path}/live", subprotocols=[f"bearer.{player.token}"]) == status
    assert code(ann.get("/v1/watch")) == code(ann.get("/v1/watch/0/frame")) == (401, "unauthorized")
    assert code(host.post("/v1/episodes")) == code(host.get(path)) == (401, "unauthorized")
    assert "zebra" not in host.get("/v1/watch").raise_for_status().text
    assert ann.act(episode, WIN)["step"]["receipt"]["actionId"] == "1"


def test_no_level_can_be_chosen_and_no_file_fetched(server):
    player = server.players["bo"]
    assert code(player.post("/v1/episodes", json={"seed": 1})) == (400, "no_choice_of_level")
    for path in "/index.html", "/game.toml", "/run.json", "/play/..%2f..%2frun.json", "/state":
        assert code(player.get(path)) == (404, "not_found")
    assert code(player.put("/v1/episodes")) == (405, "method_not_allowed")
    assert player.get("/v1/player").json()["episodesLeft"] == 20


def test_host_and_origin_are_checked(server):
    player = server.player
    for path in "/v1/player", "/play":
        assert code(player.get(path, headers={"Host": "stranger.example"})) == (403, "forbidden_host")
        for origin in (
            "http://stranger.example",
            "null",
            "http://127.0.0.1:1",
            f"{server.url}.stranger.example",
        ):
            assert code(player.get(path, headers={"Origin": origin})) == (403, "forbidden_origin")
        assert player.get(path, headers={"Origin": server.url}).status_code == 200
        assert player.get(path, headers={"Host": "Games.example:80"}).status_code == 200
    headers = {"Authorization": player.headers["Authorization"]}
    assert socket_status(server, "/ws", additional_headers=headers, origin="http://stranger.example") == 403
    assert socket_status(server, "/ws", additional_headers=headers) == 101


@pytest.mark.parametrize(
    ("bound", "header", "allowed"),
    [
        ("127.0.0.1", "localhost:80", True),
        ("127.0.0.1", "[::1]:80", True),
        ("127.0.0.1", "192.0.2.1", False),
        ("127.0.0.1", "localhost.stranger.example", False),
        ("127.0.0.1", "stranger.example@localhost", False),
        ("127.0.0.1", "localhost/x", False),
        ("127.0.0.1", "[", False),
        ("127.0.0.1", "", False),
        ("0.0.0.0", "192.0.2.1:80", True),
        ("0.0.0.0", "stranger.example", False),
        ("::", "", False),
    ],
)
def test_the_names_that_a_server_answers_to(bound, header, allowed):
    assert HostNames(bound).allows(header) == allowed


def test_a_large_request_is_refused_unread_and_costs_no_step(server):
    player = server.players["cy"]
    episode = player.begin()
    path = f"/v1/episodes/{episode['id']}/actions"
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", path, headers={**player.headers, "Content-Length": str(10**12)})
    assert connection.getresponse().status == 413
    connection.close()
    assert code(player.post(path, content=iter([b" " * 65536] * 17))) == (413, "too_large")
    connecting = connect(f"{server.socket_url}/ws", subprotocols=[f"bearer.{player.token}"], proxy=None)
    with connecting as socket, pytest.raises(ConnectionClosed):
        socket.send(" " * 2**21)
        socket.recv()
    assert player.act(episode, WIN)["step"]["receipt"]["actionId"] == "1"


def test_open_episodes_and_sockets_are_limited_for_each_player(server):
    player = server.players["di"]
    first, _ = player.begin(), player.begin()
    assert code(player.post("/v1/episodes")) == (429, "too_many_episodes")
    player.act(first, WIN)
    assert player.begin() and player.get("/v1/player").json()["episodesLeft"] == 17
    headers = {"Authorization": player.headers["Authorization"]}
    url = f"{server.socket_url}/ws"
    with ExitStack() as sockets:
        for _ in range(guard.REQUESTS_AT_ONCE):
            sockets.enter_context(connect(url, additional_headers=headers, proxy=None))
        assert code(player.get("/v1/player")) == (429, "too_many_requests")
        assert server.players["bo"].get("/v1/player").status_code == 200


def test_open_episodes_are_limited_in_all(serve, game):
    ann, bo = serve(game, "--player", "ann", "--player", "bo", "--max-open-total", 1).players.values()
    episode = ann.begin()
    assert code(bo.post("/v1/episodes")) == (503, "unavailable")
    ann.act(episode, WIN)
    assert bo.begin()["outcome"] is None


def test_the_rate_is_limited(monkeypatch):
    now = 0
    monkeypatch.setattr(guard.time, "monotonic", lambda: now)
    caller = Caller(None)
    for now in 0, 1000:  # noqa: B007
        for _ in range(guard.REQUESTS_PER_SECOND):
            caller.count_request()
        with pytest.raises(RequestRefused, match="too_many_requests"):
            caller.count_request()


def test_a_slow_body_and_a_fault_of_ours_get_fixed_answers(host, monkeypatch):
    async def failing(scope, receive, send):
        raise KeyError("the answer is zebra")

    async def never():
        await asyncio.Event().wait()
        yield b""

    async def post(content):
        transport = httpx2.ASGITransport(Guard(failing, HostNames("127.0.0.1"), {"t": Caller(None)}, []))
        async with httpx2.AsyncClient(transport=transport, headers={"Authorization": "Bearer t"}) as client:
            return await client.post("http://localhost/v1/watch", content=content)

    assert host.run(post(b"")).json() == {"error": {"code": "server_error", "message": "The server failed."}}
    monkeypatch.setattr(guard, "BODY_SECONDS", 0)
    assert code(host.run(post(never()))) == (408, "too_slow")


def test_no_token_is_in_a_log_or_in_any_file_and_no_seed_in_an_answer(serve, game, server):
    other = serve(game, "--seed", SEED, "--player", "ann")
    assert other.player.token != server.players["ann"].token
    episode = other.player.begin()
    heard = [episode, other.player.act(episode, PRESS), other.player.act(episode, WIN)]
    heard += [other.player.get(path).text for path in ("/v1/player", "/play", "/play.js", "/openapi.json")]
    other.stop()
    header = other.episodes()[0].trace().header
    assert not [it for it in (SEED, "zebra", *header.seeds.model_dump().values()) if it in json.dumps(heard)]
    assert gameeval("report", other.out).returncode == 0
    written = other.log.encode() + b"".join(it.read_bytes() for it in other.out.rglob("*") if it.is_file())
    assert other.player.token.encode() not in written
    assert other.announced["host"]["token"].encode() not in written
    assert stat.S_IMODE((other.out / ".gameeval-key").stat().st_mode) == 0o600
