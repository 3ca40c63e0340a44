"""Exposures: the values under one root that break one rule, and how they are written as a finding."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from gameeval.scan.comparison import ValueChange
from gameeval.scan.findings import MENDS, RULES, ScanFinding, Severity
from gameeval.scan.snapshots import Attempt, RootKey
from gameeval.scan.values import steps_of

_NAMED_ALIASES = 5
_MAX_PATH = 120
_HARNESS_MEND = (
    "Keep it in a closure behind a remote handle. In Playwright, avoid page.clock and expose_function."
)


@dataclass
class Exposure:
    """State that a script can read. `changes` are its values, the most telling first.

    `attempt` is set where they are a function's answers. `remark` stands for them where the source decided.
    """

    key: RootKey
    rule: str
    severity: Severity
    changes: list[ValueChange] = field(default_factory=list)
    attempt: Attempt | None = None
    at: str = ""
    remark: str = ""
    # Other ways to the same values, and functions that only read them.
    aliases: dict[str, None] = field(default_factory=dict)

    @property
    def is_in_framework(self) -> bool:
        return self.key.surface == "expando" and self.severity == "error"

    @cached_property
    def path(self) -> str:
        if self.at or self.key.surface in ("console", "message", "event"):
            return self.at or self.key.path
        if self.attempt:
            return self.attempt.subject.name
        if self.is_in_framework:
            return self.changes[0].path
        if self.key.surface == "expando":
            return min((change.path for change in self.changes), key=lambda path: (len(path), path))
        return common_path(self.key, [change.path for change in self.changes])

    def as_finding(self) -> ScanFinding:
        named = ", ".join(map(_short, list(self.aliases)[:_NAMED_ALIASES]))
        more = f" and {len(self.aliases) - _NAMED_ALIASES} more" * (len(self.aliases) > _NAMED_ALIASES)
        also = f" See also {named}{more}." * bool(named)
        evidence = self.remark or (_describe(self.changes) if self.changes else "")
        return ScanFinding(
            surface=self.key.surface,
            path=in_frame(self.key.frame, self.path),
            severity=self.severity,
            reason=RULES[self.rule].why,
            rule=self.rule,
            mend=_HARNESS_MEND if self.rule == "harness-control" else MENDS[self.key.surface],
            evidence=evidence + also,
        )


def note(key: RootKey, rule: str, reason: str, path: str = "") -> ScanFinding:
    where = in_frame(key.frame, path or key.path)
    return ScanFinding(surface=key.surface, path=where, severity="note", reason=reason, rule=rule)


def in_frame(frame: str, path: str) -> str:
    """`path` as an expression for the top frame."""
    if not frame:
        return path
    is_member = re.match(r"(window|document|localStorage|sessionStorage|location|history)\b", path)
    if is_member and "(window" not in path:
        return f"{frame}.{path.removeprefix('window.')}"
    code = f"(async () => {path})()" if "(await " in path else path
    return f"{frame}.eval({json.dumps(code, ensure_ascii=False)})"


def common_path(key: RootKey, paths: list[str]) -> str:
    """The innermost value that holds all of `paths`."""
    columns = zip(*map(steps_of, {min(paths), max(paths)}), strict=False)
    common = "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))
    return common if key.path in common else key.path


def quoted(text: str | None) -> str:
    return "missing" if text is None else text[:60] + "…" * (len(text) > 60)


def _short(path: str) -> str:
    return path if len(path) <= _MAX_PATH else f"…{path[-_MAX_PATH:]}"


def _describe(changes: list[ValueChange]) -> str:
    best = changes[0]
    one, other = map(quoted, best.values)
    across_loads = best.behaviour in ("hidden-state", "seeded-state")
    how = f"{one} in one load and {other} in another" if across_loads else f"{one}, then {other}"
    more = f" {len(changes) - 1} more values differ." if changes[1:] else ""
    return f"{_short(best.path)} was {how}.{more}"
