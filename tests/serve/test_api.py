"""The HTTP API, as a player uses it."""

import asyncio
import io
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import jsonschema
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from PIL import Image

from agents.playing import eventually
from gameeval.browser.launch.discovery import find_browser
from gameeval.store.folder import read_run
from gameeval_games.catalogue import load_game
from processes import descendants, is_running, kill_all, with_command
from serve.serving import PRESS, WIN, code, png, small_game
from support import REPOSITORY, gameeval

pytestmark = pytest.mark.slow


def test_each_player_gets_the_levels_of_a_run_once(serve, game, tmp_path):
    server = serve(game, "--episodes", 2, "--seed", "a long seed", "--player", "ann", "--player", "solver")
    seen = {}
    for name, player in server.players.items():
        episodes = [player.begin(), player.begin()]
        assert code(player.post("/v1/episodes")) == (410, "no_more_episodes")
        assert player.act(episodes[0], PRESS)["outcome"] is None
        last = player.act(episodes[0], WIN)
        assert last["outcome"] == {"terminated": True, "truncated": False, "reward": 1}
        assert code(player.submit(episodes[0], PRESS)) == (409, "episode_over")
        assert player.get(f"/v1/episodes/{episodes[0]['id']}").json() == last
        assert player.get(f"/v1/episodes/{episodes[0]['id']}/start").json() == episodes[0]["start"]
        assert player.get(f"/v1/episodes/{episodes[1]['id']}").json() == episodes[1]
        assert player.delete(f"/v1/episodes/{episodes[1]['id']}").json()["outcome"]["truncated"]
        assert "zebra" not in json.dumps([episodes, last])
        seen[name] = list(map(png, episodes))
    assert seen["ann"] == seen["solver"] and len(set(seen["ann"])) == 2
    assert server.stop() == 0

    results = json.loads((server.out / "results.json").read_text())
    rows = [(it["status"], it["boundary"], it["separation"], it["training"]) for it in results["episodes"]]
    assert rows == [("success", "clean", "remote", False), ("truncated", "clean", "remote", False)] * 2
    assert [row["baseline"] for row in results["summary"]["standings"]] == [None, None]
    added = gameeval(
        "run", game, "--agent", "noop", "--episodes", 2, "--extend", "--out", server.out, "--json"
    )
    assert [pair["pairs"] for pair in json.loads(added.stdout)["summary"]["comparisons"]] == [2, 2, 2]
    for command in "replay", "audit", "report":
        assert gameeval(command, server.out).returncode == 0, command


def test_an_invalid_action_costs_a_step_and_a_look_costs_none(serve, game):
    player = serve(game, "--max-steps", 3).player
    episode = player.begin()
    for number, body in enumerate([b"{not json", b"\xff\xfe", b"[" * 100_000], 1):
        assert player.get(f"/v1/episodes/{episode['id']}").json()["outcome"] is None
        answer = player.post(f"/v1/episodes/{episode['id']}/actions", content=body).json()
        assert (answer["step"]["receipt"]["actionId"], answer["step"]["errors"][0]["code"]) == (
            str(number),
            "invalid_action",
        )
    assert answer["outcome"]["truncated"]


def test_a_repeated_request_plays_nothing_twice(serve, game):
    server = serve(game, "--episodes", 3)
    player = server.player
    with ThreadPoolExecutor(6) as pool:
        begun = list(
            pool.map(lambda _: player.post("/v1/episodes", headers={"Idempotency-Key": "e"}), range(6))
        )
        [episode_id] = {it.json()["id"] for it in begun}
        episode = {"id": episode_id}
        assert len({it.text for it in pool.map(lambda _: player.submit(episode, PRESS, "1"), range(6))}) == 1
    assert player.get("/v1/player").json()["episodesLeft"] == 2
    assert code(player.submit(episode, WIN, "1")) == (422, "key_reused")
    assert code(player.submit(episode, WIN, "k" * 256)) == (400, "bad_request")
    player.act(episode, PRESS, "2")
    assert code(player.submit(episode, PRESS, "1")) == (409, "already_played")
    assert player.act(episode, WIN, "3") == player.act(episode, WIN, "3")
    [stored] = server.episodes()
    assert stored.trace().result.final_state["presses"] == stored.result.steps == 3


