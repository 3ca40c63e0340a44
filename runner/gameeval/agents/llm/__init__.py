"""Agents that are a vision model behind an API."""

from functools import partial

from gameeval.agents.briefing import expected_start
from gameeval.agents.llm.prompts import offered
from gameeval.agents.player import AgentKind
from gameeval.agents.settings import AgentSettings
from gameeval.extras import needing
from gameeval_games.catalogue import Game
from gameeval_projections.errors import InputError


def model_agent(name: str, game: Game, settings: AgentSettings) -> AgentKind:
    """Raises `InputError` for all that can be known to be wrong without asking the server."""
    with needing("llm", "An llm: agent"):
        from gameeval.agents.llm.player import ModelPlayer
        from gameeval.agents.llm.providers import find_endpoint

        endpoint = find_endpoint(name, settings)
    for task in game.tasks:
        if settings.inputs != "all" and set(offered(expected_start(game, task), settings).actions) <= {
            "wait"
        }:
            lacking = "named controls" if settings.inputs == "controls" else "raw input"
            raise InputError(
                f"inputs is {settings.inputs}, but {game.name} offers no {lacking} in {task.id}."
            )
    return AgentKind(name, partial(ModelPlayer, endpoint, settings))
