"""Compares the loads of a page, and says how each value under one root behaved."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias

from gameeval.scan.findings import GLOBAL_SURFACES
from gameeval.scan.snapshots import Attempt, Load, Root, RootKey, Snapshot
from gameeval.scan.values import (
    CLOCK,
    are_frame_times,
    as_drawn,
    differ_as_dates,
    is_count,
    is_frame_rate,
    last_name,
    rounded,
    sounds_like_an_answer,
    unquoted,
    without_clocks,
    words,
)

Behaviour: TypeAlias = Literal[
    "hidden-state", "seeded-state", "live-state", "moving", "switching", "counting", "on-show"
]
Texts: TypeAlias = list[str | None]

_IN_DOM = ("dom-text", "attribute", "accessibility")
# These may repeat the label of a button.
_REPEATING_LABELS = ("accessibility", "expando")
# A framework's own data and unstyled classes change whenever the page does.
_CHANGES_WITH_PAGE = re.compile(r"getOwnPropertyNames|\.classList\.value$")
_EMPTY = Root({})
_UNSET = (None, "undefined", "null", "0", "-1", '""', "false", "[]")


class ValueChange(NamedTuple):
    """How one value behaved. `values` are two that differ, and None stands for a missing path."""

    path: str
    behaviour: Behaviour
    values: tuple[str | None, str | None]
    # A hash of what it held in every snapshot.
    history: int = 0
    # Whether it was missing, and then had one value, the same in every load.
    is_set_once: bool = False
    # The trial that gave it, if one did.
    attempt: Attempt | None = None
    worth: float = 0


class LoadComparison:
    """The loads of one page, side by side. `control` had the seed of the first, and no input."""

    def __init__(self, loads: list[Load], control: Load | None) -> None:
        self.loads = loads
        self.snapshots = [snapshot for load in loads for snapshot in load.snapshots]
        self._control = control

    @cached_property
    def keys(self) -> dict[RootKey, None]:
        return {key: None for snapshot in self.snapshots for key in snapshot.roots}

    @cached_property
    def trials(self) -> "LoadComparison":
        """The same for the answers to the calls that may change the page."""
        tried = [load for load in self.loads if load.trials]
        moments = [moment for moment in ("start", "end") if all(moment in load.trials for load in tried)]

        def as_load(load: Load, trials: dict[str, Snapshot]) -> Load:
            return replace(load, snapshots=[trials[moment] for moment in moments], trials={})

        control = None
        if tried and self._control and self._control.trials:
            control = as_load(self._control, tried[0].trials | self._control.trials)
        return LoadComparison([as_load(load, load.trials) for load in tried], control)

    def versions(self, key: RootKey) -> list[Root]:
        return [snapshot.roots[key] for snapshot in self.snapshots if key in snapshot.roots]

    def needs_control(self) -> bool:
        """Whether something changed that may follow the clock, and not the player."""
        changes = (
            change for each in (self, self.trials) for key in each.keys for change in each.changes(key)
        )
        return any(change.behaviour == "live-state" for change in changes)

    def changes(self, key: RootKey) -> Iterator[ValueChange]:
        """A change for each value under `key` that was not the same in every snapshot."""
        roots = [snapshot.roots.get(key, _EMPTY) for snapshot in self.snapshots]
        first = roots[0].leaves if roots else {}
        others = [root.leaves for root in roots[1:] if root.leaves != first]
        differing = {path for leaves in others for path, _ in leaves.items() ^ first.items()}
        # That a value is missing says nothing if its function could not be called, or its element had gone.
        unknown = tuple({call for root in roots for call in root.uncalled})
        # Nor if the root was too large to list, and may have been cut at another place.
        is_folded = bool(differing) and any(root.folded for root in roots)
        for path in sorted(differing, key=lambda path: (len(path), path)):
            series = [_texts(load, key, path) for load in self.loads]
            # Nor if the arguments were others at that moment.
            attempt = next((root.answers[path] for root in reversed(roots) if path in root.answers), None)
            needs_both = path.removeprefix("(await ").startswith(unknown) or is_folded or bool(attempt)
            found = self._across_loads(key, path, series, needs_both)
            if not found or found.behaviour == "on-show":
                found = self._over_time(key, path, series[0], needs_both or key.surface in _IN_DOM) or found
            if found:
                held = {text for texts in series for text in texts} - {None, "undefined"}
                is_set_once = len(held) == 1 and series[0][0] not in held
                yield found._replace(
                    history=hash(tuple(map(tuple, series))), is_set_once=is_set_once, attempt=attempt
                )

    def _across_loads(
        self, key: RootKey, path: str, series: list[Texts], needs_both: bool
    ) -> ValueChange | None:
        found, shows = None, partial(self._is_shown, key, path)
        for first, second in combinations(range(len(series)), 2):
            snapshots = zip(self.loads[first].snapshots, self.loads[second].snapshots, strict=False)
            same_screen, was_shown = True, False
            for index, (one, other) in enumerate(snapshots):
                same_screen = same_screen and one.screen == other.screen and one.screen is not None
                values = series[first][index], series[second][index]
                is_timer = CLOCK in values and all(text in (CLOCK, *_UNSET) for text in values)
                if (
                    values[0] == values[1]
                    or _are_unset(values)
                    or is_timer
                    or (needs_both and None in values)
                ):
                    continue
                if _lags(series[first], index, values[1]) or _lags(series[second], index, values[0]):
                    continue
                if differ_as_dates(*values, self.loads[second].seed.start - self.loads[first].seed.start):
                    found = ValueChange(path, "counting", values)
                    break
                if same_screen:
                    return ValueChange(path, "hidden-state", values)
                roots = one.roots.get(key), other.roots.get(key)
                if any(root.drawn if root else key.surface in _IN_DOM for root in roots):
                    continue
                # Clicks go where each load has put its elements.
                if all(
                    series[load][0] in _UNSET and self._is_echo(series[load], load)
                    for load in (first, second)
                ):
                    break
                if _reads_only_the_screen(path, *roots):
                    found = found or ValueChange(path, "on-show", values)
                    break
                shows_own = shows(first, index, values[0]) and shows(second, index, values[1])
                # On both screens, as a digit is on a keypad, it is told by neither.
                shows_other = shows(first, index, values[1]) and shows(second, index, values[0])
                if not shows_own or (shows_other and not was_shown):
                    found = ValueChange(path, "seeded-state", values)
                    break
                found, was_shown = found or ValueChange(path, "on-show", values), True
                # A component may show its cards for a moment, and then turn them over.
                if not (roots[0] and roots[0].framework):
                    break
        return found

    def _over_time(self, key: RootKey, path: str, texts: Texts, needs_both: bool) -> ValueChange | None:
        texts = list(map(rounded, texts))
        seen = [text for text in texts if text is not None or not needs_both]
        changes = [text for text in seen if text != seen[0]]
        if not changes or _are_unset(seen) or self._is_echo(seen) or _CHANGES_WITH_PAGE.search(key.path):
            return None
        if any(root.drawn for root in self.versions(key)):
            return None
        values = seen[0], changes[0]
        later = [(index, text) for index, text in enumerate(texts) if text not in (None, seen[0])]
        if key.surface not in GLOBAL_SURFACES and all(self._is_shown(key, path, 0, *pair) for pair in later):
            return ValueChange(path, "on-show", values)
        idle = list(map(rounded, _texts(self._control, key, path))) if self._control else []
        if path == key.path and seen[0] is None and len(set(changes)) == 1 and is_count(changes):
            # A number that appears and stays, as the counter of a loop with no `var` does.
            return ValueChange(path, "switching", values)
        if are_frame_times(texts) or (is_frame_rate(texts) and "." in str(changes[0])):
            return ValueChange(path, "counting", values)
        if list(dict.fromkeys(idle)) != list(dict.fromkeys(texts)):
            return ValueChange(path, "live-state", values)
        return ValueChange(path, _by_itself(texts), values)

    def _is_echo(self, texts: Texts, load: int = 0) -> bool:
        """Whether all that it ever took on was a reading of the clock, or the scanner's own input."""
        echoes = {CLOCK, *self.loads[load].echoes}
        return not echoes.isdisjoint(texts) and (echoes | set(_UNSET)).issuperset(texts)

    def _is_shown(self, key: RootKey, path: str, load: int, index: int, text: str | None) -> bool:
        snapshot = self.loads[load].snapshots[index]
        shown, choices = snapshot.words
        if snapshot.roots.get(key, _EMPTY).framework:
            # Its elements are drawn from it, with nothing for an empty place and with shorter numbers.
            wanted = words(as_drawn(unquoted(text or "")))
            is_a_choice = wanted in choices and not sounds_like_an_answer(last_name(path))
            return wanted.isspace() or wanted in shown or wanted in snapshot.looks or is_a_choice
        wanted = words(unquoted(text or ""))
        return wanted.isspace() or wanted in shown or (key.surface in _REPEATING_LABELS and wanted in choices)


