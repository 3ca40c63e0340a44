"""Finds the agent that a user names."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from gameeval.agents.builtin import Noop, Random, Solving
from gameeval.agents.command import CommandPlayer, command_line
from gameeval.agents.computer_use.player import TranslatingPlayer
from gameeval.agents.llm import model_agent
from gameeval.agents.loading import load_class
from gameeval.agents.player import AgentKind, Player
from gameeval.agents.python import PythonPlayer
from gameeval.agents.settings import AgentSettings
from gameeval_games.catalogue import Game
from gameeval_projections.errors import InputError


def find_agent(
    agent: str | Callable[[], Any], game: Game, settings: AgentSettings | None = None
) -> AgentKind:
    """`agent` is a name, or a class or function that makes one agent. Raises `InputError` if it is wrong."""
    settings = settings or AgentSettings()
    if not isinstance(agent, str):
        return _python_agent(_name_of(agent), agent, settings)
    if agent in ("noop", "random"):
        return AgentKind(agent, Noop if agent == "noop" else Random, needs_screenshots=False)
    if agent == "solver":
        if not game.solver_path.is_file():
            raise InputError(
                f"{game.name} has no solver. It would be the class Solver in {game.solver_path}."
            )
        solver = load_class(game.solver_path, "Solver")
        return AgentKind(agent, partial(Solving, solver), reads_state=True, needs_screenshots=False)
    if agent.startswith("cmd:"):
        arguments = command_line(agent.removeprefix("cmd:"))
        return _users_agent(agent, partial(CommandPlayer, arguments, settings.agent_timeout), settings)
    if agent.startswith("llm:"):
        return model_agent(agent, game, settings)
    file, _, class_name = agent.rpartition(":")
    if file.lower().endswith(".py"):
        return _python_agent(agent, load_class(Path(file).expanduser(), class_name), settings)
    raise InputError(
        f"{agent!r} is not random, noop, solver, FILE.py:Class, cmd:COMMAND or llm:PROVIDER:MODEL."
    )


def _python_agent(name: str, factory: Callable[[], Any], settings: AgentSettings) -> AgentKind:
    try:
        inspect.signature(factory).bind()
    except TypeError as error:
        raise InputError(f"{name} must be callable with no arguments: {error}.") from None
    except ValueError:
        pass  # An extension type may have no signature.
    return _users_agent(name, partial(PythonPlayer, factory, settings.agent_timeout), settings)


def _users_agent(name: str, make: Callable[[], Player], settings: AgentSettings) -> AgentKind:
    """Its player gets no seat, and so nothing but the gate's messages."""
    if settings.action_format == "gameeval":
        return AgentKind(name, lambda _: make())
    return AgentKind(name, lambda seat: TranslatingPlayer(make(), settings.action_format, seat))


def _name_of(factory: object) -> str:
    if not callable(factory):
        raise InputError(
            f"Each episode needs an agent of its own: give the class {type(factory).__name__}, "
            "or a function that makes one, and not an instance."
        )
    if isinstance(factory, type) and not callable(getattr(factory, "act", None)):
        raise InputError(f"{factory.__name__} has no method act.")
    return getattr(factory.func if isinstance(factory, partial) else factory, "__name__", "agent")
