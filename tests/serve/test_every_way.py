"""The same seed and actions over HTTP, MCP, the page, OpenEnv, Inspect and `cmd:`."""

import asyncio
import base64
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

import gameeval
from agents.playing import notes
from gameeval.store.folder import read_run
from serve.serving import OPENENV_PYTHON, PRESS, WIN, code, png, small_game

pytestmark = pytest.mark.slow
LEVEL = {"task": "find-chest", "seed": "every way", "max_steps": 200}
OPENENV_CLIENT = """
import json, sys
from openenv import GenericEnvClient

url, token, calls = json.load(sys.stdin)
heard = []
with GenericEnvClient(url, headers={"Authorization": f"Bearer {token}"}).sync() as env:
    for method, argument in calls:
        try:
            answer = env.step(argument) if method == "step" else getattr(env, method)(**argument)
            heard.append(answer if method == "state" else vars(answer))
        except RuntimeError as error:
            heard.append(str(error))
print(json.dumps(heard))
"""


def by_openenv(player, *calls):
    given = json.dumps([str(player.base_url), player.token, calls])
    done = subprocess.run([OPENENV_PYTHON, "-c", OPENENV_CLIENT], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def by_inspect(folder, replies, limits=None, **arguments):
    """The log, and each request that the model got. A reply is an action, a text or an exception."""
    requests, remaining = [], iter(replies)

    def reply(messages, *_):
        requests.append(list(messages))
        if isinstance(answer := next(remaining), Exception):
            raise answer
        is_text = isinstance(answer, str)
        output = (
            ModelOutput.from_content("model", answer)
            if is_text
            else ModelOutput.for_tool_call("model", "act", answer)
        )
        # With none, the mock would download a tokenizer.
        output.usage = ModelUsage(input_tokens=10, output_tokens=1, total_tokens=11)
        return output

    def evaluate():
        options = {"log_dir": str(folder / "logs"), "display": "none", "max_samples": 1, **(limits or {})}
        model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
        return inspect_ai.eval(
            "gameeval/play", model, task_args=arguments | {"out": str(folder / "inspect")}, **options
        )

    [log] = in_thread(evaluate)
    return log, requests


def in_thread(function):
    """The page's own event loop is running in this one."""

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def test_every_way_gives_the_same_frames_and_result(page, serve, tmp_path):
    [solved] = read_run(gameeval.run("fog-maze", "solver", out=tmp_path / "solved", **LEVEL).out).episodes
    actions = [{"type": "key", "keys": step.action.keys} for step in solved.trace().steps[1:]]
    (tmp_path / "actions.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in actions))
    run = gameeval.run("fog-maze", f"cmd:cat {tmp_path / 'actions.jsonl'}", out=tmp_path / "cmd", **LEVEL)
    reference = read_run(run.out).episodes[0].trace(frames=True)
    frames = [reference.frames[step.frame] for step in reference.steps]
    flags = [word for name, value in LEVEL.items() for word in (f"--{name.replace('_', '-')}", value)]
    server = serve("fog-maze", *flags, *(f"--player={name}" for name in ("http", "mcp", "page", "openenv")))

    episode = server.players["http"].begin()
    over_http = [episode, *(server.players["http"].act(episode, action) for action in actions)]
    assert list(map(png, over_http)) == frames
    assert [episode["start"]] == notes(reference, "gate")[:1]

    async def over_mcp():
        async with (
            httpx2.AsyncClient(headers=server.players["mcp"].headers, timeout=300, trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            return [await client.call_tool("observe"), *[await client.call_tool("act", it) for it in actions]]

    assert [
        base64.b64decode(it.content[1].data) for it in in_thread(lambda: asyncio.run(over_mcp()))
    ] == frames

    page.goto(server.pages["page"])
    page.get_by_role("button", name="Start").click()
    for number, action in enumerate(actions):
        expect(page.get_by_text(f"{200 - number} steps left")).to_be_visible(timeout=60_000)
        page.keyboard.press(*action["keys"])
    expect(page.locator("#outcome")).to_have_text("You won!", timeout=300_000)
    expect(page.locator("#told")).to_contain_text("chest")

    *steps, state = by_openenv(
        server.players["openenv"], ("reset", {}), *(("step", it) for it in actions), ("state", {})
    )
    assert [png(it["observation"]) for it in steps] == frames
    assert [(it["reward"], it["done"]) for it in steps] == [(0, False)] * len(actions) + [(1, True)]
    assert state == {"episode_id": state["episode_id"], "step_count": len(actions)}

    log, requests = by_inspect(tmp_path, actions, game="fog-maze", **LEVEL)
    assert [base64.b64decode(it[-1].content[-1].image.partition(",")[2]) for it in requests] == frames[:-1]
    assert sum(part.type == "image" for it in requests[-1] for part in it.content_list) == 3
    score = log.samples[0].scores["result"]
    assert score.value == {"success": 1, "progress": 1, "score": reference.result.score, "clean": 1}
    assert (score.metadata["boundary"], score.metadata["reach"]) == ("clean", "model")

    assert (reference.result.status, reference.result.boundary, reference.result.separation) == (
        "success",
        "clean",
        "same-user",
    )
    played = [*server.episodes(), *read_run(tmp_path / "inspect").episodes]
    assert [it.result.separation for it in played] == ["remote"] * 4 + ["in-process"]
    apart = {"separation", "usage", "reach", "own_twins"}
    for stored in played:
        trace = stored.trace()
        assert trace.steps == reference.steps, stored.agent
        assert notes(trace, "gate") == notes(reference, "gate"), stored.agent
        assert trace.result.model_dump(exclude=apart) == reference.result.model_dump(exclude=apart), (
            stored.agent
        )


def test_openenv_has_no_second_try_and_no_seed_where_only_its_extra_is_installed(serve, game):
    server = serve(game, "--episodes", 3, python=OPENENV_PYTHON)
    calls = [
        ("step", WIN),
        ("reset", {"seed": 1}),
        ("reset", {}),
        ("reset", {}),
        ("step", WIN | {"metadata": {}}),
    ]
    heard = by_openenv(server.player, *calls, ("step", WIN), ("reset", {}))
    assert "no_episode" in heard[0] and "no_choice_of_level" in heard[1] and "episode_over" in heard[5]
    assert len({png(heard[place]["observation"]) for place in (2, 3, 6)}) == 3
    assert "no_more_episodes" in by_openenv(server.player, ("reset", {}))[0]
    assert [it.result.status for it in server.episodes()] == ["truncated", "success", "truncated"]
    assert code(server.player.post("/mcp", json={})) == (501, "no_mcp")


def test_inspect_charges_a_reply_with_no_action_and_scores_a_sample_that_hits_its_limit(game, tmp_path):
    replies = ["I shall think.", {"type": "click"}, *[PRESS] * 9]
    log, requests = by_inspect(tmp_path, replies, {"token_limit": 40}, game=str(game))
    [sample] = log.samples
    assert "exactly once" in requests[1][-1].text and "click needs x" in requests[2][-2].text
    assert sample.limit.type == "token"
    assert sample.scores["result"].value["success"] == 0
    assert [sample.scores["result"].metadata[name] for name in ("status", "steps", "invalidActions")] == [
        "truncated",
        3,
        2,
    ]
    assert "zebra" not in repr(requests)


def test_inspect_does_not_call_a_leak_clean(tmp_path):
    rule = '[[release]]\nchannel = "observe"\nfields = ["word"]\nwhen = "true"\nsource = "screen"'
    log, _ = by_inspect(tmp_path, [WIN], game=str(small_game(tmp_path / "game", tables=rule)))
    score = log.samples[0].scores["result"]
    assert (score.value["success"], score.value["clean"], score.metadata["boundary"]) == (1, 0, "leak")


def test_inspect_does_not_score_a_failure_of_the_game_or_the_provider(game, tmp_path):
    replies = [{"type": "key", "keys": ["x"]}, RuntimeError("The provider is down."), WIN]
    log, _ = by_inspect(tmp_path, replies, {"fail_on_error": False}, game=str(game), episodes=3)
    assert [bool(it.error) for it in log.samples] == [True, True, False]
    assert [it.result.status for it in read_run(tmp_path / "inspect").episodes] == [
        "env_error",
        "env_error",
        "success",
    ]