def test_an_abandoned_episode_is_truncated_however_often_it_is_looked_at(serve, game):
    server = serve(game, "--idle-timeout", 0.5)
    episode = server.player.begin()
    path = f"/v1/episodes/{episode['id']}"
    eventually(lambda: server.player.get(path).json()["outcome"])
    assert server.player.get(path).json()["outcome"] == {"terminated": False, "truncated": True, "reward": 0}
    assert code(server.player.submit(episode, WIN)) == (409, "episode_over")
    assert code(server.player.post("/v1/episodes")) == (410, "no_more_episodes")
    assert server.episodes()[0].result.error == "The player sent no action for 0.5 seconds."


def test_after_a_kill_nothing_finished_is_lost_and_nothing_shown_is_dealt_again(serve, game):
    first = serve(game, "--episodes", 4, "--player", "ann", "--player", "bo")
    children = descendants(first.process.pid)
    shown = [first.player.begin() for _ in range(3)]
    first.player.act(shown[0], PRESS)
    first.player.act(shown[1], WIN)
    first.stop(signal.SIGKILL)
    eventually(lambda: not any(is_running(it.pid) for it in children))

    second = serve(game)
    assert [it.token for it in second.players.values()] == [it.token for it in first.players.values()]
    assert code(second.player.submit(shown[0], WIN)) == (404, "unknown_episode")
    last = second.player.begin()
    assert png(last) not in map(png, shown)
    assert code(second.player.post("/v1/episodes")) == (410, "no_more_episodes")
    assert png(second.players["bo"].begin()) == png(shown[0])
    assert second.stop(signal.SIGTERM) == 0
    statuses = [it.result.status for it in second.episodes("ann")]
    assert statuses == ["env_error", "success", "env_error", "truncated"]
    assert "3 episodes not played" in second.log
    assert code(serve(game).player.post("/v1/episodes")) == (410, "no_more_episodes")


def test_a_damaged_episode_blocks_no_restart_and_its_level_is_not_dealt_again(serve, game):
    first = serve(game, "--episodes", 2)
    first.player.act(shown := first.player.begin(), WIN)
    first.stop()
    (file := next(first.out.rglob("episode.json"))).write_bytes(b"")

    second = serve(game)
    assert png(second.player.begin()) != png(shown)
    assert code(second.player.post("/v1/episodes")) == (410, "no_more_episodes")
    assert f"{file} is damaged" in second.log


def test_a_restart_adds_players_but_no_levels_unless_it_is_told_to(serve):
    def left(server):
        counts = [player.get("/v1/player").json()["episodesLeft"] for player in server.players.values()]
        server.stop()
        return counts

    server = serve(
        "crate-shift", "--task", load_game("crate-shift").task().id, "--episodes", 2, "--max-steps", 5
    )
    assert left(server) == [2]
    assert left(serve("crate-shift", "--player", "late")) == [2, 2]
    for arguments, words in [
        (["mine-field"], "also has the task crate-shift"),
        (["crate-shift", "--episodes", 3], "has 2 episodes"),
        (["crate-shift", "--max-steps", 6], "budget is 5 steps"),
        (["crate-shift", "--live"], "its mode is paused"),
    ]:
        done = gameeval("serve", *arguments, "--port", 0, "--out", server.out)
        assert done.returncode == 2 and words in done.stderr
    assert left(serve("crate-shift", "--episodes", 3, "--extend")) == [15, 15]


