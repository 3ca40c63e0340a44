"""Makes one finding of the exposures that are only other ways to the same values."""

import re
from collections.abc import Iterator

from gameeval.scan.comparison import LoadComparison, ValueChange
from gameeval.scan.exposures import Exposure, in_frame
from gameeval.scan.findings import GLOBAL_SURFACES, SEVERITIES
from gameeval.scan.snapshots import RootKey
from gameeval.scan.values import root_name

_CUT = re.compile(r"[.[]")
_OF_OBJECTS = {*GLOBAL_SURFACES, "expando"}
_STRENGTH = {"hidden-state": 3, "seeded-state": 3, "live-state": 2}


def without_aliases(exposures: list[Exposure], comparison: LoadComparison) -> list[Exposure]:
    """`exposures`, in their order, less those whose values an earlier one gives too."""
    # For each root, the objects in it that were first met at another path.
    links: dict[RootKey, dict[str, set[str]]] = {exposure.key: {} for exposure in exposures}
    for key, found in links.items():
        for root in comparison.versions(key):
            for path, first in root.aliases.items():
                found.setdefault(path, set()).add(first)
    kept: list[_Cover] = []
    for exposure in exposures:
        rivals = [cover for cover in kept if cover.may_stand_for(exposure)]
        if holder := _holder(exposure, rivals, links[exposure.key]):
            is_in_tree = holder.is_in_framework and exposure.key.surface == "expando"
            if (exposure.key != holder.key or exposure.attempt) and not is_in_tree:
                holder.aliases[in_frame(exposure.key.frame, exposure.path)] = None
        else:
            kept.append(_Cover(exposure, links[exposure.key]))
    return [cover.exposure for cover in kept]


class _Cover:
    """All that one exposure's path gives: the objects under it, and the values that it copies."""

    def __init__(self, exposure: Exposure, links: dict[str, set[str]]) -> None:
        self.exposure = exposure
        path = exposure.key.path if exposure.key.surface == "expando" else exposure.path
        under = (firsts for inner, firsts in links.items() if path in _prefixes(inner))
        self._objects = set(_spellings(path, links)).union(*under)
        self._copies = set(map(_signature, exposure.changes))

    def may_stand_for(self, other: Exposure) -> bool:
        own = self.exposure
        is_comparable = own.key == other.key or {own.key.surface, other.key.surface} <= _OF_OBJECTS
        if is_comparable and own.rule == other.rule == "answer-key" and own.is_in_framework:
            return True
        if not is_comparable or own.key.frame != other.key.frame or not (own.changes and other.changes):
            return False
        is_as_grave = SEVERITIES.index(own.severity) <= SEVERITIES.index(other.severity)
        if is_as_grave and other.attempt and other.attempt.is_open:
            return True
        return is_as_grave and _STRENGTH.get(own.rule, 0) >= _STRENGTH.get(other.rule, 0)

    def has(self, change: ValueChange, spellings: set[str]) -> bool:
        return _signature(change) in self._copies or not self._objects.isdisjoint(spellings)


def _holder(exposure: Exposure, rivals: list[_Cover], links: dict[str, set[str]]) -> Exposure | None:
    """The first of the rivals that between them give all of its values, if they do."""
    if exposure.attempt and exposure.attempt.is_open:
        # It only works on globals, which have findings of their own.
        data, code = (
            [cover.exposure for cover in rivals if not cover.exposure.attempt],
            exposure.attempt.subject.code,
        )
        return min(data, key=lambda other: root_name(other.key.path) not in code, default=None)
    # Each of a framework's elements leads to all of its state.
    trees = [cover.exposure for cover in rivals if cover.exposure.is_in_framework]
    if exposure.is_in_framework and trees:
        return trees[0]
    holder = None
    for change in exposure.changes if rivals else ():
        spellings = {prefix for path in _spellings(change.path, links) for prefix in _prefixes(path)}
        if not (found := next((cover for cover in rivals if cover.has(change, spellings)), None)):
            return None
        holder = holder or found.exposure
    return holder


def _prefixes(path: str) -> list[str]:
    return [*(path[: cut.start()] for cut in _CUT.finditer(path)), path]


def _spellings(path: str, links: dict[str, set[str]]) -> Iterator[str]:
    """`path`, and the same place by way of each object on it that has another name."""
    yield path
    for prefix in _prefixes(path):
        yield from (first + path[len(prefix) :] for first in links.get(prefix, ()))


def _signature(change: ValueChange) -> tuple[str, int]:
    """What a copy of a value has in common with it: its key, and what it held each time."""
    return _CUT.split(change.path)[-1], change.history
