"""Each provider's path, through its real client library, against a loopback server."""

import base64
import json
from collections.abc import Iterator
from functools import cache

import anthropic.types.beta.message_create_params as anthropic_params
import botocore.session
import botocore.validate
import jsonschema
import openai.types.chat.completion_create_params as chat_params
import openai.types.responses.response_create_params as responses_params
import pytest
from google.genai import types as google_types
from pydantic import TypeAdapter, ValidationError

from agents.model_server import HANG_UP, SIGNATURE, STALL, Fault, Reply, calling, refusing
from agents.playing import HIT, error_codes, everything, notes, play
from support import WAIT

KEY = "made-up-key-3f9a1c77"
UP = {"type": "control", "name": "up"}
# Each agent's key, and the path of its address.
PROVIDERS = {
    "llm:openai:local/model:7b": ("OPENAI_API_KEY", "/v1"),
    "llm:openai-responses:gpt-5": ("OPENAI_API_KEY", "/v1"),
    "llm:anthropic:claude-haiku-4-5": ("ANTHROPIC_API_KEY", ""),
    "llm:google:gemini-3.1-flash-lite": ("GOOGLE_API_KEY", ""),
    "llm:azure:gpt-5": ("AZURE_OPENAI_API_KEY", "/?api-version=2024-10-21"),
    "llm:openrouter:anthropic/claude-haiku-4.5": ("OPENROUTER_API_KEY", "/api/v1"),
    "llm:bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0": ("AWS_SESSION_TOKEN", ""),
    "llm:ollama:qwen3-vl": ("OLLAMA_API_KEY", "/v1"),
}


@pytest.fixture(params=PROVIDERS)
def agent(request, monkeypatch, models):
    monkeypatch.setenv(PROVIDERS[request.param][0], KEY)
    for name, value in ("DEFAULT_REGION", "us-east-1"), ("ACCESS_KEY_ID", "id"), ("SECRET_ACCESS_KEY", "key"):
        monkeypatch.setenv(f"AWS_{name}", value)
    return request.param


@pytest.fixture
def played(host, board, models, agent):
    return lambda **settings: play(host, board, agent, base_url=models.url + PROVIDERS[agent][1], **settings)


def whole(value):
    """A validated value in full. The SDKs' lists are `Iterable`, which is only checked as it is read."""
    if isinstance(value, dict):
        return {key: whole(item) for key, item in value.items()}
    return [whole(item) for item in value] if isinstance(value, list | Iterator) else value


adapter = cache(TypeAdapter)


def check_types(path, body):
    """Fails for a body that the types of the provider's own library do not allow."""
    if ":generateContent" in path:
        config = body["generationConfig"] | {
            key: body[key] for key in body.keys() - {"generationConfig", "contents"}
        }
        google_types.GenerateContentConfig.model_validate_json(json.dumps(config))
        adapter(list[google_types.Content]).validate_json(json.dumps(body["contents"]))
    elif path.endswith("/converse"):
        service = botocore.session.get_session().get_service_model("bedrock-runtime")
        botocore.validate.validate_parameters(
            body | {"modelId": "m"}, service.operation_model("Converse").input_shape
        )
    else:
        kind = anthropic_params.MessageCreateParamsNonStreaming
        kind = chat_params.CompletionCreateParamsNonStreaming if "/completions" in path else kind
        kind = responses_params.ResponseCreateParamsNonStreaming if "/responses" in path else kind
        # OpenRouter adds options of its own.
        assert whole(adapter(kind).validate_python(body)).keys() >= body.keys() - {"reasoning", "usage"}


def test_the_check_of_types_can_fail():
    for path in "/completions", "/messages":
        with pytest.raises(ValidationError):
            check_types(
                path, {"model": "m", "max_tokens": 1, "messages": [{"role": "narrator", "content": "a"}]}
            )
    with pytest.raises(botocore.exceptions.ParamValidationError):
        check_types("/converse", {"messages": [{"role": "user", "content": "a"}]})
    with pytest.raises(ValidationError):
        check_types(":generateContent", {"generationConfig": {}, "contents": [{"parts": [{"words": "a"}]}]})