def test_training_has_no_end_is_labelled_and_shares_no_level_with_a_test(serve, game):
    tested = png(serve(game, "--seed", 1, out="test").player.begin())
    frames = []
    for _ in range(2):
        server = serve(game, "--seed", 1, "--train")
        for _ in range(3):
            frames.append(png(episode := server.player.begin()))
            server.player.act(episode, WIN)
        assert server.player.get("/v1/player").json()["episodesLeft"] is None
        server.stop()
    assert len({tested, *frames}) == 7
    results = json.loads((server.out / "results.json").read_text())
    assert [(row["label"], row["planned"]) for row in results["summary"]["standings"]] == [
        ("player [training]", 6)
    ]
    assert all(it["training"] for it in results["episodes"])
    assert gameeval("replay", server.out).returncode == gameeval("report", server.out).returncode == 0
    refused = gameeval("serve", game, "--port", 0, "--out", server.out)
    assert refused.returncode == 2 and "--train" in refused.stderr


def test_a_game_that_fails_is_not_quoted_and_play_goes_on(serve, game):
    server = serve(game, "--episodes", 2)
    episode = server.player.begin()
    for answer in (
        server.player.submit(episode, {"type": "key", "keys": ["x"]}),
        server.player.submit(episode, WIN),
    ):
        assert answer.json() == {
            "error": {"code": "env_error", "message": "The game has stopped, through no fault of yours."}
        }
    assert server.player.act(server.player.begin(), WIN)["outcome"]["reward"] == 1
    assert [it.result.status for it in server.episodes()] == ["env_error", "success"]


def test_a_browser_that_dies_costs_only_the_episodes_that_were_open(serve, game, tmp_path, monkeypatch):
    browser, broken = tmp_path / "chromium-headless-shell", tmp_path / "broken"
    browser.write_text(f'#!/bin/sh\ntest ! -e {broken} && exec {find_browser()} "$@"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("GAMEEVAL_BROWSER", str(browser))
    server = serve(game, "--episodes", 2)
    episode = server.player.begin()
    broken.touch()
    browsers = with_command("--remote-debugging-pipe", descendants(server.process.pid))
    assert kill_all(set(browsers) - set(with_command("--type", browsers)))
    assert code(server.player.submit(episode, WIN)) == (502, "env_error")
    assert code(server.player.post("/v1/episodes")) == (503, "unavailable")
    assert "could not begin" in server.log
    broken.unlink()
    assert server.player.act(server.player.begin(), WIN)["outcome"]["reward"] == 1
    assert [it.result.status for it in server.episodes()] == ["env_error", "success"]


def test_a_game_that_is_changed_meanwhile_stops_the_server(serve, game):
    server = serve(game)
    episode = server.player.begin()
    game.with_name("index.html").write_text("changed")
    assert code(server.player.submit(episode, WIN)) == (502, "env_error")
    assert server.process.wait() == 2
    assert "index.html of fixture changed" in server.log


def test_a_policy_that_leaks_is_not_served(tmp_path):
    rule = '[[release]]\nchannel = "observe"\nfields = ["word"]\nwhen = "true"\nsource = "screen"'
    done = gameeval("serve", small_game(tmp_path, tables=rule), "--port", 0, "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--allow-leak" in done.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--player", "a", "--player", "a"], "a is given twice"),
        (["--player", "a\nb"], "printable"),
        (["--train", "--episodes", 2], "takes no --episodes"),
        (["--live", "--max-steps", 2], "budget of time"),
        (["--idle-timeout", "nan"], "--idle-timeout"),
        (["--task", "nope"], "has no task"),
    ],
)
def test_wrong_flags_are_refused_and_write_nothing(game, tmp_path, flags, words):
    done = gameeval("serve", game, "--port", 0, "--out", tmp_path / "run", *flags)
    assert done.returncode == 2 and words in done.stderr
    assert not (tmp_path / "run").exists()


def test_a_port_or_a_folder_that_is_taken_is_refused(serve, game, tmp_path):
    server = serve(game, "--seed", 1)
    port = server.url.rpartition(":")[2]
    assert "Cannot listen" in gameeval("serve", game, "--port", port, "--out", tmp_path / "other").stderr
    assert "Another gameeval is using" in gameeval("serve", game, "--port", 0, "--out", server.out).stderr
    server.stop()
    assert "another seed" in gameeval("serve", game, "--port", 0, "--seed", 2, "--out", server.out).stderr
    (server.out / ".gameeval-key").write_bytes(b"")
    assert "is damaged" in gameeval("serve", game, "--port", 0, "--out", server.out).stderr
    gameeval("run", game, "--agent", "noop", "--out", tmp_path / "ran")
    assert "not made by" in gameeval("serve", game, "--port", 0, "--out", tmp_path / "ran").stderr
    assert [it.name for it in read_run(tmp_path / "ran").manifest.agents] == ["noop"]


