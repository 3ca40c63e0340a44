"""Statistics of played episodes, and their exports."""

from gameeval.results.collect import entries_of
from gameeval.results.entries import Entry
from gameeval.results.exports import export_files, to_csv, to_json, to_junit
from gameeval.results.summary import Summary, summarize
from gameeval.results.tables import show_summary, to_markdown
from gameeval.results.threshold import check_threshold, decide

__all__ = [
    "Entry",
    "Summary",
    "check_threshold",
    "decide",
    "entries_of",
    "export_files",
    "show_summary",
    "summarize",
    "to_csv",
    "to_json",
    "to_junit",
    "to_markdown",
]
