"""The leaderboard as a LaTeX table, which needs only the package booktabs."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeAlias

from gameeval._util.grouping import grouped
from gameeval._util.text import first_few
from gameeval.export.captions import boundary_notes, code_point, marked_name, one_line
from gameeval.results.formats import compact, decimal, dollars, interval, percent, span
from gameeval.results.intervals import CONFIDENCE, Estimate
from gameeval.results.summary import Standing

# A cell's text, and the smaller text below it.
_Cell: TypeAlias = tuple[str, str]
_ABSENT: _Cell = ("–", "")
_MOST_GAMES_NAMED = 15
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After the end of a row, these would be read as its options.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    "'": "'{}",
    '"': r"\texttt{\char34}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "−": "$-$",
    "…": r"\dots{}",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
}
# The commands for the combining accents that every font encoding has.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def to_latex(rows: Sequence[Standing]) -> str:
    """A `table` with a row for each agent, in ASCII. A rule divides results that do not compare."""
    columns = _columns(rows)
    lines = [
        "% Written by gameeval export. It needs \\usepackage{booktabs}.",
        r"\begin{table}[tbp]",
        r"\centering",
        rf"\caption{{{escape(_caption(rows))}}}",
        r"\label{tab:gameeval}",
        r"\medskip\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{@{{}}l{'c' * len(columns)}@{{}}}}",
        r"\toprule",
        _line(["Agent", *map(escape, columns)]),
    ]
    for division in grouped(rows, lambda row: row.division).values():
        lines.append(r"\midrule")
        if division[0].unranked:
            title = rf"\emph{{{escape(division[0].division)}}}"
            lines.append(_line([rf"\multicolumn{{{len(columns) + 1}}}{{@{{}}l}}{{{title}}}"]))
        for row in division:
            lines += _row(marked_name(row), [cell(row) for cell in columns.values()])
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def escape(text: str) -> str:
    """Text as any LaTeX engine prints it. A character that the standard fonts lack is given by its number."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # Two of these would join into another sign.


def _character(character: str) -> str:
    if character in _SIGNS or " " <= character <= "~":
        return _SIGNS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{{code_point(character)}}}"


def _columns(rows: Sequence[Standing]) -> dict[str, Callable[[Standing], _Cell]]:
    """How each cell is written, by its column's heading. A column that would be empty is left out."""
    columns: dict[str, Callable[[Standing], _Cell]] = {
        "Success": lambda row: _estimate(row.success, percent),
        "Range": lambda row: (span(row.success_range, percent), "") if row.unscored else _ABSENT,
        "Progress": lambda row: _estimate(row.progress, percent),
        "Norm.": lambda row: _estimate(row.normalised, _signed),
        "Fair norm.": lambda row: _estimate(row.normalised_fair, _signed),
        "Scored": lambda row: (f"{row.scored}/{row.planned}", ""),
        "Invalid": lambda row: _ABSENT if row.invalid_rate is None else (percent(row.invalid_rate), ""),
        "Tokens": lambda row: _ABSENT if row.mean_tokens is None else (compact(row.mean_tokens), ""),
        "Cost": lambda row: (dollars(row.mean_cost), "") if row.usage and row.scored else _ABSENT,
    }
    return {heading: cell for heading, cell in columns.items() if any(cell(row) != _ABSENT for row in rows)}


def _signed(value: float) -> str:
    return decimal(value).replace("-", "−")


def _estimate(estimate: Estimate | None, form: Callable[[float], str]) -> _Cell:
    return (form(estimate.value), interval(estimate, form)) if estimate else _ABSENT


def _row(name: str, cells: Sequence[_Cell]) -> list[str]:
    lines = [_line([escape(name), *(escape(text) for text, _ in cells)])]
    if any(below for _, below in cells):
        small = (below and rf"{{\scriptsize {escape(below)}}}" for _, below in cells)
        lines = [f"{lines[0]}[-1pt]", f"{_line(['', *small])}[2pt]"]
    return lines


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _caption(rows: Sequence[Standing]) -> str:
    games = first_few((one_line(game.label) for row in rows for game in row.games), _MOST_GAMES_NAMED)
    sentences = [f"Results on {games}. In brackets: {CONFIDENCE:.0%} intervals."]
    if (
        len({frozenset((game.label, task.task) for game in row.games for task in game.tasks) for row in rows})
        > 1
    ):
        sentences.append("The rows do not all cover the same tasks.")
    if any(row.unscored for row in rows):
        sentences.append("Range: success with every unscored episode lost, and with every one won.")
    if any(row.normalised for row in rows):
        sentences.append("Norm.: score, where a random agent has 0 and the solver 1.")
    if any(row.normalised_fair for row in rows):
        sentences.append("Fair norm.: score, where a random agent has 0 and the fair player 1.")
    if any(row.usage for row in rows):
        sentences.append("Tokens and estimated cost are per scored episode.")
    return " ".join([*sentences, *boundary_notes(rows)])
