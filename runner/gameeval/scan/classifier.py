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
    "runFor",
    "fastForward",
    "pauseAt",
    "setSystemTime",
    "setFixedTime",
    "runAll",
    "runToLast",
    "tick",
}
_PENDING = ("false", "0", "null")
_MAX_A_SURFACE = 50
_NOTES = {
    "on-show": "It differs between loads, but the screen shows it.",
    "counting": "It follows the clock, whatever the player does.",
    "library": "It is a library's own data.",
}


class Classifier:
    """With a `single_look` nothing can be compared, and the source decides what is state."""

    def __init__(self, comparison: LoadComparison, scripts: Scripts, single_look: bool = False) -> None:
        self._comparison, self._scripts, self._single_look = comparison, scripts, single_look

    @cached_property
    def _reading(self) -> SourceAnalysis:
        return SourceAnalysis([script.source for script in self._scripts.own])

    def findings(self) -> list[tuple[RootKey, ScanFinding]]:
        """Elements that differ in their place only, as the cards of a deck do, make one finding."""
        groups: dict[tuple[str, ...], list[tuple[RootKey, ScanFinding]]] = {}
        for key in self._comparison.keys:
            shape = (
                key.path
                if key.surface in GLOBAL_SURFACES
                else re.sub(r"\.children\[\d+\]|\[\d+\]", "", key.path)
            )
            for found in self._of_root(key):
                groups.setdefault((key.surface, found.severity, found.rule, key.frame, shape), []).append(
                    (key, found)
                )
        merged, counts = [], dict.fromkeys((group[:2] for group in groups), 0)
        for group, ((key, first), *others) in groups.items():
            counts[group[:2]] += 1
            if first.severity == "error" or counts[group[:2]] <= _MAX_A_SURFACE:
                more = f" So do {len(others)} more like it." if others else ""
                merged.append((key, first.model_copy(update={"evidence": first.evidence + more})))
        return merged

    def _of_root(self, key: RootKey) -> Iterator[ScanFinding]:
        versions = self._comparison.versions(key)
        root, is_global = versions[-1], key.surface in GLOBAL_SURFACES
        if is_global and (_HARNESS.search(key.path) or len(_CLOCK_CONTROLS.intersection(root.methods)) >= 2):
            yield finding(key, key.path, "harness-control", "error").model_copy(
                update={"mend": _HARNESS_MEND}
            )
            return
        by_rule: dict[tuple[str, Severity], list[ValueChange]] = {}
        excuse = None
        for evidence in self._comparison.evidence(key):
            verdict = self._weigh(key, versions, evidence)
            if isinstance(verdict, str):
                excuse = excuse or _NOTES[verdict]
            else:
                by_rule.setdefault(verdict, []).append(evidence)
        for (rule, severity), all_evidence in by_rule.items():
            yield finding(
                key,
                _common_path(key, [it.path for it in all_evidence]),
                rule,
                severity,
                _describe(all_evidence),
            )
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
            yield _note(
                key, excuse or ("Its values did not change." if root.leaves else "It gives no value.")
            )

    def _weigh(self, key: RootKey, versions: list[Root], evidence: ValueChange) -> tuple[str, Severity] | str:
        """A rule and a severity, or the key of an excuse in `_NOTES`."""
        path, behaviour, values = evidence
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
        is_followed = (
            behaviour == "live-state" and is_near and not versions[-1].library and None not in values
        )
        return (rule, severity) if is_followed and severity == "error" and _are_numbers(texts) else "library"

    def _is_library_data(self, key: RootKey, versions: list[Root], path: str) -> bool:
        if code := next((root.classes[path] for root in versions if path in root.classes), None):
            return self._scripts.is_library(code)
        origin = versions[-1].library
        return origin == "own" or (origin == "added" and self._scripts.library_assigns(last_name(key.path)))

    def _from_source(self, key: RootKey, root: Root) -> ScanFinding | None:
        """What never moved in the scan may move in play, as a flag for winning does."""
        start, name = self._comparison.loads[0].chance.start, last_name(key.path)
        leaves = {
            path: text
            for path, text in root.leaves.items()
            if text != "undefined" and ".prototype" not in path and without_clocks(text, start) == text
            if not self._is_library_data(key, [root], path)
        }
        for call, code in root.calls.items():
            result = {
                path: text for path, text in leaves.items() if path.startswith((call, f"(await {call})"))
            }
            if (
                found := result
                and not self._scripts.is_library(code)
                and self._from_function(key, call, code, result)
            ):
                return found
        data = {path: text for path, text in leaves.items() if not path.startswith(("(await", *root.calls))}
        if not self._single_look:
            data = {path: text for path, text in data.items() if text in _PENDING}
        if why := data and self._reading.variable(name, self._is_unseen(data)):
            severity: Severity = "error" if self._single_look else "warning"
            return finding(
                key, _common_path(key, list(data)), "writable-state", severity, f"By its source, {why}."
            )
        return None

    def _from_function(
        self, key: RootKey, call: str, code: str, result: dict[str, str]
    ) -> ScanFinding | None:
        is_compound = call not in result or result[call].startswith("[")
        hands_out = (is_compound or self._single_look) and set(result.values()) != {"[]"}
        if not hands_out and not set(result.values()).issubset(_PENDING):
            return None
        if why := self._reading.function(code, last_name(key.path), self._is_unseen(result)):
            return finding(
                key, call, "writable-state", "error" if hands_out else "warning", f"By its source, {why}."
            )
        return None

    def _is_unseen(self, leaves: dict[str, str]) -> bool:
        """Whether chance in the source counts. Where loads were compared, it has been tested already."""
        if not self._single_look:
            return False
        shown = words(self._comparison.loads[0].looks[0].shown)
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


def _note(key: RootKey, reason: str) -> ScanFinding:
    return finding(key, key.path, "harmless", "note").model_copy(update={"reason": reason, "mend": ""})


def _in_frame(frame: str, path: str) -> str:
    if not frame:
        return path
    if (
        re.match(r"(window|document|localStorage|sessionStorage|location|history)\b", path)
        and "(window" not in path
    ):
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


def _describe(all_evidence: list[ValueChange]) -> str:
    path, behaviour, values = next((it for it in all_evidence if None not in it.values), all_evidence[0])
    one, other = ("missing" if text is None else text[:60] + "…" * (len(text) > 60) for text in values)
    change = (
        f"{one} in one load and {other} in another"
        if behaviour.endswith("n-state") or behaviour == "seeded-state"
        else f"{one}, then {other}"
    )
    name = path if len(path) <= 120 else f"…{path[-120:]}"
    return f"{name} was {change}." + (
        f" {len(all_evidence) - 1} more values differ." if all_evidence[1:] else ""
    )


def _are_numbers(texts: list[str]) -> bool:
    return all(re.fullmatch(r"-?[\d.e-]+", text) for text in texts)
