"""The agent's side of an episode."""

import copy
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gameeval_projections.messages import AgentOutcome, AgentStart, AgentStep
from gameeval_projections.models import Json

Direction: TypeAlias = Literal["to_agent", "from_agent"]


@dataclass(frozen=True)
class Unplayable:
    """An answer in which an adapter found no action. It costs a step, and the host is told the `reason`."""

    said: str
    reason: str


class AgentView:
    """All that a front end or a player may have of an episode. Nothing here leads to the hidden state.

    The gate made `start`, `latest` and `outcome`, which is None until the end. Whatever else an adapter
    gives the agent goes through `send`, so that the audit sees it.
    """

    start: AgentStart
    latest: AgentStep
    outcome: AgentOutcome | None = None
    # What the latest step gained, in an episode that is paid for its progress.
    progress_reward: float | None = None

    def __init__(
        self,
        step: Callable[[object], Awaitable[AgentStep]],
        record: Callable[[Direction, str, Json], None],
        store_frame: Callable[[bytes], str],
    ) -> None:
        self._step, self._record, self._store_frame = step, record, store_frame

    async def step(self, answer: object) -> AgentStep:
        """Play what the agent answered. In real-time mode, the time since the last step is played first."""
        return await self._step(answer)

    def send(self, source: str, body: Json) -> Json:
        """Record a message for the agent under the adapter's label `source`, and give the copy to deliver."""
        self._record("to_agent", source, body)
        return copy.deepcopy(body)

    def receive(self, source: str, body: Json) -> None:
        """Record something that the agent said, beside its action."""
        self._record("from_agent", source, body)

    def store_frame(self, png: bytes) -> str:
        """Put an image in the trace, and give the name that stands for it in a recorded message."""
        return self._store_frame(png)
