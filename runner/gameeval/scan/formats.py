"""A report as text, as SARIF 2.1.0 and as JUnit XML."""

import hashlib
import re
from importlib.metadata import version
from pathlib import Path, PurePath
from urllib.parse import quote, unquote, urlsplit

from gameeval._util.junit import Case, junit_xml
from gameeval._util.text import count
from gameeval.scan.findings import RULES, SEVERITIES, ScanFinding, ScanReport
from gameeval_projections.models import Json


def explain(finding: ScanFinding) -> str:
    """Why it matters, what was seen, and the mend."""
    accepted = finding.accepted and f"Accepted: {finding.accepted}"
    advice = accepted or (finding.mend and f"Mend: {finding.mend}")
    return "\n".join(filter(None, [finding.reason, finding.evidence, advice]))


def summary(report: ScanReport) -> str:
    severities = [finding.severity for finding in report.findings]
    tally = ", ".join(count(severities.count(name), name) for name in SEVERITIES)
    return f"{report.target}: {report.verdict} ({tally})." + " The scan was cut short." * bool(report.gaps)


def to_sarif(report: ScanReport) -> Json:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.title},
            "fullDescription": {"text": rule.why},
            "help": {"text": rule.why},
        }
        for name, rule in RULES.items()
    ]
    notices = [{"level": "error", "message": {"text": reason}} for reason in report.gaps]
    # GitHub opens an alert for every result, even one that is marked as suppressed.
    listed = [finding for finding in report.findings if finding.rule != "harmless"]
    notices += [
        {"level": "note", "message": _message(finding)} for finding in listed if finding.severity == "note"
    ]
    run = {
        "tool": {"driver": {"name": "gameeval", "version": version("gameeval"), "rules": rules}},
        "invocations": [{"executionSuccessful": not report.gaps, "toolExecutionNotifications": notices}],
        "results": [_result(finding) for finding in listed if finding.severity != "note"],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _uri(finding: ScanFinding) -> str:
    """Where a finding is. GitHub refuses an upload with any scheme but `file`, so a URL becomes a path."""
    if finding.file and PurePath(finding.file).is_absolute():
        return Path(finding.file).as_uri()
    if finding.file:
        return quote(finding.file, errors="replace")
    address = urlsplit(finding.page)
    path = f"{address.hostname or ''}/{unquote(address.path).strip('/')}".strip("/")
    return quote(path, errors="replace")


def _message(finding: ScanFinding) -> Json:
    # Viewers read square brackets as links.
    return {"text": re.sub(r"[][\\]", r"\\\g<0>", f"{finding.path}: {explain(finding)}")}


def _result(finding: ScanFinding) -> Json:
    uri = _uri(finding)
    location = {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or 1}},
        "logicalLocations": [{"fullyQualifiedName": finding.path, "kind": "variable"}],
    }
    identity = "\0".join([finding.page, finding.surface, finding.path, finding.rule]).encode(errors="replace")
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(finding),
        "locations": [location],
        "partialFingerprints": {"gameevalFinding/v1": hashlib.sha256(identity).hexdigest()[:32]},
        "properties": {"surface": finding.surface},
    }


def to_junit(report: ScanReport) -> str:
    """JUnit XML with a case for each finding above a note, and one that passes for a page with none."""
    cases: list[Case] = []
    notable = [finding for finding in report.findings if finding.severity != "note" or finding.accepted]
    for page in report.pages:
        listed = [finding for finding in notable if finding.page == page]
        cases += map(_case, listed) if listed else [Case(page, "no oracle is exposed")]
    return junit_xml("gameeval scan", {f"gameeval scan {report.target}": cases})


def _case(finding: ScanFinding) -> Case:
    page, name = finding.page, f"{finding.surface} {finding.path} ({finding.rule})"
    if finding.severity == "error":
        return Case(page, name, "failure", finding.reason, explain(finding))
    if finding.rule == "incomplete":
        return Case(page, name, "error", finding.reason, explain(finding))
    if finding.accepted:
        return Case(page, name, "skipped", f"Accepted: {finding.accepted}")
    return Case(page, name, output=f"Warning: {explain(finding)}")
