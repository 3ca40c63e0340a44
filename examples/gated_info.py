"""The gate and the twin check around any Gymnasium environment's `info`. No browser is involved.

    python examples/gated_info.py

`GatedInfo` and `check_info` are the parts to copy. `Corridor` stands for your environment.
"""

import itertools
import json
import random
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from gameeval_projections import Gate, HostStep, Moment, Policy, Release, Secret, Vetting, check_twins

Env = gym.Env[Any, Any]
Info = dict[str, Any]


def host_step(tick: int, info: Info) -> HostStep:
    """The gate takes plain JSON, so NumPy's numbers and arrays are converted."""
    return HostStep(tick=tick, state=json.loads(json.dumps(info, default=lambda it: np.asarray(it).tolist())))


class GatedInfo(gym.Wrapper[Any, Any, Any, Any]):
    """Gives only the released fields of `info`. Reward can tell too, so it waits for the end."""

    def __init__(self, env: Env, policy: Policy) -> None:
        super().__init__(env)
        self._policy = policy

    def reset(self, **options: Any) -> tuple[Any, Info]:
        self._gate, self._tick, self._earned = Gate(self._policy), 0, 0.0
        observation, info = self.env.reset(**options)
        return observation, self._gated(info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._tick += 1
        self._earned += float(reward)
        paid = self._earned if terminated or truncated else 0.0
        return observation, paid, terminated, truncated, self._gated(info)

    def _gated(self, info: Info) -> Info:
        projection = self._gate.step(host_step(self._tick, info))
        if projection.faults:
            raise RuntimeError(projection.faults[0])
        return projection.message.observation.state or {}


def record(env: Env, seed: int, actions: list[Any]) -> list[Moment]:
    def screen(observation: Any) -> bytes:
        return np.asarray(gym.spaces.flatten(env.observation_space, observation)).tobytes()

    observation, info = env.reset(seed=seed)
    moments = [Moment(screen(observation), host_step(0, info))]
    for tick, action in enumerate(actions, 1):
        observation, reward, terminated, truncated, info = env.step(action)
        ending = f"reward {reward}" if terminated else None
        moments.append(Moment(screen(observation), host_step(tick, info), ending))
        if terminated or truncated:
            break
    return moments


def check_info(make_env: Callable[[], Env], policy: Policy, paths: int = 10, steps: int = 50) -> Vetting:
    """Play each random path with a few seeds. Seeds whose observations agree for a while are twins."""
    env, seeds = make_env(), random.Random(0)
    env.action_space.seed(0)
    pairs: list[tuple[list[Moment], list[Moment]]] = []
    for _ in range(paths):
        actions = [env.action_space.sample() for _ in range(steps)]
        pairs += itertools.combinations([record(env, seeds.randrange(2**31), actions) for _ in range(4)], 2)
    return check_twins(policy, pairs)


class Corridor(gym.Env[Any, Any]):
    """Walk left or right, and see the treasure only from beside it. As is common, `info` tells all."""

    def __init__(self) -> None:
        self.action_space = gym.spaces.Discrete(2)
        self.observation_space = gym.spaces.MultiDiscrete([10, 2])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._position, self._treasure = 0, self.np_random.integers(3, 10)
        return self._look()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        self._position = min(max(self._position + (1 if action else -1), 0), 9)
        observation, info = self._look()
        found = bool(info["distance"] == 0)
        return observation, float(found), found, False, info

    def _look(self) -> tuple[Any, Info]:
        distance = abs(self._treasure - self._position)
        info = {"position": self._position, "treasure": self._treasure, "distance": distance}
        return np.array([self._position, distance <= 1]), info


def releasing(*fields: str) -> Policy:
    return Policy(
        secrets=[Secret(path="treasure", revealed_when="state.distance <= 1")],
        release=[Release(channel="observe", fields=list(fields), when="true", source="screen")],
    )


if __name__ == "__main__":
    for fields in (["position"], ["position", "distance"]):
        vetting = check_info(Corridor, releasing(*fields))
        print(f"{fields}: {vetting.verdict}", *vetting.reasons, sep="\n  ")
    print("The agent's info:", GatedInfo(Corridor(), releasing("position")).reset(seed=1)[1])
