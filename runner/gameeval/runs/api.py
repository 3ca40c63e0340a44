"""`gameeval.run` and `gameeval.run_async`."""

import os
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
    """A finished run. `summary` is as in the JSON of `gameeval run`."""

    out: Path
    episodes: list[RunEpisode]
    summary: dict[str, Json]
    stopped_by_leak: bool


class RunOptions(TypedDict, total=False):
    """Named as the flags of `gameeval run` are."""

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


async def run_async(
    target: str | os.PathLike[str], agent: Agent | Sequence[Agent] = (), **options: Unpack[RunOptions]
) -> Run:
    """`gameeval.run`, to be awaited. Cancelling it keeps the finished episodes."""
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
    )
    runner = Runner(
        plan,
        options.get("out"),
        WorkerConfig(options.get("workers", 1), options.get("processes"), options.get("ray")),
        allow_leak=options.get("allow_leak", False),
        screenshots=options.get("screenshots", True),
        progress=progress_display() if options.get("progress") else ProgressDisplay(quiet=True),
    )
    await runner.run()
    outcome = runner.outcome()
    assert outcome
    entries = outcome.listed(options.get("show_state", False))
    return Run(
        out=outcome.run.path,
        episodes=[RunEpisode(agent=entry.agent, **dict(entry.result)) for entry in entries if entry.result],
        summary=outcome.summary.model_dump(mode="json"),
        stopped_by_leak=outcome.stopped_by_leak,
    )


def run(
    target: str | os.PathLike[str], agent: Agent | Sequence[Agent] = (), **options: Unpack[RunOptions]
) -> Run:
    """Let agents play a game or a suite, as `gameeval run` does. It works inside a running event loop.

    An agent is a name as `--agent` takes it, or a class. A lost game, a leak and a crashed agent are
    results. Wrong input raises `InputError`, and a run that cannot go on raises `EnvError`.
    """
    with closing(LoopThread()) as loop:
        return loop.submit(run_async(target, agent, **options)).result()
