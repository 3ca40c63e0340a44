"""What a public report leaves out. Every file is searched for planted secrets, with a private one as control."""

import json

import pytest

from gameeval.report.masks import masked_name, masked_words
from gameeval.report.site import write_report
from gameeval.store.folder import read_run
from gameeval.store.records import TaskVetting
from gameeval_projections import CheckResult, Claim, Vetting
from gameeval_projections.actions import Click, Press, Type
from gameeval_projections.audit.findings import Finding
from results.made import SEED, entries, files_of, found_in, report_data, rewrite_stream, write_run
from support import gameeval

RELEASED = "under-the-stairs"
# Each is the answer to a step, and repeats something that the agent was told.
ECHOES = [Type(text="echo-typed", ticks=6), Click(x=123.4567, y=8, ticks=6), Press(keys=["~"], ticks=6)]
WORDS = ["echo-reply", "echo-prompt", "echo-answer", "echo-refusal", "echo-typed"]
MESSAGES = [RELEASED, "goal-from-state", "123.4567", '"keys": ["~"]']
HOST_ONLY = [
    "host-state", "host-effect", "host-event", "host-note", "host-detail", "host-response", "host-condition",
    "host-error", "host-reason", "host-check", "host-claim", "host-vetting", "host-setting", "/home/jo", SEED,
]  # fmt: skip


def planted_run(path, outcomes, header=None, **manifest):
    """A run with a secret of its own in each place that can hold one."""
    claim = Claim(path="observation.state.chest", rule=0, status="unsupported", reason="host-claim")
    told = {
        "steps": 4,
        "error": "host-error",
        "reasons": ["host-reason"],
        "check_results": [CheckResult(name="twins", status="not run", reasons=["host-check"])],
        "own_twins": Vetting(verdict="inconclusive", claims=[claim], reasons=["host-reason"]),
    }
    vetting = Vetting(verdict="clean", checks=["twins"], reasons=["host-vetting"], claims=[claim])
    manifest.setdefault("vettings", [TaskVetting(game="maze", task="find", vetting=vetting)])
    made = entries("/home/jo/agents.py:Mine", [told | outcome for outcome in outcomes])
    write_run(path, made, agent={"settings": {"key": "host-setting"}}, **manifest)
    for folder in path.glob("episodes/*/*/*/*"):
        rewrite_stream(folder, lambda record: [_plant_in_host(record, header or {})], "host.jsonl")
        rewrite_stream(folder, _plant_in_stream)
    return path


def _plant_in_host(record, header):
    if record["kind"] == "episode":
        record["policy"]["release"][0]["when"] = "state.seen && 'host-condition' != ''"
        return record | header
    if record["kind"] == "step" and record["step"]:
        host, step = record["host"], record["step"]
        host["state"]["other"] = "host-state"
        host["receipt"]["observedEffect"] = "host-effect"
        host["events"] = [{"type": "moved", "payload": "host-event"}]
        record["notes"] = [{"kind": "error", "text": "host-note"}]
        record["action"] = ECHOES[step - 1].model_dump(mode="json") if step <= len(ECHOES) else None
        host["errors"] = [{"code": "game_error", "detail": "host-detail"}]
        host["errors"] += [] if record["action"] else [{"code": "invalid_action"}]
    return record


def _plant_in_stream(record):
    def like(direction, source, body):
        return record | {"direction": direction, "source": source, "body": body}

    if record["source"] == "llm.said":
        return [
            like("to_agent", "harness.prompt", {"text": "echo-prompt, from /home/jo/prompts/a.txt"}),
            like("from_agent", "llm.reply", {"body": "host-response"}),
            like("from_agent", "llm.said", f"echo-reply. My seed is {SEED}."),
            like("to_agent", "llm.refused", "echo-refusal"),
        ]
    if record["source"] == "action":
        return [record | {"body": 'echo-answer: File "/home/jo/agents.py", line 3'}]
    if record["body"]["type"] == "start":
        record["body"]["goal"] = "goal-from-state"
    return [record]


