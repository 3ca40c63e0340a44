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
    page: ScanPage, comparison: LoadComparison, state: ScanState, is_single: bool = False
) -> list[ScanFinding]:
    """The findings of one page: what its values did, its declared secrets, and the gaps in its scan."""
    found = Classifier(comparison, state.scripts, is_single).findings()
    if page.game and (secrets := page.game.manifest.secrets):
        declared = list(find_secrets(secrets, comparison.loads))
        found = declared + [pair for pair in found if not any(_restates(pair, other) for other in declared)]
        if state.oracle_fault and all(snapshot.state is None for snapshot in comparison.snapshots):
            state.add_gap(f"Declared secrets were not looked for: oracle.state failed. {state.oracle_fault}")
    reason = f"This script did not load. {RULES['not-loaded'].why}"
    missing = [
        ScanFinding(surface="scan", path=script, severity="note", reason=reason, rule="not-loaded")
        for script in state.missing
    ]
    return [*(_located(page, state, *pair) for pair in found), *map(gap, state.gaps), *missing]


def _restates(judged: tuple[RootKey, ScanFinding], declared: tuple[RootKey, ScanFinding]) -> bool:
    return judged[0] == declared[0] and (judged[1].severity == "note" or judged[1].path == declared[1].path)


def _located(page: ScanPage, state: ScanState, key: RootKey, finding: ScanFinding) -> ScanFinding:
    """A finding with the file and line that it most likely comes from."""
    is_named = key.surface in GLOBAL_SURFACES and finding.severity != "note"
    address, line = (is_named and state.scripts.locate(last_name(key.path))) or (page.address, None)
    file = page.file_at(address)
    return finding.model_copy(update={"file": file, "line": line if file else None})
