"""Trials: the calls that a snapshot leaves, because they need arguments, change the page or answer late.

This is the host's side of js/trials.js.
"""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import BrowserError, PageHung, ScriptError, as_argument, elements
from gameeval.scan.canary import CANARY
from gameeval.scan.findings import GLOBAL_SURFACES
from gameeval.scan.probe import CALL_SECONDS, Argument, FrameProbe, value
from gameeval.scan.snapshots import Attempt, Root, RootKey, Snapshot, Subject
from gameeval.scan.state import ScanState
from gameeval_projections.models import Json

MAX_TRIALS = 500
_MAX_REACH_DEPTH = 5
_MAX_LOOKS = 1000
_LOGGED = " /* logs it */"
# To call a handler is to send input, which the scan does with real events.
EVENT_HANDLER = re.compile(r"(window|document)\.on[a-z]+(\(\))?")

# A subject's frame and name, which are the same in every load.
_Name: TypeAlias = tuple[str, str]
# The lists of arguments for each subject.
Plan: TypeAlias = dict[_Name, Json]
# Lets time pass, until the given check says that nothing is awaited.
Settle: TypeAlias = Callable[[Callable[[], Awaitable[bool]]], Awaitable[None]]


class Plans:
    """What loads tell each other: mostly what the leading one chose, which the others must do too."""

    def __init__(self) -> None:
        self._plans: dict[object, Json] = {}
        self._ready: defaultdict[object, asyncio.Event] = defaultdict(asyncio.Event)
        self._is_closed = False

    def give(self, moment: object, plan: Json) -> None:
        self._plans[moment] = plan
        self._ready[moment].set()

    async def take(self, moment: object) -> Json:
        if not self._is_closed:
            await self._ready[moment].wait()
        return self._plans.get(moment, {})

    def close(self) -> None:
        """A load that others may wait for has ended."""
        self._is_closed = True
        for ready in self._ready.values():
            ready.set()


class TrialRunner:
    """The trials of one load at one moment, just after `snapshot` was taken of `probes`."""

    def __init__(
        self, probes: list[FrameProbe], snapshot: Snapshot, state: ScanState, plans: Plans, leads: bool
    ) -> None:
        self._snapshot, self._state, self._plans, self._leads = snapshot, state, plans, leads
        # A call in the page may remove a frame, so the frames come first.
        self._frames = [_FrameTrials(probe, state, probe is probes[0]) for probe in reversed(probes)]

    async def run_harmless(self, moment: int, with_libraries: bool) -> None:
        """Make the calls that leave the page as it is, and add their answers to the snapshot."""

        def is_wanted(subject: Subject) -> bool:
            if subject.kind != "function" or not subject.returns or subject.code in self._state.impure:
                return False
            if subject.is_webassembly:  # The browser cannot check it for side effects.
                return False
            if subject.is_own:
                return _is_global(subject)
            # A game that is bundled with its engine counts as part of it.
            return with_libraries and _is_global(subject) and subject.depth <= 1

        async for frame, subjects in self._prepared(moment, is_wanted):
            with frame.unless_gone():
                await frame.call_purely(subjects)
                await frame.report(subjects, self._snapshot)
        left = (subject for subject in self._snapshot.subjects if self._is_left(subject))
        if any(_is_global(subject) and subject.root.path != CANARY for subject in left):
            self._state.needs_throwaway = True

    async def run_last(self, moment: str, settle: Settle | None) -> Snapshot:
        """Make the other calls, which may spoil the page. With no `settle`, only copies are called.

        One call may spoil the next, so the two moments of a scan take them in opposite orders.
        """
        answers = replace(self._snapshot, roots={}, subjects=[])
        direction = 1 if moment == "start" else -1
        async for frame, subjects in self._prepared(moment, self._is_left):
            subjects.sort(key=lambda subject: (not subject.returns, direction * len(subject.code)))
            with frame.unless_gone():
                if settle and frame.probe.recorded:
                    await frame.call_for_real(subjects, settle)
                else:
                    await frame.call_in_sandbox(subjects)
                await frame.report(subjects, answers)
        return answers

    def _is_left(self, subject: Subject) -> bool:
        attempt = self._snapshot.roots[subject.root].attempts.get(subject.name)
        is_answered = attempt and attempt.ending in ("answered", "denied") and not subject.calls_back
        return not is_answered and subject.is_own

    async def _prepared(
        self, moment: object, is_wanted: Callable[[Subject], bool]
    ) -> "AsyncIterator[tuple[_FrameTrials, list[Subject]]]":
        """Each frame that has wanted subjects, with their arguments set."""
        chosen = {frame: subjects for frame in self._frames if (subjects := self._select(frame, is_wanted))}
        hashes: dict[_Name, int | None] = {}
        for frame, subjects in chosen.items():
            with frame.unless_gone():
                await frame.find_reach([subject for subject in subjects if subject.is_own])
                hashes |= await frame.hash_reach([subject for subject in subjects if not _is_global(subject)])
        if self._leads:
            # Modules export many helpers, which are called only if something that they read differs.
            others = await self._plans.take((moment, "reach")) if hashes else {}
            constant = {name for name, own in hashes.items() if own is not None and others.get(name) == own}
            plan: Plan = {name: [] for name in constant}
            for frame, subjects in chosen.items():
                with frame.unless_gone():
                    plan |= await frame.choose(
                        [subject for subject in subjects if _name(subject) not in constant]
                    )
            self._plans.give(moment, plan)
        else:
            self._plans.give((moment, "reach"), hashes)
            plan = await self._plans.take(moment) if chosen else {}
        for frame, subjects in chosen.items():
            if planned := [subject for subject in subjects if _name(subject) in plan]:
                with frame.unless_gone():
                    await frame.prepare(planned, plan)
                yield frame, planned

    def _select(self, frame: "_FrameTrials", is_wanted: Callable[[Subject], bool]) -> list[Subject]:
        wanted = filter(is_wanted, frame.probe.subjects)
        subjects = [subject for subject in wanted if not EVENT_HANDLER.fullmatch(subject.path)]
        subjects.sort(key=lambda subject: (not _is_global(subject), subject.depth))
        if any(subject.is_own and _is_global(subject) for subject in subjects[MAX_TRIALS:]):
            self._state.add_gap(f"The page has more than {MAX_TRIALS} functions to try.")
        return subjects[:MAX_TRIALS]


