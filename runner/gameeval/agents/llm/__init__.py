"""Agents that are a vision model behind an API."""

from functools import partial

from gameeval._util.errors import needing
from gameeval.agents.llm.prompts import offered
from gameeval.agents.player import PlayerFactory
from gameeval.agents.settings import AgentSettings
from gameeval.agents.tool_schema import expected_start
from gameeval_games.catalogue import Game
from gameeval_projections.errors import InputError


def model_player(name: str, provider: str, model: str, game: Game, settings: AgentSettings) -> PlayerFactory:
    """What makes a model's player. Raises `InputError` for all that is wrong before the server is asked."""
    with needing("llm", "An llm: agent"):
        from gameeval.agents.llm.player import ModelPlayer
        from gameeval.agents.llm.providers import find_endpoint

        endpoint = find_endpoint(name, provider, model, settings)
    for task in game.tasks:
        actions = offered(expected_start(game, task), settings).actions
        if settings.inputs != "all" and set(actions) <= {"wait"}:
            lacking = "named controls" if settings.inputs == "controls" else "raw input"
            fault = f"{game.name} offers no {lacking} in {task.id}"
            raise InputError(f"inputs is {settings.inputs}, but {fault}.")
    return partial(ModelPlayer, endpoint, settings)
