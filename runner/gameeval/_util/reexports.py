"""The public names that live in gameeval_projections. lazy-loader finds only those of its own."""

from gameeval_projections.errors import AgentError as AgentError
from gameeval_projections.errors import EnvError as EnvError
from gameeval_projections.errors import GameevalError as GameevalError
from gameeval_projections.errors import InputError as InputError
from gameeval_projections.messages import AgentStart as AgentStart
from gameeval_projections.messages import AgentStep as AgentStep
from gameeval_projections.trace import EpisodeResult as EpisodeResult
