"""What a run will play: a game or a suite, with the user's flags laid over it, all checked."""

import difflib
import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from gameeval.agents import find_agent
from gameeval.agents.settings import AgentSettings
from gameeval.runs import hashes
from gameeval.runs.records import AgentRecord, Batch
from gameeval.runs.suite import Suite, SuiteAgent, SuiteGame, bundled_suites, find_suite
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_projections.errors import InputError

MAX_EPISODES = 1_000_000
Agent: TypeAlias = str | Callable[[], Any]


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent
    settings: AgentSettings
    reads_state: bool = False

    @property
    def can_kill_its_worker(self) -> bool:
        """The user's Python runs inside the worker, and may exit or crash in native code."""
        agent = self.agent
        return not isinstance(agent, str) or (
            not agent.startswith("cmd:") and bool(hashes.agent_programs(agent))
        )


@dataclass(frozen=True)
class Lineup:
    """The games and agents of a run, by name. Each worker is given it once."""

    games: dict[str, Game]
    entrants: dict[str, Entrant]


@dataclass(frozen=True)
class RunPlan:
    name: str
    lineup: Lineup
    batches: list[Batch]
    seed: str | None
    mode: Literal["paused", "real-time"]

    @property
    def tasks(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((batch.game, batch.task) for batch in self.batches))

    def describe_agents(self) -> list[AgentRecord]:
        return [self._describe(entrant) for entrant in self.lineup.entrants.values()]

    def _describe(self, entrant: Entrant) -> AgentRecord:
        agent, files = entrant.agent, {}
        if agent == "solver":
            games = self.lineup.games.items()
            files = {f"{name}/solver.py": hashes.hash_file(game.solver_path) for name, game in games}
        elif not isinstance(agent, str):
            files = {"(source)": hashes.hash_callable(agent)}
        elif programs := list(hashes.agent_programs(agent).values()):
            neighbours = [] if agent.startswith("cmd:") else hashes.imported_neighbours(programs[0])
            files = hashes.hash_files(programs[0].parent, [*programs, *neighbours])
        return AgentRecord(
            name=entrant.name,
            agent=agent if isinstance(agent, str) else entrant.name,
            settings=entrant.settings.model_dump(mode="json", exclude_defaults=True),
            files=files,
        )


def plan_run(
    target: str | os.PathLike[str],
    agents: Sequence[Agent] = (),
    *,
    tasks: Sequence[str] = (),
    episodes: int | None = None,
    seed: str | int | None = None,
    max_steps: int | None = None,
    real_time: bool = False,
    settings: AgentSettings | None = None,
) -> RunPlan:
    """Raises `InputError` for all that can be known to be wrong before a browser starts."""
    for name, count in ("episodes", episodes), ("max_steps", max_steps):
        if count is not None and (type(count) is not int or count < 1):
            raise InputError(f"{name} is {count!r}. It must be a whole number, 1 or more.")
    suite, file = find_suite(target) or (None, None)
    if suite and file:
        entries = [(it, _suite_game(it.game, file)) for it in suite.games]
    else:
        suite = Suite(games=[SuiteGame(game=os.fspath(target))])
        entries = [(suite.games[0], _lone_game(target))]
    games = _by_name(game for _, game in entries)
    entrants = _entrants(agents, suite, file, settings or AgentSettings(), games.values())
    batches = [
        Batch(
            agent=agent,
            game=game.name,
            task=task,
            episodes=episodes or entry.episodes or suite.episodes,
            max_steps=max_steps or entry.max_steps or suite.max_steps or game.task(task).max_steps,
            assisted=entrants[agent].reads_state or game.policy.has_assists,
        )
        for agent in entrants
        for entry, game, task in _chosen_tasks(entries, tasks)
    ]
    if (total := sum(batch.episodes for batch in batches)) > MAX_EPISODES:
        raise InputError(f"That is {total:,} episodes. The limit for one run is {MAX_EPISODES:,}.")
    return RunPlan(
        name=suite.name or (file.stem if file else entries[0][1].name),
        lineup=Lineup(games, entrants),
        batches=batches,
        seed=_checked_seed(suite.seed if seed is None else seed),
        mode="real-time" if real_time or suite.real_time else "paused",
    )


def _checked_seed(seed: str | int | None) -> str | None:
    if seed is not None and not (str(seed).strip() and str(seed).isprintable()):
        raise InputError("The seed is empty or unprintable. Leave it out to have a random one.")
    return None if seed is None else str(seed)


