"""The exit codes of every command."""

from typing import Literal, TypeAlias

from gameeval_projections.errors import InputError

Ending: TypeAlias = Literal[
    "leak", "exposed", "different", "fail", "failed", "bad input", "inconclusive", "undecided", "unfinished",
    "clean", "assisted", "identical", "pass", "passed",
]  # fmt: skip
# Gravest first. Any other ending is 0.
_CODES: dict[int, set[Ending]] = {
    1: {"leak", "exposed", "different", "fail", "failed"},
    2: {"bad input"},
    3: {"inconclusive", "undecided", "unfinished"},
}


def exit_code(*endings: Ending | None) -> int:
    """The code for the gravest of a command's verdicts and faults."""
    return next((code for code, meanings in _CODES.items() if meanings.intersection(endings)), 0)


def error_ending(error: BaseException) -> Ending:
    """How a command ends that this error stopped."""
    return "bad input" if isinstance(error, InputError) else "unfinished"
