"""One agent of a run: its name, its kind and its settings, and how a run records it."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from gameeval._util.hashing import hash_file, named_from
from gameeval.agents.kinds import AgentSpec
from gameeval.agents.loading import split_function
from gameeval.agents.neighbours import imported_neighbours
from gameeval.agents.player import AgentDescription, MissingKey
from gameeval.agents.sandbox.spec import sandboxed
from gameeval.agents.settings import AgentSettings
from gameeval.store.records import AgentRecord
from gameeval_games.catalogue import Game
from gameeval_games.files import validate
from gameeval_projections.models import Json

_NESTED = "model_settings"


@dataclass(frozen=True)
class RunAgent:
    """One agent of a run. `name` labels its results."""

    name: str
    spec: AgentSpec
    settings: AgentSettings
    description: AgentDescription = field(default_factory=AgentDescription)

    @property
    def agent(self) -> str:
        """The agent as `--agent` takes it."""
        return self.spec.text

    def confined(self, games: Collection[Game], secret: Collection[Path]) -> Self:
        """The agent in a sandbox that hides the games and these paths, if its settings ask for one."""
        if not self.settings.sandbox:
            return self
        spec, warnings = sandboxed(self.spec, self.settings, games, secret)
        return replace(self, spec=spec, description=AgentDescription(warnings=warnings))

    def checked(self, games: Collection[Game], needs_keys: bool) -> Self:
        """The agent with its description, once it has loaded for every game. Raises `InputError`."""
        spec = self.spec.checked()
        try:
            for game in games:
                spec.load(game, self.settings)
        except MissingKey as error:
            if needs_keys:
                raise
            return replace(self, description=AgentDescription(warnings=[str(error)]))
        model = spec.as_model(self.settings)
        return replace(self, spec=spec, description=model.describe(games) if model else self.description)

    def with_scaffold(self, version: int) -> Self:
        """The agent with that version of the scaffold, if it is a model and the user chose none."""
        if not self.description.scaffold or "scaffold" in self.settings.model_fields_set:
            return self
        given = self.settings.model_dump(exclude_unset=True) | {"scaffold": version}
        settings = validate(AgentSettings, given, f"{self.name} began with scaffold {version}")
        description = replace(self.description, scaffold=self.description.scaffold | {"version": version})
        return replace(self, settings=settings, description=description)

    def record(self, games: Collection[Game]) -> AgentRecord:
        settings = self.settings.model_dump(mode="json", exclude_defaults=True, exclude={"scaffold"})
        unapplied = {
            name: it for name, it in flat_settings(settings).items() if name in self.description.unapplied
        }
        for name in unapplied:
            del (settings if name in settings else settings[_NESTED])[name.removeprefix(f"{_NESTED}.")]
        parser = {name: hash_file(file) for name, file in self._parser_sources().items()}
        return AgentRecord(
            name=self.name,
            agent=self.spec.text,
            settings=settings,
            files=self.spec.file_hashes(games) | parser,
            scaffold=self.description.scaffold,
            unapplied=unapplied,
        )

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        """The files whose hashes `record` has."""
        return self.spec.sources(games) | self._parser_sources()

    def programs(self) -> dict[str, Path]:
        """The user's own programs, by the words that name them."""
        return self.spec.programs() | self._parser_files()

    def moved(self, paths: dict[str, str]) -> Self:
        """The same agent, with new paths for the words in `programs`."""
        settings = self.settings
        for word in self._parser_files():
            parser = paths[word] + (settings.parser or "").removeprefix(word)
            settings = settings.model_copy(update={"parser": parser})
        return replace(self, spec=self.spec.moved(paths), settings=settings)

    def _parser_sources(self) -> dict[str, Path]:
        for file in self._parser_files().values():
            return named_from(file.parent, [file, *imported_neighbours(file)])
        return {}

    def _parser_files(self) -> dict[str, Path]:
        if not (self.settings.parser and self.description.scaffold):
            return {}
        word, _ = split_function(self.settings.parser)
        return {word: Path(word).expanduser().resolve()}


def flat_settings(settings: dict[str, Json]) -> dict[str, Json]:
    """Recorded settings, with each of `model_settings` as model_settings.NAME."""
    nested = {f"{_NESTED}.{name}": value for name, value in settings.get(_NESTED, {}).items()}
    return {name: value for name, value in settings.items() if name != _NESTED} | nested
