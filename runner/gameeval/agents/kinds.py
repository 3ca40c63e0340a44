"""The kinds of agent that `--agent` takes. A new kind is a subclass of `AgentSpec`, listed in `KINDS`."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from gameeval._util.errors import needing
from gameeval._util.hashing import hash_callable, hash_file, named_from
from gameeval.agents.builtin import NoopPlayer, RandomPlayer, SolverPlayer
from gameeval.agents.computer_use.player import TranslatingPlayer
from gameeval.agents.loading import check_no_arguments, load_class
from gameeval.agents.neighbours import modules_run_by, neighbours_named
from gameeval.agents.player import LoadedAgent, PlayerFactory
from gameeval.agents.program.player import ProgramPlayer
from gameeval.agents.python.players import HostedClass, HostedPlayer, LocalPlayer
from gameeval.agents.python.process import try_import
from gameeval.agents.settings import AgentSettings
from gameeval_games.catalogue import Game
from gameeval_games.files import beside
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Separation

if TYPE_CHECKING:
    from gameeval.agents.llm.agent import ModelAgent

Agent: TypeAlias = str | Callable[[], Any]
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl", ".lua", ".r", ".jl", ".jar"}


@dataclass(frozen=True)
class AgentSpec:
    """An agent as the user named it, and all that a run needs to know of its kind. It can be pickled."""

    text: str
    # How it is written, for help and errors.
    usage: ClassVar[str]
    # A baseline sets the scale of the scores. An agent that reads the state is `assisted`.
    is_baseline: ClassVar[bool] = False
    reads_state: ClassVar[bool] = False
    needs_screenshots: ClassVar[bool] = True
    # Whether another process can play it.
    is_portable: ClassVar[bool] = True
    # Whether a process is started with `text` as its arguments, which every user of the machine can read.
    is_command: ClassVar[bool] = False
    is_sandboxed: ClassVar[bool] = False
    # Whether a worker loads it once, and not once for each game.
    serves_every_game: ClassVar[bool] = False

    @property
    def separation(self) -> Separation:
        """What stands between it and the hidden state."""
        return "in-process"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The agent, if `text` names one of this kind."""
        return cls(text) if text == cls.usage else None

    def checked(self) -> "AgentSpec":
        """The agent, after any check that is too slow for each `load`. Raises `InputError`."""
        return self

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        """What makes each episode's player. Raises `InputError` for all that can be known to be wrong."""
        raise NotImplementedError

    def load(self, game: Game, settings: AgentSettings) -> LoadedAgent:
        return LoadedAgent(self.factory(game, settings), self.reads_state)

    def as_model(self, settings: AgentSettings) -> "ModelAgent | None":
        """The agent as a model, if it is one."""
        return None

    def programs(self) -> dict[str, Path]:
        """The user's own programs, by the words that name them. Other files that it names may be logs."""
        return {}

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        """Its source files, by the names under which a run records them."""
        programs = list(self.programs().values())
        modules = [module for file in programs if file.suffix == ".py" for module in neighbours_named(file)]
        return named_from(programs[0].parent, [*programs, *modules]) if programs else {}

    def file_hashes(self, games: Collection[Game]) -> dict[str, str]:
        """The hashes by which a resumed run tells that the agent has changed."""
        return {name: hash_file(file) for name, file in self.sources(games).items()}

    def from_suite(self, suite: Path) -> "AgentSpec":
        """The same agent, with its files found from the suite's folder."""
        return self

    def moved(self, paths: dict[str, str]) -> "AgentSpec":
        """The same agent, with new paths for the words in `programs`."""
        return self


class RandomSpec(AgentSpec):
    usage, is_baseline, needs_screenshots = "random", True, False

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        return RandomPlayer


class NoopSpec(AgentSpec):
    usage, is_baseline, needs_screenshots = "noop", True, False

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        return lambda _: NoopPlayer()


