"""The episodes behind one Gymnasium environment. All that they return is made of the gate's messages."""

import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from gameeval.engine.reward import step_reward
from gameeval.gym.info import step_info
from gameeval.session.background import BackgroundSession
from gameeval.session.core import SessionCore
from gameeval_games.catalogue import Game
from gameeval_projections.display import Display
from gameeval_projections.errors import GameevalError
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult


@dataclass(frozen=True)
class PlayOptions:
    """What an environment plays. It can be sent to another process."""

    game: Game
    task: str
    name: str
    max_steps: int | None
    out: str | os.PathLike[str] | None
    display: Display | None
    pays_progress: bool
    renders: bool


class EnvCall(NamedTuple):
    """A call of an environment's. `argument` is a reset's seed, or a step's action."""

    kind: Literal["reset", "step", "close"]
    argument: Any = None


class Reply(NamedTuple):
    """What came of a request: a message with its pictures as PNG, or an `error`."""

    result: EpisodeResult | None
    message: Json = None
    observation: bytes = b""
    rendering: bytes = b""
    error: Exception | None = None


class Pending(Protocol):
    def result(self) -> Reply: ...


class Play(Protocol):
    """Where an environment's episodes are played: in this process, or in another."""

    def submit(self, request: EnvCall) -> Pending: ...


class LocalPlay:
    """Episodes on this process's shared loop and browser."""

    def __init__(self, options: PlayOptions) -> None:
        self._options, self._rendering = options, b""
        core = SessionCore(
            options.game,
            options.task,
            agent=options.name,
            max_steps=options.max_steps,
            out=options.out,
            # Training should not wait for twin worlds, but results that are kept need their verdict.
            audit=options.out is not None,
            display=options.display,
            pays_progress=options.pays_progress,
            loads_ahead=True,
        )
        self._background = BackgroundSession(core)

    def submit(self, request: EnvCall) -> Pending:
        if request.kind == "close":
            closing = self._background.close()
            return _Awaited(lambda: closing.result() or Reply(self._background.core.result))
        work = self._reset if request.kind == "reset" else self._step
        return self._background.submit(lambda core: self._reply(core, work(core, request.argument)))

    async def _reply(self, core: SessionCore, work: Awaitable[Json]) -> Reply:
        try:
            message = await work
        except GameevalError as error:
            return Reply(core.result, error=error)
        png = core.view.latest.observation.png
        rendering = (self._rendering or png) if self._options.renders else b""
        return Reply(core.result, message, png, rendering)

    async def _reset(self, core: SessionCore, seed: int | None) -> Json:
        info, start = step_info(await core.begin(seed)), core.view.start
        info |= {"instructions": start.instructions, "goal": start.goal, "maxSteps": start.max_steps}
        await self._render(core)
        return core.view.send("gym.reset", {"info": info})

    async def _step(self, core: SessionCore, answer: Mapping[str, Any]) -> Json:
        view = core.view
        # A task can be decided on its opening screen, and reset has no way to say so.
        if not view.outcome:
            await core.step(answer)
            await self._render(core)
        step, outcome = view.latest, view.outcome
        reward = view.progress_reward
        message = {
            "reward": step_reward(core.game.policy, step, outcome) if reward is None else reward,
            "terminated": bool(outcome and outcome.terminated),
            "truncated": bool(outcome and outcome.truncated),
            "info": step_info(step) | ({"is_success": outcome.reward > 0} if outcome else {}),
        }
        return view.send("gym.step", message)

    async def _render(self, core: SessionCore) -> None:
        """Take the screen at its own size now, since the page is gone once an episode has ended."""
        if self._options.renders and self._options.display:
            self._rendering = await core.plain_screenshot()
            core.view.send("gym.render", f"frame:{core.view.store_frame(self._rendering)}")


class _Awaited(NamedTuple):
    result: Callable[[], Reply]
