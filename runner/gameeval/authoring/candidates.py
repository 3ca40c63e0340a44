"""Which of a game's values are likely to matter, judged by when they change and by their names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from gameeval.authoring.sources import Source, camel_case
from gameeval.authoring.survey import Survey
from gameeval_projections.models import Json
from gameeval_projections.paths import leaves

Behaviour: TypeAlias = Literal[
    "changes with input",
    "changes by itself",
    "varies with the seed",
    "varies with the date",
    "did not change",
]

WIN = re.compile(r"(is|has|game)?(won|win|solved|victory|cleared|completed?)", re.IGNORECASE)
LOSS = re.compile(r"(is|has)?(game)?(over|lost|dead|died|crashed)", re.IGNORECASE)
SCORE = re.compile(r"(get|current|total|player|level|round|game)?(score|points)", re.IGNORECASE)
_TELLING = re.compile(
    r"(get|current|game|target|secret)?(lives|life|health|level|state|status|phase|mode|moves|turn|board|grid|"
    r"cells|cards|tiles|player|guesses|answer|secret|word|solution|target|mines|maze|rows|lines)",
    re.IGNORECASE,
)
_PLUMBING = re.compile(
    r"time|frame|tick|delta|^dt$|fps|^last|^now$|id$|timer|interval|cache|^key|mouse|navigation", re.I
)
_OUTCOME = re.compile(r"Won|Score|Found|Matched|Solved|Collected")
_WEIGHTS: dict[Behaviour, int] = {
    "changes with input": 5,
    "varies with the seed": 4,
    "varies with the date": 4,
    "changes by itself": 1,
    "did not change": 0,
}
_RESERVED = re.compile(
    "true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|"
    "var|void|while"
)
_DATE = re.compile(r"\b20\d\d\b|\d{9}")
# What libraries make up to tell things apart, such as "y6f0bfdx".
_TOKEN = re.compile(r"(?=.*[a-z]\W?\d+\W?[a-z])\S{7,}|(__|@@)\S+")
_LEAST_WEIGHT = 3
# Finding one walks the heap, in every episode.
_MAX_HANDLES = 6
_MAX_CANDIDATES = 28
_MAX_COLUMNS = 8


class Surveys(NamedTuple):
    """A game's values from the start on: with input, with none, and with the same input and another seed.

    `redated` is the start on another day. `mixed` has the roots whose scope a framework's code shares.
    """

    acted: list[Survey]
    idle: list[Survey]
    reseeded: list[Survey]
    redated: Survey
    mixed: set[tuple[str, str]]

    @property
    def all(self) -> list[Survey]:
        return [*self.acted, *self.idle, *self.reseeded, self.redated]


@dataclass(frozen=True)
class StateCandidate:
    """A value that the manifest's state could hold.

    `name` is its key in the state, and `variable` what its `expression` calls the root. `value` is what it
    was at the start, or None if it came later. `is_dealt` says that the seed or the date decided that, and
    `is_restless` that it changes with no input.
    """

    name: str
    source: Source
    variable: str
    expression: str
    behaviour: Behaviour
    value: Json
    later: Json
    weight: float
    is_dealt: bool
    is_dated: bool
    is_restless: bool


class _History:
    """What one source held in each survey."""

    def __init__(self, source: Source, surveys: Surveys) -> None:
        self.source, self._surveys = source, surveys
        self.values = [survey.values.get(source) for survey in surveys.all]
        self.start, self.end = self._in(surveys.acted[0]), self._in(surveys.acted[-1])
        self.example = next(value for value in self.values if value is not None)
        self.comes_and_goes = None in self.values
        self.is_constant = all(value in (None, self.example) for value in self.values)
        self.is_partial = any(source in survey.partial for survey in surveys.all)
        self.is_seeded = self.start != self._in(surveys.reseeded[0])
        redated = self._in(surveys.redated)
        self.is_dated = redated not in (None, self.start) and not _DATE.search(repr(redated))

    def _in(self, survey: Survey) -> Json:
        return survey.values.get(self.source)

    @cached_property
    def key(self) -> str:
        return repr(self.values)

    @cached_property
    def behaviour(self) -> Behaviour:
        # Another way to the same object may hide it from a survey, which is no change.
        if self.start is not None and self.is_constant:
            return "did not change"
        pairs = list(zip(self._surveys.acted, self._surveys.idle, strict=False))
        if any(self._in(acted) != self._in(idle) for acted, idle in pairs):
            return "changes with input"
        if self.is_restless:
            return "changes by itself"
        if self.is_seeded:
            return "varies with the seed"
        return "varies with the date" if self.is_dated else "did not change"

    @cached_property
    def is_restless(self) -> bool:
        return any(self._in(idle) != self.start for idle in self._surveys.idle)


def rank(surveys: Surveys) -> list[StateCandidate]:
    """The candidates, likeliest first. Values that never changed and have no telling name are left out."""
    sources = dict.fromkeys(source for survey in surveys.acted for source in survey.values)
    histories = [_History(source, surveys) for source in sources]
    changing = [history for history in histories if history.behaviour != "did not change"]
    labels = [it for it in changing if it.source.kind in ("label", "number")]
    names = {it: it.source.names or _label_of(it, labels) for it in histories if it.source.kind != "label"}
    weights = {history: _weight(history, names[history], surveys) for history in names}
    candidates: dict[str, StateCandidate] = {}
    taken: list[tuple[_History, str]] = []
    variables: dict[str, str] = {}
    for history in sorted(weights, key=lambda history: -weights[history]):
        source, word = history.source, "".join(names[history][-1:])
        if weights[history] < _LEAST_WEIGHT or len(taken) == _MAX_CANDIDATES:
            break
        if any(_repeats(history, word, *other) for other in taken):
            continue
        if not (variable := _variable(source, variables)):
            continue
        taken.append((history, word))
        name = _free_name(names[history] or [_kind_of(history.example)], source, candidates)
        expression = _expression(history, variable, name)
        candidates[name] = StateCandidate(
            name, source, variable, expression, history.behaviour, history.start, history.end,
            weights[history], is_dealt=history.is_seeded or history.is_dated, is_dated=history.is_dated,
            is_restless=history.is_restless,
        )  # fmt: skip
    return list(candidates.values())


def _label_of(history: _History, labels: list[_History]) -> list[str]:
    """The names of a number on the screen that follows this value."""
    for label in labels:
        # What was drawn before a survey began to watch is unknown until it is drawn again.
        seen = [pair for pair in zip(label.values, history.values, strict=True) if pair[0] is not None]
        if label.key == history.key or (not label.is_constant and all(a == b for a, b in seen)):
            return label.source.names
    return []


def _repeats(history: _History, word: str, other: _History, other_word: str) -> bool:
    """Whether a value, whose last name is `word`, is only a copy of one that was taken."""
    if all(ours in (None, theirs) for ours, theirs in zip(history.values, other.values, strict=True)):
        return word in ("", other_word) or (isinstance(history.example, list) and not history.is_constant)
    # A store keeps its first state, which has the same names as the live one.
    is_elsewhere = history.source.root != other.source.root
    return history.is_constant and bool(word) and word == other_word and is_elsewhere


def is_token(value: Json) -> bool:
    return isinstance(value, str) and bool(_TOKEN.fullmatch(value))


def _variable(source: Source, variables: dict[str, str]) -> str | None:
    """The name of the source's root, or None if it would be one handle too many."""
    if not source.handle:
        return source.variable
    if (key := repr(source.handle)) not in variables and len(variables) < _MAX_HANDLES:
        names = [source.variable, *(f"{source.variable}{number}" for number in range(2, _MAX_HANDLES + 1))]
        variables[key] = next(name for name in names if name not in variables.values())
    return variables.get(key)


