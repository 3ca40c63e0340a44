"""Tests one task's policy before any agent plays it: which paths to play, and in how many worlds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat

from gameeval.audit.rollouts import WorldPlayer, WorldRollout
from gameeval.audit.twin_search import EVERY_SCREEN, TwinSearch
from gameeval.audit.worlds import Variation, World
from gameeval.browser.chromium import Chromium
from gameeval.engine.rollout import Chooser, in_turn, one_after_another
from gameeval.explore.explorer import NONSENSE, WAIT, ActionExplorer
from gameeval.explore.shapes import find_shapes
from gameeval.explore.solver import SolverChooser
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.conditions import expression
from gameeval_projections.errors import EnvError, InputError
from gameeval_projections.limits import MAX_ACTION_TICKS

MAX_PATH_STEPS = 1000
_GLANCE_STEPS = 30
_OPENING = [WAIT, NONSENSE]
# Tried in turn, for each of a few leads, until every secret is covered.
_VARIATION_ROUNDS: list[list[Variation]] = [
    ["crypto", "crypto", "twin_js"],
    ["seed", "seed", "date"],
    ["crypto", "seed", "seed"],
    ["seed", "date"],
]
_MAX_LEADS = 4
# Enough to see a secret of two values differ, all but once in 65,000 times.
_SURE_LEADS = 2
# A user can raise a small budget with --max-steps, and a tour in one piece is quicker.
_MIN_BUDGET = 100
_MAX_TOUR_ROLLOUTS = 40
_WANDER_ROLLOUTS = 4
_WANDER_STEPS = 240


async def audit_policy(chromium: Chromium, game: Game, task: Task, *, always_twins: bool = False) -> Vetting:
    """Test a task's policy in twin worlds, and give the `Vetting` that an `EpisodePlan` takes.

    A game that fails is `inconclusive`, and only an `InputError` is raised. With `always_twins`, the search
    goes on after the first leak, and where nothing is released twins still look for marks in the pixels.
    """
    policy = game.policy
    player = WorldPlayer(chromium, game, task, max(task.max_steps, _MIN_BUDGET))
    search = TwinSearch(player, thorough=always_twins)
    try:
        if policy.screen_rules:
            await _test_releases(search)
        elif always_twins or policy.secrets:
            await _test_opening(search, always_twins)
    except EnvError as error:
        # Otherwise this was only an early warning: each episode searches its own opening.
        if policy.screen_rules or always_twins or task.goal_from:
            search.evidence.faults.append(str(error))
    return search.conclude()


async def find_twins(search: TwinSearch, lead: WorldRollout | None = None, leads: int = _MAX_LEADS) -> None:
    """Look for twins that cover each secret, beginning with `lead`."""
    for tried in range(leads):
        if tried >= _SURE_LEADS and not (search.worlds.has_mismatch or search.player.task.twin_js):
            return
        lead = lead or await search.lead(search.worlds.new_lead(), in_turn(_OPENING), EVERY_SCREEN)
        for variations in _VARIATION_ROUNDS:
            await search.compare(lead, search.worlds.vary(lead.world, variations))
            if not search.evidence.uncovered or search.is_settled:
                return
        lead = None


def _solving(game: Game, first: Sequence[object], limit: int) -> Chooser | None:
    """A chooser of `first` and then the solver's moves. If the solver fails, the path is only shorter."""
    try:
        return one_after_another((in_turn(first), len(first)), (SolverChooser(game), limit))
    except InputError:
        return None


async def _test_opening(search: TwinSearch, with_pixels: bool) -> None:
    """Test a policy that releases nothing. Only the opening text and the pixels can then tell a secret."""
    game, task = search.player.game, search.player.task
    solver = _solving(game, _OPENING, _GLANCE_STEPS) if with_pixels else None
    choose = solver or in_turn(_OPENING if with_pixels else [])
    screens = EVERY_SCREEN if with_pixels or task.goal_from else 0
    lead = await search.lead(search.worlds.new_lead(), choose, screens)
    if game.policy.secrets and with_pixels:
        await find_twins(search, lead, leads=1)
        if solver is None and lead.start:
            walk = ActionExplorer(game.action_space(task, lead.start.viewport)).wander(_GLANCE_STEPS)
            await search.explore(search.worlds.best_lead(), in_turn(walk), watch=True)
    if (game.policy.secrets and task.goal_from) or search.opening_suspects:
        await find_twins(search)
        for world in (search.worlds.best_lead(), search.worlds.new_lead(), search.worlds.new_lead()):
            await search.explore(world, in_turn([WAIT]), watch=True)


async def _test_releases(search: TwinSearch) -> None:
    game, task = search.player.game, search.player.task
    solver = _solving(game, _OPENING, MAX_PATH_STEPS)
    # Such rules send nothing while a secret is hidden, so only the moment of its reveal is left to test.
    is_simple = solver is not None and game.policy.waits_for_reveals and not task.goal_from
    shared = MAX_PATH_STEPS + len(_OPENING) if is_simple else len(_OPENING)
    choose = solver or in_turn(_OPENING)
    first = await search.lead(search.worlds.new_lead(), choose, shared + 1, find_elements=True)
    # Where twins follow only the opening, the rest of the path still tells when a secret becomes public.
    await find_twins(search, replace(first, turns=first.turns[:shared]))
    if search.is_settled or (is_simple and first.moments[-1].ending and not search.evidence.uncovered):
        return
    assert first.start
    points = {"element": first.elements, "shape": find_shapes(first.screens[0]) if first.screens[0] else []}
    explorer = ActionExplorer(game.action_space(task, first.start.viewport), points)
    for world, choose, watch in _paths(search, explorer):
        explorer.learn(await search.explore(world, choose, watch))
        if search.is_settled:
            return


def _paths(search: TwinSearch, explorer: ActionExplorer) -> Iterator[tuple[World, Chooser, bool]]:
    """Each path to play, with its lead, and whether to take screenshots from the start."""
    game, task, worlds = search.player.game, search.player.task, search.worlds
    length = min(task.max_steps, MAX_PATH_STEPS)
    for lead in (worlds.best_lead, worlds.new_lead):
        if solver := _solving(game, [], MAX_PATH_STEPS):
            yield lead(), solver, True
    for _ in range(_MAX_TOUR_ROLLOUTS):
        if not explorer.is_spent:
            yield worlds.best_lead(), explorer.tour, False
    yield worlds.best_lead(), in_turn(explorer.wander(_GLANCE_STEPS)), True
    # Doing nothing lasts longest in a game that is easy to end, so it reaches what comes late.
    yield worlds.best_lead(), in_turn(repeat(WAIT, length)), False
    yield worlds.best_lead(), in_turn(explorer.wander(length)), False
    for number in range(0 if worlds.all_failed else _WANDER_ROLLOUTS):
        lead = worlds.new_lead if number % 2 else worlds.best_lead
        yield lead(), in_turn(explorer.wander(min(length, _WANDER_STEPS // _WANDER_ROLLOUTS))), False
    timed = any(expression(rule.when).uses_tick for rule in game.policy.release)
    untested = bool(search.evidence.untested_rules) and not worlds.all_failed
    pauses = [60, 120, 300, 600, *([1200, MAX_ACTION_TICKS] if timed or untested else [])]
    yield worlds.best_lead(), in_turn({"type": "wait", "ticks": ticks} for ticks in pauses), False
    for _ in range(_WANDER_ROLLOUTS):
        if search.evidence.untested_rules and not worlds.all_failed:
            yield worlds.new_lead(), in_turn(explorer.wander(min(length, _WANDER_STEPS // 2))), False
