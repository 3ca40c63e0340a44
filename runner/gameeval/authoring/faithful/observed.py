"""What was seen in one play of a game, sealed or plain."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gameeval_projections.actions import Input
from gameeval_projections.models import Json

SCRIPTS = Path(__file__).parent.with_name("js")


class Sample(NamedTuple):
    """A game after one step. `draws` counts its random draws so far."""

    state: Json
    png: bytes
    draws: int
    # Since the first sample, in sixtieths of a second.
    tick: int


@dataclass
class ObservedPlay:
    """One play. There is a sample for the start and for each of `actions`, unless an `error` ended it."""

    samples: list[Sample] = field(default_factory=list)
    actions: list[Input | None] = field(default_factory=list)
    # In a plain page, the ticks that each action really took.
    durations: list[int] = field(default_factory=list)
    # What js/observe.js has reported, by kind, each text with the step in which it first came.
    reports: defaultdict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    # The game's files that the page was given, by their paths in its root.
    files: set[str] = field(default_factory=set)
    error: str | None = None
    # False if an action took far longer than its ticks, or far fewer frames were drawn.
    kept_up: bool = True
    _draws: int = 0

    def report(self, kind: str, text: str) -> None:
        if kind == "draws":
            self._draws += int(text)
        else:
            self.reports[kind].setdefault(text, len(self.samples))

    def add_sample(self, state: Json, png: bytes, tick: int) -> None:
        """End a step. The page and each frame have just reported their draws."""
        self.samples.append(Sample(state, png, self._draws, tick))
        self._draws = 0
