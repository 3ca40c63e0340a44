"""Results for other programs: JSON, CSV and JUnit XML. None holds a seed."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence

from gameeval._util.grouping import grouped
from gameeval._util.junit import Case, junit_xml
from gameeval._util.text import escape
from gameeval.results.entries import Entry
from gameeval.results.summary import RESULTS_FORMAT, Summary
from gameeval.results.tables import to_markdown
from gameeval.results.threshold import Decision, decide
from gameeval_projections.models import Json

_EPISODE_COLUMNS = [
    "agent", "assisted", "mode", "game", "version", "task", "episode", "status", "success", "progress",
    "score", "steps", "ticks", "invalidActions", "boundary", "checks", "reasons", "error",
    "inputTokens", "outputTokens", "cost", "reach", "repeatedLevel", "hidesNothing",
    "cause", "requests", "cachedTokens", "cacheWriteTokens", "reasoningTokens", "unrepeatable",
    "separation", "training", "pack", "fixedLevel", "publicSolution",
]  # fmt: skip
_COUNT_COLUMNS = ["planned", "scored", "errored", "unplayed", "wins", "agentErrors", "boundary"]
_ESTIMATE_COLUMNS = ["success", "progress", "score", "normalised"]
_USAGE_COLUMNS = [
    "requests", "inputTokens", "cachedTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens", "cost",
]  # fmt: skip
_OTHER_COLUMNS = ["knownCost", "unpricedEpisodes", "meanTokens", "meanCost", "invalidRate", "unrepeatable"]
_STANDING_COLUMNS = ["separation", "training", "pack"]
_LEVEL_COLUMNS = ["fixedLevels", "publicSolutions"]
# A spreadsheet may split at a semicolon or a tab, so a formula can also start after one.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def episode_row(entry: Entry, show_state: bool = False) -> dict[str, Json]:
    agent_key = entry.agent_key
    row = {"agent": entry.agent, "assisted": agent_key.assisted, "mode": agent_key.mode}
    row |= {"game": entry.game, "version": entry.version, "task": entry.task, "episode": entry.episode}
    row |= {"training": entry.training, "pack": entry.pack}
    row |= {"fixedLevel": entry.fixed_level, "publicSolution": entry.public_solution}
    left_out = {"kind"} if show_state else {"kind", "final_state"}
    return row | (entry.result.model_dump(mode="json", exclude=left_out) if entry.result else {})


def to_json(entries: Sequence[Entry], summary: Summary, show_state: bool = False) -> dict[str, Json]:
    """The document of `run --json`. It lists the episodes that were played."""
    return {
        "format": RESULTS_FORMAT,
        "episodes": [episode_row(entry, show_state) for entry in entries if entry.result],
        "summary": summary.model_dump(mode="json"),
    }


def to_csv(entries: Sequence[Entry]) -> str:
    """A row for each planned episode."""
    rows: list[dict[str, Json]] = [episode_row(entry) | {"boundary": entry.boundary} for entry in entries]
    for row in rows:
        row |= row.get("usage") or {}
        row.setdefault("status", "unplayed")
        if row["status"] == "env_error":  # Left empty, so that a spreadsheet's average skips them too.
            row |= dict.fromkeys(["success", "progress", "score"])
    return _csv(_EPISODE_COLUMNS, ([row.get(column) for column in _EPISODE_COLUMNS] for row in rows))


def to_summary_csv(summary: Summary) -> str:
    """A row for each agent, for each of its games and for each task. A total leaves those names empty."""
    headings = ["agent", "assisted", "mode", "game", "task", *_COUNT_COLUMNS]
    headings += [name + end for name in _ESTIMATE_COLUMNS for end in ("", "Low", "High")]
    headings += ["successRangeLow", "successRangeHigh", *_USAGE_COLUMNS, *_OTHER_COLUMNS]
    headings += [
        *_STANDING_COLUMNS,
        *_LEVEL_COLUMNS,
        "normalisedFair",
        "normalisedFairLow",
        "normalisedFairHigh",
        "unranked",
    ]
    rows = []
    for standing in summary.model_dump(mode="json")["standings"]:
        parts = [("", "", standing)]
        for game in standing["games"]:
            parts += [(game["label"], "", game), *((game["label"], t["task"], t) for t in game["tasks"])]
        for game, task, metrics in parts:
            row = [standing["agent"], standing["assisted"], standing["mode"], game, task]
            row += [metrics[name] for name in _COUNT_COLUMNS]
            estimates = [metrics[name] or {} for name in _ESTIMATE_COLUMNS]
            row += [estimate.get(end) for estimate in estimates for end in ("value", "low", "high")]
            row += [metrics["successRange"][end] for end in ("low", "high")]
            row += [(metrics["usage"] or {}).get(name) for name in _USAGE_COLUMNS]
            row += [metrics[name] for name in _OTHER_COLUMNS]
            row += [standing[name] for name in _STANDING_COLUMNS]
            row += [metrics[name] for name in _LEVEL_COLUMNS]
            row += [(metrics["normalisedFair"] or {}).get(end) for end in ("value", "low", "high")]
            rows.append([*row, standing["unranked"]])
    return _csv(headings, rows)


def to_junit(entries: Sequence[Entry], summary: Summary, min_success: float | None = None) -> str:
    """A test for each episode, where a lost game passes, and one for each `--min-success` decision."""
    suites = {
        label: [_episode_case(label, entry) for entry in group]
        for label, group in grouped(entries, lambda entry: entry.agent_key.label).items()
    }
    for decision in decide(summary, min_success):
        suites[decision.label].append(_decision_case(decision))
    return junit_xml("gameeval", suites)


# Every export by its file's name. Each is given the entries, their summary and --min-success.
EXPORTS: dict[str, Callable[[Sequence[Entry], Summary, float | None], str]] = {
    "results.json": lambda entries, summary, _: json.dumps(to_json(entries, summary), indent=2) + "\n",
    "episodes.csv": lambda entries, *_: to_csv(entries),
    "summary.csv": lambda _, summary, __: to_summary_csv(summary),
    "summary.md": lambda _, summary, min_success: to_markdown(summary, min_success),
    "junit.xml": to_junit,
}


def export_files(
    entries: Sequence[Entry], summary: Summary, min_success: float | None = None
) -> dict[str, bytes]:
    """The content of every export. A CSV file starts with the mark that tells Excel that it is UTF-8."""
    return {
        name: export(entries, summary, min_success).encode("utf-8-sig" if name.endswith(".csv") else "utf-8")
        for name, export in EXPORTS.items()
    }


def _episode_case(label: str, entry: Entry) -> Case:
    case = Case(f"{label}.{entry.game}", f"{entry.task} episode {entry.episode}")
    if (result := entry.result) is None:
        if entry.task_leaks:
            return case._replace(outcome="failure", message="Boundary: leak. The task was not played.")
        return case._replace(outcome="skipped", message="Not played.")
    caveat = f", unrepeatable ({'; '.join(result.unrepeatable)})" if result.unrepeatable else ""
    case = case._replace(
        output=f"{result.status}: progress {result.progress:.3g}, score {result.score:g}, "
        f"{result.steps} steps, boundary {result.boundary}{caveat}"
    )
    verdict = " ".join([f"Boundary: {result.boundary}.", *result.reasons])
    if result.boundary == "leak":
        return case._replace(outcome="failure", message=verdict)
    if result.status in ("env_error", "agent_error"):
        message = f"{result.status}: {result.error}" if result.error else result.status
        return case._replace(outcome="error" if result.status == "env_error" else "failure", message=message)
    return case._replace(outcome="skipped", message=verdict) if result.boundary == "inconclusive" else case


def _decision_case(decision: Decision) -> Case:
    if decision.outcome == "passed":
        return Case(decision.label, "min-success", output=decision.reason)
    case = Case(decision.label, "min-success", message=decision.reason)
    return case._replace(outcome="failure" if decision.outcome == "failed" else "error")


def _csv(headings: Sequence[str], rows: Iterable[Sequence[Json]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([headings, *([_cell(value) for value in row] for row in rows)])
    return text.getvalue()


def _cell(value: Json) -> Json:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", escape(_UNWRITABLE, value))
    return value
