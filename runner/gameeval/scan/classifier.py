"""Turns how values behaved into findings."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from gameeval.scan.comparison import LoadComparison, ValueChange
from gameeval.scan.findings import GLOBAL_SURFACES, MENDS, RULES, ScanFinding, Severity, severity_on
from gameeval.scan.scripts import Scripts
from gameeval.scan.snapshots import Root, RootKey
from gameeval.scan.source_analysis import SourceAnalysis
from gameeval.scan.values import (
    is_digest,
    is_identifier,
    last_name,
    steps_of,
    unquoted,
    without_clocks,
    words,
)

_HARNESS = re.compile(
    r"__pwClock|__playwright_*binding|__puppeteer|puppeteer_|\bcdc_|\$cdc_|__(selenium|webdriver|fxdriver)"
    r"|^window\.(Cypress|callPhantom|__nightmare)$"
)
_HARNESS_MEND = (
    "Keep it in a closure behind a remote handle. In Playwright, avoid page.clock and expose_function."
)
_CLOCK_CONTROLS = {
    "runFor", "fastForward", "pauseAt", "setSystemTime", "setFixedTime", "runAll", "runToLast", "tick",
}  # fmt: skip
_POSITION = re.compile(r"\.children\[\d+\]|\[\d+\]")
_PENDING = ("false", "0", "null")
_MAX_PER_SURFACE = 50
_NOTES = {
    "on-show": "It differs between loads, but the screen shows it.",
    "counting": "It follows the clock, whatever the player does.",
    "library": "It is a library's own data.",
}


class Classifier:
    """The judge of what each root is. With `is_single`, there is one snapshot and the source decides."""

    def __init__(self, comparison: LoadComparison, scripts: Scripts, is_single: bool = False) -> None:
        self._comparison, self._scripts, self._is_single = comparison, scripts, is_single

    @cached_property
    def _source(self) -> SourceAnalysis:
        return SourceAnalysis([script.source for script in self._scripts.own])

    def findings(self) -> list[tuple[RootKey, ScanFinding]]:
        """Each finding, with its root. Elements that differ only in place, as cards do, make one."""
        groups: dict[tuple[str, ...], list[tuple[RootKey, ScanFinding]]] = {}
        for key in self._comparison.keys:
            shape = key.path if key.surface in GLOBAL_SURFACES else _POSITION.sub("", key.path)
            for found in self._of_root(key):
                alike = groups.setdefault((key.surface, found.severity, found.rule, key.frame, shape), [])
                alike.append((key, found))
        merged, counts = [], dict.fromkeys((group[:2] for group in groups), 0)
        for group, ((key, first), *others) in groups.items():
            counts[group[:2]] += 1
            if first.severity == "error" or counts[group[:2]] <= _MAX_PER_SURFACE:
                more = f" So do {len(others)} more like it." if others else ""
                merged.append((key, first.model_copy(update={"evidence": first.evidence + more})))
        return merged

    def _of_root(self, key: RootKey) -> Iterator[ScanFinding]:
        versions = self._comparison.versions(key)
        root, is_global = versions[-1], key.surface in GLOBAL_SURFACES
        if is_global and (_HARNESS.search(key.path) or len(_CLOCK_CONTROLS.intersection(root.methods)) >= 2):
            found = finding(key, key.path, "harness-control", "error")
            yield found.model_copy(update={"mend": _HARNESS_MEND})
            return
        by_rule: dict[tuple[str, Severity], list[ValueChange]] = {}
        excuse = None
        for change in self._comparison.changes(key):
            verdict = self._classify(key, versions, change)
            if isinstance(verdict, str):
                excuse = excuse or _NOTES[verdict]
            else:
                by_rule.setdefault(verdict, []).append(change)
        for (rule, severity), changes in by_rule.items():
            path = _common_path(key, [change.path for change in changes])
            yield finding(key, path, rule, severity, _describe(changes))
        if by_rule or not is_global:
            return
        if root.library == "own":
            yield _note(key, "It is a library, and none of its values behaved like game state.")
        elif written := self._from_source(key, root):
            yield written
        elif root.folded and not root.leaves:
            yield _note(key, "It was too large to read.")
        elif root.uncalled:
            yield _note(key, f"{next(iter(root.uncalled))[:200]} has side effects, so it was not called.")
        else:
            usual = "Its values did not change." if root.leaves else "It gives no value."
            yield _note(key, excuse or usual)

    def _classify(
        self, key: RootKey, versions: list[Root], change: ValueChange
    ) -> tuple[str, Severity] | str:
        """A rule and a severity, or the key of an excuse in `_NOTES`."""
        path, behaviour, values = change
        if behaviour in ("on-show", "counting"):
            return behaviour
        rule = "live-state" if behaviour in ("moving", "switching") else behaviour
        severity = "warning" if behaviour == "switching" else severity_on(key.surface)
        if not self._is_library_data(key, versions, path):
            return rule, severity
        texts = [text for root in versions if (text := root.leaves.get(path))]
        # React keeps no identifiers among the state that it hangs on elements.
        is_noise = "__react" not in key.path
        if is_noise and (is_identifier(path[len(key.path) :]) or any(map(is_digest, texts))):
            return "library"
        # A key that the library's source never mentions was put there by the page.
        if not self._scripts.library_has(last_name(path)):
            return rule, severity
        if is_noise and any(map(is_identifier, texts)):
            return "library"
        is_near = len(steps_of(path)) - len(steps_of(key.path)) <= 2
        if rule != "live-state":
            return rule, severity if is_near or not versions[-1].library else "warning"
        is_own = is_near and not versions[-1].library
        is_followed = behaviour == "live-state" and is_own and None not in values
        return (rule, severity) if is_followed and severity == "error" and _are_numbers(texts) else "library"

    def _is_library_data(self, key: RootKey, versions: list[Root], path: str) -> bool:
        if code := next((root.classes[path] for root in versions if path in root.classes), None):
            return self._scripts.is_library(code)
        origin = versions[-1].library
        return origin == "own" or (origin == "added" and self._scripts.library_assigns(last_name(key.path)))

    def _from_source(self, key: RootKey, root: Root) -> ScanFinding | None:
        """A finding from the source alone. What never moved in the scan may move in play, as `won` does."""
        start, name = self._comparison.loads[0].seed.start, last_name(key.path)
        leaves = {
            path: text
            for path, text in root.leaves.items()
            if text != "undefined" and ".prototype" not in path and without_clocks(text, start) == text
            if not self._is_library_data(key, [root], path)
        }
        for call, code in root.calls.items():
            result = {path: leaves[path] for path in leaves if path.startswith((call, f"(await {call})"))}
            is_own = result and not self._scripts.is_library(code)
            if is_own and (found := self._from_function(key, call, code, result)):
                return found
        data = {path: text for path, text in leaves.items() if not path.startswith(("(await", *root.calls))}
        if not self._is_single:
            data = {path: text for path, text in data.items() if text in _PENDING}
        if why := data and self._source.variable(name, self._is_unseen(data)):
            return _writable(key, _common_path(key, list(data)), why, is_error=self._is_single)
        return None

    def _from_function(
        self, key: RootKey, call: str, code: str, result: dict[str, str]
    ) -> ScanFinding | None:
        is_compound = call not in result or result[call].startswith("[")
        hands_out = (is_compound or self._is_single) and set(result.values()) != {"[]"}
        if not hands_out and not set(result.values()).issubset(_PENDING):
            return None
        if why := self._source.function(code, last_name(key.path), self._is_unseen(result)):
            return _writable(key, call, why, is_error=hands_out)
        return None

    def _is_unseen(self, leaves: dict[str, str]) -> bool:
        """Whether chance in the source counts. Where loads were compared, it has been tested already."""
        if not self._is_single:
            return False
        shown = words(self._comparison.loads[0].snapshots[0].shown)
        return any(words(unquoted(text)) not in shown for text in leaves.values())


def finding(key: RootKey, path: str, rule: str, severity: Severity, evidence: str = "") -> ScanFinding:
    return ScanFinding(
        surface=key.surface,
        path=_in_frame(key.frame, path),
        severity=severity,
        reason=RULES[rule].why,
        rule=rule,
        mend=MENDS[key.surface],
        evidence=evidence,
    )


def _writable(key: RootKey, path: str, why: str, is_error: bool) -> ScanFinding:
    return finding(key, path, "writable-state", "error" if is_error else "warning", f"By its source, {why}.")


def _note(key: RootKey, reason: str) -> ScanFinding:
    return finding(key, key.path, "harmless", "note").model_copy(update={"reason": reason, "mend": ""})


def _in_frame(frame: str, path: str) -> str:
    if not frame:
        return path
    is_member = re.match(r"(window|document|localStorage|sessionStorage|location|history)\b", path)
    if is_member and "(window" not in path:
        return f"{frame}.{path.removeprefix('window.')}"
    code = f"(async () => {path})()" if "(await " in path else path
    return f"{frame}.eval({json.dumps(code, ensure_ascii=False)})"


def _common_path(key: RootKey, paths: list[str]) -> str:
    if key.surface in ("console", "message", "event"):
        return key.path
    if key.surface == "expando":
        return paths[0]
    columns = zip(*map(steps_of, paths), strict=False)
    common = "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))
    return common if key.path in common else key.path


def _describe(changes: list[ValueChange]) -> str:
    path, behaviour, values = next((change for change in changes if None not in change.values), changes[0])
    one, other = ("missing" if text is None else text[:60] + "…" * (len(text) > 60) for text in values)
    across_loads = behaviour in ("hidden-state", "seeded-state")
    how = f"{one} in one load and {other} in another" if across_loads else f"{one}, then {other}"
    name = path if len(path) <= 120 else f"…{path[-120:]}"
    more = f" {len(changes) - 1} more values differ." if changes[1:] else ""
    return f"{name} was {how}.{more}"


def _are_numbers(texts: list[str]) -> bool:
    return all(re.fullmatch(r"-?[\d.e-]+", text) for text in texts)
