"""A sample. scripts/miniwob_sweep.py checks every task, and scripts/miniwob_compare.py runs Selenium."""

import json
import re
import runpy
import sys

import pytest

from gameeval.authoring.check import check_game
from gameeval.engine.episode import Episode
from gameeval_games.catalogue import load_game
from gameeval_games.miniwob import TIMING_TASKS
from gameeval_projections.errors import InputError
from support import REPOSITORY, code_blocks, gameeval, picture, plan_for

pytestmark = pytest.mark.slow

COMPARISON = runpy.run_path(str(REPOSITORY / "scripts" / "miniwob_compare.py"))
MINIWOBS_OWN = json.loads(COMPARISON["RECORD"].read_text(encoding="utf-8"))


def test_every_page_is_a_task():
    game = load_game("miniwob")
    assert len(game.tasks) == 130
    assert set(TIMING_TASKS) < {task.id for task in game.tasks}


@pytest.mark.parametrize("name", ["miniwob", "miniwob/enter-text"])
def test_it_can_be_loaded_again_by_its_reference(name):
    game = load_game(name)
    assert load_game(game.reference).manifest == game.manifest


def test_a_wrong_task_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean click-button"):
        load_game("miniwob/clik-button")


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "miniwob", None)
    with pytest.raises(InputError, match=r"gameeval\[miniwob\]"):
        load_game("miniwob")


@pytest.mark.parametrize("task", ["chase-circle", "choose-date", "click-pie"])
def test_tasks_that_miniwob_cannot_repeat_pass_check(host, task):
    game = load_game("miniwob")
    report = host.run(check_game(host.chromium, game, [game.task(task)]))
    assert [check for check in report.checks if check.status != "pass"] == []


@pytest.mark.parametrize("task", dict.fromkeys(episode["task"] for episode in MINIWOBS_OWN))
def test_a_script_gets_the_goal_and_reward_that_miniwob_gave_it(host, task):
    for theirs in [it for it in MINIWOBS_OWN if it["task"] == task][:2]:
        ours, _ = host.run(COMPARISON["play_here"](host.chromium, task, theirs["seed"]))
        assert ours == (theirs["goal"], theirs["done"], theirs["reward"])


def test_the_time_limit_runs_on_game_time_and_the_task_stays_in_view(host):
    trace = host.play("miniwob/click-dialog", {"type": "wait", "ticks": 599}, {"type": "wait", "ticks": 9})
    assert (trace.result.status, trace.result.score, trace.result.ticks) == ("failure", -1, 600)
    opening = picture(trace.frames[trace.steps[0].frame])
    assert (opening.size, opening.getpixel((1, 1))) == ((160, 210), (255, 255, 0))


def test_the_goal_names_no_colour_that_is_only_shown(host):
    async def goal_and_written_colour(seed):
        async with Episode(host.chromium, plan_for("miniwob/click-color", seed=seed)) as episode:
            written = await episode.world.call(
                "evaluate", 'document.querySelector("#query .bold")?.textContent'
            )
            return episode.view.start.goal, written

    goals, written = zip(*(host.run(goal_and_written_colour(seed)) for seed in range(8)), strict=True)
    assert "Click on the colored box." in goals
    assert any(written)
    assert list(goals) == [f"Click on the {colour + ' ' if colour else ''}colored box." for colour in written]


def test_the_manuals_command_runs(tmp_path):
    page = "".join(code_blocks("docs/games.md", "sh"))
    done = gameeval(
        *re.search(r"^gameeval (run miniwob.*)", page, re.MULTILINE)[1].split(), "--json", cwd=tmp_path
    )
    (episode,) = json.loads(done.stdout)["episodes"]
    assert (done.returncode, episode["task"], episode["boundary"]) == (0, "click-button", "clean")
