"""llm: agents, through each provider's real client library."""

import base64
import json
import sys
import time

import pytest

from agents.model_server import HANG_UP, STALL, Fault, Reply, calling
from agents.playing import HIT, error_codes, notes, play, write_board
from gameeval import AgentSettings, InputError
from gameeval.agents.kinds import find_agent
from gameeval.agents.llm import client
from gameeval.agents.llm.replies import action_in_text
from gameeval_games.catalogue import load_game
from support import WAIT, picture

PROVIDERS = {
    "llm:openai:local/model:7b": "OPENAI_API_KEY",
    "llm:openai-responses:gpt-4o": "OPENAI_API_KEY",
    "llm:anthropic:claude-haiku-4-5": "ANTHROPIC_API_KEY",
    "llm:google:gemini-3.1-flash-lite": "GOOGLE_API_KEY",
}
LOCAL = "llm:openai:local"
KEY = "made-up-key-3f9a1c77"
UP = {"type": "control", "name": "up"}


@pytest.fixture(params=PROVIDERS)
def agent(request, models, monkeypatch):
    monkeypatch.setenv(PROVIDERS[request.param], KEY)
    return request.param


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "_MAX_BACK_OFF_SECONDS", 0)


def images(request):
    parts = request["messages"][-1]["content"]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [picture(base64.b64decode(url.partition(",")[2])) for url in urls]


def everything(trace):
    return "".join(it.model_dump_json() for it in [trace.header, *trace.steps, *trace.stream, trace.result])


def test_a_model_wins_and_the_trace_holds_its_exact_requests(host, board, models, agent):
    models.answer(calling(UP, "Going up."), Reply(f"No tools for me.\n{json.dumps(WAIT)}"), calling(HIT))
    trace = play(host, board, agent, base_url=models.url, reply_tokens=77)

    assert (trace.result.status, trace.result.invalid_actions) == ("success", 0)
    assert trace.result.final_state["log"][0] == "key ArrowUp"
    usage = trace.result.usage
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (3, 300, 30)
    assert usage.seconds > 0
    assert (usage.cost is None) == ("local" in agent)
    for noted, received in zip(notes(trace, "llm.request"), models.requests, strict=True):
        text = json.dumps(noted["body"])
        assert "frame:" in text
        encode = base64.urlsafe_b64encode if "google" in agent else base64.b64encode
        for name, png in trace.frames.items():
            text = text.replace(f"frame:{name}", encode(png).decode())
        assert json.loads(text) == received
    assert all(part in json.dumps(models.requests[1]) for part in ("Going up.", ": 77", "Play."))
    assert "Going up." in json.dumps(notes(trace, "llm.reply")[0])
    assert KEY in models.headers[0]
    assert KEY not in everything(trace)


def test_passing_faults_cost_no_step_and_no_game_time(host, board, models, agent, no_pauses):
    faults = [Fault(429), Fault(500), Fault(503), HANG_UP, Fault(200, "<html>A proxy's page</html>")]
    models.answer(*faults, calling(HIT))
    trace = play(host, board, agent, base_url=models.url)

    assert (trace.result.status, trace.result.steps, trace.result.ticks <= 6) == ("success", 1, True)
    assert trace.result.usage.retries == len(faults) == len(models.requests) - 1


def test_running_out_of_retries_is_no_loss(host, board, models, agent):
    models.answer(calling(UP), Fault(429))
    result = play(host, board, agent, base_url=models.url, retries=2).result
    assert (result.status, result.steps, len(models.requests)) == ("env_error", 1, 4)
    assert "429" in result.error


def test_a_stall_is_retried_and_is_no_loss(host, board, models, agent):
    models.answer(STALL)
    result = play(host, board, agent, base_url=models.url, retries=0, agent_timeout=0.3).result
    assert (result.status, result.steps) == ("env_error", 0)
    assert "after 0 retries: it stalled" in result.error


