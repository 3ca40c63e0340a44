"""The summary as tables of text, for the terminal and for Markdown."""

import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

from rich.cells import cell_len

from gameeval._util.grouping import grouped
from gameeval._util.terminal import plain, show, show_table
from gameeval.results.formats import (
    ABSENT,
    compact,
    decimal,
    dollars,
    number,
    percent,
    points,
    span,
    with_interval,
)
from gameeval.results.metrics import Metrics
from gameeval.results.pairs import PairedComparison
from gameeval.results.summary import Standing, Summary
from gameeval.results.threshold import decide
from gameeval_projections.audit.verdict import Verdict

_GAP = "   "
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$#@!]|:(?=//)|(?<=www)\.")
_TOKENS = {
    "input": "input_tokens",
    "cached": "cached_tokens",
    "cache write": "cache_write_tokens",
    "output": "output_tokens",
    "reasoning": "reasoning_tokens",
}
_Row = TypeVar("_Row")
# How each cell of a row is written, by its column's heading.
_Columns: TypeAlias = dict[str, Callable[[_Row], str]]


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    # Whether the rows would mislead without the title, which the terminal otherwise leaves out.
    needs_title: bool = False


def show_summary(summary: Summary, min_success: float | None = None) -> None:
    for table in (*leaderboard(summary), usage(summary), comparisons(summary)):
        if table.rows:
            _show_fitted(table)
            show()
    for line in (_totals(summary), *_remarks(summary, min_success)):
        show(line)


def _show_fitted(table: Table) -> None:
    """Print a table. One that is too wide would be folded in mid-word, so each row then becomes a block."""
    room = shutil.get_terminal_size().columns
    widths = [max(map(cell_len, column)) for column in zip(table.headings, *table.rows, strict=True)]
    if not sys.stdout.isatty() or sum(widths) + len(_GAP) * (len(widths) - 1) <= room:
        if table.needs_title:
            show(f"{table.title}.")
        show_table(table.headings, table.rows)
        return
    show(f"{table.title}{'.' if table.needs_title else ':'}")
    for name, *cells in table.rows:
        lines = [""]
        for fact in (f"{_GAP}{head} {cell}" for head, cell in zip(table.headings[1:], cells, strict=True)):
            if len(lines[-1] + fact) > room:
                lines.append("")
            lines[-1] += fact
        show("\n".join([name, *lines]))


