"""What the episode loop asks of any agent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gameeval_projections.errors import AgentError
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep
from gameeval_projections.models import Json
from gameeval_projections.trace import Usage

TICKS_A_SECOND = 60


@dataclass(frozen=True)
class Seat:
    """What the host gives a player beside the gate's messages. None of it is passed on to a user's agent."""

    task: str
    # Seeds the built-in random agent. The world's seeds cannot be found from it.
    dice: str
    note: Callable[[Literal["to_agent", "from_agent"], str, Json], None]
    # Puts a PNG, in base64, in the trace, and gives its name there.
    store_frame: Callable[[str], str]
    # Only for a player whose results say that it read the state.
    read_state: Callable[[], Json] | None = None


class CapReached(Exception):
    """The agent has spent what it may. The episode is truncated."""


class Player:
    """Plays one episode. Raises `AgentError` for a fault of the agent's, and `EnvError` for anyone else's."""

    # Real seconds spent on retries, which real-time mode does not charge.
    uncharged_seconds = 0.0
    usage: Usage | None = None

    async def start(self, start: AgentStart) -> None:
        """Hear the opening message."""

    async def act(self, step: AgentStep) -> object:
        """The answer as it was given: an action, a dict or a line of JSON."""
        raise NotImplementedError

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        """Hear the last step, which needs no answer."""

    async def close(self) -> None:
        """Always called."""


@dataclass(frozen=True)
class AgentKind:
    """Makes a player for each episode. `name` is as the user gave it."""

    name: str
    make: Callable[[Seat], Player]
    reads_state: bool = False
    needs_screenshots: bool = True


def too_slow(seconds: float, advice: str = "") -> AgentError:
    return AgentError(f"The agent did not answer within {seconds:g} seconds. {advice}".strip())


def storable(text: str, limit: int = 500) -> str:
    """A stranger's text, short and with no lone surrogate, which JSON in UTF-8 cannot hold."""
    return text[:limit].encode(errors="replace").decode()
