"""One task as a Gymnasium environment. All that it returns is made of the gate's messages."""

import operator
import os
import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gameeval._util.images import Size, open_png
from gameeval.agents.scaling import map_points
from gameeval.agents.tool_schema import expected_start
from gameeval.engine.reward import step_reward
from gameeval.gym.actions import Actions, Choice
from gameeval.gym.info import Info, batchable, step_info
from gameeval.session.background import BackgroundSession
from gameeval.session.core import SessionCore
from gameeval_projections.actions import TICKS_PER_SECOND
from gameeval_projections.errors import InputError
from gameeval_projections.limits import MAX_VIEWPORT_SIDE
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult

Pixels: TypeAlias = NDArray[np.uint8]


class GameEnv(gymnasium.Env[Pixels, Any]):
    """One task of a game, as a Gymnasium environment. No browser starts until the first `reset`.

    Args:
        game: A bundled game's name, or the path of a manifest.
        task: A task's id. The game's first by default.
        size: The width and height of the RGB observation. The viewport's by default.
        actions: "controls", "keys", "click" or "drag", or a list of actions for a `Discrete` space.
        max_steps: Replaces the task's budget of steps.
        out: A run folder, to which each episode is added. Twin worlds are played only with it.
        name: The agent's name in that folder.
        render_mode: "rgb_array", or None.

    Example:
        >>> with GameEnv("fog-maze", size=(84, 84)) as env:
        ...     observation, info = env.reset(seed=1)
        ...     observation, reward, terminated, truncated, info = env.step(0)
        >>> observation.shape
        (84, 84, 3)
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(
        self,
        game: str | os.PathLike[str],
        task: str | None = None,
        *,
        size: Size | None = None,
        actions: Choice | None = None,
        max_steps: int | None = None,
        out: str | os.PathLike[str] | None = None,
        name: str = "gymnasium",
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode is {render_mode!r}. It can be rgb_array or None.")
        # Training should not wait for twin worlds, but results that are kept need their verdict.
        core = SessionCore(game, task, agent=name, max_steps=max_steps, out=out, audit=out is not None)
        self._background = BackgroundSession(core)
        self._size = width, height = core.game.manifest.viewport if size is None else _checked(size)
        self._actions = Actions(actions, expected_start(core.game, core.task), self._size)
        self._needs_reset = True
        self.action_space = self._actions.space
        self.observation_space = gymnasium.spaces.Box(0, 255, (height, width, 3), np.uint8)
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": max(1, round(TICKS_PER_SECOND / core.task.step_ticks))}

    @property
    def actions(self) -> list[dict[str, Any]]:
        """What each number of a `Discrete` action space stands for."""
        return self._actions.listed

    @property
    def result(self) -> EpisodeResult | None:
        """The episode's result, or None until it ends. It holds hidden state, so keep it from the agent."""
        return self._background.core.result

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        """Begin the next episode.

        Args:
            seed: Start again from episode 0 of `gameeval run --seed`. Each later reset takes the next.
            options: Not used.

        Returns:
            The observation, and `info` with the gate's message, `instructions`, `goal` and `maxSteps`.
        """
        super().reset(seed=seed)

        async def begin(core: SessionCore) -> Info:
            info, start = step_info(await core.begin(seed)), core.view.start
            info |= {"instructions": start.instructions, "goal": start.goal, "maxSteps": start.max_steps}
            return batchable(core.view.send("gym.reset", {"info": info})["info"])

        info = self._background.submit(begin).result()
        self._needs_reset = False
        return self._observation(self._size), info

    def step(self, action: Any) -> tuple[Pixels, float, bool, bool, Info]:
        """Play one action.

        Args:
            action: An element of `action_space`, or any action as a dict. Anything else costs a step.

        Returns:
            The observation, the reward, `terminated`, `truncated`, and `info` with the gate's message.
        """
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("No episode is being played. Call reset() first.")
        core, answer = self._background.core, self._actions.answer(action)
        try:
            sent = self._background.submit(lambda core: self._play(core, answer)).result()
        finally:
            self._needs_reset = not core.is_playing
        if core.result and core.result.boundary == "leak":
            warnings.warn(f"{core.game.name} leaks: {' '.join(core.result.reasons)}", stacklevel=2)
        observation = self._observation(self._size)
        return observation, sent["reward"], sent["terminated"], sent["truncated"], batchable(sent["info"])

    def render(self) -> Pixels | None:
        """The screenshot at its own size, or None with no `render_mode`."""
        return self._observation(self._background.core.view.start.viewport) if self.render_mode else None

    def close(self) -> None:
        """End an unfinished episode as `truncated`. The last environment to close stops the browser."""
        self._needs_reset = True
        self._background.close().result()

    async def _play(self, core: SessionCore, answer: Mapping[str, Any]) -> Json:
        view = core.view
        # A task can be decided on its opening screen, and reset has no way to say so.
        if not view.outcome:
            await core.step(map_points(answer, self._size, view.start.viewport))
        step, outcome = view.latest, view.outcome
        message = {
            "reward": step_reward(core.game.policy, step, outcome),
            "terminated": bool(outcome and outcome.terminated),
            "truncated": bool(outcome and outcome.truncated),
            "info": step_info(step) | ({"is_success": outcome.reward > 0} if outcome else {}),
        }
        return view.send("gym.step", message)

    def _observation(self, size: Size) -> Pixels:
        return np.array(open_png(self._background.core.view.latest.observation.png, size))


def _checked(size: Size) -> Size:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width <= MAX_VIEWPORT_SIDE and 0 < height <= MAX_VIEWPORT_SIDE):
        raise InputError(f"size is {size!r}. It must be (width, height), each from 1 to {MAX_VIEWPORT_SIDE}.")
    return width, height
