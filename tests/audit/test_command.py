import json
import shutil

import pytest
from cellar import cellar, rule

from gameeval import run as run_api
from gameeval.audit.progress import AuditProgress
from support import gameeval, picture

pytestmark = pytest.mark.slow

POSITION = rule("observe", "player.x", "player.y")
SAME = ["boundary", "checks", "reasons", "checkResults"]
AGENT = """
from pathlib import Path

class Idle:
    def act(self, step):
        Path(__file__).with_name("called").touch()
        return {"type": "wait"}

class Asker:
    def act(self, step):
        return {"type": "control", "name": "xyzzyzyxxzx"[step.observation.tick]}
"""


def audit(*arguments):
    finished = gameeval("audit", *arguments, "--json")
    return finished.returncode, json.loads(finished.stdout)


def run(manifest, agent, *flags):
    (manifest.parent / "agent.py").write_text(AGENT)
    out = manifest.parent / "run"
    finished = gameeval(
        "run", manifest, "--agent", f"{manifest.parent}/agent.py:{agent}", "--out", out, "--json", *flags
    )
    return finished.returncode, json.loads(finished.stdout)["episodes"][0], out


@pytest.fixture
def leaky(tmp_path):
    js = "s.chest.name = 'chest' + (1e6 + roll(1e6))"
    return cellar(tmp_path, rule("receipt", "v"), effect="{v: s.chest.name}", js=js, steps=3)


def test_a_finding_shows_its_evidence_and_prints_secrets_only_on_request(leaky, tmp_path):
    shown = gameeval("audit", leaky)
    assert shown.returncode == 1
    assert "receipt.observedEffect.v on the receipt channel, released by release[0]" in shown.stdout
    assert "sent at step 1" in shown.stdout
    assert "chest1" not in shown.stdout + shown.stderr

    code, report = audit(leaky, "--show-secrets", "--out", tmp_path / "évidence")
    [finding] = report["findings"]
    assert (code, report["verdict"], finding["channel"], finding["step"]) == (1, "leak", "receipt", 1)
    one, other = (message["receipt"]["observedEffect"]["v"] for message in finding["values"])
    assert one != other
    assert one.startswith("chest1")
    assert finding["actions"] == [{"type": "wait"}]
    assert picture((tmp_path / finding["screenshot"]).read_bytes()).getpixel((8, 24)) == (0, 128, 128)


def test_a_leak_stops_a_run_and_is_reported_when_the_agent_ignores_it_and_loses(leaky):
    code, episode, out = run(leaky, "Idle")
    assert (code, episode["boundary"], (leaky.parent / "called").exists()) == (1, "leak", False)
    code, episode, out = run(leaky, "Idle", "--allow-leak")
    assert (code, episode["success"], episode["steps"], episode["boundary"]) == (1, False, 3, "leak")
    code, report = audit(out)
    assert (code, report["verdict"], report["episodes"][0]["boundary"]) == (1, "leak", "leak")
    assert "supportedKinds" not in json.dumps(report)
    assert "chest1" not in json.dumps(report) + (out / "run.json").read_text()


def test_a_claim_with_no_evidence_gives_exit_3_and_advice(tmp_path):
    manifest = cellar(tmp_path, POSITION, steps=3, inputs='allow_actions = ["wait"]')
    code, report = audit(manifest)
    assert (code, report["verdict"]) == (3, "inconclusive")
    assert [(it["path"], it["status"]) for it in report["tasks"][0]["claims"]] == [
        (f"observation.state.player.{axis}", "untested") for axis in "xy"
    ]
    assert "solver.py" in report["advice"][0]


def test_a_runs_own_actions_are_played_in_twins(tmp_path):
    js = """let typed = "";
        hooks.key.push((key) => (typed += key).endsWith("xyzzyzyxxz") && emit("oracle", {far: distance()}))"""
    controls = ", ".join(f'{key} = {{ type = "key", keys = ["{key}"] }}' for key in "xyz")
    inputs = f'allow_actions = ["control"]\ncontrols = {{ {controls} }}'
    manifest = cellar(tmp_path, rule("events", "far", event="oracle"), js=js, inputs=inputs, steps=11)
    code, episode, out = run(manifest, "Asker", "--seed", "1")
    assert (code, episode["steps"], episode["boundary"]) == (1, 11, "leak")
    for flags in ["--no-twins"], ["--show-secrets"]:
        code, report = audit(out, *flags)
        assert (code, report["tasks"][0]["verdict"]) == (1, "inconclusive")
        assert [report["episodes"][0][key] for key in SAME] == [episode[key] for key in SAME]
        assert report["findings"][0]["path"] == "events[0].payload.far"
    assert len(report["findings"][0]["values"]) == 2
    # An agent that never asks is told nothing.
    shutil.rmtree(out)
    assert (run(manifest, "Idle")[1]["boundary"], audit(out)[0]) == ("clean", 0)


