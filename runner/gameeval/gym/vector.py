"""Several environments of one task, whose games are stepped at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import iterate

from gameeval._util.errors import check_count
from gameeval.gym.env import GameEnv
from gameeval.gym.play import EnvCall
from gameeval.gym.process import PlayProcess
from gameeval.runs.workers import count_cores

# One process of Python keeps a browser busy on about this many.
_CORES_A_PROCESS = 2


class GameVectorEnv(SyncVectorEnv):
    """What `gymnasium.make_vec` gives. It is a `SyncVectorEnv` that plays all its games at once.

    Args:
        num_envs: The number of environments.
        processes: How many processes share them, this one included. By default, one for every two cores.
        autoreset_mode: As for Gymnasium's own vectors.
        **options: As for `GameEnv`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        processes: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self._children: list[PlayProcess] = []
        check_count("num_envs", num_envs, 1)
        check_count("processes", processes, 1)
        make = partial(gymnasium.make, "gameeval/manifest-v1", **options)
        super().__init__([make] * num_envs, autoreset_mode=autoreset_mode)
        self._games = [cast(GameEnv, env.unwrapped) for env in self.envs]
        self._as_made = list(self.envs)
        self._have_ended = np.zeros(num_envs, bool)
        count = min(num_envs, processes or max(1, count_cores() // _CORES_A_PROCESS))
        for number in range(1, count):
            self._children.append(child := PlayProcess())
            for game in self._games[number::count]:
                game._move_to(child)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Begin an episode in each environment, or in those of `options["reset_mask"]`.

        Args:
            seed: A list with one for each environment, or the first of consecutive ones.
            options: As for Gymnasium's own vectors.

        Returns:
            The observations and their `info`, batched.
        """
        mask = (options or {}).get("reset_mask")
        seeds = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed or [None] * self.num_envs
        is_whole = mask is None and len(seeds) == self.num_envs
        with self._begun({at: EnvCall("reset", it) for at, it in enumerate(seeds) if is_whole}):
            result = super().reset(seed=seed, options=options)
        self._have_ended[slice(None) if mask is None else mask] = False
        return result

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Play one action in each environment.

        Args:
            actions: An element of `action_space`.

        Returns:
            The observations, rewards, terminations, truncations and `info`, batched.
        """
        paired = zip(self._games, iterate(self.action_space, actions), strict=True)
        requests = {at: game._step_request(action) for at, (game, action) in enumerate(paired)}
        for at in np.flatnonzero(self._have_ended).tolist():
            requests[at] = EnvCall("reset") if self.autoreset_mode == AutoresetMode.NEXT_STEP else None
        with self._begun(requests):
            result = super().step(actions)
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._have_ended = result[2] | result[3]
        return result

    def close_extras(self, **kwargs: Any) -> None:
        """Close the environments, and end the other processes."""
        try:
            super().close_extras(**kwargs)
        finally:
            for child in self._children:
                child.close()

    @contextmanager
    def _begun(self, requests: Mapping[int, EnvCall | None]) -> Iterator[None]:
        """A block in which Gymnasium's loop over the environments finds each one's work under way."""
        try:
            for at, request in requests.items():
                # A wrapper that was put on since may change the action.
                if request and self.envs[at] is self._as_made[at]:
                    self._games[at]._begin(request)
            yield
        finally:
            for game in self._games:
                game._abandon()
