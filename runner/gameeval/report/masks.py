"""Takes seeds and the machine's paths out of text that people and agents wrote."""

import re
from collections.abc import Collection, Iterable

from gameeval_projections.models import Json

# A shorter seed, such as the 4 in a model's name, can be guessed anyway.
_SHORTEST_SEED_IN_NAME = 4
# In a sentence, a mask would tell a seed that is an ordinary word.
_SHORTEST_SEED_IN_PROSE = 12
_ROOT = r"(?:file://|(?<![\w./\\<])(?:[A-Za-z]:|~\w*|\.\.?)?)[/\\]"
# A name holds one path at most, so its folders may have any names.
_FOLDERS_IN_NAME = re.compile(rf"{_ROOT}(?![\s/])(?:.*[/\\])?")
_FOLDERS_IN_PROSE = re.compile(rf"{_ROOT}(?:[\w.@+~-]+(?: [\w.@+~-]+)?[/\\]+)+")


def masked_name(name: str, seeds: Iterable[str]) -> str:
    """A name without its folders and seeds. People name a run or a checkpoint after its seed."""
    return _FOLDERS_IN_NAME.sub("", _without_seeds(name, seeds, _SHORTEST_SEED_IN_NAME))


def masked_words(value: Json, seeds: Collection[str]) -> Json:
    """What an agent or its harness wrote, without the folders and seeds in any of its text."""
    if isinstance(value, str):
        return _FOLDERS_IN_PROSE.sub("…/", _without_seeds(value, seeds, _SHORTEST_SEED_IN_PROSE))
    if isinstance(value, list):
        return [masked_words(item, seeds) for item in value]
    if isinstance(value, dict):
        return {masked_words(key, seeds): masked_words(item, seeds) for key, item in value.items()}
    return value


def _without_seeds(text: str, seeds: Iterable[str], shortest: int) -> str:
    masked = sorted((seed for seed in seeds if len(seed) >= shortest), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, masked)), "<seed>", text, flags=re.IGNORECASE) if masked else text