def test_the_runs_seed_in_a_message_is_found_as_the_episode_is_stored(tmp_path):
    seed = "9f86d081884c7d659a2feaa0"
    code, episode, out = run(
        cellar(tmp_path, top=f'instructions = "Level {seed}."', steps=1), "Idle", "--seed", seed
    )
    assert (code, episode["boundary"]) == (1, "leak")
    assert [audit(out)[1]["episodes"][0][key] for key in SAME] == [episode[key] for key in SAME]


@pytest.fixture(scope="module")
def sound_run(tmp_path_factory):
    manifest = cellar(tmp_path_factory.mktemp("sound"), steps=3)
    return run(manifest, "Idle", "--seed", "9f86d081884c7d659a2feaa0")[2]


@pytest.fixture
def stream(sound_run, tmp_path):
    """The agent's file in a copy of a sound run, which is `tmp_path / "run"`."""
    return next(shutil.copytree(sound_run, tmp_path / "run").rglob("agent.jsonl"))


def test_a_sound_run_is_clean_and_needs_no_browser(sound_run):
    finished = gameeval("audit", sound_run, env={"GAMEEVAL_BROWSER": "/no/browser"})
    assert (finished.returncode, finished.stdout.splitlines()[-2]) == (0, "Episodes: 1 clean.")


def test_all_that_an_adapter_added_is_examined_again(stream, tmp_path):
    chest = json.loads(stream.with_name("host.jsonl").read_text().splitlines()[1])["host"]["state"]["chest"]
    added = [
        ("llm.request", f"Try again. {chest}"),
        ("gym.reset", {"info": {"id": "9f86d081884c7d659a2feaa0"}}),
    ]
    lines = [
        json.dumps({"step": 3, "direction": "to_agent", "source": source, "body": body})
        for source, body in added
    ]
    stream.write_text(
        stream.read_text().replace('"accepted":true', '"accepted":true,"warm":1', 1) + "\n".join(lines)
    )
    code, report = audit(tmp_path / "run")
    found = {(it["check"], it["channel"], it["step"], it["episode"]) for it in report["findings"]}
    assert code == 1
    assert found == {
        ("provenance", "receipt", 1, 0),
        ("value-search", "llm.request", 3, 0),
        ("value-search", "gym.reset", 3, 0),
    }


def test_a_trace_that_lacks_messages_is_inconclusive(stream, tmp_path):
    stream.write_text("".join(stream.read_text().splitlines(keepends=True)[:3]))
    code, report = audit(tmp_path / "run")
    assert code == 3
    assert f"{stream} is damaged: it has 3 of" in report["advice"][0]


def test_bad_input_names_its_cause(tmp_path):
    (tmp_path / "run.json").write_text("{")
    for arguments, cause in [
        ([tmp_path], "damaged"),
        (["fog-maez"], "fog-maze"),
        (["fog-maze", "--task", "x"], "no task"),
    ]:
        finished = gameeval("audit", *arguments)
        assert (finished.returncode, finished.stdout) == (2, "")
        assert cause in finished.stderr


def test_a_long_audit_tells_how_far_it_has_got(leaky, monkeypatch, capsys):
    monkeypatch.setattr("gameeval.audit.progress._SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr("gameeval.runs.progress._AUDIT_SECONDS", 0.01)
    progress = AuditProgress("cellar", "play")
    progress.count()
    progress.count()
    assert "cellar/play: 2 worlds played" in capsys.readouterr().err
    assert run_api(leaky, "noop", out=leaky.parent / "run", progress=True).stopped_by_leak
    assert "for leaks, 0.01 s so far" in capsys.readouterr().err
