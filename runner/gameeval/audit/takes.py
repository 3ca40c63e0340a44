"""Plays one world for the audit, and keeps what happened."""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gameeval.audit.worlds import World
from gameeval.browser.bundle import bundle
from gameeval.browser.chromium import Chromium
from gameeval.episode import Episode, EpisodePlan
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.twins import Moment
from gameeval_projections.audit.value_search import OPENING_FIELDS
from gameeval_projections.errors import GameError
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json
from gameeval_projections.trace import Trace


class Turn(NamedTuple):
    answer: Json
    thinking_ticks: int = 0


# Gives the next turn for a state, or None to stop.
Script: TypeAlias = Callable[[Json], Turn | None]


def following(turns: Iterable[Turn]) -> Script:
    remaining = iter(turns)
    return lambda _: next(remaining, None)


@dataclass
class Take:
    """`error` is the game's own, and ended the take. `moments` is empty if the game did not even open."""

    world: World
    turns: list[Turn] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    trace: Trace = field(default_factory=Trace)
    start: AgentStart | None = None
    exposed: list[str] = field(default_factory=list)
    targets: list[tuple[int, int]] = field(default_factory=list)
    error: str | None = None

    @property
    def opening(self) -> dict[str, str]:
        return {name: getattr(self.start, name) for name in OPENING_FIELDS} if self.start else {}

    @property
    def screens(self) -> list[bytes | None]:
        return [moment.screen for moment in self.moments]


@dataclass(frozen=True)
class Stage:
    """Where one task's takes are played. Its methods raise `EnvError` if the browser fails."""

    chromium: Chromium
    game: Game
    task: Task
    max_steps: int

    async def play(
        self,
        world: World,
        script: Script,
        screens: int,
        beside: Sequence[bytes | None] | None = None,
        find_targets: bool = False,
    ) -> Take:
        """Take the first `screens` screenshots. A twin stops once its screen is not the one `beside` it."""
        take = Take(world)
        plan = EpisodePlan(
            self.game,
            world.adapt(self.task),
            world.seeds,
            max_steps=self.max_steps,
            twin=world.variation == "twin_js",
            screenshots=False,
        )
        try:
            async with Episode(self.chromium, plan, [take.trace]) as episode:
                take.start = episode.start
                await _look(episode, take, screens)
                take.targets = await _click_targets(episode) if find_targets else []
                while episode.result is None and not (beside and _has_parted(take, beside)):
                    if (turn := script(episode.state)) is None:
                        break
                    take.turns.append(turn)
                    if world.fork and world.fork.step == len(take.turns):
                        await _fork(episode, world.fork.draws)
                    await episode.step(*turn)
                    await _look(episode, take, screens)
                take.exposed = [] if beside else await episode.controller.tab.exposed_globals()
        except GameError as error:
            take.error = str(error)
            # A release that cannot be evaluated is recorded, and must be judged.
            take.moments += [Moment(None, record.host) for record in take.trace.steps[len(take.moments) :]]
        return take


async def _look(episode: Episode, take: Take, screens: int) -> None:
    screen = base64.b64decode(await episode.controller.screenshot()) if episode.steps < screens else None
    status = episode.result.status if episode.result else None
    take.moments.append(Moment(screen, take.trace.steps[-1].host, None if status == "truncated" else status))


async def _fork(episode: Episode, draws: int) -> None:
    source = bundle(Path(__file__).with_name("fork.js"), f"fork({draws})")
    await episode.controller.world.call("run", "The audit's fork", source)


def _has_parted(take: Take, screens: Sequence[bytes | None]) -> bool:
    step = len(take.moments) - 1
    return step >= len(screens) or take.moments[step].screen not in (None, screens[step])


async def _click_targets(episode: Episode) -> list[tuple[int, int]]:
    """The middle of each element that listens for a click. Random clicks would miss a small button."""
    controller = episode.controller
    snapshot = await controller.tab.connection.send("DOMSnapshot.captureSnapshot", computedStyles=[])
    document = snapshot["documents"][0]
    clickable = set(document["nodes"].get("isClickable", {}).get("index", []))
    left, top = controller.inputs.origin
    boxes = zip(document["layout"]["nodeIndex"], document["layout"]["bounds"], strict=True)
    middles = [
        (
            int(x + width / 2 - left - document["scrollOffsetX"]),
            int(y + height / 2 - top - document["scrollOffsetY"]),
        )
        for node, (x, y, width, height) in boxes
        if node in clickable and width and height
    ]
    return [
        (x, y)
        for x, y in dict.fromkeys(middles)
        if 0 <= x < controller.size[0] and 0 <= y < controller.size[1]
    ]
