"""The rollouts that the checks of one task rest on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count as numbers
from pathlib import Path
from typing import Any

from gameeval._util.images import Box
from gameeval._util.text import count
from gameeval.authoring.choosers import one_round, without_input
from gameeval.browser.bundle import script
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Chooser, Rollout, Turn, in_turn, one_after_another
from gameeval.engine.seeds import episode_seeds
from gameeval.explore.explorer import ActionExplorer
from gameeval.explore.solver import SolverChooser
from gameeval.explore.targets import find_targets, largest_canvas
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import Wait
from gameeval_projections.errors import InputError
from gameeval_projections.paths import format_path, leaves
from gameeval_projections.trace import Seeds, unrepeatable_causes

_DEAFEN = Path(__file__).with_name("js") / "deafen.js"
_FIRST_ROUND_ACTIONS = 12
_LATER_ROUND_ACTIONS = 40
_MAX_STEPS = 2 * _LATER_ROUND_ACTIONS
_MAX_ROUNDS = 12
_SCATTERED_ROUNDS = 3
# Those of the R2 sequence, whose points cover a square evenly however few are taken.
_STRIDES = (0.7548776662, 0.5698402910)
# For a game that deals its cards, or fades in, before it heeds a click.
_OPENING_WAIT = 300
# For a game that tells only at its end what the input was worth.
_LONG_WAIT = 600
_STEPS_AFTER_REACTION = 14
_PAUSES = (0.15, 0.01, 0.07, 0, 0.03, 0.05, 0, 0.02)


@dataclass(frozen=True)
class Reaction:
    """The first steps at which input made a difference to the state, and to the screen."""

    in_state: int | None = None
    on_screen: int | None = None

    def __bool__(self) -> bool:
        return self.in_state is not None or self.on_screen is not None

    @property
    def last_step(self) -> int:
        """The step by which it had shown in full, or 0."""
        return max(self.in_state or 0, self.on_screen or 0)


class TaskRollouts:
    """The rollouts that check one task. `acted` is the one in which the game reacted, or else the last."""

    acted: Rollout

    def __init__(
        self, chromium: Chromium, game: Game, task: Task, seed: str, on_progress: Callable[[str], None]
    ) -> None:
        self.task, self.on_progress = task, on_progress
        self.played: list[Rollout] = []
        self.reaction = Reaction()
        self.actions_tried = 0
        self.solver_fault: str | None = None
        self._chromium, self._seed = chromium, seed
        seeds = episode_seeds(seed, game.name, task.id, 0)
        if task.allow_actions:
            # A refused wait would let no time pass, and then any animation would look like a reaction.
            task = task.model_copy(update={"allow_actions": [*task.allow_actions, "wait"]})
        self.plan = EpisodePlan(game, task, seeds, max_steps=_MAX_STEPS)

    @property
    def unrepeatable(self) -> list[str]:
        """What the runtime has found that keeps the game from repeating."""
        return unrepeatable_causes(note for rollout in self.played for note in rollout.notes)

    async def seek_reaction(self) -> None:
        """Play rounds from the start, the solver's first, until one differs from doing nothing."""
        solver = None
        try:
            solver = SolverChooser(self.plan.game) if self.plan.game.solver_path.is_file() else None
        except InputError as error:
            self.solver_fault = str(error)
        for choose in _rounds(solver):
            self.on_progress(f"looking for a reaction, {count(self.actions_tried, 'action')} tried")
            self.acted = await self._play(choose)
            self.solver_fault = solver.fault if solver else self.solver_fault
            if self.acted.error or len(self.acted.steps) < 2:
                return
            self.actions_tried += sum(not isinstance(action, Wait | None) for action in self.acted.actions)
            self.reaction = await self._compare_with_no_input()
            if self.reaction:
                return

    async def canvas(self) -> Box | None:
        """Where the largest canvas is at the end of `acted`."""
        found = None

        async def watch(episode: Episode) -> None:
            nonlocal found
            if episode.steps == len(self.acted.steps) - 1:
                found = largest_canvas(await find_targets(episode))

        await self._play(in_turn(self.acted.turns), watch=watch)
        return found

    async def repeat(self) -> Rollout:
        """Play `acted` again until a while after its reaction, with real time passing between the steps."""
        self.on_progress("playing again, with pauses")
        reacted = self.reaction.last_step
        return await self._play(in_turn(self.acted.turns[: reacted + _STEPS_AFTER_REACTION], _PAUSES))

    async def steady_reaction(self, again: Rollout) -> str | None:
        """For a game that cannot repeat: a field that input changes in both plays, and waiting never does."""
        idle = [await self._play(without_input(again)) for _ in range(2)]
        resting = [dict(leaves(step.host.state)) for rollout in idle for step in rollout.steps]
        if any(rollout.error for rollout in idle):
            return None
        steady = [field for field in resting[0].items() if all(field in state.items() for state in resting)]
        for steps in zip(self.acted.steps, again.steps, strict=False):
            first, second = (dict(leaves(step.host.state)) for step in steps)
            for place, value in steady:
                if first.get(place) == second.get(place) != value:
                    return format_path(("state", *place))
        return None

    async def with_other_seed(self, played: Rollout, number: int) -> Rollout:
        """Play the actions of `played` on another level, as far as the first step that differs."""
        self.on_progress("trying other seeds")
        seeds = episode_seeds(self._seed, self.plan.game.name, self.plan.task.id, number)
        turns = in_turn(played.turns)
        return await self._play(turns, seeds, until=lambda other: other.parts_from(played) is not None)

    async def _compare_with_no_input(self) -> Reaction:
        """Where `acted` differs from doing nothing.

        Each rollout stops as soon as it has shown a difference.
        """
        acted = self.acted

        def state_differs(idle: Rollout) -> int | None:
            # Not the effect or the events, which may only echo the input.
            pairs = zip(acted.steps, idle.steps, strict=False)
            return next((a.step for a, b in pairs if a.host.state != b.host.state), None)

        idle = await self._play(
            without_input(acted), until=lambda idle: state_differs(idle) or acted.screen_differs(idle)
        )
        in_state, on_screen = state_differs(idle), min(acted.screen_differs(idle), default=None)
        if in_state is not None or on_screen is None:
            return Reaction(in_state, on_screen)
        deaf = await self._play(in_turn(acted.turns), watch=_deafen, until=acted.screen_differs)
        if by_scripts := acted.screen_differs(deaf):
            return Reaction(on_screen=max(on_screen, by_scripts[0]))
        return Reaction(in_state=state_differs(await self._play(without_input(acted), until=state_differs)))

    async def _play(self, choose: Chooser, seeds: Seeds | None = None, **options: Any) -> Rollout:
        plan = replace(self.plan, seeds=seeds or self.plan.seeds)
        self.played.append(await Rollout().play(self._chromium, plan, choose, **options))
        return self.played[-1]


