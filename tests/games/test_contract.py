"""What every game must do. A game is tested by being in the catalogue."""

import pytest

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.authoring.check import check_game
from gameeval.scan.scanner import scan_target
from gameeval_games.catalogue import list_games, load_game
from support import plan_for

pytestmark = pytest.mark.slow

SEEDS = (1, 2, 3)


@pytest.fixture(params=list_games())
def game(request):
    return load_game(request.param)


def play(host, game, task, agent, seed):
    plan = plan_for(game, task.id, seed, screenshots=False)
    return host.run(play_episode(host.chromium, plan, find_agent(agent, game)))


def test_it_passes_check_with_nothing_to_list(host, game):
    report = host.run(check_game(host.chromium, game, game.tasks))
    assert [check for task in report.tasks for check in task.checks if check.status != "pass"] == []
    assert report.blocked_requests + report.missing_files + report.exceptions + report.unclocked == []
    assert report.warnings == []


def test_it_exposes_nothing_even_unsealed(host, game):
    report = host.run(scan_target(game.name, timeout=280))
    assert [finding for finding in report.findings if finding.severity == "error"] == []
    assert report.verdict == "clean"


def test_its_solver_wins_every_task(host, game):
    assert len(game.tasks) >= 3
    results = [play(host, game, task, "solver", seed) for task in game.tasks for seed in SEEDS]
    assert [(it.task, it.status, it.error) for it in results if not it.success or it.invalid_actions] == []


def test_doing_nothing_wins_no_task(host, game):
    assert {play(host, game, task, "noop", SEEDS[0]).status for task in game.tasks} <= {
        "failure",
        "truncated",
    }
