"""format-1/ is a short run of every bundled game, as commit 755393a wrote it. Never write it again.

format-1.png is rendering.html as the same browser drew it, with the same fonts.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from gameeval.store.folder import read_run
from support import gameeval, picture

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
GAMES = 12
# In each episode: one at the start, and one after each step.
STATES = [episode.result.steps + 1 for episode in read_run(HERE / "format-1").episodes]


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(HERE / "format-1", tmp_path / "format-1")


def result_of(*arguments):
    done = gameeval(*arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def released_results():
    return json.loads((HERE / "format-1" / "results.json").read_text(encoding="utf-8"))


def holds(now, released):
    """Whether `now` has all that `released` has. It may have gained keys."""
    if isinstance(released, dict):
        return all(key in now and holds(now[key], value) for key, value in released.items())
    if isinstance(released, list):
        return len(now) == len(released) and all(map(holds, now, released))
    return now == (pytest.approx(released) if isinstance(released, float) else released)


def test_it_is_reported(run):
    report = result_of("report", run)
    assert len({episode["game"] for episode in report["episodes"]}) == GAMES
    assert holds(report, released_results())
    pictures = [
        {file.name for file in folder.rglob("*.png")} for folder in (run / "report", run / "episodes")
    ]
    assert pictures[0] == pictures[1]


def test_it_is_audited(run):
    audit = result_of("audit", run)
    assert audit["findings"] == []
    assert [it["boundary"] for it in audit["episodes"]] == ["assisted", "clean"] * GAMES


def test_it_is_resumed(run):
    shutil.rmtree(run / "episodes" / "random")
    kept = {file: file.stat().st_ino for file in run.rglob("host.jsonl")}
    resumed = result_of("run", HERE / "format-1.toml", "--out", run)
    assert holds(resumed["episodes"], released_results()["episodes"])
    assert {file: file.stat().st_ino for file in kept} == kept
    for before, now in zip(read_run(HERE / "format-1").episodes, read_run(run).episodes, strict=True):
        assert [(it.action, it.host) for it in now.trace().steps] == [
            (it.action, it.host) for it in before.trace().steps
        ]


def test_its_states_are_replayed(run):
    for trace in run.rglob("host.jsonl"):
        trace.write_bytes(re.sub(rb'"frame":"[0-9a-f]{24}"', b'"frame":null', trace.read_bytes()))
    replays = result_of("replay", run)["episodes"]
    assert [(it["verdict"], it["steps"], it["frames"]) for it in replays] == [
        ("identical", count, 0) for count in STATES
    ]


def test_its_pixels_are_replayed(run, page):
    # Plain Playwright draws the sample, so that no fault of ours can switch this test off.
    page.set_viewport_size({"width": 640, "height": 240})
    page.set_content((HERE / "rendering.html").read_text(encoding="utf-8"))
    if page.context.browser.version != read_run(run).manifest.browser:
        pytest.skip("The run was made on another build of Chromium.")
    if picture(page.screenshot()).tobytes() != picture((HERE / "format-1.png").read_bytes()).tobytes():
        pytest.skip("The run was made with other fonts, or another renderer.")
    replays = result_of("replay", run)["episodes"]
    assert [(it["verdict"], it["frames"]) for it in replays] == [("identical", it) for it in STATES]