def test_a_model_wins_and_the_trace_holds_its_exact_requests(played, models, agent):
    models.answer(
        calling(UP, "Going up.", thought="The door is north."),
        Reply(f"No tools for me.\n{json.dumps(WAIT)}"),
        Reply(calls=[("fly", {})]),
        calling(HIT),
    )
    trace = played(
        steps=4, frames=2, reply_tokens=7777, reasoning_effort="low", headers={"X-Team": "blue-team-9"}
    )

    assert (trace.result.status, trace.result.invalid_actions) == ("success", 1), trace.result.error
    assert (trace.result.final_state["log"][0], trace.result.reach) == ("key ArrowUp", "model")
    usage = trace.result.usage
    assert (usage.requests, usage.input_tokens, usage.output_tokens, usage.cached_tokens) == (4, 400, 40, 40)
    assert usage.reasoning_tokens == (0 if agent.startswith(("llm:anthropic", "llm:bedrock")) else 4)
    assert usage.seconds > 0
    assert (usage.cost is None) == ("local" in agent or "ollama" in agent)
    for noted, received, path in zip(notes(trace, "llm.request"), models.requests, models.paths, strict=True):
        check_types(path, received)
        text = json.dumps(noted["body"])
        assert "frame:" in text
        encode = base64.urlsafe_b64encode if "google" in agent else base64.b64encode
        for name, png in trace.frames.items():
            text = text.replace(f"frame:{name}", encode(png).decode())
        assert json.loads(text) == received
    last = json.dumps(models.requests[-1])
    assert all(part in last for part in ("Going up.", "The door is north.", ": 7777", "Play."))
    assert (SIGNATURE in last) == ("/completions" not in models.paths[0] or "openrouter" in agent)
    if "claude" in agent:
        assert "cache" in json.dumps(models.requests[-1]["messages"][-6:]).lower()
    assert "Going up." in json.dumps(notes(trace, "llm.reply")[0])
    for secret in KEY, "blue-team-9":
        assert secret in models.headers[0]
        assert secret not in everything(trace)


def test_constrained_decoding_is_asked_for_in_the_providers_own_way(played, models):
    models.answer(Reply(json.dumps({"reasoning": "There.", "notebook": None, "actions": [HIT]})))
    assert played(reply="json").result.success
    check_types(models.paths[0], models.requests[0])
    assert "schema" in json.dumps(models.requests[0]).lower()


def test_claude_gets_a_schema_within_its_limit_and_its_full_answers_play(host, board, models, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    drag = {"type": "drag", "x": 1, "y": 1, "toX": 2, "toY": 2, "path": []}
    blanks = {"button": "left", "keys": [], "ticks": None}
    actions = drag | blanks, HIT | blanks | {"count": 1}
    replies = [{"reasoning": "There.", "notebook": None, "actions": [action]} for action in actions]
    models.answer(*(Reply(json.dumps(reply)) for reply in replies))
    trace = play(host, board, "llm:anthropic:claude-haiku-4-5", base_url=models.url, reply="json")
    assert (trace.result.status, trace.result.steps) == ("success", 2)
    assert not any(error_codes(trace))
    schema = models.requests[0]["output_config"]["format"]["schema"]
    assert json.dumps(schema).count("anyOf") <= 16
    for reply in replies:
        jsonschema.validate(reply, schema)


def test_claude_gets_that_schema_under_a_gateways_name_for_it(host, board, models):
    models.answer(Reply(json.dumps({"reasoning": "There.", "notebook": None, "actions": [HIT]})))
    play(host, board, "llm:openai:Claude-Haiku-4.5", base_url=models.url + "/v1", reply="json")
    assert json.dumps(models.requests[0]["response_format"]).count("anyOf") <= 16


def test_passing_faults_cost_no_step_and_no_game_time(played, models):
    faults = [
        Fault(429),
        Fault(500),
        Fault(503),
        HANG_UP,
        Fault(200, "<html>A proxy's page</html>"),
        Fault(200),
    ]
    models.answer(*faults, calling(HIT))
    result = played().result
    assert (result.status, result.steps, result.ticks <= 6) == ("success", 1, True)
    assert result.usage.retries == len(faults) == len(models.requests) - 1


def test_running_out_of_retries_is_no_loss(played, models):
    models.answer(calling(UP), Fault(429))
    result = played(retries=2).result
    assert (result.status, result.cause, result.steps, len(models.requests)) == ("env_error", "service", 1, 4)
    assert "429" in result.error


def test_a_stall_is_retried_and_is_no_loss(played, models):
    models.answer(STALL)
    result = played(retries=0, agent_timeout=0.3).result
    assert (result.status, result.steps) == ("env_error", 0)
    assert "after 0 retries: it stalled" in result.error


def test_a_bad_key_is_the_accounts_fault_and_its_echo_is_not_kept(played, models):
    models.answer(refusing(401, f"Wrong key: {KEY}"))
    trace = played()
    assert (trace.result.status, trace.result.cause, len(models.requests)) == ("env_error", "account", 1)
    assert "Wrong key" in trace.result.error
    assert KEY not in everything(trace)


def test_a_reply_without_one_action_is_invalid(played, models):
    two = Reply(calls=[("wait", {}), ("control", {"name": "up"})])
    replies = [
        Reply(f"I could {json.dumps(UP)}, but no."),
        two,
        Reply(calls=[("fly", {})]),
        Reply(),
        Reply(" "),
    ]
    models.answer(*replies)
    trace = played(steps=len(replies), retries=0)
    assert error_codes(trace) == [["invalid_action"]] * len(replies)
    assert (trace.result.status, trace.result.final_state["log"]) == ("truncated", [])
    check_types(models.paths[-1], models.requests[-1])


def bedrock_error(status, kind, message):
    return Fault(status, json.dumps({"message": message}), headers={"x-amzn-errortype": kind})


def gemini_finish(reason):
    return Fault(200, json.dumps({"candidates": [{"finishReason": reason}], "modelVersion": "mock"}))


def chat_finish(reason, **more):
    choice = {"index": 0, "message": {"role": "assistant", "content": ""}, "finish_reason": reason, **more}
    whole = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "provider": "p"}
    return Fault(200, json.dumps(whole | {"choices": [choice]}))


