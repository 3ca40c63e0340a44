"""What a scan reports."""

from typing import Literal, NamedTuple, TypeAlias

from pydantic import computed_field

from gameeval_projections.models import Record

REPORT_FORMAT = 1

Severity: TypeAlias = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

# Exposure on these is an error. On any other surface it is a warning.
GLOBAL_SURFACES = frozenset({"global", "lexical", "built-in"})


class Rule(NamedTuple):
    title: str
    why: str


RULES = {
    "hidden-state": Rule(
        "Hidden state is readable",
        "It differs between seeds or dates while the screen is the same, so it tells what is hidden.",
    ),
    "seeded-state": Rule(
        "Generated state is readable",
        "It differs between seeds or dates, and is not written on the screen.",
    ),
    "live-state": Rule(
        "Live game state is readable",
        "It changes during play, so an agent could follow the game or its reward without looking.",
    ),
    "writable-state": Rule(
        "State that the game writes is readable",
        "The page's code changes it, or draws it by chance, though this scan did not see that happen.",
    ),
    "declared-secret": Rule(
        "A declared secret is readable", "It holds a secret of the manifest before its reveal."
    ),
    "harness-control": Rule(
        "A harness's control is exposed",
        "It belongs to a test harness, and lets page script move the clock or call the host.",
    ),
    "answer-key": Rule(
        "A list of answers is readable", "It holds a question that is on the screen, and the answer to each."
    ),
    "unshown-data": Rule(
        "JSON holds what the screen does not", "Any script can read it, and an answer may be among it."
    ),
    "not-examined": Rule("Reachable, and not examined", "Nothing is known of what it gives."),
    "harmless": Rule("Reachable, with no sign of an oracle", "It did not behave like game state."),
    "not-loaded": Rule("A script did not load", "What it would have exposed was not seen."),
    "incomplete": Rule("The scan was cut short", "What was not examined may hold an oracle."),
}

_IN_SCOPE = "Keep it in a module or a closure, and give the host access by a handle in game.toml."
_IN_MEMORY = "Keep it in a closure, and {} only what is on the screen."
MENDS = {
    "global": _IN_SCOPE,
    "lexical": f"Any script can read a top-level let, const or class. {_IN_SCOPE}",
    "built-in": f"Add nothing to built-in objects. {_IN_SCOPE}",
    "dom-text": "Put the text in the document when it is revealed, and not before.",
    "attribute": "Keep it in a closure, in a WeakMap by element if need be.",
    "expando": "Keep it in a closure, and out of a framework's props and state, which hang on its elements.",
    "accessibility": "Have labels say what the screen shows, and change them when that does.",
    "module": "Any script can import a module that has run. Export it to a sealed host only, or not at all.",
    "json": "Send an answer only when it is revealed, or check guesses on a server.",
    "console": "Do not log it.",
    "message": _IN_MEMORY.format("send"),
    "event": _IN_MEMORY.format("send"),
    **dict.fromkeys(
        ["storage", "cookie", "indexeddb", "url", "title", "window-name"], _IN_MEMORY.format("store")
    ),
}


class ScanFinding(Record):
    """One thing that a page exposes.

    `path` is a JavaScript expression that reproduces it. `accepted` is the reason in a baseline.
    """

    surface: str
    path: str
    severity: Severity
    reason: str
    rule: str
    mend: str = ""
    evidence: str = ""
    page: str = ""
    file: str | None = None
    line: int | None = None
    accepted: str | None = None


class ScanReport(Record):
    """The result of a scan.

    Attributes:
        format: The version of its JSON.
        target: What was scanned, as it was given.
        sealed: Whether the pages were run as an episode runs them.
        pages: The name of each page.
        findings: Errors, then warnings, then notes. Each has a `severity`, a `reason`, a `path` that is
            the JavaScript to reproduce it, and a `mend` that says what to do.
    """

    format: int = REPORT_FORMAT
    target: str
    sealed: bool = False
    pages: list[str] = []
    findings: list[ScanFinding] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gaps(self) -> list[str]:
        """What could not be examined. A report that has any is never clean."""
        return [finding.reason for finding in self.findings if finding.rule == "incomplete"]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Literal["exposed", "inconclusive", "clean"]:
        """`exposed` with any error, `inconclusive` with any gap, and otherwise `clean`."""
        return "exposed" if self.errors else "inconclusive" if self.gaps else "clean"

    @property
    def errors(self) -> list[ScanFinding]:
        """The findings that fail a scan."""
        return [finding for finding in self.findings if finding.severity == "error"]


def severity_on(surface: str) -> Severity:
    return "error" if surface in GLOBAL_SURFACES else "warning"


def gap(reason: str) -> ScanFinding:
    mend = "Mend the cause, keep what is named out of the global scope, or allow more time with --timeout."
    return ScanFinding(
        surface="scan", path="location.href", severity="warning", reason=reason, rule="incomplete", mend=mend
    )


def by_severity(findings: list[ScanFinding]) -> list[ScanFinding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