def _rounds(solver: Chooser | None) -> Iterator[Chooser]:
    """The chooser of each round, likeliest first. Each is made once the last has been played."""
    explorer: ActionExplorer | None = None
    may_click = False

    async def explore(episode: Episode) -> Turn | None:
        nonlocal explorer, may_click
        # A crop decides the size of the space, so it is known only once the game is open.
        explorer = explorer or ActionExplorer(episode.space)
        may_click = "click" in episode.space.allow_actions
        return await explorer.mixed(episode)

    yield from (one_round(choose, _FIRST_ROUND_ACTIONS) for choose in (solver, explore) if choose)
    for _ in range(_MAX_ROUNDS):
        if not (explorer and explorer.is_spent):
            yield one_round(explore, _LATER_ROUND_ACTIONS, _LONG_WAIT)
    scattered = _scattered_clicks()
    for _ in range(_SCATTERED_ROUNDS if may_click else 0):
        opening = in_turn([Wait(ticks=_OPENING_WAIT)])
        yield one_after_another((opening, 1), (one_round(scattered, _LATER_ROUND_ACTIONS), _MAX_STEPS))


def _scattered_clicks() -> Chooser:
    """Clicks all over the screen, for cards on a picture, which have no outline and may lie between grids."""
    clicks = numbers(1)

    async def choose(episode: Episode) -> Turn:
        number = next(clicks)
        x, y = (
            int(number * stride % 1 * side) for stride, side in zip(_STRIDES, episode.space.size, strict=True)
        )
        return Turn({"type": "click", "x": x, "y": y})

    return choose


async def _deafen(episode: Episode) -> None:
    """At every step, since each may bring a new frame or page."""
    await episode.world.call("evaluate", script(_DEAFEN))
