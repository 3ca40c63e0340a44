"""What a run will play: a game or a suite, with the user's flags laid over it, all checked."""

import difflib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gameeval._util.errors import check_count
from gameeval._util.text import readable
from gameeval.agents.kinds import USAGE, Agent, parse_agent
from gameeval.agents.loading import split_function
from gameeval.agents.settings import AgentSettings
from gameeval.runs.run_agent import RunAgent
from gameeval.runs.suite import Suite, SuiteGame, bundled_suites, find_suite
from gameeval.store.records import AgentRecord, Batch
from gameeval_games.catalogue import Game, load_game, pack_games
from gameeval_games.catalogue import list_games as list_games
from gameeval_games.files import beside, validate
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Mode

MAX_EPISODES = 1_000_000


@dataclass(frozen=True)
class RunInputs:
    """The games and agents of a run, by name. Each worker is given them once."""

    games: dict[str, Game]
    agents: dict[str, RunAgent]


@dataclass(frozen=True)
class RunPlan:
    """All that a run will play."""

    name: str
    inputs: RunInputs
    batches: list[Batch]
    seed: str | None
    mode: Mode
    training: bool = False
    is_bundled_suite: bool = False
    notes: tuple[str, ...] = ()

    @property
    def tasks(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((batch.game, batch.task) for batch in self.batches))

    def describe_agents(self) -> list[AgentRecord]:
        return [agent.record(self.inputs.games.values()) for agent in self.inputs.agents.values()]

    @property
    def warnings(self) -> list[str]:
        agents = self.inputs.agents.items()
        return [
            *self.notes,
            *(f"{name}: {it}" for name, agent in agents for it in agent.description.warnings),
        ]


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
    needs_keys: bool = True,
    out: str | os.PathLike[str] | None = None,
) -> RunPlan:
    """Plan a run. Raises `InputError` for all that can be known to be wrong before a browser starts.

    Without `needs_keys`, as for a dry run, a model's missing key is only a warning. `out` is the run
    folder, which a sandbox hides.
    """
    check_count("episodes", episodes)
    check_count("max_steps", max_steps)
    suite, file = find_suite(target) or (None, None)
    if suite and file:
        entries = [(entry, game) for entry in suite.games for game in _suite_games(entry.game, file)]
    elif names := pack_games(target):
        suite = Suite(name=os.fspath(target), games=[SuiteGame(game=name) for name in names])
        entries = [(entry, load_game(entry.game)) for entry in suite.games]
    else:
        suite = Suite(games=[SuiteGame(game=os.fspath(target))])
        entries = [(suite.games[0], _lone_game(target))]
    games = _by_name(game for _, game in entries)
    chosen = _run_agents(agents, suite, file, settings or AgentSettings())
    # A run with no folder of its own gets one in runs/.
    secret = [Path(out).expanduser() if out else Path("runs"), *filter(None, [file])]
    run_agents = {
        name: agent.confined(games.values(), secret).checked(games.values(), needs_keys)
        for name, agent in chosen.items()
    }
    batches = [
        Batch(
            agent=agent,
            game=game.name,
            task=task,
            episodes=episodes or entry.episodes or suite.episodes,
            max_steps=max_steps or entry.max_steps or suite.max_steps or game.task(task).max_steps,
            assisted=run_agents[agent].spec.reads_state or game.policy.has_assists,
        )
        for agent in run_agents
        for entry, game, task in _chosen_tasks(entries, tasks)
    ]
    check_run_size(batches)
    return RunPlan(
        name=suite.name or (readable(file.stem) if file else entries[0][1].name),
        inputs=RunInputs(games, run_agents),
        batches=batches,
        seed=_checked_seed(suite.seed if seed is None else seed),
        mode="real-time" if real_time or suite.real_time else "paused",
        is_bundled_suite=file in bundled_suites().values(),
    )


def check_run_size(batches: Iterable[Batch]) -> None:
    """Raise `InputError` if these hold more episodes than one run may."""
    if (total := sum(batch.episodes for batch in batches)) > MAX_EPISODES:
        raise InputError(f"That is {total:,} episodes. The limit for one run is {MAX_EPISODES:,}.")


def _checked_seed(seed: str | int | None) -> str | None:
    if seed is not None and not (str(seed).strip() and str(seed).isprintable()):
        raise InputError("The seed is empty or unprintable. Leave it out to have a random one.")
    return None if seed is None else str(seed)


def _lone_game(target: str | os.PathLike[str]) -> Game:
    close = difflib.get_close_matches(str(target).lower(), [*bundled_suites(), *list_games()], 1)
    if close and close[0] in bundled_suites() and not os.path.lexists(target):
        raise InputError(f"{str(target)!r} is neither a game nor a suite. Did you mean {close[0]}?")
    return load_game(target)


def _suite_games(game: str, file: Path) -> list[Game]:
    """The game that a suite names, or all the games of a pack."""
    path = beside(file, game)
    # A name that is neither is left for `load_game` to know, or to suggest another for.
    exists = os.path.lexists(path) or os.path.lexists(game)
    is_path = game not in list_games() and (exists or bool(path.suffix))
    try:
        return [load_game(it) for it in ([path.absolute()] if is_path else pack_games(game) or [game])]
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
    return [chosen for (_, task), chosen in listed.items() if not wanted or task in wanted]


def _run_agents(
    agents: Sequence[Agent], suite: Suite, file: Path | None, flags: AgentSettings
) -> dict[str, RunAgent]:
    """The agents that were given, where a name may pick one of the suite's, or else all of the suite's."""
    listed = {entry.name or entry.agent: entry for entry in suite.agents}
    if len(listed) < len(suite.agents):
        raise InputError(f"{file}: two agents have the same name. Give each a `name`.")
    chosen: dict[str, RunAgent] = {}
    for given in agents or listed:
        if file and isinstance(given, str) and (entry := listed.get(given)):
            own = entry.model_dump(exclude_unset=True, exclude={"agent", "name"})
            if entry.parser:
                script, function = split_function(entry.parser)
                own["parser"] = f"{beside(file.absolute(), script)}:{function}"
            if entry.sandbox_paths:
                own["sandbox_paths"] = [str(beside(file.absolute(), path)) for path in entry.sandbox_paths]
            settings = validate(AgentSettings, own | flags.model_dump(exclude_unset=True), file)
            name, spec = given, parse_agent(entry.agent).from_suite(file.absolute())
        else:
            spec, settings = parse_agent(given), flags
            name = spec.text
        name = readable(name)
        if name in chosen:
            raise InputError(f"The agent {name} is given twice.")
        chosen[name] = RunAgent(name, spec, settings)
    if not chosen:
        raise InputError(f"Give an --agent: {USAGE}.")
    return chosen
