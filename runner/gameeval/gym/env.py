"""One task as a Gymnasium environment. All that it returns is made of the gate's messages."""

import copy
import operator
import os
import warnings
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gameeval.agents.briefing import expected_start, without_screenshot
from gameeval.agents.player import TICKS_A_SECOND
from gameeval.agents.scaling import Size, map_points, picture
from gameeval.background import BackgroundSeries
from gameeval.browser.chromium import Chromium
from gameeval.gym.actions import Actions, Choice
from gameeval.series import Series
from gameeval_projections.errors import InputError
from gameeval_projections.limits import MAX_VIEWPORT_SIDE
from gameeval_projections.messages import AgentStep
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult

Frame: TypeAlias = NDArray[np.uint8]
Info: TypeAlias = dict[str, Any]


class GameEnv(gymnasium.Env[Frame, Any]):
    """`game` is a bundled name or the path of a manifest. No browser starts until the first `reset`."""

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
        series = Series(game, task, agent=name, max_steps=max_steps, out=out, audit=out is not None)
        self._background = BackgroundSeries(series)
        self._size = width, height = series.game.manifest.viewport if size is None else _checked(size)
        self._actions = Actions(actions, expected_start(series.game, series.task), self._size)
        self._is_dense = any(rule.channel == "reward" for rule in series.game.policy.release)
        self._needs_reset = True
        self.action_space = self._actions.space
        self.observation_space = gymnasium.spaces.Box(0, 255, (height, width, 3), np.uint8)
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": max(1, round(TICKS_A_SECOND / series.task.step_ticks))}

    @property
    def actions(self) -> list[dict[str, Any]]:
        """What each number of a `Discrete` action space stands for."""
        return self._actions.listed

    @property
    def result(self) -> EpisodeResult | None:
        """None until the episode ends. It holds the hidden state, so it is for you and not for the agent."""
        return self._background.series.result

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Frame, Info]:
        """A seed deals the episodes that it does in `gameeval run`, one for each `reset` from then on."""
        super().reset(seed=seed)
        series = self._background.series

        async def begin(chromium: Chromium) -> tuple[AgentStep, Info]:
            step = await series.begin(chromium, seed)
            start = series.episode.start
            info = _info(step) | {"instructions": start.instructions, "goal": start.goal}
            series.episode.note("to_agent", "gym.reset", {"info": info})
            return step, copy.deepcopy(info)

        step, info = self._background.play(begin).result()
        self._needs_reset = False
        return self._frame(step, self._size), info

    def step(self, action: Any) -> tuple[Frame, float, bool, bool, Info]:
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("No episode is being played. Call reset() first.")
        series, answer = self._background.series, self._actions.answer(action)

        async def play(_: Chromium) -> tuple[AgentStep, Info]:
            # A task can be decided on its opening screen, and reset has no way to say so.
            if series.is_playing:
                await series.step(map_points(answer, self._size, series.episode.start.viewport))
            told = self._told(series)
            series.episode.note("to_agent", "gym.step", told)
            return series.episode.latest, copy.deepcopy(told)

        try:
            step, told = self._background.play(play).result()
        finally:
            self._needs_reset = not series.is_playing
        if series.result and series.result.boundary == "leak":
            warnings.warn(f"{series.game.name} leaks: {' '.join(series.result.reasons)}", stacklevel=2)
        frame = self._frame(step, self._size)
        return frame, told["reward"], told["terminated"], told["truncated"], told["info"]

    def render(self) -> Frame | None:
        """The screenshot at its own size."""
        if self.render_mode is None:
            return None
        episode = self._background.series.episode
        return self._frame(episode.latest, episode.start.viewport)

    def close(self) -> None:
        self._needs_reset = True
        self._background.close().result()

    def _told(self, series: Series) -> Info:
        step, outcome = series.episode.latest, series.outcome
        reward = step.reward if self._is_dense else outcome and outcome.reward
        return {
            "reward": float(reward or 0),
            "terminated": bool(outcome and outcome.terminated),
            "truncated": bool(outcome and outcome.truncated),
            "info": _info(step) | ({"is_success": outcome.reward > 0} if outcome else {}),
        }

    def _frame(self, step: AgentStep, size: Size) -> Frame:
        return np.array(picture(step.observation.png, size))


def _checked(size: Size) -> Size:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width <= MAX_VIEWPORT_SIDE and 0 < height <= MAX_VIEWPORT_SIDE):
        raise InputError(f"size is {size!r}. It must be (width, height), each from 1 to {MAX_VIEWPORT_SIDE}.")
    return width, height


def _info(step: AgentStep) -> Info:
    message = without_screenshot(step)
    message.pop("reward", None)
    info: Info = _without_nulls(message.pop("observation") | message)
    return info


def _without_nulls(value: Json) -> Json:
    """A vector environment cannot batch a key that is None in one environment and a value in another."""
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(part) for key, part in value.items() if part is not None}
