"""All the findings of one page."""

import re
from collections import Counter

from gameeval.scan.aliases import without_aliases
from gameeval.scan.canary import CANARY, missed_canary
from gameeval.scan.classifier import Classifier
from gameeval.scan.comparison import LoadComparison
from gameeval.scan.exposures import Exposure, in_frame, note
from gameeval.scan.findings import GLOBAL_SURFACES, RULES, ScanFinding, gap
from gameeval.scan.ranking import demote_weak, in_order
from gameeval.scan.secrets import find_secrets
from gameeval.scan.snapshots import RootKey
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage
from gameeval.scan.unexamined import Unexamined, find_unexamined
from gameeval.scan.values import last_name

_POSITION = re.compile(r'\.children\[\d+\]|\["?\d[\d.]*"?\]')
_MAX_PER_SURFACE = 50
_CANARY = RootKey("", "global", CANARY)


def conclude(
    page: ScanPage, comparison: LoadComparison, state: ScanState, is_single: bool = False
) -> list[ScanFinding]:
    """The findings of one page: its exposures, what was not examined, and the gaps in its scan."""
    findings = _judged(page, comparison, state, is_single) if comparison.loads else []
    reason = f"This script did not load. {RULES['not-loaded'].why}"
    findings += [note(RootKey("", "scan", script), "not-loaded", reason) for script in state.missing]
    findings += [note(RootKey("", "json", path), "not-examined", why) for path, why in state.unread.items()]
    return [*findings, *map(gap, state.gaps)]


def _judged(
    page: ScanPage, comparison: LoadComparison, state: ScanState, is_single: bool
) -> list[ScanFinding]:
    classifier = Classifier(comparison, state.scripts, is_single)
    verdicts = {key: classifier.judge(key) for key in {**comparison.keys, **comparison.trials.keys}}
    _check_canary(verdicts.pop(_CANARY, ""), comparison, state, is_single)
    exposures = [found for verdict in verdicts.values() if isinstance(verdict, list) for found in verdict]
    exposures = _with_declared(page, comparison, state, exposures)
    demote_weak(exposures)
    exposed = {found.key for found in exposures}
    failed = {found.key for found in exposures if found.severity == "error"}
    unexamined: dict[RootKey, list[Unexamined]] = {}
    for entry in find_unexamined(comparison, is_single):
        if entry.key not in failed and entry.key != _CANARY:
            unexamined.setdefault(entry.key, []).append(entry)
            if entry.could_hide:
                path = in_frame(entry.key.frame, entry.path)[:200]
                state.add_gap(f"{path} could give hidden state, and was not examined. {entry.reason}")
    notes = [_not_examined(entries) for entries in unexamined.values()]
    notes += [
        note(key, "harmless", verdict)
        for key, verdict in verdicts.items()
        if isinstance(verdict, str) and key.surface in GLOBAL_SURFACES
        if key not in exposed and key not in unexamined
    ]
    merged = _one_for_each_shape(without_aliases(in_order(exposures), comparison))
    located = [_located(page, state, key, found) for key, found in merged]
    return _capped(located + [_located(page, state, None, found) for found in notes])


def _check_canary(
    verdict: list[Exposure] | str, comparison: LoadComparison, state: ScanState, is_single: bool
) -> None:
    if state.gaps:  # The scan may have ended before it was planted.
        return
    if is_single:
        found = [path for root in comparison.versions(_CANARY) for path in root.leaves]
        forms = ["value", "counted"]
    else:
        errors = [] if isinstance(verdict, str) else [found for found in verdict if found.severity == "error"]
        found = [change.path for exposure in errors for change in exposure.changes]
        forms = ["value", "counted", "matches", *["touches"] * state.may_change_page]
    if reason := missed_canary(found, forms):
        state.add_gap(reason)


def _with_declared(
    page: ScanPage, comparison: LoadComparison, state: ScanState, exposures: list[Exposure]
) -> list[Exposure]:
    if not page.game or not (secrets := page.game.manifest.secrets):
        return exposures
    if state.oracle_fault and all(snapshot.state is None for snapshot in comparison.snapshots):
        state.add_gap(f"Declared secrets were not looked for: oracle.state failed. {state.oracle_fault}")
    found = [*find_secrets(secrets, comparison.loads), *find_secrets(secrets, comparison.trials.loads)]
    declared = {(secret.key, secret.path): secret for secret in found}
    return [*declared.values(), *(other for other in exposures if (other.key, other.path) not in declared)]


def _not_examined(entries: list[Unexamined]) -> ScanFinding:
    """One note for all that was not examined under a root."""
    first = max(entries, key=lambda entry: entry.could_hide)
    if len(entries) == 1:
        return note(first.key, "not-examined", first.reason, first.path)
    names = ", ".join(last_name(entry.path) for entry in entries[:20]) + ", …" * (len(entries) > 20)
    reason = f"{len(entries)} of its functions were not examined. {last_name(first.path)}: {first.reason}"
    return note(first.key, "not-examined", reason).model_copy(update={"evidence": names})


def _one_for_each_shape(exposures: list[Exposure]) -> list[tuple[RootKey, ScanFinding]]:
    """Elements that differ only in place, as cards do, make one finding."""
    groups: dict[tuple[str, ...], list[Exposure]] = {}
    for index, found in enumerate(exposures):
        key = found.key
        shape = _POSITION.sub("", key.path)
        if key.surface in GLOBAL_SURFACES and shape == key.path:
            shape = str(index)
        groups.setdefault((key.surface, found.severity, found.rule, key.frame, shape), []).append(found)
    merged = []
    for first, *others in groups.values():
        finding = first.as_finding()
        more = f" So do {len(others)} more like it." if others else ""
        merged.append((first.key, finding.model_copy(update={"evidence": finding.evidence + more})))
    return merged


def _capped(findings: list[ScanFinding]) -> list[ScanFinding]:
    """All the errors and all that was not examined, and so many of the rest."""
    counts: Counter[tuple[str, str]] = Counter()
    kept = []
    for finding in findings:
        is_capped = finding.severity != "error" and finding.rule != "not-examined"
        counts[finding.surface, finding.severity] += is_capped
        if not is_capped or counts[finding.surface, finding.severity] <= _MAX_PER_SURFACE:
            kept.append(finding)
    return kept


def _located(page: ScanPage, state: ScanState, key: RootKey | None, finding: ScanFinding) -> ScanFinding:
    """A finding with the file and line that it most likely comes from."""
    place = state.scripts.locate(last_name(key.path)) if key and key.surface in GLOBAL_SURFACES else None
    address, line = place or (page.address, None)
    file = page.file_at(address)
    return finding.model_copy(update={"file": file, "line": line if file else None})
