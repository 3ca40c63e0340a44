"""What the scanner saw: snapshots of a page, and the loads that they were taken in."""

import datetime as dt
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from gameeval.scan.values import words
from gameeval_projections.models import Json
from gameeval_projections.trace import Seeds


class RootKey(NamedTuple):
    """The name of a root. `frame` is empty for the top frame."""

    frame: str
    surface: str
    path: str


@dataclass
class Root:
    """One global, or one entry on another surface, with the text of each value under it by path."""

    leaves: dict[str, str]
    # For a leaf inside an instance, the start of the source of the nearest class.
    classes: dict[str, str] = field(default_factory=dict)
    # The source of the getters and functions that were called, by the path of their result.
    calls: dict[str, str] = field(default_factory=dict)
    # Those that could not be called without side effects.
    uncalled: dict[str, str] = field(default_factory=dict)
    library: Literal["own", "added"] | None = None
    # Whether it decides how the page looks.
    drawn: bool = False
    # Whether some of its values were hashed, and not listed.
    folded: bool = False
    methods: list[str] = field(default_factory=list)


@dataclass
class Snapshot:
    """All that a page exposes at one moment.

    `shown` is the legible text, apart from that of buttons and lists, which is in `choices`.
    """

    roots: dict[RootKey, Root] = field(default_factory=dict)
    shown: str = ""
    choices: str = ""
    screen: int | None = None
    state: Json = None

    @cached_property
    def words(self) -> tuple[str, str]:
        """`shown` and `choices`, in the form in which a value is looked for in them."""
        return words(self.shown), words(self.choices)


class LoadSeed(NamedTuple):
    """All that sets one load apart. `shifted` moves each random draw by half its range."""

    seeds: Seeds
    start: dt.datetime
    shifted: bool = False


@dataclass
class Load:
    """One run of a page, and the snapshots that were taken of it."""

    seed: LoadSeed
    snapshots: list[Snapshot] = field(default_factory=list)
    # The ticks that each round of input took.
    rounds: list[int] = field(default_factory=list)
    # The text of the keys and coordinates that the scanner sent.
    echoes: set[str] = field(default_factory=set)
