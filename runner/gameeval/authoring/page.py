"""Asks the sealed page about itself, with the scripts in js/."""

from functools import cache
from pathlib import Path

from gameeval.engine.episode import Episode
from gameeval_projections.models import Json


@cache
def script(name: str) -> str:
    """The expression in a file of js/."""
    return (Path(__file__).with_name("js") / name).read_text(encoding="utf-8").rstrip().removesuffix(";")


async def evaluate(episode: Episode, name: str) -> Json:
    return await episode.world.call("evaluate", script(name))