def _texts(load: Load, key: RootKey, path: str) -> Texts:
    found = (snapshot.roots.get(key, _EMPTY).leaves.get(path) for snapshot in load.snapshots)
    return [text and without_clocks(text, load.seed.start) for text in found]


def _reads_only_the_screen(path: str, one: Root | None, other: Root | None) -> bool:
    """Whether a function's answers differ only because what is written on the screen does."""
    first, second = (root.answers.get(path) if root else None for root in (one, other))
    return bool(first and second and first.reach != second.reach and first.unshown == second.unshown)


def _by_itself(texts: Texts) -> Behaviour:
    """What it means that a value changed like this with no input."""
    if is_frame_rate(texts):
        return "counting"
    if len(set(texts)) > 2:
        return "counting" if is_count(texts) else "moving"
    if texts[0] in (None, "undefined", "null"):
        return "counting"
    # One early change is as likely to say that loading is over as that a game is. A late one is a time limit.
    return "switching" if texts[-1] == texts[-2] else "moving"


def _lags(texts: Texts, index: int, wanted: str | None) -> bool:
    """Whether the value was only late in coming, as from a worker, which keeps real time."""
    following = next((text for text in texts[index:] if text != texts[index]), "")
    return texts[index] in _UNSET and following == wanted


def _are_unset(texts: Texts | tuple[str | None, ...]) -> bool:
    """Whether a key is only ever missing or empty, as in a table of the keys that are down."""
    nothing = {None, "undefined", '"an exception"'}
    return len(set(texts) - nothing) < 2 and all(text in _UNSET or text in nothing for text in texts)
