"""Trains Stable-Baselines3's PPO on one task from its pixels, and compares it with random play.

    pip install ".[gym]" stable-baselines3
    python examples/train_ppo.py --steps 40000

Training is paid for progress, which is an assist. The test is not, and plays other levels.
"""

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
from gymnasium.wrappers import FrameStackObservation, ReshapeObservation
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor, VecNormalize

from gameeval.gym import GameEnv

SIZE, FRAMES = (84, 84), 2
TEST_SEED = 10**6


def make_env(game: str, task: str | None, **options: Any) -> gymnasium.Env[Any, Any]:
    env = GameEnv(game, task, size=SIZE, grey=True, **options)
    return FrameStackObservation(ReshapeObservation(env, SIZE), FRAMES)


def test(name: str, env: gymnasium.Env[Any, Any], choose: Callable[[Any], Any], episodes: int) -> None:
    game, results = env.unwrapped, []
    assert isinstance(game, GameEnv)
    for number in range(episodes):
        frames, _ = env.reset(seed=None if number else TEST_SEED)
        while not game.result:
            frames, *_ = env.step(choose(frames))
        results.append(game.result)
    progress = [result.progress for result in results]
    error = statistics.stdev(progress) / episodes**0.5
    wins = sum(result.success for result in results)
    print(
        f"{name}: progress {statistics.mean(progress):.2f} ± {error:.2f}, {wins} of {episodes} won",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="star-guard")
    parser.add_argument("--task")
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--envs", type=int, default=4)
    parser.add_argument("--tests", type=int, default=2, help="how often it is tested on the way")
    parser.add_argument("--episodes", type=int, default=30, help="in each test")
    options = parser.parse_args()
    make = partial(make_env, options.game, options.task)
    envs = VecMonitor(SubprocVecEnv([partial(make, reward="progress")] * options.envs))
    scaled = VecNormalize(envs, norm_obs=False)
    model = PPO("CnnPolicy", scaled, n_steps=256, batch_size=128, n_epochs=4, ent_coef=0.01, seed=1)
    with make() as env:
        env.action_space.seed(1)
        test("Random", env, lambda _: env.action_space.sample(), options.episodes)
        for _ in range(options.tests):
            model.learn(options.steps // options.tests, reset_num_timesteps=False)
            name = f"PPO after {model.num_timesteps} steps"
            test(name, env, lambda frames: model.predict(frames)[0], options.episodes)
    envs.close()


if __name__ == "__main__":
    main()
