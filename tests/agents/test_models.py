"""What a model is shown, what it remembers, and what it may play."""

import base64
import itertools
import json
import sys
import time

import jsonschema
import pytest

from agents.model_server import Fault, Reply, calling
from agents.playing import HIT, error_codes, everything, play, write_board
from gameeval import AgentSettings, InputError
from gameeval.agents.kinds import find_agent
from gameeval.agents.llm import client
from gameeval_games.catalogue import load_game
from support import WAIT, picture

LOCAL = "llm:openai:local"
UP = {"type": "control", "name": "up"}


def images(request):
    parts = [part for it in request["messages"] if isinstance(it["content"], list) for part in it["content"]]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [picture(base64.b64decode(url.partition(",")[2])) for url in urls]


def test_odd_replies_are_invalid_and_can_be_stored(host, board, models):
    replies = [
        Reply(calls=[("click", '{"x": 1,')]),
        Reply(calls=[("click", "[1, 2]")]),
        Reply(calls=[("wait", {"type": "control", "name": "up"})]),
        Reply(json.dumps(UP), cut_short=True),
        calling(UP, cut_short=True),
        Reply("half a pair \ud83d"),
        Reply(calls=[("type", {"text": "\ud83d"})]),
        Reply('{"type": ["wait"]}'),
    ]
    models.answer(*replies)
    trace = play(host, board, LOCAL, base_url=models.url, steps=len(replies), retries=0)
    assert trace.result.invalid_actions == len(replies), trace.result.error
    assert "half a pair" in everything(trace)
    # A server that met its own broken call again would refuse every later request.
    sent_back = [call for it in models.requests[-1]["messages"] for call in it.get("tool_calls", [])]
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in sent_back)


@pytest.mark.parametrize("coordinates", ["pixels", "grid"])
@pytest.mark.parametrize("size", [(100, 100), (333, 250)])
def test_a_marker_found_in_the_delivered_image_is_hit(host, board, models, size, coordinates):
    def aim(request):
        image = images(request)[-1]
        assert image.size == size
        left, top, right, bottom = image.getchannel("G").point(lambda green: 255 * (green < 99)).getbbox()
        x, y = (left + right) // 2, (top + bottom) // 2
        if coordinates == "grid":
            x, y = x * 1000 // image.width, y * 1000 // image.height
        return calling({"type": "click", "x": x, "y": y})

    width = 1000 if coordinates == "grid" else size[0]
    corners = [calling({"type": "move", "x": x, "y": 0}) for x in (width - 1, width)]
    models.answer(*corners, aim)
    trace = play(host, board, LOCAL, base_url=models.url, image_size=size, coordinates=coordinates)
    assert trace.result.status == "success"
    assert error_codes(trace) == [[], ["out_of_bounds"], []]
    assert size in [picture(png).size for png in trace.frames.values()]


@pytest.mark.parametrize(
    ("settings", "counts", "turns"),
    [({"frames": 1, "history": 0}, [1] * 4, 1), ({"history": 9}, [1, 2, 3, 3], 4)],
)
def test_history_is_a_setting(host, board, models, settings, counts, turns):
    play(host, board, LOCAL, base_url=models.url, steps=4, **settings)
    assert [len(images(request)) for request in models.requests] == counts
    assert json.dumps(models.requests[-1]).count("Turn: ") == turns


@pytest.mark.parametrize(("inputs", "valid"), [("controls", UP), ("raw", HIT)])
def test_a_model_can_play_only_what_it_is_offered(host, board, models, inputs, valid):
    models.answer(calling(HIT if valid is UP else UP), calling(valid))
    trace = play(host, board, LOCAL, base_url=models.url, steps=2, inputs=inputs)
    offered = {tool["function"]["name"] for tool in models.requests[0]["tools"]}
    assert offered & {"control", "click"} == {valid["type"]}
    assert error_codes(trace) == [["invalid_action"], []]