class SolverSpec(AgentSpec):
    usage, is_baseline, needs_screenshots, reads_state = "solver", True, False, True

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        if not (path := game.solver_path).is_file():
            raise InputError(f"{game.name} has no solver. It would be the class Solver in {path}.")
        return partial(SolverPlayer, "solver", load_class(path, "Solver"))

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        return {f"{game.name}/solver.py": game.solver_path for game in games}


class FairSpec(SolverSpec):
    """A game's fair player, which gets no unrevealed secret. Where there are none, the solver serves."""

    usage = "fair"

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        if (path := game.fair_path).is_file():
            return partial(SolverPlayer, "fair player", load_class(path, "FairPlayer"))
        if game.policy.secrets or not game.solver_path.is_file():
            raise InputError(f"{game.name} has no fair player. It would be the class FairPlayer in {path}.")
        return super().factory(game, settings)

    def load(self, game: Game, settings: AgentSettings) -> LoadedAgent:
        return super().load(game, settings)._replace(is_fair=True)

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        return super().sources(games) | {f"{game.name}/fair.py": game.fair_path for game in games}


@dataclass(frozen=True)
class PythonFileSpec(AgentSpec):
    """A class in a file. Only a process of its own imports it, so that it can hold up nothing else."""

    file: str
    class_name: str
    # Those beside it that its import loaded. `checked` finds them.
    modules: tuple[Path, ...] = ()
    usage, serves_every_game = "FILE.py:Class", True

    @classmethod
    def parse(cls, text: str) -> Self | None:
        file, _, class_name = text.rpartition(":")
        return cls(text, file, class_name) if file.lower().endswith(".py") else None

    def checked(self) -> AgentSpec:
        file = Path(self.file).expanduser()
        if os.name != "posix":
            return PythonObjectSpec(self.text, load_class(file, self.class_name))
        return replace(self, modules=tuple(try_import(file, self.class_name)))

    def load(self, game: Game, settings: AgentSettings) -> LoadedAgent:
        hosted, seconds = HostedClass(self.programs()[self.file], self.class_name), settings.agent_timeout
        make = users_player(lambda context: HostedPlayer(hosted, seconds, context.is_last_try), settings)
        return LoadedAgent(make, self.reads_state, close=hosted.close)

    def programs(self) -> dict[str, Path]:
        return {self.file: Path(self.file).expanduser().resolve()}

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        return super().sources(games) | named_from(self.programs()[self.file].parent, self.modules)

    def from_suite(self, suite: Path) -> AgentSpec:
        return self.moved({self.file: str(beside(suite, self.file))})

    def moved(self, paths: dict[str, str]) -> AgentSpec:
        return PythonFileSpec(f"{paths[self.file]}:{self.class_name}", paths[self.file], self.class_name)


@dataclass(frozen=True)
class PythonObjectSpec(AgentSpec):
    """A class, or a function that makes an agent, given to `gameeval.run`. It may exist nowhere but here."""

    make: Callable[[], Any]
    is_portable = False

    @classmethod
    def of(cls, make: Callable[[], Any]) -> Self:
        if not callable(make):
            raise InputError(
                f"Each episode needs an agent of its own: give the class {type(make).__name__}, "
                "or a function that makes one, and not an instance."
            )
        if isinstance(make, type) and not callable(getattr(make, "act", None)):
            raise InputError(f"{make.__name__} has no method act.")
        return cls(getattr(make.func if isinstance(make, partial) else make, "__name__", "agent"), make)

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        check_no_arguments(self.text, self.make)
        return users_player(lambda _: LocalPlayer(self.make, settings.agent_timeout), settings)

    def file_hashes(self, games: Collection[Game]) -> dict[str, str]:
        return {"(source)": hash_callable(self.make)}


