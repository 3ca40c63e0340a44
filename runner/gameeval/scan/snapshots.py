"""What the scanner saw: snapshots of a page, and the loads that they were taken in."""

import datetime as dt
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from gameeval.scan.values import words
from gameeval_projections.models import Json
from gameeval_projections.trace import Seeds

# How the browser prints an exported function.
WEBASSEMBLY = re.compile(r"function \d+\(")


class RootKey(NamedTuple):
    """The name of a root. `frame` is empty for the top frame."""

    frame: str
    surface: str
    path: str


class Subject(NamedTuple):
    """What a trial may call: a function with arguments, a call that a snapshot refused, or a promise."""

    root: RootKey
    # Whether it is tried in full, and whether its source is in a library.
    is_own: bool
    is_packaged: bool
    # Its place in the page's list.
    number: int
    path: str
    kind: Literal["function", "refused", "promise"]
    code: str
    depth: int
    returns: bool
    calls_back: bool

    @property
    def is_webassembly(self) -> bool:
        return bool(WEBASSEMBLY.match(self.code))

    @property
    def name(self) -> str:
        """The expression that stands for it in a finding."""
        return f"(await {self.path})" if self.kind == "promise" else self.path


class Attempt(NamedTuple):
    """How one trial went, and what its subject could read."""

    subject: Subject
    ending: Literal["answered", "constant", "denied", "threw", "refused", "hung", "pending", "unsteady"]
    # Hashes of all that it can read, and of the part that is not on the screen.
    reach: int
    unshown: int
    # Whether that is all of it, whether all of it is in globals, and whether it makes requests.
    is_known: bool
    is_open: bool
    is_remote: bool
    # Whether it works as a generator of random numbers does.
    is_dice: bool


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
    # The getters among those that only stand for a field.
    fields: set[str] = field(default_factory=set)
    # The trials by their subject's name, and by the path of each leaf that they gave.
    attempts: dict[str, Attempt] = field(default_factory=dict)
    answers: dict[str, Attempt] = field(default_factory=dict)
    # For an object that was first met elsewhere, the path of that place.
    aliases: dict[str, str] = field(default_factory=dict)
    # Whether a framework hung it on an element.
    framework: bool = False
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
    # The words of the attributes that decide how the rendered elements look.
    looks: str = ""
    screen: int | None = None
    state: Json = None
    # The game time since the set-up.
    tick: int = 0
    subjects: list[Subject] = field(default_factory=list)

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
    # The answers to the calls that may change the page, at its "start" and at its "end".
    trials: dict[str, Snapshot] = field(default_factory=dict)
    # The ticks of input that followed each snapshot.
    rounds: list[int] = field(default_factory=list)
    # The text of the keys and coordinates that the scanner sent.
    echoes: set[str] = field(default_factory=set)
