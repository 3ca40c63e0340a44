"""A model's settings: what is sent, what is recorded, and what is never stored."""

import json

import pytest
import tomlkit

from agents.model_server import calling, refusing
from agents.playing import HIT, play
from gameeval import AgentSettings, InputError
from gameeval.runs.plan import plan_run
from support import WAIT, gameeval

LOCAL = "llm:openai:local"


def stored(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file()).decode(
        errors="replace"
    )


def test_settings_reach_the_server_and_secrets_reach_nothing_else(board, models, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", "from-the-environment")
    secrets = ["in-a-header-51", "from-the-environment", "in-the-query-52", "pass-word-53"]
    models.answer(refusing(500, f"Who is {' or '.join(secrets)}?"), calling(HIT))
    url = models.url.replace("//", "//me:pass-word-53@") + "/v1?api-version=7&code=in-the-query-52"
    done = gameeval(
        *("run", board, "--agent", LOCAL, "--base-url", url, "--out", tmp_path / "run", "--json"),
        *("--header", "X-Key: in-a-header-51", "--header", "X-Team: Bearer ${TEAM_TOKEN}"),
        *("--reasoning-effort", "high", "--model-settings", '{"top_p": 0.5, "top_q": 1}'),
        *("--extra-body", '{"chat_template_kwargs": {"enable_thinking": true}}', "--prices", "2,10"),
    )
    assert done.returncode == 0, done.stderr
    body = models.requests[-1]
    assert (body["reasoning_effort"], body["top_p"], body["chat_template_kwargs"]) == (
        "high",
        0.5,
        {"enable_thinking": True},
    )
    assert models.paths[-1] == "/v1/chat/completions?api-version=7&code=in-the-query-52"
    assert all(
        part in models.headers[-1] for part in ("in-a-header-51", "Bearer from-the-environment", "Basic ")
    )
    assert json.loads(done.stdout)["episodes"][0]["usage"]["cost"] == pytest.approx((100 * 2 + 10 * 10) / 1e6)
    assert "model_settings.top_q is not applied" in done.stderr
    [agent] = json.loads((tmp_path / "run" / "run.json").read_text())["agents"]
    assert (agent["settings"]["model_settings"], agent["unapplied"]) == (
        {"top_p": 0.5},
        {"model_settings.top_q": 1},
    )
    assert agent["settings"]["base_url"] == f"{models.url}/v1?api-version=7&code=hidden"
    assert (agent["scaffold"]["version"], agent["scaffold"]["parser"]) == (3, "gameeval")
    assert "$instructions" in agent["scaffold"]["prompt"]
    everywhere = stored(tmp_path / "run") + done.stdout + done.stderr
    assert [secret for secret in secrets if secret in everywhere] == []


@pytest.mark.parametrize(
    ("agent", "given", "unapplied"),
    [
        ("openai-responses:gpt-5", {"temperature": 0.2, "reasoning_effort": "low"}, ["temperature"]),
        ("openai-responses:gpt-4o", {"temperature": 0.2, "reasoning_effort": "low"}, ["reasoning_effort"]),
        ("openai-responses:gpt-5", {"reasoning_effort": "max"}, ["reasoning_effort"]),
        ("anthropic:claude-haiku-4-5", {"reasoning_effort": "low", "reply_tokens": 16_000}, []),
        (
            "anthropic:claude-haiku-4-5",
            {"model_settings": {"seed": 1, "stop_sequences": ["a"]}},
            ["model_settings.seed"],
        ),
        ("anthropic:claude-haiku-4-5", {"temperature": 0}, ["temperature"]),
        ("anthropic:claude-haiku-4-5", {"temperature": 0, "headers": "anthropic-version: 2023-06-01"}, []),
        ("google:gemini-3.1-flash-lite", {"temperature": 0, "extra_body": {"a": 1}}, ["extra_body"]),
        ("openai:local", {"temperature": 0, "reasoning_effort": "none", "extra_body": {"a": 1}}, []),
    ],
)
def test_a_setting_that_is_not_applied_is_reported_and_not_recorded_as_used(
    board, models, agent, given, unapplied
):
    plan = plan_run(board, [f"llm:{agent}"], settings=AgentSettings(base_url=models.url, **given))
    [record] = plan.describe_agents()
    assert list(record.unapplied) == unapplied
    assert not record.settings.keys() & record.unapplied.keys()
    assert [name in warning for name, warning in zip(unapplied, plan.warnings, strict=True)] == [True] * len(
        unapplied
    )
    assert not models.requests


def test_cached_tokens_have_a_price_of_their_own(host, board, models):
    models.answer(calling(WAIT, thought="Hm."))
    usage = play(host, board, LOCAL, base_url=models.url, steps=1, prices="2, 10, $0.5").result.usage
    assert usage.cost == pytest.approx((60 * 2 + 40 * 0.5 + 10 * 10) / 1e6)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"base_url": "localhost:8000"}, "address"),
        ({"base_url": "http://me:secret@localhost:port/"}, "address"),
        ({"headers": "secret"}, "NAME: VALUE"),
        ({"headers": {"X Key": "secret"}}, "header's name"),
        ({"model_settings": "{top_p: 1}"}, "JSON object"),
        ({"model_settings": {"extra_headers": {"a": "secret"}}}, "setting headers"),
        ({"extra_body": "[1]"}, "dictionary"),
        ({"extra_body": '{"a": NaN}'}, "JSON object"),
        ({"prices": "3"}, "such as 3,15"),
        ({"prices": "3,-1"}, "prices.output"),
        ({"scaffold": 1, "reply": "qwen"}, "scaffold 1"),
    ],
)
def test_a_wrong_setting_is_named_and_not_repeated(board, tmp_path, given, complaint):
    suite = tmp_path / "suite.toml"
    suite.write_text(tomlkit.dumps({"games": [str(board)], "agents": [{"agent": LOCAL, **given}]}))
    with pytest.raises(InputError, match=complaint) as raised:
        plan_run(suite)
    assert "secret" not in str(raised.value).replace(str(tmp_path), "")
