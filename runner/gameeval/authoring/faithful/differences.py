"""What differs between a game's sealed plays and its plain ones, beyond timing.

Timing can change any one play, so a difference counts only if it sets every plain play apart from every
sealed one.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlsplit

from gameeval._util.text import first_few
from gameeval.authoring.faithful.observed import ObservedPlay
from gameeval.authoring.faithful.pictures import missing_picture
from gameeval.browser.serve.server import ORIGIN
from gameeval_projections.paths import Location, format_path, leaves

# Whether these come depends on the speed of loading, on frames or on the window, and not on the game.
_INCIDENTAL_EVENTS = re.compile(
    r"(progress|suspend|stalled|waiting|abort|emptied|(animation|transition)cancel|selectionchange"
    r"|(mouse|pointer)(over|out|enter|leave)|device(motion|orientation\w*)|visibilitychange"
    r"|page(hide|swap|reveal)|(before)?unload|unhandledrejection|rejectionhandled) on |error on window"
    r"|(scroll|scrollend) on (window|document)|\w+ on ServiceWorker"
)
_BROWSERS_OWN_FILES = re.compile(r"favicon|\.webmanifest$")
_ABSENT = "absent"


class Discrepancy(NamedTuple):
    """One difference, as a sentence. One that is not `grave` is no sign of another game by itself."""

    text: str
    grave: bool = True


class PlayComparison:
    """The plays of one game, with the same seeds and actions. Each plain one has at least one sample."""

    def __init__(self, sealed: Sequence[ObservedPlay], plain: Sequence[ObservedPlay]) -> None:
        self._sealed, self._plain, self._all = sealed, plain, [*sealed, *plain]
        self._steps = range(min(len(play.samples) for play in self._all))
        self._states = {id(play): [_fields(sample.state) for sample in play.samples] for play in self._all}

    def states_match(self) -> bool:
        return all(len({_key(self._state(play, step)) for play in self._all}) == 1 for step in self._steps)

    def discrepancies(self) -> list[Discrepancy]:
        """The grave ones first."""
        found = [*self._exceptions(), *self._loads(), *self._events(), *self._picture(), *self._values()]
        return sorted(found, key=lambda discrepancy: not discrepancy.grave)

    def _exceptions(self) -> Iterator[Discrepancy]:
        for text in _only_in(self._sealed, self._plain, "threw"):
            yield Discrepancy(f"Only the sealed page throws {text}")
        for text in _only_in(self._sealed, self._plain, "logged"):
            yield Discrepancy(f"Only the sealed page logs the error {text}", grave=False)
        for text in _only_in(self._plain, self._sealed, "threw"):
            yield Discrepancy(f"Only the plain page throws {text}", grave=False)

    def _loads(self) -> Iterator[Discrepancy]:
        # Such a file would fail in a plain page too, had that got as far.
        absent = {path for play in self._sealed for path in play.reports["missing"]}
        for address in _only_in(self._sealed, self._plain, "failed"):
            is_outside = address.startswith("http") and not address.startswith(f"{ORIGIN}/")
            if not is_outside and urlsplit(address).path not in absent:
                yield Discrepancy(f"Only the sealed page fails to load {address.removeprefix(ORIGIN)[:80]}")
        loaded = set.intersection(*(play.files for play in self._plain))
        unloaded = loaded.difference(*(play.files for play in self._sealed))
        if files := sorted(file for file in unloaded if not _BROWSERS_OWN_FILES.search(file)):
            yield Discrepancy(f"Only the plain page loads {first_few(files)}")
        for path in _only_in(self._plain, self._sealed, "service worker"):
            yield Discrepancy(f"Only the plain page runs the service worker {path}", grave=False)

    def _events(self) -> Iterator[Discrepancy]:
        awaited = [
            event
            for event in _only_in(self._plain, self._sealed, "heard")
            if all(event in play.reports["listens"] for play in self._sealed)
        ]
        if events := [event for event in awaited if not _INCIDENTAL_EVENTS.match(event)]:
            yield Discrepancy(f"The game listens for {first_few(events)}, which only the plain page gets")

    def _picture(self) -> Iterator[Discrepancy]:
        plain, sealed = (
            [[it.png for it in play.samples] for play in side] for side in (self._plain, self._sealed)
        )
        # A game that has taken another course rightly shows something else.
        steps = [step for step in self._steps if self._is_timeless or not self._has_strayed(step)]
        if steps and (found := missing_picture(plain, sealed, steps)):
            step, (left, top, width, height) = found
            yield Discrepancy(
                f"A picture is missing at step {step}: only the plain page shows what is within "
                f"{width} by {height} pixels at ({left}, {top})"
            )

    def _values(self) -> Iterator[Discrepancy]:
        if not self._steps:
            return
        last = self._steps[-1]
        plain, sealed = self._state(self._plain[0], last), self._state(self._sealed[0], last)
        dealt_alike = len({play.samples[0].draws for play in self._all}) == 1

        def is_fixed(place: Location) -> bool:
            return all(len(self._values_at(place, side)) == 1 for side in (self._sealed, self._plain))

        places = [
            place for place in self._unreached(last) if self._is_timeless or (dealt_alike and is_fixed(place))
        ]
        for place in places[:3]:
            there, here = (side.get(place, _ABSENT)[:60] for side in (plain, sealed))
            name = format_path(("state", *place))
            yield Discrepancy(f"{name} is {there} in the plain page and {here} in the sealed one")

    @cached_property
    def _is_timeless(self) -> bool:
        """Whether timing had no part: the plays of each side ended just alike, however long they took."""
        # A worker's answer takes real time in a plain page, and may not have come yet.
        has_worker = any(
            event.endswith("Worker") for play in self._plain for event in play.reports["listens"]
        )
        endings = (
            {
                (_key(self._state(play, last)), play.samples[last].png, play.samples[last].draws)
                for play in side
            }
            for side in (self._sealed, self._plain)
            for last in self._steps[-1:]
        )
        kept_up = all(play.kept_up for play in self._plain)
        return kept_up and not has_worker and all(len(ending) == 1 for ending in endings)

    def _has_strayed(self, step: int) -> bool:
        """Whether the plain plays have taken another course by this step, together or each by its timing."""

        def is_astray(play: ObservedPlay) -> bool:
            state = self._state(play, step)
            # A key that is held for one tick more is enough to end up somewhere else.
            if self._position(state) not in self._sealed_positions:
                return True
            return not play.kept_up and any(
                value not in self._values_at(place, self._sealed) for place, value in state.items()
            )

        return bool(self._unreached(step)) or all(map(is_astray, self._plain))

    def _position(self, state: dict[Location, str]) -> tuple[str | None, ...]:
        return tuple(map(state.get, self._steered))

    @cached_property
    def _sealed_positions(self) -> set[tuple[str | None, ...]]:
        return {self._position(state) for play in self._sealed for state in self._states[id(play)]}

    @cached_property
    def _steered(self) -> list[Location]:
        """The fields that play changes and that then come to rest, as a player's place does and no clock."""
        sealed = [self._states[id(play)] for play in self._sealed]
        changed = {place for states in sealed for place in _changing(states)}
        return list(changed.difference(*(_changing(states[-2:]) for states in sealed)))

    def _unreached(self, step: int) -> list[Location]:
        """The fields on whose value at this step the plain plays agree, and which no sealed play ever has."""
        first, *others = (self._state(play, step) for play in self._plain)
        sealed = self._state(self._sealed[0], step)
        return [
            place
            for place in first | sealed
            if first.get(place) != sealed.get(place)
            and all(other.get(place) == first.get(place) for other in others)
            and first.get(place) not in self._values_at(place, self._sealed)
        ]

    def _state(self, play: ObservedPlay, step: int) -> dict[Location, str]:
        return self._states[id(play)][step]

    def _values_at(self, place: Location, plays: Sequence[ObservedPlay]) -> set[str | None]:
        return {state.get(place) for play in plays for state in self._states[id(play)]}


