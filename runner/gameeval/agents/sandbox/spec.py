"""An agent in a sandbox: what it may see, and the players that run it there."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gameeval.agents.kinds import AgentSpec, ProgramSpec, PythonFileSpec, PythonObjectSpec, users_player
from gameeval.agents.player import AgentContext, Player, PlayerFactory
from gameeval.agents.program.player import ProgramPlayer
from gameeval.agents.sandbox import python_host
from gameeval.agents.sandbox.bubblewrap import SYSTEM, Sandbox
from gameeval.agents.sandbox.hidden import installed_games, known_secrets, secrets_within
from gameeval.agents.sandbox.interpreters import is_too_wide, program_files, python_files
from gameeval.agents.settings import AgentSettings
from gameeval_games.catalogue import Game
from gameeval_projections.errors import AgentError, EnvError, InputError
from gameeval_projections.messages import AgentEnd, AgentStep
from gameeval_projections.trace import Separation


class _HostedClassPlayer(ProgramPlayer):
    """The player of a class that `python_host` runs."""

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(python_host.LAST_STEP)
        self._last_sent = None
        await super().end(last, end)

    def _exit_error(self, code: int | None) -> AgentError | EnvError:
        if code == python_host.SERVICE_DOWN:
            return EnvError(f"The agent reported that a service is down.{self._output.stderr_ending}")
        return super()._exit_error(code)


@dataclass(frozen=True)
class SandboxedSpec(AgentSpec):
    """A program or a Python file, of which nothing is ever run or imported outside the sandbox."""

    inner: ProgramSpec | PythonFileSpec
    sandbox: Sandbox
    # Whether the user has granted it a path that would be hidden.
    sees_secrets: bool
    is_command, is_sandboxed = True, True

    @property
    def separation(self) -> Separation:
        return "same-user" if self.sees_secrets else "sandbox"

    @property
    def words(self) -> list[str]:
        if isinstance(self.inner, ProgramSpec):
            return self.inner.words
        [file] = self.programs().values()
        return [sys.executable, "-P", "-m", python_host.__name__, str(file), self.inner.class_name]

    def factory(self, game: Game, settings: AgentSettings) -> PlayerFactory:
        kind = ProgramPlayer if isinstance(self.inner, ProgramSpec) else _HostedClassPlayer

        def make(_: AgentContext) -> Player:
            return kind(self.sandbox.command(self.words), settings.agent_timeout, self.sandbox.environment())

        return users_player(make, settings)

    def programs(self) -> dict[str, Path]:
        return self.inner.programs()

    def sources(self, games: Collection[Game]) -> dict[str, Path]:
        return self.inner.sources(games)


def sandboxed(
    spec: AgentSpec, settings: AgentSettings, games: Collection[Game], secret: Collection[Path]
) -> tuple[AgentSpec, list[str]]:
    """The agent in a sandbox, and what to warn the user of. Raises `InputError` if it cannot start there.

    Built-in agents and models run none of the agent's code, and stay as they are.
    """
    if isinstance(spec, PythonObjectSpec):
        raise InputError(f"{spec.text} exists only in this process. Give a sandbox its FILE.py:Class.")
    if not isinstance(spec, ProgramSpec | PythonFileSpec):
        return spec, []
    if isinstance(spec, ProgramSpec):
        spec.check_program()
    hidden, granted = known_secrets(games, secret), _granted(settings)
    own, warnings = _own_files(spec, hidden, granted)
    interpreter = python_files() if isinstance(spec, PythonFileSpec) else _interpreter(spec)
    # An installation that lies among a game's files is shown, but not one that is them.
    interpreter = [path for path in interpreter if path.resolve() not in hidden]
    hidden |= installed_games([*SYSTEM, *interpreter])
    # A project in /usr/src, as in many containers, comes with the system.
    if any(parent in SYSTEM for parent in Path.cwd().parents) and len(Path.cwd().parts) > 3:
        hidden |= set(secrets_within(Path.cwd(), hidden))
    for folder in filter(Path.is_dir, granted):
        hidden |= set(secrets_within(folder, hidden))
    revealed = [path for path in granted if _is_within(path, hidden)]
    warnings += [f"{path} would be hidden, so its separation is same-user." for path in revealed]
    visible = tuple(dict.fromkeys([*interpreter, *own, *granted]))
    sandbox = Sandbox(visible, frozenset(hidden), Path.cwd(), settings.sandbox_env, settings.sandbox_network)
    confined = SandboxedSpec(spec.text, spec, sandbox, bool(revealed))
    _check_starts(confined, settings.agent_timeout)
    return confined, warnings


def _granted(settings: AgentSettings) -> list[Path]:
    paths = [Path(os.path.abspath(Path(path).expanduser())) for path in settings.sandbox_paths]  # noqa: PTH100
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path raises on a name that is too long)
            raise InputError(f"The sandbox is granted {path}, which does not exist.")
        if Path("/proc").is_relative_to(path.resolve()) or path.resolve().is_relative_to("/proc"):
            raise InputError(f"The sandbox cannot be granted {path}, which shows other processes.")
    for name in settings.sandbox_env:
        if name not in os.environ:
            raise InputError(f"The sandbox is granted the variable {name!r}, which is not set.")
    return paths


def _interpreter(spec: ProgramSpec) -> list[Path]:
    files = list(program_files(spec.words[0]))
    # In a development install, gameeval's packages lie outside its environment.
    return [*files, *python_files()] if set(files) & set(program_files(sys.executable)) else files


def _own_files(
    spec: ProgramSpec | PythonFileSpec, hidden: set[Path], granted: list[Path]
) -> tuple[list[Path], list[str]]:
    """The agent's folders and the files that its command names. What they hold of secrets joins `hidden`."""
    words = spec.words[1:] if isinstance(spec, ProgramSpec) else []
    named = [Path(os.path.abspath(word)) for word in words if os.path.isfile(word)]  # noqa: PTH100, PTH113
    programs = list(spec.programs().values())
    own = [*programs, *(file for file in named if file.resolve() in programs or not _is_within(file, hidden))]
    warnings = []
    for file in programs:
        if file in hidden:
            raise InputError(f"{file} is one of the files that the sandbox hides.")
        folder = file.parent
        found = set() if is_too_wide(folder) else set(secrets_within(folder, hidden))
        if not (is_too_wide(folder) or _is_within(folder, hidden | found)):
            hidden |= found
            own.append(folder)
        elif not _is_within(folder, {path.resolve() for path in granted}):
            reason = "holds too much else" if is_too_wide(folder) else "holds a game or a run"
            warnings.append(f"{folder} {reason}, so the sandbox shows only {file.name} of it.")
    return own, warnings


def _is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(map(path.resolve().is_relative_to, folders))


def _check_starts(spec: SandboxedSpec, seconds: float) -> None:
    """Raise `InputError` for what would otherwise be blamed on the agent in every episode."""
    if fault := spec.sandbox.try_out(["true"]):
        raise InputError(f"bubblewrap cannot make a sandbox here. It needs user namespaces. {fault}")
    if isinstance(spec.inner, ProgramSpec):
        fault = spec.sandbox.try_out(["sh", "-c", 'test -x "$(command -v "$0")"', spec.words[0]])
        fault = fault and f"{spec.words[0]} is not there."
    else:
        fault = spec.sandbox.try_out([*spec.words, "--check"], max(seconds, 30))
    if fault:
        raise InputError(f"{spec.text} cannot start in the sandbox: {fault} --sandbox-path grants a folder.")
