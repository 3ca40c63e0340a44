"""An episode as an animation."""

from itertools import pairwise
from pathlib import Path

from gameeval._util.images import open_png
from gameeval.store.writing import storing
from gameeval_projections.actions import TICKS_PER_SECOND
from gameeval_projections.trace import Trace

_MS_PER_TICK = 1000 / TICKS_PER_SECOND
_SHORTEST_MS, _LONGEST_MS = 100, 1500


def write_gif(trace: Trace, file: Path) -> None:
    """Write a trace's screenshots as a GIF.

    Each screenshot stays for the game time of the step that follows it, within what a person can watch.
    """
    ticks = [after.host.tick - before.host.tick for before, after in pairwise(trace.steps)]
    durations = [min(max(round(count * _MS_PER_TICK), _SHORTEST_MS), _LONGEST_MS) for count in ticks]
    durations.append(_LONGEST_MS)
    pictures = (open_png(trace.frames[step.frame]) for step in trace.steps if step.frame)
    with storing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        next(pictures).save(file, "GIF", save_all=True, append_images=pictures, duration=durations, loop=0)
