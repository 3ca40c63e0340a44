"""Plays a game in the ways that show which of its values matter, and finds how to start it."""

import datetime as dt
from collections.abc import Container
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from gameeval.authoring.candidates import StateCandidate, Surveys, rank
from gameeval.authoring.choosers import one_round, without_input
from gameeval.authoring.draft import Draft
from gameeval.authoring.scopes import View
from gameeval.authoring.survey import Survey, Surveyor, count_kinds
from gameeval.browser.chromium import Chromium
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Chooser, Rollout, Turn, Watcher, in_turn
from gameeval.engine.seeds import DEFAULT_START, episode_seeds
from gameeval.explore.explorer import ActionExplorer
from gameeval_projections.actions import Input, Type, Wait
from gameeval_projections.errors import EnvError

_ACTIONS = 30
_STEPS_BETWEEN_SURVEYS = 8
_OTHER_DAY = DEFAULT_START + dt.timedelta(days=45)
_SETTLE, _DEALING = Wait(ticks=60), Wait(ticks=120)
# How many more kinds of object show that a game has loaded, or has left its title screen.
_LOADED, _STARTED, _NEW_PAGE = 3, 4, 100
_MAX_STARTS_TRIED = 2
_MAX_ACTIONS_TO_START = 24
_MAX_SCREENS = 2
_COMPARED = 6
_TELLING_WEIGHT = 7.5


class Exploration(NamedTuple):
    """A draft with its set-up, a rollout of it with input, and the values found, likeliest first.

    `page` is the path of the page on which the set-up ends.
    """

    draft: Draft
    played: Rollout
    candidates: list[StateCandidate]
    page: str

    @property
    def worth(self) -> float:
        """How much the best of what play or chance decides weighs."""
        live = [it for it in self.candidates if it.is_dealt or it.behaviour == "changes with input"]
        return sum(candidate.weight for candidate in live[:_COMPARED])

    @property
    def has_begun(self) -> bool:
        """Whether a level has plainly been dealt at the start, and input plays it."""
        is_dealt = any(it.is_dealt for it in self._telling)
        return is_dealt and any(it.behaviour == "changes with input" for it in self._telling)

    @property
    def is_dealing(self) -> bool:
        """Whether something that matters arrives by itself, as cards do that fly in."""
        return any(it.is_restless and isinstance(it.value, list | None) for it in self._telling)

    @property
    def _telling(self) -> list[StateCandidate]:
        return [candidate for candidate in self.candidates if candidate.weight >= _TELLING_WEIGHT]


async def play(
    chromium: Chromium,
    draft: Draft,
    choose: Chooser,
    watch: Watcher | None = None,
    level: int = 0,
    screenshots: bool = True,
) -> Rollout:
    game = draft.game
    seeds = episode_seeds("init", game.name, "play", level)
    return await Rollout().play(
        chromium, EpisodePlan(game, game.task(), seeds, screenshots=screenshots), choose, watch
    )


def raise_fault(played: Rollout) -> None:
    if played.error:
        raise EnvError(f"The game did not run, so nothing was written. {played.error}")


async def explore(chromium: Chromium, draft: Draft) -> Exploration:
    """Explore the game once it has loaded, and past its title screen if more is found there."""
    if sum(await _growth(chromium, draft, [_SETTLE])) >= _LOADED:
        draft = replace(draft, setup=[_SETTLE])
    best = await _explore_from_start(chromium, draft)
    if best.is_dealing and not best.has_begun:
        waited = await _explore_from_start(chromium, replace(draft, setup=[_DEALING]))
        best = waited if waited.has_begun else best
    for _ in range(_MAX_SCREENS):
        before = best
        for action in [] if before.has_begun else await _starting_actions(chromium, before):
            started = replace(before.draft, setup=[*before.draft.setup, action, _SETTLE])
            other = await _explore_from_start(chromium, started)
            if other.has_begun:
                return other
            # On the same page the action may be a move, so it must show much more.
            if other.worth > max(best.worth, 1.25 * before.worth + 3 if other.page == before.page else 0):
                best = other
        if best is before:
            break
    return best


async def _growth(
    chromium: Chromium, draft: Draft, actions: list[Input], unchanged: Container[int] = ()
) -> list[int]:
    """For each action, how many more kinds of object there were after it. It skips the `unchanged` steps."""
    counts: list[int] = []
    worlds: list[IsolatedWorld] = []

    async def count(episode: Episode) -> None:
        if worlds and episode.world is not worlds[-1]:
            # All that another page has is new.
            counts.append(max(counts) + _NEW_PAGE)
        else:
            counts.append(counts[-1] if len(counts) in unchanged else await count_kinds(episode.world))
        worlds.append(episode.world)

    answers = [action.model_dump(by_alias=True) for action in actions]
    raise_fault(await play(chromium, draft, in_turn(answers), count, screenshots=False))
    return [after - max(counts[: index + 1]) for index, after in enumerate(counts[1:])]


async def _starting_actions(chromium: Chromium, explored: Exploration) -> list[Input]:
    """The actions that brought the most new code into use, as one that starts a game does."""
    actions = [action for action in explored.played.actions if action][:_MAX_ACTIONS_TO_START]
    unchanged = {
        after.step for before, after in pairwise(explored.played.steps) if before.frame == after.frame
    }
    growth = await _growth(chromium, explored.draft, actions, unchanged)
    grown = [step for step, more in enumerate(growth) if more >= _STARTED]
    # A typed word is a move, and would be played for the agent.
    steps = [step for step in grown if not isinstance(actions[step], Wait | Type)]
    return [actions[step] for step in sorted(steps, key=lambda step: -growth[step])[:_MAX_STARTS_TRIED]]


async def _explore_from_start(chromium: Chromium, draft: Draft) -> Exploration:
    views: dict[str, list[View]] = {}

    async def surveyed(
        draft: Draft, choose: Chooser, level: int = 0, screenshots: bool = False
    ) -> tuple[Rollout, list[Survey]]:
        surveys: list[Survey] = []
        surveyor: Surveyor | None = None

        async def survey_and_choose(episode: Episode) -> Turn | None:
            nonlocal surveyor
            # Each page that a game loads has a new world.
            if not surveyor or surveyor.world is not episode.world:
                page = await episode.world.call("evaluate", "location.pathname")
                surveyor = await Surveyor.open(episode.world, views.get(page))
                views[page] = surveyor.views
            turn = await choose(episode)
            if turn is None or episode.steps % _STEPS_BETWEEN_SURVEYS == 0:
                surveys.append(await surveyor.survey())
            return turn

        raise_fault(played := await play(chromium, draft, survey_and_choose, None, level, screenshots))
        return played, surveys

    explorer = ActionExplorer(draft.game.action_space(draft.game.task()))
    played, acted = await surveyed(draft, one_round(explorer.mixed, _ACTIONS), screenshots=True)
    _, idle = await surveyed(draft, without_input(played))
    _, reseeded = await surveyed(draft, in_turn(played.turns), level=1)
    _, (redated,) = await surveyed(replace(draft, dates=(_OTHER_DAY.date(),) * 2), in_turn([]))
    mixed = {
        (view.start, variable)
        for view in chain(*views.values())
        if view.is_mixed
        for variable in view.variables
    }
    return Exploration(draft, played, rank(Surveys(acted, idle, reseeded, redated, mixed)), next(iter(views)))
