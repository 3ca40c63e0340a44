"""Judges an episode again when the browser fails after its last step. The agent has no part in that."""

from gameeval.browser.cdp.connection import BrowserError, PageCrashed
from gameeval_projections.errors import EnvError
from gameeval_projections.trace import EpisodeResult

JUDGING_TRIES = 3
_SPOILT = "The browser failed while the episode was being judged."


def may_pass(error: EnvError | None) -> bool:
    """Whether a new page may not meet this fault. A machine that is short of memory kills pages first."""
    return isinstance(error, BrowserError | PageCrashed)


def as_doubt(error: EnvError) -> str:
    """The reason to give for a check that this fault has ended, in its last try."""
    return f"{_SPOILT} {error}" if may_pass(error) else str(error)


def is_verdict_spoilt(result: EpisodeResult) -> bool:
    """Whether the browser kept an episode from being judged."""
    doubts = (reason for check in result.check_results for reason in check.reasons)
    return result.boundary == "inconclusive" and any(reason.startswith(_SPOILT) for reason in doubts)