LOCAL, RESPONSES, ANTHROPIC, GOOGLE, AZURE, OPENROUTER, BEDROCK, OLLAMA = PROVIDERS
INVALID, RETRIED, LOST, ACCOUNT, REFUSED = (
    ("success", None, 1),
    ("success", None, 0),
    ("agent_error", None, 0),
    ("env_error", "account", 0),
    ("env_error", "service", 0),
)
TOO_MANY = "The input token count (9000) exceeds the maximum number of tokens allowed (8192)."


@pytest.mark.parametrize(
    ("agent", "fault", "ending"),
    [
        (LOCAL, refusing(500, "Failed to parse tool call arguments as JSON: parse error"), INVALID),
        (LOCAL, refusing(400, "Failed to call a function.", code="tool_use_failed"), INVALID),
        (
            OLLAMA,
            Fault(500, json.dumps({"error": "error parsing tool call: raw='invalid api key'"})),
            INVALID,
        ),
        (GOOGLE, gemini_finish("MALFORMED_FUNCTION_CALL"), INVALID),
        (GOOGLE, gemini_finish("SAFETY"), INVALID),
        (OPENROUTER, chat_finish("error", native_finish_reason="MALFORMED_FUNCTION_CALL"), INVALID),
        (
            BEDROCK,
            bedrock_error(424, "ModelErrorException", "Model produced invalid sequence of ToolUse"),
            INVALID,
        ),
        (AZURE, chat_finish("content_filter"), INVALID),
        (LOCAL, chat_finish("length"), INVALID),
        (LOCAL, Reply("insufficient_quota: invalid api key, maximum context length"), INVALID),
        (LOCAL, chat_finish("error"), RETRIED),
        (LOCAL, chat_finish("abort"), RETRIED),
        (OPENROUTER, chat_finish("error", error={"code": 502, "message": "Upstream failed."}), RETRIED),
        (OPENROUTER, refusing(200, "Rate limited upstream.", code=429), RETRIED),
        (RESPONSES, refusing(200, "The server had an error.", code="server_error"), RETRIED),
        (ANTHROPIC, refusing(529, "Overloaded", type="overloaded_error"), RETRIED),
        (BEDROCK, bedrock_error(429, "ThrottlingException", "Too many tokens, please wait."), RETRIED),
        (
            LOCAL,
            refusing(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
            LOST,
        ),
        (LOCAL, refusing(500, "Context size has been exceeded."), LOST),
        (
            LOCAL,
            refusing(400, "The prompt (length 9000) is longer than the maximum model length of 8192."),
            LOST,
        ),
        (LOCAL, Fault(413, "<html>Request Entity Too Large</html>"), LOST),
        (RESPONSES, refusing(400, "Your input is too big.", code="context_length_exceeded"), LOST),
        (
            ANTHROPIC,
            refusing(400, "prompt is too long: 9 tokens > 8 maximum", type="invalid_request_error"),
            LOST,
        ),
        (GOOGLE, refusing(400, TOO_MANY, status="INVALID_ARGUMENT", code=400), LOST),
        (OPENROUTER, refusing(200, "This endpoint's maximum context length is 8192 tokens.", code=400), LOST),
        (BEDROCK, bedrock_error(400, "ValidationException", "Input is too long for requested model."), LOST),
        (RESPONSES, refusing(429, "You exceeded your current quota.", code="insufficient_quota"), ACCOUNT),
        (ANTHROPIC, refusing(400, "Your credit balance is too low.", type="invalid_request_error"), ACCOUNT),
        (GOOGLE, refusing(400, "API key not valid.", status="INVALID_ARGUMENT", code=400), ACCOUNT),
        (OPENROUTER, refusing(402, "This needs more credits.", code=402), ACCOUNT),
        (OPENROUTER, refusing(200, "This needs more credits.", code=402), ACCOUNT),
        (BEDROCK, bedrock_error(403, "AccessDeniedException", "No access to that model."), ACCOUNT),
        (LOCAL, refusing(404, "The model does not exist.", code="model_not_found"), ACCOUNT),
        (LOCAL, refusing(400, "Unknown parameter: colour."), REFUSED),
    ],
    indirect=["agent"],
)
def test_each_failure_goes_to_the_model_the_service_or_the_account(played, models, fault, ending):
    models.answer(fault, calling(HIT))
    result = played().result
    assert (result.status, result.cause, result.invalid_actions) == ending, result.error
    assert len(models.requests) == (2 if result.success else 1)