def _weight(history: _History, names: list[str], surveys: Surveys) -> float:
    source, value = history.source, history.example
    depth = max(len(source.words) - 1, 0)
    is_constant = (source.root, *source.words)[-1].isupper()
    # What lies deep is often a library's, and a name in capitals is a constant's.
    if history.behaviour == "did not change" and (
        depth > 1 + source.is_reactive or is_constant or value == ""
    ):
        return 0
    if is_token(value) or (history.is_partial and not _columns(history)):
        return 0
    is_mixed = (source.root, "".join(source.path[:1])) in surveys.mixed and not source.is_reactive
    is_borrowed = bool(names) and not source.names
    return (
        _WEIGHTS[history.behaviour]
        + (_weight_of_name(names[-1], value) if names else _weight_of_shape(value))
        + 2 * ((history.is_seeded or history.is_dated) and not history.is_restless)
        + 1.5 * source.is_reactive
        - 0.75 * depth
        - source.is_on_page
        - 2.5 * history.comes_and_goes
        - 3.5 * (is_mixed and not is_borrowed)
        - 1.5 * (history.is_restless and history.behaviour == "changes with input")
        - 5 * (isinstance(value, int | float | str) and bool(_DATE.search(str(value).partition(".")[0])))
    )


def _weight_of_name(name: str, value: Json) -> int:
    deciding = (WIN, LOSS) if isinstance(value, bool) else (SCORE,) if isinstance(value, int | float) else ()
    if any(pattern.fullmatch(name) for pattern in deciding):
        return 9
    if _TELLING.fullmatch(name):
        return 5
    if _PLUMBING.search(name):
        return -3
    return 4 if _OUTCOME.search(name) else -(len(name) == 1)


