"""What `gameeval check` reports."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

from gameeval._util.text import first_few
from gameeval_projections.models import Record

CheckName: TypeAlias = Literal[
    "loads", "draws", "reacts", "faithful", "isolated", "repeatable", "varies", "leak-free"
]
CHECK_NAMES: tuple[CheckName, ...] = get_args(CheckName)
# Worst first. A note is no fault: a game need not have any randomness.
CheckStatus: TypeAlias = Literal["fail", "inconclusive", "note", "pass"]


class GameCheck(Record):
    name: CheckName
    status: CheckStatus
    message: str


class TaskReport(Record):
    task: str
    checks: list[GameCheck]


class CheckReport(Record):
    """The report on one game.

    `checks` has the worst result of each check over `tasks`. The other lists are for all of them.
    """

    format: int = 1
    game: str
    verdict: Literal["fail", "inconclusive", "pass"]
    checks: list[GameCheck]
    tasks: list[TaskReport]
    blocked_requests: list[str]
    missing_files: list[str]
    exceptions: list[str]
    unclocked: list[str]
    # Why the game cannot repeat, and the characters that it shows and no font has.
    unrepeatable: list[str]
    missing_glyphs: list[str]
    # What fails no check and may yet surprise, in sentences.
    warnings: list[str]


def worst(checks: Iterable[GameCheck]) -> CheckStatus:
    status: CheckStatus = min((check.status for check in checks), key=get_args(CheckStatus).index)
    return status


def over_all_tasks(name: CheckName, tasks: list[TaskReport]) -> GameCheck:
    """One sentence for the game, in the words of the first task that did worst."""
    found = {report.task: check for report in tasks for check in report.checks if check.name == name}
    status = worst(found.values())
    first, *others = [task for task, check in found.items() if check.status == status]
    message = found[first].message
    if len(tasks) > 1 and len(others) + 1 == len(tasks):
        message += f" (Task {first}, and likewise for every other.)"
    elif len(tasks) > 1:
        message += f" (Task {first}" + (f", and likewise {first_few(others, 8)}.)" if others else ".)")
    return GameCheck(name=name, status=status, message=message)
