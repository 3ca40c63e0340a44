"""The plays that the checks of one task rest on."""

from dataclasses import dataclass, replace
from typing import Any

from gameeval.agents.loading import load_class
from gameeval.authoring import page
from gameeval.authoring.explorer import Explorer
from gameeval.authoring.plays import Chooser, Play, in_turn, one_round, play, without_input
from gameeval.browser.chromium import Chromium
from gameeval.episode import Episode, EpisodePlan
from gameeval.seeds import episode_seeds
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import Wait
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Seeds

_FIRST_ROUND_ACTIONS = 12
_LATER_ROUND_ACTIONS = 40
_MAX_ROUNDS = 12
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


class Trial:
    """`acted` is the play in which the game reacted, or else the last that was tried."""

    acted: Play

    def __init__(self, chromium: Chromium, game: Game, task: Task, seed: str) -> None:
        self.task = task
        self.plays: list[Play] = []
        self.reaction = Reaction()
        self.actions_tried = 0
        self.solver_fault: str | None = None
        self._chromium, self._seed = chromium, seed
        seeds = episode_seeds(seed, game.name, task.id, 0)
        if task.allow_actions:
            # A refused wait would let no time pass, and then any animation would look like a reaction.
            task = task.model_copy(update={"allow_actions": [*task.allow_actions, "wait"]})
        self.plan = EpisodePlan(game, task, seeds, max_steps=2 * _LATER_ROUND_ACTIONS)

    async def seek_reaction(self) -> None:
        """Play rounds from the start, the solver's first, until one differs from doing nothing."""
        explorer = Explorer()
        rounds = (
            [one_round(self._solver(), _FIRST_ROUND_ACTIONS)] if self.plan.game.solver_path.is_file() else []
        )
        rounds += [one_round(explorer.choose, _FIRST_ROUND_ACTIONS)]
        rounds += [one_round(explorer.choose, _LATER_ROUND_ACTIONS, _LONG_WAIT) for _ in range(_MAX_ROUNDS)]
        for choose in rounds:
            self.acted = await self._play(choose)
            if self.acted.error or len(self.acted.steps) < 2:
                return
            self.actions_tried += sum(not isinstance(action, Wait | None) for action in self.acted.actions)
            self.reaction = await self._compare_with_no_input()
            if self.reaction or explorer.is_spent:
                return

    async def repeat(self) -> Play:
        """`acted` again until a while after its reaction, with real time passing between the steps."""
        reacted = max(self.reaction.in_state or 0, self.reaction.on_screen or 0)
        return await self._play(in_turn(self.acted.answers[: reacted + _STEPS_AFTER_REACTION], _PAUSES))

    async def with_other_seed(self, played: Play, number: int) -> Play:
        """As far as the first step that differs from `played`."""
        seeds = episode_seeds(self._seed, self.plan.game.name, self.plan.task.id, number)
        return await self._play(
            in_turn(played.answers), seeds, until=lambda other: other.parts_from(played) is not None
        )

    async def _compare_with_no_input(self) -> Reaction:
        """Each of these plays stops as soon as it has shown a difference."""
        acted = self.acted

        def state_differs(idle: Play) -> int | None:
            # Not the effect or the events, which may only echo the input.
            pairs = zip(acted.steps, idle.steps, strict=False)
            return next((a.step for a, b in pairs if a.host.state != b.host.state), None)

        idle = await self._play(
            without_input(acted), until=lambda it: state_differs(it) or acted.screen_differs(it)
        )
        in_state, on_screen = state_differs(idle), min(acted.screen_differs(idle), default=None)
        if in_state is not None or on_screen is None:
            return Reaction(in_state, on_screen)
        deaf = await self._play(in_turn(acted.answers), watch=_deafen, until=acted.screen_differs)
        if by_scripts := acted.screen_differs(deaf):
            return Reaction(on_screen=max(on_screen, by_scripts[0]))
        return Reaction(in_state=state_differs(await self._play(without_input(acted), until=state_differs)))

    async def _play(self, choose: Chooser, seeds: Seeds | None = None, **options: Any) -> Play:
        plan = replace(self.plan, seeds=seeds or self.plan.seeds)
        self.plays.append(await play(self._chromium, plan, choose, **options))
        return self.plays[-1]

    def _solver(self) -> Chooser:
        solver: Any = None

        async def choose(episode: Episode) -> object:
            nonlocal solver
            try:
                solver = solver or load_class(self.plan.game.solver_path, "Solver")(self.plan.task.id)
                return solver.act(episode.state)
            except InputError as error:
                self.solver_fault = str(error)
            except Exception as error:
                self.solver_fault = f"It raised {error!r}."
            return None

        return choose


async def _deafen(episode: Episode) -> None:
    if not episode.steps:
        await page.evaluate(episode, "deafen.js")