def to_markdown(summary: Summary, min_success: float | None = None) -> str:
    """The summary as Markdown, for a CI job's page or a pull request's comment."""
    blocks = ["## gameeval results", _totals(summary)]
    blocks.append("\n".join(f"- {_escaped(remark)}" for remark in _remarks(summary, min_success)))
    for table in (
        *leaderboard(summary),
        usage(summary),
        comparisons(summary),
        by_task(summary),
        credits_table(summary),
    ):
        if table.rows:
            rows = [table.headings, ["---"] * len(table.headings), *table.rows]
            lines = [f"| {' | '.join(map(_escaped, row))} |" for row in rows]
            blocks += [f"### {table.title}", "\n".join(lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def leaderboard(summary: Summary) -> list[Table]:
    """A table of the ranked rows, and then one for each reason why others are not ranked."""
    columns: _Columns[Standing] = {**_result_columns(summary.standings)}
    if any(row.separation for row in summary.standings):
        columns["separation"] = lambda row: row.separation or ABSENT
    tables = []
    for reason, rows in grouped(summary.standings, lambda row: row.unranked).items():
        title = rows[0].division if reason else "Leaderboard"
        table = _table(title, ["agent"], columns, [([row.label], row) for row in rows])
        tables.append(table._replace(needs_title=bool(reason)))
    return tables


def usage(summary: Summary) -> Table:
    """Invalid actions, tokens and cost. It has no rows if no agent has any of them."""
    columns = _usage_columns(summary.standings)
    rows = [([row.label], row) for row in summary.standings if row.usage or row.invalid_rate]
    return _table("Usage", ["agent"], columns, rows)


def by_task(summary: Summary) -> Table:
    rows = [
        ([f"{game.label}/{task.task}", row.label], task)
        for row in summary.standings
        for game in row.games
        for task in game.tasks
    ]
    tasks = [task for _, task in rows]
    columns = _result_columns(tasks) | _usage_columns(tasks)
    return _table("By task", ["task", "agent"], columns, sorted(rows, key=lambda row: row[0][0]))


def credits_table(summary: Summary) -> Table:
    games = {game.label: game.credit for row in summary.standings for game in row.games if game.credit}
    return Table("Credits", ["game", "credit"], [list(pair) for pair in games.items()])


def comparisons(summary: Summary) -> Table:
    columns: _Columns[PairedComparison] = {
        "pairs": lambda pair: (
            f"{pair.pairs} of {pair.pairs + pair.unscored}" if pair.unscored else str(pair.pairs)
        ),
        "success": lambda pair: (
            with_interval(pair.lead.success, points) if pair.lead.success else "undecided"
        ),
        "range": lambda pair: span(pair.success_range, points) if pair.unscored else ABSENT,
        "p": lambda pair: _p_value(pair.lead.p_value),
        "progress": lambda pair: with_interval(pair.lead.progress, points),
        "boundary": lambda pair: _verdict(pair.boundary),
    }
    if not any(pair.unscored for pair in summary.comparisons):
        del columns["range"]
    rows = [([f"{pair.first} minus {pair.second}"], pair) for pair in summary.comparisons]
    return _table("Paired differences, in points", ["difference, in points"], columns, rows)


def _table(
    title: str,
    headings: list[str],
    columns: Mapping[str, Callable[[_Row], str]],
    rows: Sequence[tuple[list[str], _Row]],
) -> Table:
    cells = [[*names, *(cell(row) for cell in columns.values())] for names, row in rows]
    return Table(title, [*headings, *columns], cells)


def _result_columns(rows: Sequence[Metrics]) -> _Columns[Metrics]:
    columns: _Columns[Metrics] = {
        "success": lambda row: with_interval(row.success, percent),
        "range": lambda row: span(row.success_range, percent) if row.unscored else ABSENT,
        "progress": lambda row: with_interval(row.progress, percent),
        "score": lambda row: with_interval(row.score, number),
        "normalised": lambda row: with_interval(row.normalised, decimal),
        "normalised to fair": lambda row: with_interval(row.normalised_fair, decimal),
        "planned": lambda row: str(row.planned),
        "scored": lambda row: str(row.scored),
        "errored": lambda row: str(row.errored),
        "unrepeatable": lambda row: str(row.unrepeatable),
        "boundary": _boundary,
    }
    if not any(row.unrepeatable for row in rows):
        del columns["unrepeatable"]
    if not any(row.unscored for row in rows):
        del columns["range"]
    if not any(row.normalised for row in rows):
        del columns["normalised"]
    if not any(row.normalised_fair for row in rows):
        del columns["normalised to fair"]
    return columns


def _usage_columns(rows: Sequence[Metrics]) -> _Columns[Metrics]:
    """The invalid rate, and the kinds of token and the cost that any of these rows has."""
    columns: _Columns[Metrics] = {
        "invalid": lambda row: ABSENT if row.invalid_rate is None else percent(row.invalid_rate)
    }
    for heading, field in _TOKENS.items():
        if any(getattr(row.usage, field) for row in rows if row.usage):
            columns[heading] = partial(_tokens, field)
    if any(row.usage for row in rows):
        columns["cost"] = _cost
        columns["per episode"] = lambda row: dollars(row.mean_cost) if row.usage and row.scored else ABSENT
    return columns


def _tokens(field: str, row: Metrics) -> str:
    return compact(getattr(row.usage, field)) if row.usage else ABSENT


def _cost(row: Metrics) -> str:
    if row.usage is None:
        return ABSENT
    is_partial = row.unpriced_episodes and row.known_cost is not None
    return f"at least {dollars(row.known_cost)}" if is_partial else dollars(row.usage.cost)


def _p_value(value: float | None) -> str:
    if value is None:
        return ABSENT
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _totals(summary: Summary) -> str:
    counts = f"{summary.planned} planned, {summary.scored} scored, {summary.errored} errored"
    counts += f", {summary.unplayed} not played" if summary.unplayed else ""
    return f"Episodes: {counts}. In brackets: {summary.confidence:.0%} intervals."


def _remarks(summary: Summary, min_success: float | None) -> list[str]:
    return [
        *(warning.text for warning in summary.warnings),
        *summary.notes,
        *(decision.reason for decision in decide(summary, min_success)),
    ]


def _boundary(metrics: Metrics) -> str:
    if metrics.boundary is None:
        return ABSENT
    name = _verdict(metrics.boundary)
    return f"{name} in {metrics.verdicts[metrics.boundary]}" if len(metrics.verdicts) > 1 else name


def _verdict(verdict: Verdict) -> str:
    return "LEAK" if verdict == "leak" else verdict


def _escaped(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(plain(text).split()))
