"""Which of a game's values are likely to matter, judged by their names and by when they change."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from gameeval.authoring.survey import Source, Survey, camel_case
from gameeval_projections.models import Json

Behaviour: TypeAlias = Literal[
    "changes with input", "changes by itself", "varies with the seed", "did not change"
]

WIN = re.compile(r"(is|has|game)?(won|win|solved|victory|cleared|completed?)", re.IGNORECASE)
LOSS = re.compile(r"(is|has)?(game)?(over|lost|dead|died|crashed)", re.IGNORECASE)
SCORE = re.compile(r"(get|current|total|player)?(score|points)", re.IGNORECASE)
_TELLING = re.compile(
    r"(get|current|game|target|secret)?(lives|life|health|level|state|status|phase|mode|moves|turn|board|grid|"
    r"cells|cards|player|guesses|answer|secret|word|solution|mines|maze|rows|lines)",
    re.IGNORECASE,
)
_PLUMBING = re.compile(
    r"time|frame|tick|delta|^dt$|fps|^last|^now$|id$|timer|interval|cache|^key|mouse", re.I
)
_OUTCOME = re.compile(r"Won|Score|Found|Matched|Solved|Collected")
_WEIGHTS: dict[Behaviour, int] = {
    "changes with input": 5,
    "varies with the seed": 4,
    "changes by itself": 1,
    "did not change": 0,
}
_RESERVED = re.compile(
    "true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|"
    "var|void|while"
)
_LEAST_WEIGHT = 3
# Finding one walks the heap, in every episode.
_MAX_HANDLES = 6


class Surveys(NamedTuple):
    """A game's values at the start, after input, after as long with no input, and with another seed."""

    start: Survey
    acted: Survey
    idle: Survey
    reseeded: Survey


@dataclass(frozen=True)
class StateCandidate:
    """A value that the manifest's state could hold.

    `name` is its key in the state. `value` is what it was at the start, or None if it came later.
    """

    name: str
    source: Source
    expression: str
    behaviour: Behaviour
    value: Json
    later: Json


def rank(surveys: Surveys) -> list[StateCandidate]:
    """The candidates, likeliest first. Values that never changed and have no telling name are left out."""
    # A closure that does not last is one call's, and a handle on it would go stale.
    lasting = set.intersection(*({source[:2] for source in survey} for survey in surveys))
    seen = surveys.start | surveys.acted
    sources = [source for source in seen if source.kind == "global" or source[:2] in lasting]
    weights = {source: _weight(source, surveys) for source in sources}
    candidates: dict[str, StateCandidate] = {}
    histories: set[str] = set()
    handles: set[str] = set()
    for source in sorted(weights, key=lambda source: -weights[source]):
        history = repr([_words(source)[-1], *(survey.get(source) for survey in surveys)])
        if weights[source] < _LEAST_WEIGHT or history in histories:
            continue
        if source.handle and len(handles | {source.variable}) > _MAX_HANDLES:
            continue
        histories.add(history)
        handles |= {source.variable} if source.handle else set()
        name = _free_name(source, candidates)
        expression = source.expression(may_be_absent=_comes_and_goes(source, surveys))
        value, later = surveys.start.get(source), surveys.acted.get(source)
        candidates[name] = StateCandidate(name, source, expression, _behaviour(source, surveys), value, later)
    return list(candidates.values())


def _comes_and_goes(source: Source, surveys: Surveys) -> bool:
    return not all(source in survey for survey in surveys)


def _behaviour(source: Source, surveys: Surveys) -> Behaviour:
    start, acted, idle, reseeded = (survey.get(source) for survey in surveys)
    if acted != idle:
        return "changes with input"
    if start != idle:
        return "changes by itself"
    return "varies with the seed" if start != reseeded else "did not change"


def _words(source: Source) -> list[str]:
    return [camel_case(word) for word in (source.root, *source.path) if word != "length"] or ["length"]


def _weight(source: Source, surveys: Surveys) -> float:
    behaviour, depth = _behaviour(source, surveys), max(len(source.path) - 1, 0)
    value, last = surveys.start.get(source, surveys.acted.get(source)), (source.root, *source.path)[-1]
    # What lies deep is often a library's, and a name in capitals is a constant's.
    if behaviour == "did not change" and (depth > 1 or last.isupper() or value == ""):
        return 0
    return (
        _WEIGHTS[behaviour]
        + _weight_of_name(_words(source)[-1], value)
        - 0.75 * depth
        - source.is_on_page
        - 2.5 * _comes_and_goes(source, surveys)
    )


def _weight_of_name(name: str, value: Json) -> int:
    deciding = (WIN, LOSS) if isinstance(value, bool) else (SCORE,) if isinstance(value, int | float) else ()
    if any(pattern.fullmatch(name) for pattern in deciding):
        return 9
    if _TELLING.fullmatch(name):
        return 5
    if _PLUMBING.search(name):
        return -3
    return 4 if _OUTCOME.search(name) else 0


def _free_name(source: Source, taken: dict[str, StateCandidate]) -> str:
    words = _words(source) + ["count"] * (source.path[-1:] == ("length",))
    least = 2 if words[-1] == "count" or len(words[-1]) == 1 else 1
    names = [camel_case(" ".join(words[-size:])) for size in range(least, len(words) + 2)]
    names += [f"{names[0]}{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in names if name not in taken and not _RESERVED.fullmatch(name))
