"""What a scan could not examine, and whether it could have hidden an oracle."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gameeval.scan.comparison import LoadComparison
from gameeval.scan.findings import GLOBAL_SURFACES
from gameeval.scan.probe import CALL_SECONDS
from gameeval.scan.snapshots import Attempt, RootKey, Subject
from gameeval.scan.trials import EVENT_HANDLER

# The first of these endings that a subject had is the one that is told.
_WHY = {
    "hung": f"It did not return within {CALL_SECONDS} seconds.",
    "pending": "Its promise never settled.",
    "unsteady": "It gave another value at each call.",
    "denied": "It said no to every argument that was tried, and may say yes to another.",
    "threw": "It threw on every argument that was tried.",
    "answered": "It answered in one load only.",
    "refused": "It has side effects. Where there is a real server, it is called only if input is allowed.",
}
_LIBRARY = (
    "It is a library. Its values did not behave like game state, and most of its functions were not called."
)
_RAN = ("answered", "denied", "threw", "unsteady")


class Unexamined(NamedTuple):
    key: RootKey
    path: str
    reason: str
    could_hide: bool


def find_unexamined(comparison: LoadComparison, is_single: bool) -> Iterator[Unexamined]:
    """Each function, getter and promise whose answers were not compared between loads."""
    # For each subject and moment, the attempt in each load.
    attempts: defaultdict[tuple[RootKey, str], defaultdict[object, list[Attempt]]]
    attempts = defaultdict(lambda: defaultdict(list))
    for load in comparison.loads:
        for moment, snapshot in [*enumerate(load.snapshots), *load.trials.items()]:
            for key, root in snapshot.roots.items():
                for name, attempt in root.attempts.items():
                    attempts[key, name][moment].append(attempt)
    subjects = {
        (found.root, found.name): found for snapshot in comparison.snapshots for found in snapshot.subjects
    }
    libraries = [key for key in comparison.keys if comparison.versions(key)[-1].library == "own"]
    yield from (Unexamined(key, key.path, _LIBRARY, False) for key in libraries)
    for place, subject in subjects.items():
        moments = list(attempts[place].values())
        if EVENT_HANDLER.fullmatch(subject.path):
            yield Unexamined(*place, "It handles events, so it is given input and is not called.", False)
        elif not subject.is_own:
            was_called = any(attempt.ending in _RAN for moment in moments for attempt in moment)
            if subject.root not in libraries and not was_called:
                yield Unexamined(*place, "It is a library's function, and was not called.", False)
        elif is_single:
            yield from _in_single(subject)
        elif not moments:
            yield Unexamined(
                *place, "It had gone before it could be called.", _may_tell(subject) and subject.depth <= 1
            )
        elif found := _after_trials(subject, moments):
            yield found


def _in_single(subject: Subject) -> Iterator[Unexamined]:
    if subject.is_webassembly:
        reason = "It is WebAssembly, and has no source to read. Pass reload=True to have it called."
        yield Unexamined(subject.root, subject.name, reason, True)


def _after_trials(subject: Subject, moments: list[list[Attempt]]) -> Unexamined | None:
    attempts = [attempt for moment in moments for attempt in moment]
    endings = {attempt.ending for attempt in attempts}
    if "constant" in endings or any(map(_were_compared, moments)):
        return None
    ending = next(name for name in _WHY if name in endings)
    differing = [moment for moment in moments if len({attempt.unshown for attempt in moment}) > 1]
    if ending == "unsteady":
        # Dice, or a counter, unless it had something hidden to draw on from the start.
        is_dice = all(attempt.is_dice for attempt in attempts)
        # The last moment to be tried is the page's start, in the throwaway loads.
        if is_dice or moments[-1] not in differing:
            return None
    if ending == "denied" and not differing:
        return None
    is_remote = ending in ("refused", "pending") and any(attempt.is_remote for attempt in attempts)
    is_unknown = not any(attempt.is_known for attempt in attempts) or all(
        len(moment) < 2 for moment in moments
    )
    if subject.is_packaged:
        # What it puts on `window` is tried, but its workings are too many to follow.
        is_unknown, differing = False, differing if ending != "unsteady" else []
    could_hide = _may_tell(subject) and (bool(differing) or is_remote or is_unknown)
    return Unexamined(subject.root, subject.name, _WHY[ending], could_hide)


def _were_compared(attempts: list[Attempt]) -> bool:
    endings = [attempt.ending for attempt in attempts if attempt.ending in _RAN]
    return len(endings) >= 2 and "answered" in endings and "unsteady" not in endings


def _may_tell(subject: Subject) -> bool:
    # With no instance, a method has nothing to tell.
    is_of_class = ".prototype." in subject.path[len(subject.root.path) :]
    return (
        subject.root.surface in GLOBAL_SURFACES
        and not is_of_class
        and (subject.returns or subject.calls_back)
    )