def _fields(state: object) -> dict[Location, str]:
    return {place: json.dumps(value) for place, value in leaves(state)}


def _changing(states: Sequence[dict[Location, str]]) -> set[Location]:
    return {place for before, after in pairwise(states) for place, _ in before.items() ^ after.items()}


def _key(fields: dict[Location, str]) -> frozenset[tuple[Location, str]]:
    return frozenset(fields.items())


def _only_in(these: Sequence[ObservedPlay], others: Sequence[ObservedPlay], kind: str) -> list[str]:
    """The reports of a kind that all of `these` have, and none of the `others`."""

    def essences(play: ObservedPlay) -> set[str]:
        return set(map(essence, play.reports[kind]))

    only = set.intersection(*map(essences, these)).difference(*map(essences, others))
    return list({essence(text): text for text in these[0].reports[kind] if essence(text) in only}.values())


def essence(text: str) -> str:
    """A report without what differs from load to load: its stack, queries, blob addresses and numbers.

    Chromium also puts the call before an error's message, and a link after it. The shims do not.
    """
    call = r"Failed to (construct|(execute|set the|read the) '\w+' (on|property on|property from)) '\w+': "
    message = re.sub(rf"{call}| https://goo\.gl/\S+", "", text.partition("\n")[0])
    return re.sub(r"blob:\S+|\?\S*|[\d.]*\d", "", message)