def _lone_game(target: str | os.PathLike[str]) -> Game:
    close = difflib.get_close_matches(str(target).lower(), [*bundled_suites(), *list_games()], 1)
    if close and close[0] in bundled_suites() and not os.path.lexists(target):
        raise InputError(f"{str(target)!r} is neither a game nor a suite. Did you mean {close[0]}?")
    return load_game(target)


def _beside(file: Path, path: str) -> Path:
    return file.parent / Path(path.replace("\\", "/")).expanduser()


def _suite_game(game: str, file: Path) -> Game:
    path = _beside(file, game)
    # A name that is neither is left for `load_game` to know, or to suggest another for.
    is_path = game not in list_games() and (
        os.path.lexists(path) or os.path.lexists(game) or bool(path.suffix)
    )
    try:
        return load_game(path.absolute() if is_path else game)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _by_name(games: Iterable[Game]) -> dict[str, Game]:
    named: dict[str, Game] = {}
    for game in games:
        if not (first := named.setdefault(game.name, game)).path.samefile(game.path):
            raise InputError(f"{first.path} and {game.path} are both named {game.name}. Rename one.")
    return named


def _chosen_tasks(
    entries: list[tuple[SuiteGame, Game]], wanted: Sequence[str]
) -> list[tuple[SuiteGame, Game, str]]:
    listed: dict[tuple[str, str], tuple[SuiteGame, Game, str]] = {}
    for entry, game in entries:
        for task in entry.tasks or [task.id for task in game.manifest.tasks]:
            if (game.name, game.task(task).id) in listed:
                raise InputError(f"The suite lists the task {task} of {game.name} twice.")
            listed[game.name, task] = entry, game, task
    known = list(dict.fromkeys(task for _, task in listed))
    if unknown := [task for task in wanted if task not in known]:
        owner = entries[0][1].name if len(entries) == 1 else "The suite"
        raise InputError(f"{owner} has no task {unknown[0]!r}. It has: {', '.join(known[:20])}.")
    return [it for (_, task), it in listed.items() if not wanted or task in wanted]


def _entrants(
    agents: Sequence[Agent], suite: Suite, file: Path | None, flags: AgentSettings, games: Iterable[Game]
) -> dict[str, Entrant]:
    listed = {it.name or it.agent: _suite_entrant(it, file, flags) for it in suite.agents if file}
    if len(listed) < len(suite.agents):
        raise InputError(f"{file}: two agents have the same name. Give each a `name`.")
    chosen = [(listed.get(it) if isinstance(it, str) else None) or Entrant("", it, flags) for it in agents]
    entrants: dict[str, Entrant] = {}
    for entrant in chosen or listed.values():
        kinds = [find_agent(entrant.agent, game, entrant.settings) for game in games]
        # An argument that is not valid Unicode could not be stored.
        name = (entrant.name or kinds[0].name).encode(errors="backslashreplace").decode()
        if name in entrants:
            raise InputError(f"The agent {name} is given twice.")
        entrants[name] = Entrant(name, entrant.agent, entrant.settings, kinds[0].reads_state)
    if not entrants:
        raise InputError(
            "Give an --agent: random, noop, solver, FILE.py:Class, cmd:COMMAND or llm:PROVIDER:MODEL."
        )
    return entrants


def _suite_entrant(entry: SuiteAgent, file: Path, flags: AgentSettings) -> Entrant:
    own = entry.model_dump(exclude_unset=True, exclude={"agent", "name"})
    settings = AgentSettings.model_validate(own | flags.model_dump(exclude_unset=True))
    return Entrant(entry.name or entry.agent, _anchored(entry.agent, file.absolute()), settings)


def _anchored(agent: str, file: Path) -> str:
    """A suite's agent, with its files found from the suite's folder."""
    if agent.startswith("cmd:"):
        try:
            words = shlex.split(agent.removeprefix("cmd:"))
        except ValueError:
            return agent
        # A bare first word is a program on PATH.
        paths = [file.parent / it if place or "/" in it else None for place, it in enumerate(words)]
        found = [
            str(path) if path and os.path.lexists(path) and not path.is_dir() else it
            for path, it in zip(paths, words, strict=True)
        ]
        return f"cmd:{shlex.join(found)}"
    path, _, name = agent.rpartition(":")
    return f"{_beside(file, path)}:{name}" if path.lower().endswith(".py") else agent
