"""Keeps two versions of an agent out of one run."""

from pathlib import Path

from gameeval._util.hashing import hash_file
from gameeval.runs.plan import RunInputs
from gameeval_projections.errors import InputError


class SourceGuard:
    """The agents' source files, as they are when a run begins."""

    def __init__(self, inputs: RunInputs) -> None:
        self._files = {name: agent.sources(inputs.games.values()) for name, agent in inputs.agents.items()}
        for name, agent in inputs.agents.items():
            # As they are written too, since a link may be turned to another file.
            self._files[name] |= {word: Path(word).expanduser().absolute() for word in agent.programs()}
        self._hashes = {file: hash_file(file) for files in self._files.values() for file in files.values()}

    def check(self, agent: str) -> None:
        """Raise `InputError` if one of the agent's files has changed."""
        for name, file in self._files[agent].items():
            if hash_file(file) != self._hashes[file]:
                raise InputError(
                    f"The file {name} of the agent {agent} changed during the run. Put it back to resume."
                )