@dataclass(frozen=True)
class ProgramSpec(AgentSpec):
    words: list[str]
    usage, is_command = "cmd:COMMAND", True

    @property
    def separation(self) -> Separation:
        return "same-user"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        try:
            return cls(text, shlex.split(text.removeprefix("cmd:"))) if text.startswith("cmd:") else None
        except ValueError as error:
            raise InputError(f"The agent's command cannot be read: {error}.") from None

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        self.check_program()
        return users_player(lambda _: ProgramPlayer(self.words, settings.agent_timeout), settings)

    def check_program(self) -> None:
        """Raise `InputError` unless the command can be started."""
        if os.name != "posix":
            raise InputError("A cmd: agent needs Linux or macOS. Use WSL, or a Python agent.")
        if not self.words or "\0" in self.text or not shutil.which(self.words[0]):
            command = self.text.removeprefix("cmd:")
            fault = "does not start with a program that can be run"
            raise InputError(f"The agent's command {command!r} {fault}.")

    def programs(self) -> dict[str, Path]:
        files = filter(os.path.lexists, self.words)
        words = [word for word in files if Path(word).suffix.lower() in _SCRIPTS]
        is_installed = self.words[0] == sys.executable or shutil.which(Path(self.words[0]).name)
        if not words and not is_installed:
            words = self.words[:1]
        return {word: Path(word).resolve() for word in words}

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        named = [name for flag, name in pairwise(self.words) if flag == "-m"]
        modules = [module for name in named for module in modules_run_by(Path.cwd(), name)]
        return named_from(Path.cwd(), modules) | super().sources(games)

    def from_suite(self, suite: Path) -> AgentSpec:
        words = list(self.words)
        for place, word in enumerate(words):
            # A bare first word is a program on PATH.
            if (place or "/" in word) and os.path.lexists(path := suite.parent / word) and not path.is_dir():
                words[place] = str(path)
        return ProgramSpec(f"cmd:{shlex.join(words)}", words)

    def moved(self, paths: dict[str, str]) -> AgentSpec:
        words = [paths.get(word, word) for word in self.words]
        return ProgramSpec(f"cmd:{shlex.join(words)}", words)


@dataclass(frozen=True)
class ModelSpec(AgentSpec):
    provider: str
    model: str
    usage = "llm:PROVIDER:MODEL"

    @property
    def separation(self) -> Separation:
        return "remote"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        provider, _, model = text.removeprefix("llm:").partition(":")
        return cls(text, provider, model) if text.startswith("llm:") else None

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        return self.as_model(settings).factory(game)

    def as_model(self, settings: AgentSettings) -> "ModelAgent":
        with needing("llm", "An llm: agent"):
            from gameeval.agents.llm.agent import ModelAgent

        return ModelAgent(self.provider, self.model, settings)


# The first that takes a text has it, so a kind with a prefix comes before the file's.
KINDS: list[type[AgentSpec]] = [
    RandomSpec,
    NoopSpec,
    SolverSpec,
    FairSpec,
    ProgramSpec,
    ModelSpec,
    PythonFileSpec,
]
USAGE = f"{', '.join(kind.usage for kind in KINDS[:-1])} or {KINDS[-1].usage}"
BASELINES = [kind.usage for kind in KINDS if kind.is_baseline]


def parse_agent(agent: Agent) -> AgentSpec:
    """The agent that a text names, or that a class or function makes. Raises `InputError`."""
    if not isinstance(agent, str):
        return PythonObjectSpec.of(agent)
    for kind in KINDS:
        if spec := kind.parse(agent):
            return spec
    raise InputError(f"{agent!r} is not {USAGE}.")


def find_agent(agent: Agent, game: Game, settings: AgentSettings | None = None) -> LoadedAgent:
    """An agent that is parsed, and ready to play `game`."""
    return parse_agent(agent).checked().load(game, settings or AgentSettings())


def users_player(make: PlayerFactory, settings: AgentSettings) -> PlayerFactory:
    """A factory of players for the user's code, whose answers are in the settings' `action_format`."""
    if settings.action_format == "gameeval":
        return make
    return lambda context: TranslatingPlayer(make(context), settings.action_format, context)
