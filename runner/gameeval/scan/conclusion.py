"""All the findings of one page."""

from gameeval.scan.classifier import Classifier
from gameeval.scan.comparison import LoadComparison
from gameeval.scan.findings import GLOBAL_SURFACES, RULES, ScanFinding, gap
from gameeval.scan.probe import ScanState
from gameeval.scan.secrets import find_secrets
from gameeval.scan.snapshots import RootKey
from gameeval.scan.targets import ScanPage
from gameeval.scan.values import last_name


def conclude(
    subject: ScanPage, comparison: LoadComparison, known: ScanState, single_look: bool = False
) -> list[ScanFinding]:
    found = Classifier(comparison, known.scripts, single_look).findings()
    if subject.game and (secrets := subject.game.manifest.secrets):
        declared = list(find_secrets(secrets, comparison.loads))
        found = declared + [pair for pair in found if not any(_restates(pair, it) for it in declared)]
        if known.oracle_fault and all(look.state is None for load in comparison.loads for look in load.looks):
            known.add_gap(f"Declared secrets were not looked for: oracle.state failed. {known.oracle_fault}")
    reason = f"This script did not load. {RULES['not-loaded'].why}"
    missing = [
        ScanFinding(surface="scan", path=it, severity="note", reason=reason, rule="not-loaded")
        for it in known.missing
    ]
    return [*(_placed(subject, known, *pair) for pair in found), *map(gap, known.gaps), *missing]


def _restates(judged: tuple[RootKey, ScanFinding], declared: tuple[RootKey, ScanFinding]) -> bool:
    return judged[0] == declared[0] and (judged[1].severity == "note" or judged[1].path == declared[1].path)


def _placed(subject: ScanPage, known: ScanState, key: RootKey, finding: ScanFinding) -> ScanFinding:
    """With the file and line that it most likely comes from."""
    is_named = key.surface in GLOBAL_SURFACES and finding.severity != "note"
    address, line = (is_named and known.scripts.locate(last_name(key.path))) or (subject.address, None)
    file = subject.file_at(address)
    return finding.model_copy(update={"file": file, "line": line if file else None})