def _weight_of_shape(value: Json) -> int:
    return {"grid": 3, "word": 2, "list": 1, "text": -2}.get(_kind_of(value), -1)


def _kind_of(value: Json) -> str:
    """A name for a value that has none."""
    if isinstance(value, list):
        return "grid" if value and isinstance(value[0], list) else "list"
    if isinstance(value, str):
        return "word" if value.isalpha() else "text"
    return "flag" if isinstance(value, bool) else "number"


def _rows(value: Json, depth: int = 0) -> Iterator[tuple[int, dict[str, Json]]]:
    """The objects in a list, or in a list of lists, each with how deep it is."""
    if isinstance(value, dict):
        yield depth, value
    elif isinstance(value, list):
        for member in value:
            yield from _rows(member, depth + 1)


def _columns(history: _History) -> list[str]:
    """The fields that tell a list's objects apart, or that change."""
    seen: dict[str, set[Json]] = {}
    for _, row in _rows(history.values):
        for (key, *deeper), value in leaves(row):
            if not deeper:
                seen.setdefault(str(key), set()).add(value)
    varying = [
        key for key, values in seen.items() if len(values) > 1 and key.isidentifier() and key[0] != "_"
    ]
    return sorted(varying, key=lambda key: (-_weight_of_name(key, None), len(seen[key])))[:_MAX_COLUMNS]


def _expression(history: _History, variable: str, name: str) -> str:
    """The JavaScript for the state. Of a list of an engine's objects it takes the fields that matter."""
    # A component may leave the page at any time.
    may_be_absent = history.comes_and_goes or history.source.kind == "react"
    expression = history.source.expression(variable, may_be_absent)
    if history.is_partial:
        depth = max(depth for depth, _ in _rows(history.values)) - 1
        picked = "item && {" + ", ".join(f"{key}: item.{key}" for key in _columns(history)) + "}"
        mapped = "?.map((row) => row" * (depth - 1) + f"?.map((item) => {picked})" + ")" * (depth - 1)
        expression += mapped if may_be_absent else mapped[1:]
    if not may_be_absent or history.source.is_on_page:
        return expression
    # A condition cannot compare null.
    is_score = SCORE.fullmatch(name) and type(history.example) in (int, float)
    is_outcome = (WIN.fullmatch(name) or LOSS.fullmatch(name)) and isinstance(history.example, bool)
    return f"{expression} ?? {'0' if is_score else 'false' if is_outcome else 'null'}"


def _free_name(names: list[str], source: Source, taken: Mapping[str, StateCandidate]) -> str:
    words = names + ["count"] * (source.path[-1:] == ("length",))
    least = 2 if words[-1] == "count" or len(words[-1]) == 1 else 1
    choices = [camel_case(" ".join(words[-size:])) for size in range(least, len(words) + 2)]
    choices += [f"{choices[0]}{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in choices if name not in taken and not _RESERVED.fullmatch(name))