def test_the_openapi_document_describes_what_is_sent(serve):
    server = serve("fog-maze", "--task", "find-chest", "--max-steps", 2)
    document, player = httpx2.get(f"{server.url}/openapi.json", trust_env=False).json(), server.player

    def check(value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(value, schema | {"components": document["components"]})

    def answer(method, path, response):
        check(response.json(), document["paths"][path][method]["responses"][str(response.status_code)])
        return response.json()

    episode = answer("post", "/v1/episodes", player.post("/v1/episodes"))
    actions = "/v1/episodes/{id}/actions"
    for action in {"type": "control", "name": "up"}, {"type": "nope"}, PRESS:
        answer("post", actions, player.submit(episode, action))
    answer("get", "/v1/episodes/{id}", player.get(f"/v1/episodes/{episode['id']}"))
    answer("get", "/v1/player", player.get("/v1/player"))
    answer("post", "/v1/episodes", player.post("/v1/episodes"))
    check(
        {"type": "drag", "x": 1, "y": 2, "toX": 3, "toY": 4},
        document["paths"][actions]["post"]["requestBody"],
    )
    with pytest.raises(jsonschema.ValidationError):
        check({"type": "click", "x": 1}, document["paths"][actions]["post"]["requestBody"])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_mcp_client_keeps_its_episode_across_connections_and_plays_none_blind(serve, game, mode):
    def call(server, name, tool, arguments=None):
        async def talk():
            async with (
                httpx2.AsyncClient(headers=server.players[name].headers, timeout=60, trust_env=False) as http,
                Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
            ):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

        return asyncio.run(talk())

    server = serve(game, "--episodes", 3, "--player", "ann", "--player", "bo")
    assert call(server, "ann", "act", PRESS)["receipt"]["actionId"] == "1"
    assert call(server, "bo", "observe")["receipt"] is None
    assert call(server, "ann", "next_episode")["errors"][0]["code"] == "episode_not_over"
    assert call(server, "ann", "act", WIN)["episodesLeft"] == 2
    assert call(server, "ann", "next_episode")["start"]["goal"] == "Play."
    server.stop(signal.SIGKILL)
    server = serve(game)
    assert call(server, "ann", "act", WIN)["errors"][0]["code"] == "no_episode"
    call(server, "ann", "observe")
    assert call(server, "ann", "act", WIN)["episodesLeft"] == 0
    assert [it.result.status for it in server.episodes("ann")] == ["success", "env_error", "success"]


def test_the_example_agent_plays_every_level(serve, game):
    server = serve(game, "--episodes", 2, "--max-steps", 2)
    env = {"GAMEEVAL_URL": server.url, "GAMEEVAL_TOKEN": server.player.token}
    subprocess.run(
        [sys.executable, "-I", "-S", REPOSITORY / "examples" / "http_agent.py"], env=env, check=True
    )
    assert [(it.result.steps, it.result.invalid_actions) for it in server.episodes()] == [(2, 0)] * 2


def test_players_get_the_pictures_that_the_server_was_told_to_take(serve, game):
    server = serve(game, "--observation-size", "50x30", "--grey")
    episode = server.player.begin()
    seen = Image.open(io.BytesIO(png(episode)))
    assert (episode["start"]["viewport"], seen.size, seen.mode) == ([50, 30], (50, 30), "L")
    server.player.act(episode, {"type": "click", "x": 49, "y": 29})
    server.player.act(episode, WIN)
    assert server.stop() == 0
    assert "mousedown 198,147" in server.episodes()[0].trace().steps[-1].host.state["log"]
