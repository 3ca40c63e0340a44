"""Episodes as independent samples. All the repeats of a fixed level make one."""

from collections.abc import Iterable
from statistics import fmean

from gameeval.results.entries import Entry, TaskKey


def independent(samples: Iterable[tuple[Entry, float]]) -> list[tuple[Entry, float]]:
    """The samples, with those of each fixed level replaced by their mean."""
    levels: dict[TaskKey | int, tuple[Entry, list[float]]] = {}
    for number, (entry, value) in enumerate(samples):
        levels.setdefault(entry.task_key if entry.fixed_level else number, (entry, []))[1].append(value)
    return [(entry, fmean(values) if len(values) > 1 else values[0]) for entry, values in levels.values()]