def test_text_mode_puts_the_schema_in_the_users_prompt(host, board, models, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", models.url)
    models.answer(Reply(json.dumps(HIT)))
    result = play(
        host, board, LOCAL, reply="text", temperature=0.25, prompt="Win $5 {now}: $goal\n$actions"
    ).result
    prompt = models.requests[0]["messages"][0]["content"]
    assert result.success
    assert "tools" not in models.requests[0]
    assert models.requests[0]["temperature"] == 0.25
    assert prompt.startswith("Win $5 {now}: Play.\n")
    assert '{"type": "control", "name": "up" | "quit"}' in prompt


def test_the_audit_sees_a_secret_in_the_prompt(host, tmp_path, models):
    game = write_board(tmp_path, tables='[[secrets]]\npath = "password"')
    for prompt, boundary in ("$actions", "clean"), ("Psst: kumquat-9214-zephyr. $actions", "leak"):
        assert (
            play(host, game, LOCAL, base_url=models.url, steps=1, prompt=prompt).result.boundary == boundary
        )


@pytest.mark.parametrize("cap", [{"token_cap": 200}, {"cost_cap": 0.0005}])
def test_a_cap_truncates_the_episode(host, board, models, cap):
    result = play(host, board, "llm:openai:gpt-4o", base_url=models.url, steps=9, **cap).result
    assert (result.status, result.steps) == ("truncated", 2)
    assert "cap" in result.error


def test_a_cap_that_cannot_be_kept_is_an_error(host, board, models):
    models.answer(Reply("up", counted=False))
    result = play(host, board, LOCAL, base_url=models.url, token_cap=10).result
    assert result.status == "env_error"
    assert "does not count tokens" in result.error


def test_real_time_charges_thinking_and_not_retries(host, board, models, monkeypatch):
    late = [0.0]
    # The server moves the clock, so the test need not wait and load cannot blur the difference.
    for module in client, sys.modules["gameeval.engine.episode"]:
        monkeypatch.setattr(module, "running_time", lambda: time.monotonic() + late[0])

    def after(seconds, answer):
        return lambda _: late.append(late.pop() + seconds) or answer

    models.answer(calling(WAIT), after(1000, Fault(429)), after(1, calling(WAIT)))
    trace = play(host, board, LOCAL, base_url=models.url, steps=2, mode="real-time")
    assert 60 <= trace.steps[2].thinking_ticks < 3600


@pytest.mark.parametrize(
    ("name", "settings", "complaint"),
    [
        ("llm:ollama:llava", {}, "--base-url"),
        ("llm:opnai:gpt-4o", {}, "no provider"),
        ("llm:xai:grok-4", {}, "could not be audited"),
        ("llm:azure:gpt-4o", {}, "AZURE_OPENAI_ENDPOINT"),
        (LOCAL, {"parser": "nowhere.py:parse"}, "no file"),
        (LOCAL, {"headers": {"X-Key": "${NO_SUCH_VARIABLE}"}}, "NO_SUCH_VARIABLE"),
        (LOCAL, {"reply": "qwen", "inputs": "controls"}, "no named controls"),
        ("llm:openai", {}, "llm:PROVIDER:MODEL"),
        ("llm:anthropic:claude-haiku-4-5", {}, "ANTHROPIC_API_KEY"),
        (LOCAL, {"cost_cap": 1}, "No price is known"),
        (LOCAL, {"inputs": "controls"}, "no named controls"),
    ],
)
def test_a_wrong_model_agent_is_refused_before_play(tmp_path, models, name, settings, complaint):
    game = load_game(write_board(tmp_path, tables=""))
    with pytest.raises(InputError, match=complaint):
        find_agent(name, game, AgentSettings(**settings, base_url=models.url if settings else None))
    assert not models.requests


def test_a_missing_extra_is_named(board, no_keys, monkeypatch):
    monkeypatch.setitem(sys.modules, "gameeval.agents.llm.agent", None)
    with pytest.raises(InputError, match=r"gameeval\[llm\]"):
        find_agent(LOCAL, load_game(board))


def texts(request, role):
    return json.dumps([it["content"] for it in request["messages"] if it["role"] == role], ensure_ascii=False)


def test_a_model_is_told_its_budget_and_why_a_reply_was_refused(host, board, models):
    models.answer(Reply(f"I could {json.dumps(UP)}, but no."), calling(HIT))
    trace = play(host, board, LOCAL, base_url=models.url, steps=7, history=0, frames=1)
    assert "You have 7 steps" in texts(models.requests[0], "system")
    assert "step 2 of 7" in texts(models.requests[1], "user")
    for heard in texts(models.requests[1], "user"), trace.steps[1].host.errors[0].detail:
        assert "discusses an action" in heard


def test_most_requests_begin_as_the_one_before_did(host, board, models):
    models.answer(calling(UP, "Up again."))
    play(host, board, LOCAL, base_url=models.url, steps=30, history=10, frames=1)
    chats = [request["messages"] for request in models.requests]
    changed = [after[: len(before) - 1] != before[:-1] for before, after in itertools.pairwise(chats)]
    assert 0 < sum(changed) <= 4
    assert max(texts(request, "user").count("Turn: ") for request in models.requests) == 11


@pytest.mark.parametrize("reply", ["tools", "text"])
def test_the_notebook_outlasts_the_history_and_is_never_cut(host, board, models, reply):
    def noting(words):
        text = Reply(f"<notebook>{words}</notebook>\n{json.dumps(WAIT)}")
        return text if reply == "text" else calling(WAIT | {"notebook": words})

    models.answer(noting("The key is north."), noting("x" * 51), Reply(json.dumps(WAIT)))
    trace = play(
        host, board, LOCAL, base_url=models.url, steps=6, history=1, frames=1, reply=reply, notebook=50
    )
    assert trace.result.invalid_actions == 0
    assert "at most 50 characters" in texts(models.requests[2], "user")
    assert "The key is north." in texts(models.requests[-1], "user")
    assert "xxx" not in json.dumps(models.requests[-1]["messages"][1]["content"][0])


def test_a_long_reply_goes_back_whole(host, board, models):
    words = "First of all. " + "And so on. " * 1000
    models.answer(calling(UP, words))
    play(host, board, LOCAL, base_url=models.url, steps=2)
    assert words in texts(models.requests[1], "assistant")


def test_each_of_several_actions_costs_a_step_and_a_refused_one_ends_them(host, board, models):
    up, outside = ("control", {"name": "up"}), ("click", {"x": 9999, "y": 1})
    models.answer(Reply(calls=[up, up, up]), Reply(calls=[outside, up]), Reply(calls=[up] * 4), calling(HIT))
    trace = play(host, board, LOCAL, base_url=models.url, steps=9, actions_per_reply=3)
    result = trace.result
    assert (result.status, result.steps, result.usage.requests, result.reach) == ("success", 6, 4, "model")
    assert result.final_state["log"].count("key ArrowUp") == 3
    assert texts(models.requests[1], "user").count("Turn: ") == 4
    assert "1 action after it went unplayed" in texts(models.requests[2], "user")


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("ui-tars", "Thought: There.\nAction: click(point='<point>{x} {y}</point>')"),
        (
            "qwen",
            '<tool_call>{{"name": "computer_use", "arguments": {{"action": "left_click", "coordinate": [{x}, {y}]}}}}',
        ),
        ("pyautogui", "```python\npyautogui.click({x}, {y})\n```"),
        (
            "json",
            '{{"reasoning": "", "notebook": null, "actions": [{{"type": "click", "x": {x}, "y": {y}}}]}}',
        ),
    ],
)
def test_each_syntax_is_taught_and_its_points_are_mapped_back(host, board, models, reply, text):
    models.answer(Reply(text.format(x=HIT["x"] * 2, y=HIT["y"] * 2)))
    width, height = load_game(board).manifest.viewport
    trace = play(host, board, LOCAL, base_url=models.url, reply=reply, image_size=(width * 2, height * 2))
    assert (trace.result.status, trace.result.steps) == ("success", 1)
    taught = {
        "ui-tars": "left_double(",
        "qwen": "left_click_drag",
        "pyautogui": "dragTo",
        "json": "reasoning",
    }
    assert taught[reply] in texts(models.requests[0], "system")
    assert "tools" not in models.requests[0]


