"""Scores normalised to the fair player, fixed levels, and packs."""

import csv
import io

import pytest
from scipy import stats

from gameeval.export.latex import to_latex
from gameeval.results.collect import entries_of
from gameeval.results.exports import to_csv, to_summary_csv
from gameeval.results.summary import summarize
from gameeval.results.tables import to_markdown
from gameeval.store.folder import read_run
from results.made import entries, write_run

FIXED = {"fixed_level": True, "public_solution": True, "pack": "puzzles"}


def rows_of(summary):
    return {row.label: row for row in summary.standings}


def baselines(fair):
    scores = {"random": [90, 100, 110], "solver": [900] * 3, "fair": fair, "mine": [200, 300, 400]}
    return [entry for agent, outcomes in scores.items() for entry in entries(agent, outcomes)]


def test_a_score_is_normalised_to_the_fair_player_beside_the_solver():
    summary = summarize(baselines([490, 500, 510]))
    rows = rows_of(summary)
    both = {name: (row.normalised.value, row.normalised_fair.value) for name, row in rows.items()}
    assert both == {"random": (0, 0), "solver": (1, 2), "fair": (0.5, 1), "mine": pytest.approx((0.25, 0.5))}
    assert rows["fair"].normalised_fair.low is None and rows["fair"].normalised.low is not None
    assert rows["mine"].normalised_fair.low < 0.5 < rows["mine"].normalised_fair.high
    [pair] = [it for it in summary.comparisons if (it.first, it.second) == ("fair", "mine")]
    assert pair.normalised_fair.value == pytest.approx(0.5)
    assert "| normalised | normalised to fair |" in to_markdown(summary)
    assert "the fair player 1" in to_latex(summary.standings)
    totals = {row["agent"]: row for row in csv.DictReader(io.StringIO(to_summary_csv(summary)))}
    assert float(totals["mine"]["normalisedFair"]) == pytest.approx(0.5)


def test_a_fair_player_that_is_no_better_than_chance_sets_no_scale():
    summary = summarize(baselines([0, 120, 300]))
    assert rows_of(summary)["mine"].normalised and not rows_of(summary)["mine"].normalised_fair
    assert "the fair player did not clearly outscore the random agent: maze/find" in summary.notes[0]
    assert "| normalised to fair" not in to_markdown(summary)


def levels(agent, won, repeats, seed="a", plan=FIXED):
    """Ten tasks, of which the first `won` are won in every repeat."""
    outcomes = (["success" if task < won else "failure"] * repeats for task in range(10))
    return [it for n, one in enumerate(outcomes) for it in entries(agent, one, "maze", str(n), seed, plan)]


def test_repeats_of_a_fixed_level_narrow_no_interval():
    def figures(repeats, plan=FIXED):
        agents = {"mine": 6, "random": 0, "solver": 10}
        summary = summarize(
            [it for name, won in agents.items() for it in levels(name, won, repeats, plan=plan)]
        )
        row, pair = summary.standings[1], summary.comparisons[0]
        return row.success, row.progress, row.score, row.normalised, pair.pairs, pair.p_value, pair.success

    assert figures(2) == figures(20)
    assert (figures(20)[0].low, figures(20)[0].high) == pytest.approx(
        tuple(stats.binomtest(6, 10).proportion_ci(method="wilson"))
    )
    assert all(a != b for a, b in zip(figures(2, {}), figures(20, {}), strict=True))


def test_a_fixed_level_weighs_the_same_however_often_it_was_played():
    played = entries("mine", ["success"] * 7 + ["failure"], task="a", plan=FIXED)
    [row] = summarize(played + entries("mine", ["failure"], task="b", plan=FIXED)).standings
    assert (row.success.value, row.wins, row.scored) == (7 / 16, 7, 9)


def test_fixed_levels_are_paired_whatever_the_seeds():
    assert summarize(levels("a", 6, 1, "one") + levels("b", 2, 1, "other")).comparisons[0].pairs == 10


def test_a_pack_has_rows_of_its_own_and_its_limits_are_told():
    played = entries("mine", ["failure"] * 2, "ours") + levels("mine", 10, 2)
    summary = summarize(played)
    assert [(row.label, row.success.value) for row in summary.standings] == [
        ("mine", 0),
        ("mine [puzzles]", 1),
    ]
    assert summary.notes == [
        "The levels of puzzles are fixed, so the repeats of a level count as one sample.",
        "The solutions of puzzles are public, so an agent may have learnt them.",
    ]
    assert all(note in to_latex(summary.standings) for note in summary.notes)
    rows = csv.DictReader(io.StringIO(to_csv(played)))
    assert {(it["pack"], it["fixedLevel"]) for it in rows} == {("", "false"), ("puzzles", "true")}


def test_a_stored_run_remembers_them(tmp_path):
    facts = {"pack": "puzzles", "fixed_levels": True, "public_solutions": True, "credit": "By the tests"}
    run = read_run(write_run(tmp_path, entries("mine", ["success"]), game=facts))
    [row] = summarize(entries_of(run)).standings
    assert (row.pack, row.fixed_levels, row.public_solutions) == ("puzzles", True, True)
    assert row.games[0].credit == "By the tests"
