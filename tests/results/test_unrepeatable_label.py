"""Episodes that may not repeat are labelled in each form of the results."""

import csv
import io

import pytest
from playwright.sync_api import expect

from gameeval.export.latex import to_latex
from gameeval.results.exports import EXPORTS
from gameeval.results.summary import summarize
from results.made import entries, write_run

CAUSE = "=<b>Threads</b> share memory"
MADE = [
    *entries("model", ["success", "failure"]),
    *entries("model", [{"unrepeatable": [CAUSE]}], game="race"),
]


def exported(name, made=MADE):
    return EXPORTS[name](made, summarize(made), None)


def column(name):
    return [row["unrepeatable"] for row in csv.DictReader(io.StringIO(exported(name).lstrip("\ufeff")))]


def test_each_export_has_the_label():
    assert column("episodes.csv") == ["", "", f"'{CAUSE}"]
    assert column("summary.csv") == ["1", "0", "0", "1", "1"]
    assert "1 episode of race may not repeat" in exported("summary.md")
    assert exported("junit.xml").count("unrepeatable") == 1
    assert "Episodes of race may not repeat." in to_latex(summarize(MADE).standings)


def test_results_that_repeat_have_none():
    assert "repeat" not in exported("summary.md", MADE[:2]) + to_latex(summarize(MADE[:2]).standings)


@pytest.mark.slow
@pytest.mark.parametrize("public", [False, True])
def test_the_report_leads_from_its_warning_to_the_episode(page, visit, tmp_path, public):
    visit(write_run(tmp_path / "run", MADE), public=public)
    expect(page.locator("#leaderboard")).to_contain_text("1 may not repeat")
    page.locator(".alert[data-kind=unrepeatable] button").click()
    rows = page.locator("#episodes tbody tr")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("may not repeat")
    rows.locator("a").click()
    expect(page.locator(".alert:visible")).to_have_text(f"This episode may not repeat. {CAUSE}.")
