"""Turns how values behaved into exposures, and says of each other global why it is none."""

import re
from collections.abc import Iterator

from gameeval.scan.comparison import LoadComparison, ValueChange
from gameeval.scan.constants import answer_key, unshown_json
from gameeval.scan.exposures import Exposure
from gameeval.scan.findings import GLOBAL_SURFACES, Severity, severity_on
from gameeval.scan.libraries import (
    is_framework_field,
    is_generated_name,
    is_library_data,
    severity_in_library,
)
from gameeval.scan.ranking import worth
from gameeval.scan.scripts import Scripts
from gameeval.scan.snapshots import Root, RootKey
from gameeval.scan.source_rules import SourceRules

_HARNESS = re.compile(
    r"__pwClock|__playwright_*binding|__puppeteer|puppeteer_|\bcdc_|\$cdc_|__(selenium|webdriver|fxdriver)"
    r"|^window\.(Cypress|callPhantom|__nightmare)$"
)
_CLOCK_CONTROLS = {
    "runFor", "fastForward", "pauseAt", "setSystemTime", "setFixedTime", "runAll", "runToLast", "tick",
}  # fmt: skip
_EXCUSES = {
    "on-show": "It differs between loads, but the screen shows it.",
    "counting": "It follows the clock, whatever the player does.",
    "library": "It is a library's own data.",
    "outbox": "The page only adds constants to it, and never reads it.",
}
# Which entries a cache has says only what has been drawn or written so far.
_CACHE = re.compile(r"\.\w*[cC]ache")


class Classifier:
    """The judge of what each root is. With `is_single`, there is one snapshot and the source decides."""

    def __init__(self, comparison: LoadComparison, scripts: Scripts, is_single: bool = False) -> None:
        self._comparison, self._scripts = comparison, scripts
        self._source = SourceRules(comparison.loads[0], scripts, is_single)

    def judge(self, key: RootKey) -> list[Exposure] | str:
        """The exposures under a root, or why it has none."""
        versions = self._comparison.versions(key) or self._comparison.trials.versions(key)
        root, is_global = versions[-1], key.surface in GLOBAL_SURFACES
        if is_global and (_HARNESS.search(key.path) or len(_CLOCK_CONTROLS.intersection(root.methods)) >= 2):
            return [Exposure(key, "harness-control", "error", at=key.path)]
        changes = list(self._changes(key))
        by_chance = any(change.behaviour in ("hidden-state", "seeded-state") for change in changes)
        if is_global and not by_chance and self._source.is_outbox(key):
            return _EXCUSES["outbox"]
        exposures: dict[tuple[str, Severity, str], Exposure] = {}
        excuse = None
        for change in changes:
            verdict = self._classify(key, versions, change)
            if isinstance(verdict, str):
                excuse = excuse or _EXCUSES[verdict]
                continue
            group = *verdict, change.attempt.subject.name if change.attempt else ""
            exposure = exposures.setdefault(group, Exposure(key, *verdict, attempt=change.attempt))
            in_library = is_library_data(key, versions, change.path, self._scripts)
            exposure.changes.append(change._replace(worth=worth(change, in_library)))
        for exposure in exposures.values():
            exposure.changes.sort(key=lambda change: -change.worth)
        may_be_quiz = (is_global or root.framework) and key in self._comparison.keys and not root.library
        if may_be_quiz and not by_chance and (quiz := answer_key(key, self._comparison.snapshots)):
            return [quiz, *exposures.values()]
        if exposures:
            return list(exposures.values())
        if found := self._of_still_root(key, root):
            return [found]
        return excuse or ("Its values did not change." if root.leaves else "It gives no value.")

    def _changes(self, key: RootKey) -> Iterator[ValueChange]:
        yield from self._comparison.changes(key)
        # Calls that change the page also change each other's answers, so only chance counts, or input that
        # changed what the function reads.
        trials = self._comparison.trials
        for change in trials.changes(key):
            reaches = {
                root.answers[change.path].reach
                for root in trials.versions(key)
                if change.path in root.answers
            }
            is_followed = change.behaviour == "live-state" and len(reaches) > 1
            if is_followed or change.behaviour in ("hidden-state", "seeded-state", "on-show"):
                yield change

    def _classify(
        self, key: RootKey, versions: list[Root], change: ValueChange
    ) -> tuple[str, Severity] | str:
        """A rule and a severity, or the key of an excuse."""
        if change.behaviour in ("on-show", "counting"):
            return change.behaviour
        rule = "live-state" if change.behaviour in ("moving", "switching") else change.behaviour
        severity: Severity | None = "warning" if change.behaviour == "switching" else severity_on(key.surface)
        if versions[-1].framework and is_framework_field(key, change):
            return "library"
        if versions[-1].framework and rule != "live-state":
            severity = "error"
        if None in change.values and _CACHE.search(change.path):
            severity = "warning"
        is_variable = key.surface in GLOBAL_SURFACES and change.path == key.path
        if rule == "live-state" and is_variable and self._source.is_loop_variable(key):
            severity = "warning"
        if is_generated_name(key, versions[-1], change, self._scripts):
            return "library"
        if severity and is_library_data(key, versions, change.path, self._scripts):
            severity = severity_in_library(key, versions, change, severity, self._scripts)
        return (rule, severity) if severity else "library"

    def _of_still_root(self, key: RootKey, root: Root) -> Exposure | None:
        """An exposure that needs no change to show it."""
        if key.surface == "json":
            return unshown_json(key, self._comparison.snapshots)
        if root.framework:
            return self._source.of_framework(key, root)
        if key.surface in GLOBAL_SURFACES and root.library != "own":
            return self._source.of_global(key, root)
        return None
