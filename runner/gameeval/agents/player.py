"""What the episode loop asks of any agent."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from gameeval.engine.view import AgentView
from gameeval_projections.errors import AgentError, InputError
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep
from gameeval_projections.models import Json
from gameeval_projections.trace import Usage


@dataclass(frozen=True)
class AgentContext:
    """What the host gives a player for one episode. None of it is passed on to a user's agent."""

    view: AgentView
    task: str
    # Seeds the built-in random agent. The world's seeds cannot be found from it.
    rng_seed: str
    # Only for a player whose results say that it read the state.
    read_state: Callable[[], Awaitable[Json]] | None = None
    # The US dollars that are left under the run's cap.
    allowance: float | None = None
    # False if the episode will be played again after a fault that may not be its own.
    is_last_try: bool = True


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
        """Release what the player holds. It is called however the episode ends."""


PlayerFactory: TypeAlias = Callable[[AgentContext], Player]


class LoadedAgent(NamedTuple):
    """An agent that is ready for one game. `make` gives a new player for each episode."""

    make: PlayerFactory
    reads_state: bool
    # Whether the host takes the unrevealed secrets out of that state.
    is_fair: bool = False
    # Ends what its players share, after the last episode.
    close: Callable[[], Awaitable[None]] | None = None


@dataclass(frozen=True)
class AgentDescription:
    """What a run records of a model beside its settings, and what the user is warned of."""

    scaffold: dict[str, Json] | None = None
    # The settings that have no effect. One of `model_settings` is model_settings.NAME.
    unapplied: Sequence[str] = ()
    warnings: Sequence[str] = ()


class MissingKey(InputError):
    """A provider lacks its key, or something else that it takes from the environment."""


def too_slow(seconds: float, advice: str = "") -> AgentError:
    return AgentError(f"The agent did not answer within {seconds:g} seconds. {advice}".strip())
