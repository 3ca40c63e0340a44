"""Tests one task's policy before any agent plays it: which paths to play, and in how many worlds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat

from gameeval.audit.hunt import EVERY_SCREEN, Hunt
from gameeval.audit.moves import NONSENSE, WAIT, Repertoire, solving
from gameeval.audit.takes import Script, Stage, Take, Turn, following
from gameeval.audit.worlds import Variation, World
from gameeval.browser.chromium import Chromium
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.conditions import expression
from gameeval_projections.errors import EnvError
from gameeval_projections.limits import MAX_ACTION_TICKS

MAX_PATH_STEPS = 1000
_GLANCE_STEPS = 30
_OPENING = [WAIT, NONSENSE]
# Tried in turn, for each of a few leads, until every secret is covered.
_LADDER: list[list[Variation]] = [
    ["crypto", "crypto", "twin_js"],
    ["seed", "seed", "date"],
    ["crypto", "seed", "seed"],
    ["seed", "date"],
]
_LADDER_LEADS = 4
# Enough to see a secret of two values differ, all but once in 65,000 times.
_SURE_LEADS = 2
# A user can raise a small budget with --max-steps, and a tour in one piece is quicker.
_MIN_BUDGET = 100
_MAX_TOUR_TAKES = 24
_WANDER_TAKES = 4
_WANDER_STEPS = 240


async def vet(chromium: Chromium, game: Game, task: Task, *, always_twins: bool = False) -> Vetting:
    """For `EpisodePlan.vetting`. A game that fails is `inconclusive`, and only an `InputError` is raised.

    With `always_twins`, the search goes on after the first leak, and where nothing is released twins still
    look for marks in the pixels.
    """
    policy = game.policy
    hunt = Hunt(Stage(chromium, game, task, max(task.max_steps, _MIN_BUDGET)), thorough=always_twins)
    try:
        if policy.screen_rules:
            await _test_releases(hunt)
        elif always_twins or policy.secrets:
            await _test_opening(hunt, always_twins)
    except EnvError as error:
        # Otherwise this was only an early warning: each episode searches its own opening.
        if policy.screen_rules or always_twins or task.goal_from:
            hunt.evidence.faults.append(str(error))
    return hunt.conclude()


async def find_twins(hunt: Hunt, lead: Take | None = None, leads: int = _LADDER_LEADS) -> None:
    """Look for twins that cover each secret, beginning with `lead`."""
    for tried in range(leads):
        if tried >= _SURE_LEADS and not (hunt.worlds.has_mismatch or hunt.stage.task.twin_js):
            return
        lead = lead or await hunt.lead(hunt.worlds.new_lead(), following(_OPENING), EVERY_SCREEN)
        for variations in _LADDER:
            await hunt.compare(lead, hunt.worlds.vary(lead.world, variations))
            if not hunt.evidence.uncovered or hunt.is_settled:
                return
        lead = None


async def _test_opening(hunt: Hunt, look: bool) -> None:
    """With nothing released, only the opening text and the pixels can tell a secret."""
    game, task = hunt.stage.game, hunt.stage.task
    solver = solving(game, task, _OPENING, _GLANCE_STEPS) if look else None
    script = solver or following(_OPENING if look else [])
    lead = await hunt.lead(hunt.worlds.new_lead(), script, EVERY_SCREEN if look or task.goal_from else 0)
    if game.policy.secrets and look:
        await find_twins(hunt, lead, leads=1)
        if solver is None and lead.start:
            walk = Repertoire(lead.start, []).wander(_GLANCE_STEPS)
            await hunt.explore(hunt.worlds.best_lead(), following(walk), watch=True)
    if (game.policy.secrets and task.goal_from) or hunt.opening_suspects:
        await find_twins(hunt)
        for world in (hunt.worlds.best_lead(), hunt.worlds.new_lead(), hunt.worlds.new_lead()):
            await hunt.explore(world, following([WAIT]), watch=True)


async def _test_releases(hunt: Hunt) -> None:
    game, task = hunt.stage.game, hunt.stage.task
    solver = solving(game, task, _OPENING, MAX_PATH_STEPS)
    # Such rules send nothing while a secret is hidden, so only the moment of its reveal is left to test.
    is_simple = solver is not None and game.policy.waits_for_reveals and not task.goal_from
    shared = MAX_PATH_STEPS + len(_OPENING) if is_simple else len(_OPENING)
    first = await hunt.lead(
        hunt.worlds.new_lead(), solver or following(_OPENING), shared + 1, find_targets=True
    )
    # Where twins follow only the opening, the rest of the path still tells when a secret becomes public.
    await find_twins(hunt, replace(first, turns=first.turns[:shared]))
    if hunt.is_settled or (is_simple and first.moments[-1].ending and not hunt.evidence.uncovered):
        return
    assert first.start
    repertoire = Repertoire(first.start, first.targets)
    for world, script, watch in _paths(hunt, repertoire):
        repertoire.learn(await hunt.explore(world, script, watch))
        if hunt.is_settled:
            return


def _paths(hunt: Hunt, repertoire: Repertoire) -> Iterator[tuple[World, Script, bool]]:
    """Each path to play, with its lead, and whether to take screenshots from the start."""
    game, task, worlds = hunt.stage.game, hunt.stage.task, hunt.worlds
    length = min(task.max_steps, MAX_PATH_STEPS)
    for lead in (worlds.best_lead, worlds.new_lead):
        if solver := solving(game, task, [], MAX_PATH_STEPS):
            yield lead(), solver, True
    for _ in range(_MAX_TOUR_TAKES):
        if not repertoire.is_toured:
            yield worlds.best_lead(), repertoire.tour, False
    yield worlds.best_lead(), following(repertoire.wander(_GLANCE_STEPS)), True
    # Doing nothing lasts longest in a game that is easy to end, so it reaches what comes late.
    yield worlds.best_lead(), following(repeat(WAIT, length)), False
    yield worlds.best_lead(), following(repertoire.wander(length)), False
    for number in range(0 if worlds.is_barren else _WANDER_TAKES):
        lead = worlds.new_lead if number % 2 else worlds.best_lead
        yield lead(), following(repertoire.wander(min(length, _WANDER_STEPS // _WANDER_TAKES))), False
    timed = any(expression(rule.when).uses_tick for rule in game.policy.release)
    untested = bool(hunt.evidence.untested_rules) and not worlds.is_barren
    pauses = [60, 120, 300, 600, *([1200, MAX_ACTION_TICKS] if timed or untested else [])]
    yield worlds.best_lead(), following(Turn({"type": "wait", "ticks": ticks}) for ticks in pauses), False
    for _ in range(_WANDER_TAKES):
        if hunt.evidence.untested_rules and not worlds.is_barren:
            yield worlds.new_lead(), following(repertoire.wander(min(length, _WANDER_STEPS // 2))), False