def _name(subject: Subject) -> _Name:
    return subject.root.frame, subject.name


def _is_global(subject: Subject) -> bool:
    return subject.root.surface in GLOBAL_SURFACES


class _FrameTrials:
    def __init__(self, probe: FrameProbe, state: ScanState, is_top: bool) -> None:
        self.probe, self._state, self._is_top = probe, state, is_top
        self._dated: set[int] = set()
        self._constant: set[int] = set()

    def unless_gone(self) -> AbstractContextManager[None]:
        """An inner frame may go at any time. Its subjects are then listed as not examined."""
        return suppress(*[] if self._is_top else [BrowserError])

    async def _ask(self, method: str, *arguments: Json) -> Json:
        return await self.probe.ask("trial", value(method), *map(value, arguments))

    async def find_reach(self, subjects: list[Subject]) -> None:
        indexes, room = value([subject.number for subject in subjects]), _MAX_LOOKS
        for _ in range(_MAX_REACH_DEPTH if subjects else 0):
            listed = await self.probe.hold("trialObject", value("findReach"), indexes)
            if listed["description"] == "Array(0)" or room <= 0:
                return
            wanted = elements(await self.probe.connection.properties(listed["objectId"]))[:room]
            room -= len(wanted)
            await gather_all(*map(self.probe.look_inside, wanted))

    async def hash_reach(self, subjects: list[Subject]) -> dict[_Name, int | None]:
        """A hash of all that each can read, or None if its answer may depend on more."""
        hashes = await self._ask("hashReach", [subject.number for subject in subjects]) if subjects else []
        return dict(zip(map(_name, subjects), hashes, strict=True))

    async def choose(self, subjects: list[Subject]) -> Plan:
        lists = await self._ask("choose", [subject.number for subject in subjects])
        return dict(zip(map(_name, subjects), lists, strict=True))

    async def prepare(self, subjects: list[Subject], plan: Plan) -> None:
        rows = [[subject.number, plan[_name(subject)]] for subject in subjects]
        self._constant = {number for number, lists in rows if not lists}
        self._dated = set(await self._ask("prepare", json.dumps(rows)))

    async def call_purely(self, subjects: list[Subject]) -> None:
        for subject in subjects:
            if (
                await self._call_purely(subject, False)
                and subject.number in self._dated
                and self.probe.recorded
            ):
                await self.probe.hold("shiftDate", value(True))
                await self._call_purely(subject, True)
                await self.probe.hold("shiftDate", value(False))

    async def _call_purely(self, subject: Subject, is_later: bool) -> bool:
        index = value(subject.number)
        if subject.code in self._state.impure:
            return False
        try:
            results = await self.probe.hold("tryPurely", index, seconds=CALL_SECONDS, throwOnSideEffect=True)
        except (ScriptError, PageHung):
            self._state.impure.add(subject.code)
            return False
        await self.probe.ask("trial", value("accept"), index, as_argument(results), value(is_later))
        return True

    async def call_for_real(self, subjects: list[Subject], settle: Settle) -> None:
        async def is_settled() -> bool:
            return not await self._ask("isWaiting")

        for subject in subjects:
            call = partial(self.probe.hold, "trial", value("callForReal"), seconds=CALL_SECONDS)
            await self._unless_endless(subject, call)
        if (
            any(subject.calls_back and subject.number not in self._constant for subject in subjects)
            or not await is_settled()
        ):
            with suppress(PageHung, ScriptError):  # What is still awaited is reported as such.
                await settle(is_settled)

    async def call_in_sandbox(self, subjects: list[Subject]) -> None:
        for subject in subjects:
            await self._unless_endless(
                subject, partial(self.probe.in_sandbox, "trialObject", value("callInSandbox"))
            )

    async def _unless_endless(self, subject: Subject, call: Callable[[Argument], Awaitable[object]]) -> None:
        try:
            if subject.name not in self._state.hung and subject.number not in self._constant:
                await call(value(subject.number))
        except PageHung:
            self._state.hung.add(subject.name)

    async def report(self, subjects: list[Subject], snapshot: Snapshot) -> None:
        results = await self._ask("results", [subject.number for subject in subjects])
        for subject, result in zip(subjects, results, strict=True):
            leaves = result.pop("leaves")
            is_hung = subject.name in self._state.hung and result["ending"] != "answered"
            attempt = Attempt(subject, **result | ({"ending": "hung"} if is_hung else {}))
            snapshot.roots.setdefault(subject.root, Root({})).attempts[subject.name] = attempt
            for path, text in leaves:
                logged = RootKey(subject.root.frame, "console", subject.name + _LOGGED)
                root = snapshot.roots.setdefault(logged if _LOGGED in path else subject.root, Root({}))
                root.leaves[path], root.answers[path] = text, attempt
