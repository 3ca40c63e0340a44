"""gameeval mcp."""

import base64
import json
import signal
import subprocess
import sys

import jsonschema
import pytest

from agents.mcp_client import told, with_client
from agents.playing import BREAK, HIT, notes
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
        assert told(await call("act", {"type": "click", "x": "?"}))["errors"][0]["code"] == "invalid_action"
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
