"""gameeval mcp."""

import base64
import json
import signal
import subprocess
import sys

import jsonschema
import pytest

from agents.mcp_client import told, with_client
from agents.playing import BREAK, HIT, notes, write_board
from gameeval import run
from gameeval.store.folder import read_run
from support import WAIT, gameeval, picture

pytestmark = pytest.mark.slow


def code(result):
    assert result.is_error
    return told(result)["errors"][0]["code"]


def test_the_official_client_plays_and_gets_no_free_reset(board, tmp_path):
    async def talk(client):
        call = client.call_tool
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["observe", "act", "next_episode"]
        jsonschema.validate(HIT, tools["act"].input_schema)
        seen = await call("observe")
        assert told(seen)["start"]["goal"] == "Play."
        assert picture(base64.b64decode(seen.content[1].data)).getpixel((173, 115)) == (255, 0, 0)
        assert code(await call("evaluate", {"expression": "state"})) == "unknown_tool"
        assert code(await call("next_episode")) == "episode_not_over"
        refused = await call("act", {"type": "click", "x": "?"})
        assert (code(refused), len(refused.content)) == ("invalid_action", 2)
        assert told(refused)["refused"] == "x must be a number. click needs y."
        assert told(await call("act", HIT))["outcome"] == {
            "terminated": True,
            "truncated": False,
            "reward": 1,
        }
        assert code(await call("act", WAIT)) == "episode_over"
        assert told(await call("next_episode"))["receipt"] is None
        broken = await call("act", BREAK)
        assert (code(broken), "vault" in broken.model_dump_json()) == ("env_error", False)
        assert code(await call("next_episode")) == "no_more_episodes"

    with_client(talk, board, "--episodes", 2, "--out", tmp_path / "run")
    won, broken = read_run(tmp_path / "run").episodes
    assert (won.result.status, won.result.steps, broken.result.status) == ("success", 2, "env_error")
    assert "outcome" in notes(won.trace(), "mcp.result")[-1]
    assert notes(won.trace(), "mcp.tools")
    assert gameeval("report", tmp_path / "run").returncode == 0


def test_filled_in_fields_are_ignored_and_named(board, tmp_path):
    async def talk(client):
        assert told(await client.call_tool("observe"))["start"]["maxSteps"] == 3
        actions = [
            {"type": "wait", "button": "left", "ticks": 6},
            {"type": "control", "name": "up", "keys": None, "x": None, "ticks": None},
            {"type": "click", "x": 10, "y": 20, "keys": ["Shift"], "text": "hi"},
        ]
        results = [await client.call_tool("act", action) for action in actions]
        assert not any(result.is_error for result in results)
        assert [told(result).get("ignored") for result in results] == [["button"], None, ["text"]]

    with_client(talk, board, "--max-steps", 3, "--out", tmp_path / "run")
    [episode] = read_run(tmp_path / "run").episodes
    result = episode.trace().result
    assert result.final_state["log"] == ["key ArrowUp", "key Shift", "mousedown 10 20 0", "mouseup 10 20 0"]
    assert (result.invalid_actions, result.boundary) == (0, "clean")
    assert notes(episode.trace(), "mcp.call")[-1]["keys"] == ["Shift"]


@pytest.fixture
def suite(board, tmp_path):
    """Three levels of two games with different controls."""
    other = write_board(tmp_path / "other", tables='[controls]\nresign = { type = "key", keys = ["q"] }')
    other.write_text(other.read_text().replace('"fixture"', '"other"'))
    games = f'[{{ game = "{board}", episodes = 2 }}, {{ game = "other/game.toml", max_steps = 7 }}]'
    (tmp_path / "pair.toml").write_text(f'format = 1\nseed = "s"\ngames = {games}')
    return tmp_path / "pair.toml"


def levels(folder):
    return [(it.result.game, it.result.episode, it.record.world) for it in read_run(folder).episodes]


def test_a_suite_is_served_once_as_run_deals_it_even_across_connections(suite, tmp_path):
    async def first(client):
        assert told(await client.call_tool("act", HIT))["episodesLeft"] == 2

    async def second(client):
        call = client.call_tool
        schema = (await client.list_tools()).tools[1].input_schema
        assert schema["properties"]["name"]["enum"] == ["up", "quit", "resign"]
        resign = {"type": "control", "name": "resign"}
        assert told(await call("act", resign))["refused"] == "name must be one of: up, quit."
        assert told(await call("act", HIT))["episodesLeft"] == 1
        start = told(await call("next_episode"))["start"]
        assert (start["controls"], start["maxSteps"]) == (["resign"], 7)
        assert told(await call("act", resign))["episodesLeft"] == 0
        assert code(await call("next_episode")) == "no_more_episodes"

    async def third(client):
        assert code(await client.call_tool("observe")) == "no_more_episodes"

    out = tmp_path / "served"
    with_client(first, suite, "--out", out)
    assert (read_run(out).manifest.planned, len(levels(out))) == (3, 1)
    with_client(second, suite, "--out", out)
    with_client(third, suite, "--out", out)
    run(suite, ["noop"], max_steps=1, out=tmp_path / "run")
    assert levels(out) == levels(tmp_path / "run")
    results = [(it.result.status, it.result.boundary) for it in read_run(out).episodes]
    assert results == [("success", "clean"), ("success", "clean"), ("failure", "clean")]
    assert (read_run(out).manifest.name, read_run(out).manifest.planned) == ("pair", 3)
    assert gameeval("report", out).returncode == 0


def test_flags_are_laid_over_a_suite(suite, tmp_path):
    def serve(*flags):
        return gameeval("mcp", suite, "--out", tmp_path / "run", *flags, stdin=subprocess.DEVNULL)

    assert "2 episodes not played" in serve("--episodes", "1", "--max-steps", "4").stderr
    batches = read_run(tmp_path / "run").manifest.batches
    assert [(batch.agent, batch.episodes, batch.max_steps) for batch in batches] == [("mcp", 1, 4)] * 2
    mixed = serve()
    assert (mixed.returncode, "episodes of 4 steps" in mixed.stderr) == (2, True)


def test_leaving_is_a_loss_and_coming_back_deals_a_new_level(board, tmp_path):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "act", "arguments": WAIT}},
    ]
    command = [sys.executable, "-m", "gameeval", "mcp", board, "--seed", "1", "--out", tmp_path / "run"]
    for is_signalled in False, True:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            for message in messages:
                print(json.dumps(message | {"jsonrpc": "2.0"}), file=server.stdin, flush=True)
                if "id" in message:
                    assert "result" in json.loads(server.stdout.readline())
            if is_signalled:
                server.send_signal(signal.SIGTERM)
            else:
                server.stdin.close()
            assert (server.stdout.read(), server.wait()) == ("", 0)
    episodes = read_run(tmp_path / "run").episodes
    assert [it.result.status for it in episodes] == ["truncated"] * 2
    assert episodes[0].record.world != episodes[1].record.world
    assert len(json.loads((tmp_path / "run" / "results.json").read_text())["episodes"]) == 2


@pytest.mark.parametrize("wrong", [["--task", "no-such-task"], ["--out", "a file"]])
def test_wrong_input_is_refused_before_serving(board, tmp_path, wrong):
    (tmp_path / "a file").touch()
    done = gameeval("mcp", board, *wrong, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout, wrong[1] in done.stderr) == (2, "", True)
