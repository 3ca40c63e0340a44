"""What the loads of one page share."""

import asyncio
from dataclasses import dataclass, field

from gameeval.scan.scripts import Scripts


@dataclass
class ScanState:
    """What the loads of one page share. The sets hold the source of functions."""

    scripts: Scripts = field(default_factory=Scripts)
    impure: set[str] = field(default_factory=set)
    out_of_reach: set[str] = field(default_factory=set)
    endless: set[str] = field(default_factory=set)
    # The names of those that did not return in a trial.
    hung: set[str] = field(default_factory=set)
    gaps: list[str] = field(default_factory=list)
    # Scripts that did not load.
    missing: list[str] = field(default_factory=list)
    # Responses that could not be read, each with the reason.
    unread: dict[str, str] = field(default_factory=dict)
    is_too_large: bool = False
    # Whether a function that has side effects may be called, and whether the page has one.
    may_change_page: bool = False
    needs_throwaway: bool = False
    oracle_fault: str | None = None
    # What `describeBlankPage` gives in a page with no scripts.
    blank: "asyncio.Future[str]" = field(init=False)

    def add_gap(self, reason: str) -> None:
        if reason not in self.gaps and len(self.gaps) < 20:
            self.gaps.append(reason)

    def add_unread(self, path: str, reason: str) -> None:
        if len(self.unread) < 20:
            self.unread[path] = reason

    def add_missing(self, scripts: list[str]) -> None:
        self.missing = list(dict.fromkeys(self.missing + scripts))[:20]

    def check_start(self, thrown: list[str]) -> None:
        """Add a gap if the page may not have started: a script is missing, and something threw."""
        if self.missing and thrown:
            cause = f"{self.missing[0]} did not load, and it threw {thrown[0][:200]}"
            self.add_gap(f"The page may not have started: {cause}")
