"""Playing step by step, from a loop of your own."""

import asyncio
import os
from concurrent.futures import Future
from typing import Any, Self

from gameeval.background import BackgroundSeries
from gameeval.series import Answer, Series
from gameeval_projections.messages import AgentStart, AgentStep
from gameeval_projections.trace import EpisodeResult


class _SessionBase:
    def __init__(
        self,
        game: str | os.PathLike[str],
        task: str | None = None,
        *,
        seed: str | int | None = None,
        max_steps: int | None = None,
        real_time: bool = False,
        out: str | os.PathLike[str] | None = None,
        name: str = "session",
        audit: bool = True,
    ) -> None:
        """Starts no browser. Raises `InputError` for a wrong game or task.

        With `out`, each episode is added to that run folder as the agent `name`. With `audit`, twin worlds
        test the task's policy before the first episode. Without it, a boundary may be `inconclusive`.
        """
        self._background = BackgroundSeries(
            Series(
                game,
                task,
                agent=name,
                seed=seed,
                max_steps=max_steps,
                real_time=real_time,
                out=out,
                audit=audit,
            )
        )

    @property
    def start(self) -> AgentStart:
        """The opening message of the current episode."""
        return self._background.series.episode.start

    @property
    def done(self) -> bool:
        return self.result is not None

    @property
    def result(self) -> EpisodeResult | None:
        """None until the episode ends. It holds the hidden state, so it is for you and not for the agent."""
        return self._background.series.result

    def _reset(self, seed: str | int | None, episode: int | None) -> Future[AgentStep]:
        series = self._background.series
        return self._background.play(lambda chromium: series.begin(chromium, seed, episode))

    def _step(self, action: object) -> Future[AgentStep]:
        series = self._background.series
        return self._background.play(lambda _: series.step(action))

    def _computer_use(self, call: object) -> Future[dict[str, Any]]:
        series = self._background.series
        return self._background.play(lambda _: series.use_computer(call))


class Session(_SessionBase):
    """Episodes of one task. It works inside a running event loop, and from any thread.

    If the game or the browser fails, a method raises `EnvError`, and `result` says `env_error`.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(self, *, seed: str | int | None = None, episode: int | None = None) -> AgentStep:
        """Begin the next episode, or the one of this number. A new `seed` starts again from episode 0."""
        return self._reset(seed, episode).result()

    def step(self, action: object) -> AgentStep:
        """Play an action, as a dict or a line of JSON. An invalid one raises nothing, and costs a step."""
        return self._step(action).result()

    def computer_use(self, call: object) -> dict[str, Any]:
        """Play Anthropic's `tool_use` block or OpenAI's `computer_call`, and give the result to send back."""
        return self._computer_use(call).result()

    def close(self) -> None:
        """An unfinished episode ends as `truncated`. The last session to close stops the browser."""
        self._background.close().result()


class AsyncSession(_SessionBase):
    """`Session`, with methods to await. A step that is cancelled is still played."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def reset(self, *, seed: str | int | None = None, episode: int | None = None) -> AgentStep:
        return await _uncancelled(self._reset(seed, episode))

    async def step(self, action: object) -> AgentStep:
        return await _uncancelled(self._step(action))

    async def computer_use(self, call: object) -> dict[str, Any]:
        return await _uncancelled(self._computer_use(call))

    async def close(self) -> None:
        await _uncancelled(self._background.close())


async def _uncancelled(future: Future[Answer]) -> Answer:
    return await asyncio.shield(asyncio.wrap_future(future))
