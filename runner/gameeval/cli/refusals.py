"""Telling the user of invalid actions, which a script or a careless agent never hears of."""

from collections.abc import Sequence
from contextlib import suppress

from gameeval._util.grouping import grouped
from gameeval._util.terminal import say
from gameeval.results.entries import Entry
from gameeval.store.traces import read_trace
from gameeval_projections.errors import InputError


def say_refusals(entries: Sequence[Entry]) -> None:
    """Warn once of each agent that gave invalid actions, with the cause of its first."""
    for agent, group in grouped(entries, lambda entry: entry.agent_key.label).items():
        results = [entry.result for entry in group if entry.result]
        if invalid := sum(result.invalid_actions for result in results):
            steps = sum(result.steps for result in results)
            first = next(entry for entry in group if entry.result and entry.result.invalid_actions)
            say(f"warning: {agent} lost {invalid} of {steps} steps to invalid actions.{_first_cause(first)}")


def _first_cause(entry: Entry) -> str:
    # A trace that cannot be read must not hold back the results.
    with suppress(InputError):
        for step in read_trace(entry.trace_folder).steps if entry.trace_folder else []:
            for error in step.host.errors:
                if error.code != "game_error":
                    place = f"step {step.step} of {entry.game}/{entry.task} #{entry.episode}"
                    return f" The first was at {place}: {error.detail}"
    return ""
