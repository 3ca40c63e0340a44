"""The order of exposures: first what a cheat would use. Names help here, and never decide a verdict."""

import re

from gameeval.scan.comparison import ValueChange
from gameeval.scan.exposures import Exposure
from gameeval.scan.findings import SEVERITIES
from gameeval.scan.values import is_digest, is_identifier, last_name, steps_of

_RULE_SCORES = {
    "declared-secret": 20,
    "answer-key": 7,
    "hidden-state": 6,
    "seeded-state": 4.5,
    "live-state": 1,
}
_ANSWERS = re.compile(
    r"answer|hidden|solution|solved|secret|target|correct|mine|bomb|word|code|deck|card|hand|ship|maze|sequence|pattern",
    re.IGNORECASE,
)
_GAME_STATE = re.compile(r"state|board|grid|map|level|cell|tile|score|reward|player|game", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"(?:\b|_)u?u?id\b|Id\b|(?i:time|frame|particle|log|cache|seed|anim|mouse)")
_OUTCOMES = re.compile(r"won|win|lost|over|done|reward|board|(score|lives)$", re.IGNORECASE)
_ANIMATION = re.compile(r"opacity|alpha|fad(e|ing)|anim|blink|^dt$|delta", re.IGNORECASE)
_FRACTION = re.compile(r"\.\d{5}")
_REACT_STEPS = re.compile(
    r"getOwnPropertyNames\(.*\)\)\]|\.(memoized|base|lastRendered|setup)State|\.stateNode"
)


def name_score(path: str) -> float:
    """How much a path sounds like a game's answer, or like its state."""
    names = re.sub(r'getElementById\(".*?"\)', "", _REACT_STEPS.sub("", path))
    score = 2 * bool(_ANSWERS.search(names)) + 1.5 * bool(_GAME_STATE.search(names))
    return score - 2.5 * bool(_BOOKKEEPING.search(names))


def worth(change: ValueChange, is_library_data: bool) -> float:
    """How much one value would help a cheat."""
    texts = [text for text in change.values if text is not None]
    score = name_score(change.path) - 2 * is_library_data - 0.15 * min(len(steps_of(change.path)), 12)
    score -= 0.3 * ("()" in change.path)
    # An answer is a whole number, a word or a list, and is there in every load.
    score -= 1.5 * any(_FRACTION.search(text) or is_identifier(text) for text in texts)
    return score - 2 * any(map(is_digest, texts)) - (len(texts) < 2)


def in_order(exposures: list[Exposure]) -> list[Exposure]:
    def place(exposure: Exposure) -> tuple[int, bool, float]:
        score = _RULE_SCORES.get(exposure.rule, 0)
        if exposure.changes:
            score += exposure.changes[0].worth + 0.2 * min(len(exposure.changes), 1024).bit_length()
        else:
            score += name_score(exposure.path)
        return (
            SEVERITIES.index(exposure.severity),
            bool(exposure.attempt and exposure.attempt.is_open),
            -score,
        )

    return sorted(exposures, key=place)


def demote_weak(exposures: list[Exposure]) -> None:
    """Make warnings of the errors that rest on little, if the page fails without them."""
    errors = [exposure for exposure in exposures if exposure.severity == "error"]
    weak = list(filter(_is_weak, errors))
    for exposure in weak if len(weak) < len(errors) else ():
        exposure.severity = "warning"


def _is_weak(exposure: Exposure) -> bool:
    if len(exposure.changes) != 1 or exposure.rule == "hidden-state" or exposure.is_in_framework:
        return False
    [change] = exposure.changes
    name = last_name(change.path)
    return bool(_ANIMATION.search(name)) or (
        change.is_set_once and not _ANSWERS.search(name) and not _OUTCOMES.search(name)
    )
