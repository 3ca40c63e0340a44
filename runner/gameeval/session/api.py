"""Playing step by step, from a loop of your own."""

import os
from typing import Any, Self

from gameeval._util.concurrency import uncancelled
from gameeval._util.images import Size
from gameeval.engine.display import checked_display
from gameeval.session.background import BackgroundSession
from gameeval.session.core import SessionCore
from gameeval_projections.display import Resize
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
        size: Size | None = None,
        grey: bool = False,
        resize: Resize = "draw",
    ) -> None:
        core = SessionCore(
            game,
            task,
            agent=name,
            seed=seed,
            max_steps=max_steps,
            real_time=real_time,
            out=out,
            audit=audit,
            display=checked_display(size, grey, resize),
            loads_ahead=True,
        )
        self._background = BackgroundSession(core)

    @property
    def start(self) -> AgentStart:
        """The opening message of the current episode."""
        return self._background.core.view.start

    @property
    def done(self) -> bool:
        """Whether the current episode has ended."""
        return self.result is not None

    @property
    def result(self) -> EpisodeResult | None:
        """The episode's result, or None until it ends. It holds hidden state, so keep it from the agent."""
        return self._background.core.result


class Session(_SessionBase):
    """The episodes of one task, which you play step by step.

    It works inside a running event loop, and from any thread. No browser starts until the first `reset`. If
    the game or the browser fails, a method raises `EnvError`, and `result` says `env_error`.

    Args:
        game: A bundled game's name, or the path of a manifest.
        task: A task's id. The game's first by default.
        seed: Deals the episodes that `gameeval run --seed` does. Random by default.
        max_steps: Replaces the task's budget of steps.
        real_time: Let the game run while the agent thinks.
        out: A run folder, to which each episode is added.
        name: The agent's name in that folder.
        audit: Test the task's policy in twin worlds first. Without it, a boundary may be `inconclusive`.
        size: The width and height of each screenshot, in whose pixels you then point.
        grey: Take screenshots in grey.
        resize: "draw" has the browser draw at `size`. "shrink" resizes a whole screenshot, and is slower.

    Raises:
        InputError: The game, the task or another argument is wrong.

    Example:
        >>> with gameeval.Session("fog-maze", max_steps=2) as session:
        ...     step = session.reset()
        ...     while not session.done:
        ...         step = session.step({"type": "key", "keys": ["ArrowRight"]})
        >>> session.result.status
        'truncated'
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(self, *, seed: str | int | None = None, episode: int | None = None) -> AgentStep:
        """Begin an episode. One that is left unfinished counts as `truncated`.

        Args:
            seed: Start again from episode 0 of this seed.
            episode: The number of the episode to play. By default, the next.

        Returns:
            The first step, with the opening screenshot. `start` then holds the opening message.
        """
        return self._background.submit(lambda core: core.begin(seed, episode)).result()

    def step(self, action: object) -> AgentStep:
        """Play one action.

        Args:
            action: A dict or a line of JSON. An invalid one raises nothing, and costs a step.

        Returns:
            The next screenshot, with the action's receipt.
        """
        return self._background.submit(lambda core: core.step(action)).result()

    def computer_use(self, call: object) -> dict[str, Any]:
        """Play a model's call of its computer tool.

        Args:
            call: Anthropic's `tool_use` block, OpenAI's `computer_call` or Gemini's function call, as an SDK
                object or a dict. One that cannot be played as given is refused, and costs a step.

        Returns:
            The `tool_result`, `computer_call_output` or function response to send back.
        """
        return self._background.submit(lambda core: core.use_computer(call)).result()

    def sent(self, body: object) -> None:
        """Record and audit what your own loop sends to its model at this step.

        If each action follows such a call, the verdict's `reach` is "model". A call after the episode has
        ended still counts towards its verdict.

        Args:
            body: Any JSON, such as the whole request. Screenshots in base64 are stored by their names.
        """
        self._background.submit(lambda core: core.note_sent(body)).result()

    def received(
        self,
        reply: object,
        *,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cost: float | None = None,
    ) -> None:
        """Record your model's reply at this step, and what it spent, for the result and the report.

        Args:
            reply: Its text, or the whole response as an SDK object or a dict.
            input_tokens, output_tokens: By default, those in the `usage` of OpenAI's or Anthropic's response.
            cost: In US dollars.
        """
        self._background.submit(
            lambda core: core.note_received(reply, input_tokens, output_tokens, cost)
        ).result()

    def close(self) -> None:
        """End an unfinished episode as `truncated`. The last session to close stops the browser."""
        self._background.close().result()


class AsyncSession(_SessionBase):
    """A `Session` whose methods are awaited. A step that is cancelled is still played.

    Args:
        game, task, seed, max_steps, real_time, out, name, audit, size, grey, resize: As for `Session`.
    """

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def reset(self, *, seed: str | int | None = None, episode: int | None = None) -> AgentStep:
        """Begin an episode, and return its first step. `seed` and `episode` are as in `Session.reset`."""
        return await uncancelled(self._background.submit(lambda core: core.begin(seed, episode)))

    async def step(self, action: object) -> AgentStep:
        """Play one `action`, and return the next step, as `Session.step` does."""
        return await uncancelled(self._background.submit(lambda core: core.step(action)))

    async def computer_use(self, call: object) -> dict[str, Any]:
        """Play a computer tool's `call`, and return what to send back, as `Session.computer_use` does."""
        return await uncancelled(self._background.submit(lambda core: core.use_computer(call)))

    async def sent(self, body: object) -> None:
        """Record and audit a `body` that your own loop sends to its model, as `Session.sent` does."""
        await uncancelled(self._background.submit(lambda core: core.note_sent(body)))

    async def received(
        self,
        reply: object,
        *,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cost: float | None = None,
    ) -> None:
        """Record a `reply` with its `input_tokens`, `output_tokens` and `cost`, as in `Session.received`."""
        await uncancelled(
            self._background.submit(lambda core: core.note_received(reply, input_tokens, output_tokens, cost))
        )

    async def close(self) -> None:
        """End an unfinished episode as `truncated`. The last session to close stops the browser."""
        await uncancelled(self._background.close())
