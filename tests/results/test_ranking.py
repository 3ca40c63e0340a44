"""A result that leaked, is in doubt or is incomplete is never ranked among the others, in any form."""

import csv
import io
import json
import re

import pytest

from gameeval.export.figures import success_by_game
from gameeval.export.latex import to_latex
from gameeval.results.exports import EXPORTS
from gameeval.results.summary import summarize
from gameeval.results.tables import show_summary
from results.made import entries

WINS = ["success"] * 3
# Each row that is not ranked won more than any that is.
MADE = [
    *entries("aleaky", [*WINS, {"boundary": "leak"}]),
    *entries("bdoubted", [*WINS, {"boundary": "inconclusive"}]),
    *entries("derrored", [*WINS, "env_error"]),
    *entries("cstopped", ["success", "success", None, None]),
    *entries("ehelped", ["success", "failure", "failure", "failure"], boundary="assisted"),
    *entries("fhonest", ["failure"] * 4),
]
SUMMARY = summarize(MADE)
ORDER = [
    "fhonest", "ehelped", "Not ranked: some episodes have no score", "cstopped", "derrored",
    "Not ranked: a leak was not ruled out", "bdoubted", "Not ranked: a leak was found", "aleaky",
]  # fmt: skip
REASONS = {
    "fhonest": None,
    "ehelped": None,
    "cstopped": "incomplete",
    "derrored": "incomplete",
    "bdoubted": "inconclusive",
    "aleaky": "leak",
}


def exported(name):
    return EXPORTS[name](MADE, SUMMARY, None)


def order_in(text):
    return list(dict.fromkeys(re.findall("|".join(ORDER), text)))


@pytest.mark.parametrize("columns", [50, 200])
def test_the_terminal(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    show_summary(SUMMARY)
    assert order_in(capsys.readouterr().out) == ORDER


def test_markdown_and_latex():
    assert order_in(exported("summary.md")) == ORDER
    assert order_in(to_latex(SUMMARY.standings)) == ORDER


def test_json_and_csv_give_the_reason():
    standings = json.loads(exported("results.json"))["summary"]["standings"]
    assert [(row["agent"], row["unranked"]) for row in standings] == list(REASONS.items())
    rows = csv.DictReader(io.StringIO(exported("summary.csv")))
    assert {row["agent"]: row["unranked"] or None for row in rows} == REASONS


def test_a_figure_says_so_in_its_legend():
    [legend] = success_by_game(SUMMARY.standings).legends
    assert ["not ranked" in text.get_text() for text in legend.get_texts()] == list(
        map(bool, REASONS.values())
    )


def test_a_task_whose_leak_stopped_the_run_takes_its_agent_out_of_the_ranking():
    made = entries("a", WINS) + entries("a", [None], game="cards", plan={"task_leaks": True})
    assert [row.unranked for row in summarize(made).standings] == ["leak"]
