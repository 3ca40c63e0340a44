"""Findings that a project has chosen to live with, each with its reason."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit

import tomlkit
from pydantic import AfterValidator

from gameeval.scan.findings import ScanFinding, ScanReport, by_severity
from gameeval.scan.values import steps_of
from gameeval_games.files import check_format, read_text, read_toml, validate
from gameeval_projections.models import Settings

BASELINE_FORMAT = 1


def _given(reason: str) -> str:
    if not reason.strip():
        raise ValueError("say why this finding is acceptable")
    return reason


class Acceptance(Settings):
    """One entry of a baseline.

    Covers `path` and all that is under it. Each other key that is given must match too.
    """

    path: str
    reason: Annotated[str, AfterValidator(_given)]
    surface: str | None = None
    rule: str | None = None
    page: str | None = None

    def covers(self, finding: ScanFinding) -> bool:
        steps = steps_of(self.path)
        pairs = (self.surface, finding.surface), (self.rule, finding.rule)
        is_under = steps_of(finding.path)[: len(steps)] == steps
        return is_under and all(own in (None, its) for own, its in pairs) and self._is_for(finding.page)

    def _is_for(self, page: str) -> bool:
        """A page's name in a folder also stands for an address that ends with it, as a test's page has."""
        if self.page in (None, page):
            return True
        path = unquote(urlsplit(page).path) if "://" in page else ""
        return (path + "index.html" * path.endswith("/")).endswith(f"/{self.page}")


class Baseline(Settings):
    format: Literal[1] = 1
    accept: list[Acceptance] = []

    @classmethod
    def read(cls, path: str | Path | None) -> Self:
        if path is None:
            return cls()
        data = read_toml(Path(path))
        check_format(data, BASELINE_FORMAT, path)
        return validate(cls, data, path)

    def apply(self, report: ScanReport, strict: bool) -> ScanReport:
        """Make notes of the accepted findings, and with `strict`, errors of the other warnings."""
        findings = [self._graded(finding, strict) for finding in report.findings]
        return report.model_copy(update={"findings": by_severity(findings)})

    def _graded(self, finding: ScanFinding, strict: bool) -> ScanFinding:
        if not _can_be_accepted(finding):
            return finding
        if entry := next((entry for entry in self.accept if entry.covers(finding)), None):
            return finding.model_copy(update={"severity": "note", "accepted": entry.reason})
        return finding.model_copy(update={"severity": "error"}) if strict else finding

    def unused(self, report: ScanReport) -> list[Acceptance]:
        accepted = [finding for finding in report.findings if finding.accepted]
        return [entry for entry in self.accept if not any(map(entry.covers, accepted))]


def _can_be_accepted(finding: ScanFinding) -> bool:
    return finding.severity != "note" and finding.rule != "incomplete"


def extend_baseline(path: Path, report: ScanReport, reason: str) -> None:
    """Add the report's errors and warnings to the file, and keep all that it holds."""
    text = read_text(path) if path.exists() else f"format = {BASELINE_FORMAT}"
    document = tomlkit.parse(f"{text.rstrip()}\n")
    for finding in filter(_can_be_accepted, report.findings):
        entry = {"surface": finding.surface, "path": finding.path, "rule": finding.rule, "reason": reason}
        entry |= {"page": finding.page} if len(report.pages) > 1 else {}
        document.setdefault("accept", tomlkit.aot()).append(entry)
        document["accept"][-1].trivia.indent = "\n"
    path.write_text(tomlkit.dumps(document), encoding="utf-8", errors="replace")