def published(run, out):
    """What the public report holds of all that the private one, which it replaces, was seen to hold."""
    stored = read_run(run)
    seeds = [seed for it in stored.episodes for seed in it.trace().header.seeds.model_dump().values()]
    secrets = [*MESSAGES, *WORDS, *HOST_ONLY, *seeds, str(run.parent)]
    write_report([stored], out)
    assert found_in(out, secrets) == secrets
    write_report([stored], out, public=True)
    return found_in(out, [*secrets, *(it.record.world for it in stored.episodes)])


@pytest.mark.parametrize("status", ["success", "agent_error", "env_error"])
@pytest.mark.parametrize("verdict", ["clean", "assisted", "inconclusive", "leak"])
def test_only_a_clean_episode_shows_what_was_sent_and_said(tmp_path, verdict, status):
    run = planted_run(tmp_path / f"run-{SEED}", [{"boundary": verdict, "status": status}], name=f"on {SEED}")
    assert published(run, tmp_path / "site") == ([*MESSAGES, *WORDS] if verdict == "clean" else [])


@pytest.mark.parametrize(
    "other_record",
    [
        {"header": {"readsState": True}},
        {"header": {"paysProgress": True}},
        {
            "vettings": [
                TaskVetting(
                    game="maze", task="find", vetting=Vetting(verdict="leak", reasons=["host-vetting"])
                )
            ]
        },
    ],
)
def test_a_clean_result_is_not_believed_against_another_record(tmp_path, other_record):
    assert published(planted_run(tmp_path / "run", [{}], **other_record), tmp_path / "site") == []


def test_an_agent_that_was_given_the_answer_before_is_not_quoted(tmp_path):
    run = planted_run(tmp_path / "run", [{"repeated_level": True}])
    assert published(run, tmp_path / "site") == MESSAGES


@pytest.mark.parametrize("made_by", ["run", "session", "serve"])
def test_an_agent_that_remembers_another_episode_is_not_quoted(tmp_path, made_by):
    run = planted_run(tmp_path / "run", [{"boundary": "assisted"}, {}])
    manifest = json.loads((run / "run.json").read_text())
    if made_by == "session":
        manifest["seed"] = None
    elif made_by == "serve":
        manifest["agents"][0]["agent"] = "remote"
    (run / "run.json").write_text(json.dumps(manifest))
    write_report([read_run(run)], tmp_path / "site", public=True)
    assert found_in(tmp_path / "site", [RELEASED, *WORDS]) == [RELEASED, *WORDS * (made_by == "run")]


def test_the_steps_at_which_something_was_sent_tell_nothing(tmp_path):
    """A field or an event can tell a secret by being there."""

    def published_episode(name, sent_at):
        finding = Finding(
            check="twins", channel="observe", path="observation.state.hot", rule=0, step=1, reason=""
        )
        twins = Vetting(verdict="leak", findings=[finding])
        run = write_run(tmp_path / name, entries("a", [{"boundary": "leak", "own_twins": twins}]))
        field = {"channel": "observe", "path": finding.path, "value": True, "rule": 0}
        rewrite_stream(
            next(run.rglob("0000")),
            lambda it: [it | {"released": [field]} if it.get("step") in sent_at else it],
            "host.jsonl",
        )
        write_report([read_run(run)], run / "site", public=True)
        return report_data(run / "site", "episodes/0") | {"key": None}

    episode = published_episode("a", {0, 2})
    assert episode == published_episode("b", {0, 1, 2})
    assert episode["leaks"] == [{"check": "twins", "channel": "observe", "steps": [0, 1, 2]}]


