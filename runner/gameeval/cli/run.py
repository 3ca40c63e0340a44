"""The command `gameeval run`."""

import asyncio
import json
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Annotated

import typer

from gameeval._util.errors import needing
from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import say, show, show_json, show_table
from gameeval.agents.kinds import USAGE
from gameeval.agents.settings import AgentSettings
from gameeval.cli.agent_options import with_agent_options
from gameeval.cli.dry_run import show_dry_run
from gameeval.cli.options import JsonFlag, SeedOption, TargetArgument, option
from gameeval.cli.refusals import say_refusals
from gameeval.cli.reserved_stdout import ReservedStdout
from gameeval.cli.signals import on_stop_signal
from gameeval.results.entries import Entry
from gameeval.results.tables import show_summary
from gameeval.results.threshold import check_threshold
from gameeval.runs.board import Board
from gameeval.runs.dry_run import dry_run
from gameeval.runs.outcome import RunOutcome
from gameeval.runs.plan import plan_run
from gameeval.runs.progress import progress_display
from gameeval.runs.runner import Runner
from gameeval.runs.workers import WorkerConfig
from gameeval_projections.errors import EnvError
from gameeval_projections.trace import EpisodeResult

_MOST_ROWS = 30
_MOST_REASONS = 5


@with_agent_options
def command(
    target: TargetArgument,
    agents: Annotated[list[str] | None, option("--agent", "AGENT", f"{USAGE}. Repeat it to compare.")] = None,
    tasks: Annotated[list[str] | None, option("--task", "ID", "Without it, every task runs.")] = None,
    episodes: Annotated[
        int | None, option("--episodes", "N", "For each agent and task. 1 by default.")
    ] = None,
    seed: SeedOption = None,
    max_steps: Annotated[int | None, option("--max-steps", "N", "In place of each task's budget.")] = None,
    workers: Annotated[int, option("--workers", "N", "Episodes at once. 1 by default.")] = 1,
    processes: Annotated[
        int | None, option("--processes", "N", "Processes for the workers to share. One a core by default.")
    ] = None,
    ray: Annotated[str | None, option("--ray", "ADDRESS", "Play on this Ray cluster.")] = None,
    out: Annotated[
        str | None,
        option("--out", "DIR", "The run folder, new or to resume. By default, a new one in runs/."),
    ] = None,
    as_json: JsonFlag = False,
    show_state: Annotated[
        bool, option("--show-state", None, "Print each episode's last hidden state.")
    ] = False,
    min_success: Annotated[
        float | None, option("--min-success", "SHARE", "Exit with 1 if an agent wins less, from 0 to 1.")
    ] = None,
    allow_leak: Annotated[bool, option("--allow-leak", None, "Play even if a policy leaks.")] = False,
    real_time: Annotated[
        bool, option("--real-time", None, "Let the game run while the agent thinks.")
    ] = False,
    no_screenshots: Annotated[
        bool, option("--no-screenshots", None, "Take none for the baselines, which is faster.")
    ] = False,
    is_dry: Annotated[
        bool, option("--dry-run", None, "Count episodes, steps, tokens and cost. Play and write nothing.")
    ] = False,
    extend: Annotated[
        bool, option("--extend", None, "Add episodes, agents or tasks to the run in --out.")
    ] = False,
    run_cost_cap: Annotated[
        float | None, option("--run-cost-cap", "DOLLARS", "Stop once the whole run has cost this much.")
    ] = None,
    watch: Annotated[
        bool, option("--watch", None, "Serve a page that shows episodes as they are played.")
    ] = False,
    *,
    settings: AgentSettings,
) -> None:
    """Let agents play a game or a suite. The same command with the same --out resumes."""
    stdout = ReservedStdout()
    check_threshold(min_success)
    worker_config = WorkerConfig(workers, processes, ray)
    plan = plan_run(
        target,
        agents or (),
        tasks=tasks or (),
        episodes=episodes,
        seed=seed,
        max_steps=max_steps,
        real_time=real_time,
        settings=settings,
        needs_keys=not is_dry,
        out=out,
    )
    if is_dry:
        estimate = dry_run(plan, out, extend, run_cost_cap)
        with stdout.in_use():
            show_dry_run(estimate, as_json)
        return
    display, screenshots = progress_display(), not no_screenshots
    runner = Runner(
        plan, out, worker_config, allow_leak, screenshots, min_success, display, extend, run_cost_cap
    )
    runner.board = Board() if watch else None
    failure = asyncio.run(_until_stopped(runner))
    if (outcome := runner.outcome()) is None:
        raise EnvError(failure)
    with stdout.in_use():
        if as_json:
            show_json(outcome.to_json(show_state) | {"error": failure})
        else:
            _show(outcome, show_state)
    say_refusals(outcome.listed())
    _say_boundary_reasons(outcome)
    if failure:
        say(f"error: {failure}")
        say(f"Finished episodes are kept. To resume, give the same command with --out {outcome.run.path}")
    raise typer.Exit(exit_code(*outcome.endings, "unfinished" if failure else None))


async def _until_stopped(runner: Runner) -> str | None:
    """Why the run did not finish, if it did not."""
    async with AsyncExitStack() as stack:
        if runner.board:
            with needing("serve", "--watch"):
                from gameeval.serve.app import watching

            say(f"To watch: {await stack.enter_async_context(watching(runner.board))}")
        running = asyncio.ensure_future(runner.run())
        stack.enter_context(on_stop_signal(running.cancel))
        try:
            await running
        except asyncio.CancelledError:
            return "The run was interrupted."
        except EnvError as error:
            return str(error)
    return runner.stopped


def _show(outcome: RunOutcome, show_state: bool) -> None:
    entries = outcome.listed(show_state)
    played = [(entry, entry.result) for entry in entries if entry.result and entry.trace_folder]
    columns: dict[str, Callable[[Entry, EpisodeResult], object]] = {
        "agent": lambda entry, _: entry.agent_key.label,
        "task": lambda entry, _: f"{entry.game}/{entry.task}",
        "#": lambda entry, _: entry.episode,
        "status": lambda _, result: result.status,
        "progress": lambda _, result: f"{result.progress:.2f}",
        "score": lambda _, result: f"{round(result.score, 2):.12g}",
        "steps": lambda _, result: result.steps,
        "boundary": lambda _, result: result.boundary,
    }
    if len(outcome.summary.standings) == 1:
        del columns["agent"]
    if show_state:
        columns["final state"] = lambda _, result: json.dumps(result.final_state)
    if played and (show_state or len(played) <= _MOST_ROWS):
        show_table(list(columns), [[cell(*row) for cell in columns.values()] for row in played])
        show()
    show_summary(outcome.summary, outcome.min_success)
    show(f"The run is in {outcome.run.path}")


def _say_boundary_reasons(outcome: RunOutcome) -> None:
    """Say why a boundary is not clean, once for each task."""
    reasons: dict[tuple[str, str, str], list[str]] = {}
    for entry in outcome.listed():
        if (result := entry.result) and result.boundary in ("leak", "inconclusive"):
            reasons.setdefault((result.game, result.task, result.boundary), []).extend(result.reasons)
    for (game, task, boundary), texts in reasons.items():
        say(f"{game}/{task}: {boundary}")
        for text in list(dict.fromkeys(texts))[:_MOST_REASONS]:
            say(f"  {text}")
    if outcome.stopped_by_leak:
        say("A leak stopped the run. `gameeval audit` tells more, and --allow-leak plays anyway.")
