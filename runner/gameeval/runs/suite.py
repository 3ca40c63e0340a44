"""The shape of a suite file: games × tasks × agents × episodes, and a seed."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, StrictStr

from gameeval.agents.settings import AgentSettings
from gameeval_games.files import check_format, read_toml, validate
from gameeval_games.manifest import Count
from gameeval_projections.errors import InputError
from gameeval_projections.models import Settings

SUITE_FORMAT = 1
_BUNDLED = Path(__file__).with_name("suites")
# Pasted text may hold line breaks and no-break spaces, which nobody could type after --agent.
Label = Annotated[str, Field(max_length=100), AfterValidator(lambda text: " ".join(text.split()))]


class SuiteGame(Settings):
    game: str
    tasks: Annotated[list[str], Field(min_length=1)] | None = None
    episodes: Count | None = None
    max_steps: Count | None = None


class SuiteAgent(AgentSettings):
    agent: str
    name: Label | None = None


def _shorthand(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


class Suite(Settings):
    format: Literal[1] = 1
    name: str = ""
    seed: StrictStr | StrictInt | None = None
    episodes: Count = 1
    max_steps: Count | None = None
    real_time: bool = False
    games: Annotated[list[Annotated[SuiteGame, _shorthand("game")]], Field(min_length=1)]
    agents: list[Annotated[SuiteAgent, _shorthand("agent")]] = []


def bundled_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.toml"))}


def find_suite(target: str | os.PathLike[str]) -> tuple[Suite, Path] | None:
    """The suite that `target` names, and its file. None if it is to be taken for a game."""
    path = (bundled_suites().get(target) if isinstance(target, str) else None) or Path(target).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (Path raises on a name that is too long)
        return None
    if not (data := read_toml(path)):
        raise InputError(f"{path} is empty. A suite lists `games`, and a game's manifest has an [oracle].")
    if "games" not in data and ("oracle" in data or not {"agents", "episodes", "seed", "game"} & data.keys()):
        return None
    check_format(data, SUITE_FORMAT, path)
    return validate(Suite, data, path), path
