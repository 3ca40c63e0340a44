"""What every game must do. A game is tested by being in the catalogue."""

from dataclasses import replace

import pytest

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.agents.state import fair_state
from gameeval.authoring.check import check_game
from gameeval.engine.rollout import Rollout, in_turn, recorded_turns
from gameeval.scan.scanner import scan_target
from gameeval_games.catalogue import list_games, load_game
from gameeval_projections.audit.secrecy import absence
from gameeval_projections.trace import Trace
from support import plan_for

pytestmark = pytest.mark.slow

SEEDS = (1, 2, 3)
TWIN_STEPS = 12
# The first twelve export their state from a module, which a strict scan counts as an error.
EXPORTING_GAMES = {
    "brick-storm", "card-pairs", "cliff-hopper", "code-breaker", "crate-shift", "fleet-hunt",
    "fog-maze", "mine-field", "night-heist", "star-guard", "tunnel-run", "wire-tangle",
}  # fmt: skip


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
    exports_its_state = game.name in EXPORTING_GAMES
    report = host.run(scan_target(game.name, strict=not exports_its_state, timeout=280))
    assert [finding for finding in report.findings if finding.severity == "error"] == []
    assert report.verdict == "clean"


def test_its_solver_wins_every_task(host, game):
    assert len(game.tasks) == 5
    results = [play(host, game, task, "solver", seed) for task in game.tasks for seed in SEEDS]
    assert [(it.task, it.status, it.error) for it in results if not it.success or it.invalid_actions] == []


def test_its_fair_player_wins_all_but_the_tasks_of_luck(host, game):
    if not game.policy.secrets:
        assert not game.fair_path.exists()
        return
    for task in game.tasks:
        # It may lose a level now and then, so the next seed is played if it does.
        for seed in SEEDS:
            result = play(host, game, task, "fair", seed)
            assert (result.error, result.invalid_actions) == (None, 0)
            if result.success or task.depends_on_luck:
                break
        else:
            pytest.fail(f"It won none of three levels of {task.id}.")


def test_each_task_has_every_secret(host, game):
    """Or an episode of a run that began before the secret was added would be inconclusive."""
    for task in game.tasks:
        plan = plan_for(game, task.id, screenshots=False)
        state = host.run(Rollout().play(host.chromium, plan, in_turn([]))).steps[0].host.state
        assert [it.path for it in game.policy.secrets if absence(it, state) == "missing"] == []


def fair_views(host, plan, turns):
    """The screenshot's name and the fair player's state, at the start and after each turn."""
    states = []

    async def watch(episode):
        states.append(await fair_state(episode))

    rollout = host.run(Rollout().play(host.chromium, plan, in_turn(turns), watch))
    return [(step.frame, state) for step, state in zip(rollout.steps, states, strict=True)]


def undeclared(host, game, task):
    """The fair states that differ between twins whose screens have been the same."""
    plan, trace = plan_for(game, task.id, max_steps=TWIN_STEPS), Trace()
    host.run(play_episode(host.chromium, replace(plan, screenshots=False), find_agent("fair", game), [trace]))
    turns = recorded_turns(trace, game.action_space(task))
    twin = plan.seeds.model_copy(update={"hidden": plan_for(game, task.id, 2).seeds.hidden})
    ours, theirs = (fair_views(host, replace(plan, seeds=seeds), turns) for seeds in (plan.seeds, twin))
    for (frame, state), (other_frame, other_state) in zip(ours, theirs, strict=False):
        if frame != other_frame:
            break
        if state != other_state:
            yield state, other_state


def test_its_fair_player_learns_nothing_that_the_screen_hides(host, game):
    for task in game.tasks:
        for state, other in undeclared(host, game, task):
            assert state == other, task.id


def test_a_secret_that_is_not_declared_is_noticed(host):
    game = load_game("code-breaker")
    careless = replace(game, manifest=game.manifest.model_copy(update={"secrets": []}))
    assert list(undeclared(host, careless, careless.task()))


def test_doing_nothing_wins_no_task(host, game):
    assert {play(host, game, task, "noop", SEEDS[0]).status for task in game.tasks} <= {
        "failure",
        "truncated",
    }
