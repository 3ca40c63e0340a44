"""The names that may be shown to anyone: those in a public report, and those in every report's links."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TypeVar

from gameeval._util.text import storable
from gameeval.report.masks import masked_name
from gameeval.results.collect import run_names
from gameeval.results.entries import Entry
from gameeval.store.folder import RunFolder
from gameeval.store.records import AgentRecord

_Key = TypeVar("_Key")
_COMMAND = "cmd:"
_PYTHON_CLASS = re.compile(r".*\.py:\w+", re.IGNORECASE | re.DOTALL)


class EpisodeKey(NamedTuple):
    """What a link calls an episode. It is the same in every report of its run, public or not."""

    run: str
    agent: str
    game: str
    task: str
    episode: int


class Names:
    """The public names of some runs and of their agents. Names that differed still differ."""

    def __init__(self, runs: Sequence[RunFolder]) -> None:
        self._seeds = [run.manifest.seed for run in runs if run.manifest.seed]
        named = dict(zip(run_names(runs), runs, strict=True))
        agents = {name: self._short_names(run) for name, run in named.items()}
        self._agents = _numbered({agent: short for own in agents.values() for agent, short in own.items()})
        self._runs = _numbered({name: self.masked(name) for name in named})
        # Numbered within a run, so that the report's other runs make no difference.
        self._agents_in_links = {name: _numbered(_storable(own)) for name, own in agents.items()}
        in_fixed_order = sorted(named, key=lambda name: named[name].path.resolve())
        self._runs_in_links = _numbered(
            _storable({name: self._stamped(named[name]) for name in in_fixed_order})
        )

    def masked(self, name: str) -> str:
        return masked_name(name, self._seeds)

    def run(self, name: str) -> str:
        """The public name of a run, by its name in `run_names`."""
        return self._runs[name]

    def agent(self, entry: Entry) -> str:
        name = self._agents[entry.own_name]
        return f"{name} ({self.run(entry.run)})" if entry.is_named_with_run else name

    def key(self, entry: Entry) -> EpisodeKey:
        agent = self._agents_in_links[entry.run][entry.own_name]
        return EpisodeKey(self._runs_in_links[entry.run], agent, entry.game, entry.task, entry.episode)

    def _short_names(self, run: RunFolder) -> dict[str, str]:
        records = {agent.name: agent for agent in run.manifest.agents}
        # The records come first, since they keep their order when a run is extended.
        names = [*records, *(batch.agent for batch in run.manifest.batches)]
        return {name: self.masked(_short_name(name, records.get(name))) for name in names}

    def _stamped(self, run: RunFolder) -> str:
        """A folder's name with the time at which its run began, since another run can take its place."""
        return f"{self.masked(run.path.resolve().name)}~{run.manifest.created:%Y%m%d-%H%M%S}"


def _short_name(name: str, record: AgentRecord | None) -> str:
    """An agent's name with no folder, and of a command only the program and its scripts."""
    if name.startswith(_COMMAND):
        scripts = {Path(file).name for file in record.files} if record else set()
        words = list(map(_file_name, _words(name.removeprefix(_COMMAND))))
        return _COMMAND + " ".join([*words[:1], *(word for word in words[1:] if word in scripts)])
    return _file_name(name) if _PYTHON_CLASS.fullmatch(name) else name


def _words(command: str) -> Iterable[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name  # It takes both kinds of slash.


def _storable(names: Mapping[str, str]) -> dict[str, str]:
    """The names without the bytes of a path that could not be decoded, which no address can hold."""
    return {key: storable(name) for key, name in names.items()}


def _numbered(names: Mapping[_Key, str]) -> dict[_Key, str]:
    """The names, with a number after each that came before. The first keeps its name as others are added."""
    counts: Counter[str] = Counter()
    taken, numbered = set(names.values()), {}
    for key, name in names.items():
        counts[name] += 1
        while counts[name] > 1 and f"{name} #{counts[name]}" in taken:
            counts[name] += 1
        numbered[key] = name if counts[name] == 1 else f"{name} #{counts[name]}"
    return numbered
