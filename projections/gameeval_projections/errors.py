"""The exceptions that gameeval raises on purpose. Their text is for the host, never for an agent."""

from typing import Literal, TypeAlias

# "deadline" is a page that hung or crashed: the game's doing, or that of a machine under strain.
Cause: TypeAlias = Literal["game", "deadline", "browser", "service"]


class GameevalError(Exception):
    """Base of them all."""


class InputError(GameevalError, ValueError):
    """A manifest, suite, flag or file of the user's is wrong. Trying again cannot help."""


class EnvError(GameevalError, RuntimeError):
    """The game, the browser or a service failed. The agent is not to blame."""

    cause: Cause = "service"


class GameError(EnvError):
    """The game or its manifest failed in play, and would do so again."""

    cause = "game"


class AgentError(GameevalError, RuntimeError):
    """The agent crashed, hung or broke the protocol. It counts as a loss."""