def test_the_schema_for_constrained_decoding_allows_only_what_can_be_played(host, board, models):
    play(host, board, LOCAL, base_url=models.url, steps=1, reply="json", notebook=0)
    schema = jsonschema.Draft202012Validator(models.requests[0]["response_format"]["json_schema"]["schema"])
    press, point = {"type": "key", "keys": ["ArrowUp"]}, {"type": "move", "x": 199, "y": 0, "keys": None}
    drag = point | {"type": "drag", "toX": 0, "toY": 0, "button": None, "path": [{"x": 199, "y": 149}]}
    wrong = [[UP | {"name": "fly"}], [press | {"keys": ["<string>"]}], [point | {"x": 200}], [UP, UP], []]
    wrong += [[drag | {"path": [{"x": 0, "y": 150}]}], [point | {"keys": ["<string>"]}]]
    for actions in [[UP], [press], [point], [drag], *wrong]:
        reply = {"reasoning": "", "actions": [action | {"ticks": None} for action in actions]}
        assert schema.is_valid(reply) == (actions not in wrong)


def test_a_screenshot_that_claudes_server_would_shrink_is_shrunk_here(host, tmp_path, models):
    game = write_board(tmp_path, top="viewport = [1920, 1080]")

    def aim(request):
        image = images(request)[-1]
        assert image.width * image.height < 1_150_000
        return calling({"type": "click", "x": 174 * image.width // 1920, "y": 116 * image.height // 1080})

    models.answer(aim)
    assert play(
        host, game, "llm:openai:anthropic/claude-haiku-4-5", base_url=models.url, retries=0
    ).result.success
