"""Plays one world for the audit, and keeps what happened."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gameeval._util.images import Point
from gameeval.audit.worlds import World
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan, opening_claims
from gameeval.engine.rollout import Chooser, Rollout, Turn
from gameeval.explore.explorer import points_on_screen
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.shown import PageText
from gameeval_projections.audit.value_search import OPENING_FIELDS
from gameeval_projections.audit.world import Moment, ProjectedWorld
from gameeval_projections.display import Display
from gameeval_projections.errors import EnvError, GameError
from gameeval_projections.trace import unrepeatable_causes

EVERY_SCREEN = 10**9


class DrawRun(NamedTuple):
    """Random draws that one call site made in a row, during one step."""

    site: str
    words: int
    draws: int
    step: int


@dataclass(kw_only=True)
class WorldRollout(Rollout):
    """A rollout of one world, as twins are compared. `moments` is empty if the game did not even open."""

    world: World
    moments: list[Moment] = field(default_factory=list)
    projected: ProjectedWorld = field(init=False)
    # The opening screen with no crop, for a task that has one.
    page: bytes | None = None
    texts: list[PageText] = field(default_factory=list)
    tape: list[DrawRun] = field(default_factory=list)
    # The step at which there had been more draws than the tape holds.
    overflowed_at: int | None = None
    files: list[Path] = field(default_factory=list)
    # Where the elements were at the start, if that was asked for.
    elements: list[Point] = field(default_factory=list)

    @property
    def screens(self) -> list[bytes | None]:
        return [moment.screen for moment in self.moments]

    @property
    def unrepeatable(self) -> list[str]:
        return unrepeatable_causes(self.notes)

    def take_screens(self, other: "WorldRollout") -> None:
        """Take the screenshots of another play of the same world and actions."""
        for step, seen in enumerate(other.moments):
            self.moments[step] = self.moments[step]._replace(screen=seen.screen)
        self.page = self.projected.page = other.page


@dataclass(frozen=True)
class WorldPlayer:
    """Plays the worlds of one task. `on_play` is called after each."""

    chromium: Chromium
    game: Game
    task: Task
    max_steps: int
    on_play: Callable[[], None] = lambda: None
    display: Display | None = None

    @property
    def opening_claims(self) -> list[str]:
        return opening_claims(self.task)

    @property
    def has_claims(self) -> bool:
        return bool(self.game.policy.screen_rules or self.opening_claims)

    async def play(
        self,
        world: World,
        choose: Chooser,
        screens: int = 0,
        *,
        is_lead: bool = False,
        reads_text: bool = False,
        beside: Sequence[bytes | None] | None = None,
        at_least: int = 0,
        find_elements: bool = False,
    ) -> WorldRollout:
        """A rollout with its first `screens` screenshots. A lead also has its draws and its text.

        A twin stops once its screens have parted from those `beside` it, if it has had `at_least` steps.
        A fault of the game's own is the rollout's `error`. Any other is raised as an `EnvError`.
        """
        rollout, has_parted = WorldRollout(world=world), False
        reads_text = self.has_claims and (reads_text or is_lead or bool(world.masks))

        async def watch(episode: Episode) -> None:
            nonlocal has_parted
            step, result, screen = episode.steps, episode.result, None
            if reads_text:
                await _inspect(episode, rollout)
            if step < screens:
                screen = base64.b64decode(await episode.controller.screenshot())
                if self.task.crop and not step:
                    rollout.page = base64.b64decode(await episode.controller.plain_screenshot(cropped=False))
            if beside and screen == beside[step]:
                screen = beside[step]  # One copy is enough.
            has_parted |= bool(beside) and screen is not (beside and beside[step])
            ending = result.status if result and result.status != "truncated" else None
            rollout.moments.append(Moment(screen, rollout.steps[-1].host, ending))
            if is_lead and not step:
                rollout.files = episode.controller.served_files
                rollout.elements = await points_on_screen(episode, "element") if find_elements else []

        async def choose_and_write(episode: Episode) -> Turn | None:
            if world.write and world.write.step == episode.steps > 0:
                await episode.world.call("run", "The audit's write", world.write.script)
            return await choose(episode)

        instruments = world.instruments(reads_text, is_lead and self.has_claims)
        plan = EpisodePlan(
            self.game,
            world.adapt(self.task),
            world.seeds,
            max_steps=self.max_steps,
            instruments=instruments,
            screenshots=False,
            display=self.display,
        )
        await rollout.play(
            self.chromium,
            plan,
            choose_and_write,
            watch,
            lambda _: has_parted and len(rollout.turns) >= at_least,
        )
        self.on_play()
        return self._finished(rollout)

    def _finished(self, rollout: WorldRollout) -> WorldRollout:
        if rollout.error and not isinstance(rollout.error, GameError):
            raise rollout.error
        if rollout.exposed is None and not rollout.error:
            raise EnvError("The page's window could not be examined.")
        # Twins' screens could match or part by chance, so they can neither clear nor blame what is sent.
        if rollout.unrepeatable and (self.game.policy.screen_rules or "goal" in self.opening_claims):
            raise EnvError(cannot_judge(rollout))
        start = rollout.start.model_dump(mode="json") if rollout.start else {}
        opening = {name: start.get(name) for name in (*OPENING_FIELDS, "viewport")}
        rollout.projected = ProjectedWorld(self.game.policy, rollout.moments, opening, self.opening_claims)
        rollout.projected.page, rollout.projected.texts = rollout.page, rollout.texts
        return rollout


def cannot_judge(rollout: WorldRollout) -> str:
    return f"The game cannot be relied on to repeat, so twins cannot judge it. {rollout.unrepeatable[0]}."


async def _inspect(episode: Episode, rollout: WorldRollout) -> None:
    found = await episode.world.call("inspect")
    rollout.tape += [
        DrawRun(site, words, draws, episode.steps) for site, words, draws in found["draws"]["runs"]
    ]
    if found["draws"]["overflowed"] and rollout.overflowed_at is None:
        rollout.overflowed_at = episode.steps
    rollout.texts.append(PageText(json.loads(found["texts"])) if found["texts"] else rollout.texts[-1])
