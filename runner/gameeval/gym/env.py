"""One task as a Gymnasium environment."""

import io
import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gameeval._util.images import Size
from gameeval.agents.tool_schema import expected_start
from gameeval.engine.display import checked_display
from gameeval.gym.actions import Actions, Choice
from gameeval.gym.info import Info, batchable
from gameeval.gym.play import EnvCall, LocalPlay, Pending, Play, PlayOptions, Reply
from gameeval.gym.process import PlayProcess
from gameeval_games.catalogue import load_game
from gameeval_projections.actions import TICKS_PER_SECOND
from gameeval_projections.display import Resize
from gameeval_projections.errors import GameevalError, InputError
from gameeval_projections.trace import EpisodeResult

Pixels: TypeAlias = NDArray[np.uint8]


class GameEnv(gymnasium.Env[Pixels, Any]):
    """One task of a game, as a Gymnasium environment. No browser starts until the first `reset`.

    Args:
        game: A bundled game's name, or the path of a manifest.
        task: A task's id. The game's first by default.
        size: The width and height of the observation. The viewport's by default.
        grey: Give it one channel, and not three.
        resize: "draw" has the browser draw at `size`. "shrink" resizes a whole screenshot, and is slower.
        reward: "progress" pays each gain in the task's progress. That is an assist, and results say so.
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
        grey: bool = False,
        resize: Resize = "draw",
        reward: Literal["task", "progress"] = "task",
        actions: Choice | None = None,
        max_steps: int | None = None,
        out: str | os.PathLike[str] | None = None,
        name: str = "gymnasium",
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode is {render_mode!r}. It can be rgb_array or None.")
        if reward not in ("task", "progress"):
            raise InputError(f"reward is {reward!r}. It can be task or progress.")
        loaded = load_game(game)
        chosen, viewport = loaded.task(task), loaded.manifest.viewport
        # A crop's size is known only once the page has loaded.
        display = checked_display(viewport if size is None and chosen.crop else size, grey, resize)
        folder = None if out is None else Path(out).expanduser().absolute()
        self._options = PlayOptions(
            loaded, chosen.id, name, max_steps, folder, display, reward == "progress", bool(render_mode)
        )
        self._play: Play = LocalPlay(self._options)
        self._pending: Pending | None = None
        self._result: EpisodeResult | None = None
        self._rendering, self._mode = b"", "L" if grey else "RGB"
        self._needs_reset = True
        width, height = (display and display.size) or viewport
        self._actions = Actions(actions, expected_start(loaded, chosen), (width, height))
        self.action_space = self._actions.space
        self.observation_space = gymnasium.spaces.Box(0, 255, (height, width, len(self._mode)), np.uint8)
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": max(1, round(TICKS_PER_SECOND / chosen.step_ticks))}

    @property
    def actions(self) -> list[dict[str, Any]]:
        """What each number of a `Discrete` action space stands for."""
        return self._actions.listed

    @property
    def result(self) -> EpisodeResult | None:
        """The episode's result, or None until it ends. It holds hidden state, so keep it from the agent."""
        return self._result

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        """Begin the next episode.

        Args:
            seed: Start again from episode 0 of `gameeval run --seed`. Each later reset takes the next.
            options: Not used.

        Returns:
            The observation, and `info` with the gate's message, `instructions`, `goal` and `maxSteps`.
        """
        super().reset(seed=seed)
        reply = self._call(EnvCall("reset", seed))
        self._needs_reset = False
        return _pixels(reply.observation, self._mode), batchable(reply.message["info"])

    def step(self, action: Any) -> tuple[Pixels, float, bool, bool, Info]:
        """Play one action.

        Args:
            action: An element of `action_space`, or any action as a dict. Anything else costs a step.

        Returns:
            The observation, the reward, `terminated`, `truncated`, and `info` with the gate's message.
        """
        if not (request := self._step_request(action)):
            raise gymnasium.error.ResetNeeded("No episode is being played. Call reset() first.")
        reply = self._call(request)
        sent, result = reply.message, reply.result
        self._needs_reset = result is not None
        if result and result.boundary == "leak":
            warnings.warn(f"{result.game} leaks: {' '.join(result.reasons)}", stacklevel=2)
        observation = _pixels(reply.observation, self._mode)
        return observation, sent["reward"], sent["terminated"], sent["truncated"], batchable(sent["info"])

    def render(self) -> Pixels | None:
        """The screenshot at its own size, or None with no `render_mode`."""
        if self.render_mode and not self._rendering:
            raise InputError("No episode has begun. Call reset() first.")
        return _pixels(self._rendering) if self.render_mode else None

    def close(self) -> None:
        """End an unfinished episode as `truncated`. The last environment to close stops the browser."""
        self._needs_reset = True
        self._result = self._play.submit(EnvCall("close")).result().result or self._result

    def _move_to(self, process: PlayProcess) -> None:
        self._play = process.adopt(self._options)

    def _step_request(self, action: Any) -> EnvCall | None:
        """None if no episode is being played."""
        return None if self._needs_reset else EnvCall("step", self._actions.answer(action))

    def _begin(self, request: EnvCall) -> None:
        """Start on the next call ahead of it, as a vector does for all its environments."""
        self._pending = self._play.submit(request)

    def _abandon(self) -> None:
        """Finish a call that was begun and never made. Its reply is lost, so the episode cannot go on."""
        if pending := self._pending:
            self._pending, self._needs_reset = None, True
            with suppress(GameevalError):
                self._result = pending.result().result

    def _call(self, request: EnvCall) -> Reply:
        pending, self._pending = self._pending or self._play.submit(request), None
        try:
            reply = pending.result()
        except GameevalError as error:
            reply = Reply(None, error=error)
        self._result, self._rendering = reply.result, reply.rendering or self._rendering
        if reply.error:
            self._needs_reset = True
            raise reply.error
        return reply


def _pixels(png: bytes, mode: str = "RGB") -> Pixels:
    image = Image.open(io.BytesIO(png))
    pixels = np.array(image if image.mode == mode else image.convert(mode))
    return pixels.reshape(image.height, image.width, -1)
