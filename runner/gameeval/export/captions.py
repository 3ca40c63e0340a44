"""The names and footnotes that the table and the figures share."""

from collections.abc import Sequence

from gameeval.results.metrics import Metrics
from gameeval.results.summary import Standing, level_notes
from gameeval_projections.audit.verdict import Verdict

_LONGEST_NAME = 60
_MARKS: dict[Verdict | None, tuple[str, str]] = {
    "leak": ("‡", "LEAK: hidden state reached the agent, or could have."),
    "inconclusive": ("†", "A leak was not ruled out."),
}


def one_line(name: str) -> str:
    """A name that fits a page: on one line, and with its middle left out if it is very long."""
    name = " ".join(name.split())
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def code_point(character: str) -> str:
    """What stands for a character that the font lacks."""
    return f"[U+{ord(character):04X}]"


def mark(metrics: Metrics) -> str:
    """The sign of a result whose boundary is in doubt, or nothing."""
    return _MARKS[metrics.boundary][0] if metrics.boundary in _MARKS else ""


def marked_name(row: Standing) -> str:
    return f"{one_line(row.label)} {mark(row)}".rstrip()


def legend_name(row: Standing) -> str:
    """A row's name in a figure, which has no heading to set the rows that are not ranked apart."""
    return marked_name(row) + " (not ranked)" * bool(row.unranked)


def boundary_notes(rows: Sequence[Standing]) -> list[str]:
    """What each mark on these rows, or on their games, means, and what limits each game's results."""
    notes: dict[str, None] = {}
    for row in rows:
        for metrics in row, *row.games:
            if metrics.boundary in _MARKS:
                notes[" ".join(_MARKS[metrics.boundary])] = None
        if row.assisted:
            notes["[assisted] Given more than the screen."] = None
        for game in row.games:
            if game.unrepeatable:
                notes[f"Episodes of {one_line(game.label)} may not repeat."] = None
    return [*notes, *level_notes(rows)]
