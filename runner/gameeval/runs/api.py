"""`gameeval.run` and `gameeval.run_async`."""

import os
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from gameeval._util.concurrency import LoopThread
from gameeval.agents.kinds import Agent
from gameeval.agents.settings import AgentSettings
from gameeval.runs.plan import plan_run
from gameeval.runs.progress import ProgressDisplay, progress_display
from gameeval.runs.runner import Runner
from gameeval.runs.workers import WorkerConfig
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult


class RunEpisode(EpisodeResult):
    """An episode's result, with the name of the agent that played it."""

    agent: str


@dataclass(frozen=True)
class Run:
    """A finished run, as `run` returns it.

    Attributes:
        out: The run folder.
        episodes: Each episode's `EpisodeResult`, which also has the name of its `agent`.
        summary: The statistics, as in the JSON of `gameeval run`.
        stopped_by_leak: Whether nothing was played because a policy leaks.
        stopped: Why the run stopped early, if a bad key, a spent quota or `run_cost_cap` stopped it. The same
            call with the same `out` resumes it.
    """

    out: Path
    episodes: list[RunEpisode]
    summary: dict[str, Json]
    stopped_by_leak: bool
    stopped: str | None = None


class RunOptions(TypedDict, total=False):
    """The options of `run`, which describes them."""

    task: str | Sequence[str] | None
    episodes: int | None
    seed: str | int | None
    max_steps: int | None
    workers: int
    processes: int | None
    ray: str | None
    out: str | os.PathLike[str] | None
    show_state: bool
    allow_leak: bool
    real_time: bool
    screenshots: bool
    settings: AgentSettings | None
    progress: bool
    extend: bool
    run_cost_cap: float | None


async def run_async(
    target: str | os.PathLike[str], agent: Agent | Sequence[Agent] = (), **options: Unpack[RunOptions]
) -> Run:
    """`run`, to be awaited. Cancelling it keeps the finished episodes.

    Args:
        target, agent, **options: As for `run`.

    Returns:
        The finished `Run`.
    """
    if unknown := options.keys() - RunOptions.__annotations__.keys():
        raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
    task = options.get("task")
    plan = plan_run(
        target,
        [agent] if isinstance(agent, str) or not isinstance(agent, Sequence) else agent,
        tasks=[task] if isinstance(task, str) else task or (),
        episodes=options.get("episodes"),
        seed=options.get("seed"),
        max_steps=options.get("max_steps"),
        real_time=options.get("real_time", False),
        settings=options.get("settings"),
        out=options.get("out"),
    )
    runner = Runner(
        plan,
        options.get("out"),
        WorkerConfig(options.get("workers", 1), options.get("processes"), options.get("ray")),
        allow_leak=options.get("allow_leak", False),
        screenshots=options.get("screenshots", True),
        progress=progress_display() if options.get("progress") else ProgressDisplay(quiet=True),
        extend=options.get("extend", False),
        cost_cap=options.get("run_cost_cap"),
    )
    for warning in () if options.get("progress") else plan.warnings:
        warnings.warn(warning, stacklevel=2)
    await runner.run()
    outcome = runner.outcome()
    assert outcome
    entries = outcome.listed(options.get("show_state", False))
    return Run(
        out=outcome.run.path,
        episodes=[RunEpisode(agent=entry.agent, **dict(entry.result)) for entry in entries if entry.result],
        summary=outcome.summary.model_dump(mode="json"),
        stopped_by_leak=outcome.stopped_by_leak,
        stopped=runner.stopped,
    )


def run(
    target: str | os.PathLike[str], agent: Agent | Sequence[Agent] = (), **options: Unpack[RunOptions]
) -> Run:
    """Let agents play a game or a suite, as `gameeval run` does. It works inside a running event loop.

    Args:
        target: A bundled game or suite, or the path of a manifest or a suite.
        agent: A name as `--agent` takes it, a class, or a list of these. By default, the suite's agents.
        task: The id of the task to play, or several. By default, all.
        episodes: How many each agent plays of each task. By default the suite's number, or 1.
        seed: Decides the levels. Random by default, and recorded.
        max_steps: Replaces each task's budget of steps.
        workers: How many episodes are played at once. 1 by default.
        processes: How many processes the workers share. One a core by default.
        ray: The address of a Ray cluster to play on.
        out: The run folder, new or to resume. By default, a new one in runs/.
        show_state: Give each result its `final_state`.
        allow_leak: Play even if a policy leaks.
        real_time: Let the game run while the agent thinks.
        screenshots: False takes none for random, noop and solver, which is faster.
        settings: An `AgentSettings` for every agent.
        progress: Show progress on stderr.
        extend: Add these episodes, agents or tasks to the run in `out`, and play only what is new.
        run_cost_cap: Stop the run once it has cost this many US dollars.

    Returns:
        The finished `Run`. A lost game, a leak and a crashed agent are results, and raise nothing.

    Raises:
        InputError: An argument, or a file that it names, is wrong.
        EnvError: The run cannot go on. Its finished episodes are kept.

    Example:
        >>> run = gameeval.run("fog-maze", "solver", task="find-chest", seed=1)
        >>> [episode.status for episode in run.episodes]
        ['success']
    """
    with closing(LoopThread()) as loop:
        return loop.submit(run_async(target, agent, **options)).result()
