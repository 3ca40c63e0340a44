"""Plays one world for the audit, and keeps what happened."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gameeval._util.images import Point
from gameeval.audit.worlds import World
from gameeval.browser.bundle import bundle
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Chooser, Rollout, Turn
from gameeval.explore.explorer import points_on_screen
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.twins import Moment
from gameeval_projections.audit.value_search import OPENING_FIELDS
from gameeval_projections.errors import EnvError, GameError


@dataclass(kw_only=True)
class WorldRollout(Rollout):
    """A rollout of one world, as twins are compared. `moments` is empty if the game did not even open."""

    world: World
    moments: list[Moment] = field(default_factory=list)
    # Where the elements were at the start, if that was asked for.
    elements: list[Point] = field(default_factory=list)

    @property
    def opening(self) -> dict[str, str]:
        return {name: getattr(self.start, name) for name in OPENING_FIELDS} if self.start else {}

    @property
    def screens(self) -> list[bytes | None]:
        return [moment.screen for moment in self.moments]

    def has_parted(self, screens: Sequence[bytes | None]) -> bool:
        """Whether its latest screen is not the one in `screens`."""
        step = len(self.moments) - 1
        return step >= len(screens) or self.moments[step].screen not in (None, screens[step])


@dataclass(frozen=True)
class WorldPlayer:
    """Plays the worlds of one task."""

    chromium: Chromium
    game: Game
    task: Task
    max_steps: int

    async def play(
        self,
        world: World,
        choose: Chooser,
        screens: int,
        beside: Sequence[bytes | None] | None = None,
        find_elements: bool = False,
    ) -> WorldRollout:
        """A rollout with its first `screens` screenshots. A twin stops once unlike those `beside` it.

        A fault of the game's own is the rollout's `error`. Any other is raised as an `EnvError`.
        """
        rollout = WorldRollout(world=world)

        async def watch(episode: Episode) -> None:
            is_seen, result = episode.steps < screens, episode.result
            screen = base64.b64decode(await episode.controller.screenshot()) if is_seen else None
            ending = result.status if result and result.status != "truncated" else None
            rollout.moments.append(Moment(screen, rollout.steps[-1].host, ending))
            if find_elements and not episode.steps:
                rollout.elements = await points_on_screen(episode, "element")

        async def choose_and_fork(episode: Episode) -> Turn | None:
            turn = await choose(episode)
            if turn and world.fork and world.fork.step == episode.steps + 1:
                source = bundle(Path(__file__).with_name("fork.js"), f"fork({world.fork.draws})")
                await episode.world.call("run", "The audit's fork", source)
            return turn

        task, runs_twin_js = world.adapt(self.task), world.variation == "twin_js"
        plan = EpisodePlan(
            self.game, task, world.seeds, max_steps=self.max_steps, twin=runs_twin_js, screenshots=False
        )
        await rollout.play(
            self.chromium, plan, choose_and_fork, watch, until=lambda _: beside and rollout.has_parted(beside)
        )
        if rollout.error and not isinstance(rollout.error, GameError):
            raise rollout.error
        if rollout.exposed is None and not rollout.error:
            raise EnvError("The page's window could not be examined.")
        # A release that cannot be evaluated is recorded, and must be judged.
        rollout.moments += [Moment(None, record.host) for record in rollout.steps[len(rollout.moments) :]]
        return rollout
