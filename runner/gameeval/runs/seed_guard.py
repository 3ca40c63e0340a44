"""Keeps the run's seed out of what an agent's program inherits."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from gameeval.runs.plan import RunInputs
from gameeval_projections.errors import InputError

# A shorter seed can be guessed, and may equal some other setting by chance.
_SHORTEST_SECRET = 6


@contextmanager
def seed_withheld(seed: str, inputs: RunInputs) -> Iterator[None]:
    """A block in which no variable holds the seed, as after `--seed $SEED`, or the command, as under sudo."""
    escaped, is_secret = re.escape(seed), len(seed) >= _SHORTEST_SECRET
    for command in (agent.spec.text for agent in inputs.agents.values() if agent.spec.is_command):
        if is_secret and re.search(rf"[\s='\"]{escaped}(?![^\s'\"])", command):
            raise InputError("The agent's command holds the run's seed, which would give away every level.")
    flag = re.compile(rf"gameeval.*--seed[\s='\"]+{escaped}(?![^\s'\"])", re.DOTALL)
    variables = os.environ.items()
    held = {name: text for name, text in variables if (is_secret and text == seed) or flag.search(text)}
    for name in held:
        del os.environ[name]
    try:
        yield
    finally:
        os.environ.update(held)