def test_a_refusal_is_not_retried_and_its_echo_of_the_key_is_not_kept(host, board, models, agent):
    models.answer(Fault(401, json.dumps({"error": {"message": f"Wrong key: {KEY}"}})))
    trace = play(host, board, agent, base_url=models.url)
    assert (trace.result.status, len(models.requests)) == ("env_error", 1)
    assert "Wrong key" in trace.result.error
    assert KEY not in everything(trace)


def test_a_reply_without_one_action_is_invalid(host, board, models, agent):
    two = Reply(calls=[("wait", {}), ("control", {"name": "up"})])
    replies = [Reply(f"I could {json.dumps(UP)}, but no."), two, Reply(calls=[("fly", {})]), Reply()]
    models.answer(*replies)
    trace = play(host, board, agent, base_url=models.url, steps=len(replies), retries=0)
    assert error_codes(trace) == [["invalid_action"]] * len(replies)
    assert (trace.result.status, trace.result.final_state["log"]) == ("truncated", [])


def test_odd_replies_are_invalid_and_can_be_stored(host, board, models):
    replies = [
        Reply(calls=[("click", '{"x": 1,')]),
        Reply(calls=[("click", "[1, 2]")]),
        Reply(calls=[("wait", {"type": "control", "name": "up"})]),
        Reply(json.dumps(UP), cut_short=True),
        Reply("half a pair \ud83d"),
        Reply(calls=[("type", {"text": "\ud83d"})]),
        Reply('{"type": ["wait"]}'),
    ]
    models.answer(*replies)
    trace = play(host, board, LOCAL, base_url=models.url, steps=len(replies), retries=0)
    assert trace.result.invalid_actions == len(replies), trace.result.error
    assert "half a pair" in everything(trace)


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ('{"type": "wait"}', WAIT),
        ('Not {"type": "key", "keys": ["a"]}, I think.\n{"type": "wait"}\n', WAIT),
        ('So:\r\n```json\r\n{\r\n  "type": "wait"\r\n}\r\n```', WAIT),
        ('**Action:** `{"type": "wait"}`', WAIT),
        ('<think>\n{"type": "key"}\n</think>{"type": "wait"}', WAIT),
        (" Up.", UP),
        ('<think>Perhaps\n{"type": "wait"}', None),
        ('I would never play {"type": "wait"}', None),
        ('{"type": "wait"}\nNo, that would lose.', None),
        ('Either\n{"type": "key", "keys": ["a"]}\nor\n{"type": "wait"}', None),
        ("I will not go up", None),
        ('{"type": "wait"', None),
        pytest.param('{"a":' * 50_000, None, id="deep"),
        pytest.param("{\n" * 100_000, None, id="long"),
        ("", None),
    ],
)
def test_only_the_move_that_ends_a_reply_is_played(text, action):
    assert action_in_text(text, ["up", "down"]) == action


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
    real = time.monotonic
    # The server moves the clock, so the test need not wait and load cannot blur the difference.
    clock = type("Clock", (), {"monotonic": staticmethod(lambda: real() + late[0])})
    for module in client, sys.modules["gameeval.engine.episode"]:
        monkeypatch.setattr(module, "time", clock)

    def after(seconds, answer):
        return lambda _: late.append(late.pop() + seconds) or answer

    models.answer(calling(WAIT), after(1000, Fault(429)), after(1, calling(WAIT)))
    trace = play(host, board, LOCAL, base_url=models.url, steps=2, mode="real-time")
    assert 60 <= trace.steps[2].thinking_ticks < 3600


@pytest.mark.parametrize(
    ("name", "settings", "complaint"),
    [
        ("llm:ollama:llava", {}, "--base-url"),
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
    monkeypatch.setitem(sys.modules, "gameeval.agents.llm.player", None)
    with pytest.raises(InputError, match=r"gameeval\[llm\]"):
        find_agent(LOCAL, load_game(board))


@pytest.mark.parametrize(
    "url", ["localhost:8000", "http://me:secret@localhost/v1", "http://localhost/?key=1"]
)
def test_a_base_url_holds_no_secret(url):
    with pytest.raises(ValueError, match="address"):
        AgentSettings(base_url=url)