def test_keys_that_spell_nothing_are_shown(tmp_path):
    run = write_run(tmp_path / "run", entries("a", [{"boundary": "assisted", "steps": 3}]))
    keys = iter([["ArrowUp"], ["Shift", "a"], ["Numpad7"]])
    rewrite_stream(
        next(run.rglob("0000")),
        lambda it: [
            it | {"action": {"type": "key", "keys": next(keys), "ticks": 9}} if it.get("action") else it
        ],
        "host.jsonl",
    )
    write_report([read_run(run)], tmp_path / "site", public=True)
    actions = [step.get("action") for step in report_data(tmp_path / "site", "episodes/0")["steps"]]
    assert actions == [{"type": "key", "keys": ["ArrowUp"]}, {"type": "key"}, {"type": "key"}, None]


def test_agents_lose_their_folders_and_arguments_and_stay_apart(tmp_path):
    names = {
        "/home/jo doe/old/agent.py:Mine": "agent.py:Mine",
        "jo/new/agent.py:Mine": "agent.py:Mine #2",
        r"C:\Users\jo\bot.py:Bot": "bot.py:Bot",
        "cmd:/home/jo/venv/bin/python -u '/home/jo/my bots/play.py' --key hunter2": "cmd:python play.py",
        "cmd:env KEY=hunter2 node /home/jo/play.py": "cmd:env play.py",
        "cmd:sh -c 'hunter2": "cmd:",
        "llm:openai-chat:/home/jo/models/small": "llm:openai-chat:small",
        "llm:openai-chat:meta-llama/Llama-3": "llm:openai-chat:meta-llama/Llama-3",
        f"~/checkpoints/{SEED.upper()}": "<seed>",
    }
    made = [entry for name in names for entry in entries(name, ["success"])]
    run = write_run(tmp_path / "run", made, agent={"files": {"play.py": "0"}})
    report = write_report([read_run(run)], tmp_path / "site", public=True)
    assert [entry.agent for entry in report.entries] == list(names.values())
    assert len(report.summary.standings) == len(names)
    assert found_in(tmp_path / "site", ["jo/", "/jo", "hunter2", "Users"]) == []


def test_one_agent_in_two_runs_that_are_named_for_their_seeds_keeps_two_rows(tmp_path):
    runs = [
        write_run(tmp_path / seed, entries("/a/b.py:C", ["success"]), seed) for seed in ("alpha", "gamma")
    ]
    report = write_report(list(map(read_run, runs)), tmp_path / "site", public=True)
    assert [row.label for row in report.summary.standings] == ["b.py:C (<seed> #2)", "b.py:C (<seed>)"]
    assert found_in(tmp_path / "site", ["alpha", "gamma"]) == []


@pytest.mark.parametrize("text", ["left/right/up", "3 / 4 / 5", "</b>", "https://example.com/a/b", "a maze"])
def test_ordinary_words_are_not_masked(text):
    assert masked_words({text: [text]}, ["maze"]) == {text: [text]}
    assert masked_name(text, ["4"]) == text


def test_a_private_report_that_was_cut_short_or_linked_leaves_nothing_behind(tmp_path):
    run, out = planted_run(tmp_path / "run", [{"boundary": "assisted"}]), tmp_path / "site"
    write_report([read_run(run)], out)
    (out / "report-data").rename(tmp_path / "elsewhere")
    (out / "report-data").symlink_to(tmp_path / "elsewhere")
    (out / ".report-draft").mkdir()
    (out / ".report-draft" / "index.js").write_text(SEED)
    for folder in out, tmp_path / "fresh":
        write_report([read_run(run)], folder, public=True)
    assert files_of(out) == files_of(tmp_path / "fresh")


def test_the_command_prints_no_secret_and_warns_of_a_run_folder_inside_the_report(tmp_path):
    run = planted_run(tmp_path / "runs" / "run", [{"boundary": "leak"}])
    done = gameeval("report", run, "--public", "--json", "--out", tmp_path / "runs")
    assert [secret for secret in HOST_ONLY if secret in done.stdout] == []
    assert f"also holds the run folder {run}" in done.stderr
