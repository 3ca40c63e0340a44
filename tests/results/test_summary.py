import json
from typing import get_args

import pytest
from scipy import stats

from gameeval import InputError
from gameeval.results.exports import export_files
from gameeval.results.summary import summarize
from gameeval.results.threshold import check_threshold, decide
from gameeval_projections.errors import Cause
from gameeval_projections.trace import Usage
from results.made import entries

WON, LOST, CRASHED, ERRORED = "success", "failure", "agent_error", "env_error"
ASSISTED = {"assisted": True}


def rows(*groups):
    return {row.label: row for row in summary_of(*groups).standings}


def summary_of(*groups):
    return summarize([entry for group in groups for entry in group])


def test_a_crash_is_a_loss_and_an_error_is_not_scored():
    row = rows(entries("a", [WON, CRASHED, {"status": ERRORED, "score": 99}, None, "truncated"]))["a"]
    assert (row.planned, row.scored, row.errored, row.unplayed, row.agent_errors) == (5, 3, 1, 1, 1)
    assert [row.success.value, row.score.value] == pytest.approx([1 / 3, 1 / 3])


def test_assisted_and_real_time_results_have_rows_of_their_own():
    found = rows(
        entries("a", [WON], game="hinted", boundary="assisted"),
        entries("a", [WON], game="hinted-and-doubtful", boundary="inconclusive", plan=ASSISTED),
        entries("a", [WON], mode="real-time"),
        entries("a", [LOST]),
    )
    assert [(label, row.wins, row.scored) for label, row in found.items()] == [
        ("a", 0, 1),
        ("a [real-time]", 1, 1),
        ("a [assisted]", 2, 2),
    ]


def test_a_row_has_its_gravest_verdict():
    found = rows(
        entries("doubtful", [WON, {"boundary": "inconclusive"}]),
        entries("unlucky", [WON, {"status": ERRORED, "boundary": "inconclusive"}]),
        entries("leaky", [WON, {"status": ERRORED, "boundary": "leak"}]),
        entries("stopped", [None], plan={"task_leaks": True}),
    )
    verdicts = {label: row.boundary for label, row in found.items()}
    assert verdicts == {"doubtful": "inconclusive", "unlucky": "clean", "leaky": "leak", "stopped": "leak"}


def test_each_task_is_normalised_by_its_own_baselines():
    scores = {"maze": ([9, 11], [109, 111], [60, 60]), "cards": ([0, 0], [4, 4], [1, 1])}
    found = rows(
        *(
            entries(agent, played, game=game)
            for game, sides in scores.items()
            for agent, played in zip(["random", "solver", "a"], sides, strict=True)
        )
    )
    assert [game.normalised.value for game in found["a"].games] == [0.5, 0.25]
    assert found["a"].normalised.value == 0.375
    assert [found[name].normalised.model_dump() for name in ("random", "solver")] == [
        {"value": value, "low": None, "high": None} for value in (0, 1)
    ]


@pytest.mark.parametrize(
    ("random", "solver"),
    [([5, 5], [5, 5]), ([0], [0]), ([9, 9], [3, 3]), ([0, 20], [1, 21]), ([0.3], [0.1 + 0.2])],
)
def test_baselines_that_are_too_close_normalise_nothing(random, solver):
    summary = summary_of(entries("random", random), entries("solver", solver), entries("a", [7, 8]))
    assert [row.normalised for row in summary.standings] == [None] * 3
    assert "did not clearly outscore the random agent: maze/find" in summary.notes[-1]


def test_baselines_of_one_episode_give_no_interval():
    normalised = rows(entries("random", [0]), entries("solver", [10]), entries("a", [4, 5, 6]))[
        "a"
    ].normalised
    assert (normalised.value, normalised.low) == (pytest.approx(0.5), None)


@pytest.mark.parametrize(
    "other", [{"plan": {"max_steps": 9}}, {"plan": {"version": 2}}, {"mode": "real-time"}]
)
def test_baselines_serve_only_the_same_setting(other):
    summary = summary_of(entries("random", [0, 1]), entries("solver", [9, 10]), entries("a", [5], **other))
    assert next(row for row in summary.standings if row.agent == "a").normalised is None


def test_pairs_are_levels_on_which_both_were_scored():
    first = [{"score": 9}, {"score": 7}, {"score": 8}, 3, {"score": 50}, WON]
    second = [1, 2, {"score": 8}, {"score": 6}, ERRORED, None]
    (pair,) = summary_of(entries("a", first), entries("b", second)).comparisons
    assert (pair.first, pair.pairs, pair.only_first, pair.only_second) == ("a", 4, 2, 1)
    assert pair.success.value == 0.25
    expected = stats.ttest_rel([9, 7, 8, 3], [1, 2, 8, 6]).confidence_interval()
    assert (pair.score.low, pair.score.high) == pytest.approx(tuple(expected))


def test_a_pair_shows_a_leak_on_either_side():
    assert (
        summary_of(entries("a", [WON]), entries("b", [LOST], boundary="leak")).comparisons[0].boundary
        == "leak"
    )


def test_repeated_seeds_are_noted():
    assert "more than once" in summary_of(entries("a", [WON]), entries("a", [LOST])).notes[0]
    assert summary_of(entries("a", [WON, LOST])).notes == []


def test_usage_adds_up_and_a_missing_price_is_not_zero():
    priced, unpriced = Usage(requests=2, input_tokens=10, cost=0.5), Usage(requests=1, input_tokens=5)
    found = rows(
        entries("a", [WON, ERRORED], usage=priced), entries("b", [{"usage": priced}, {"usage": unpriced}])
    )
    assert [(found[it].usage.input_tokens, found[it].usage.cost) for it in "ab"] == [(20, 1), (15, None)]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"usage": Usage(requests=1, input_tokens=5)}, (None, 0.5, 1, None)),
        ({"usage": None}, (None, 0.5, 1, None)),
        ({"usage": Usage(output_tokens=5, cost=0.25)}, (0.75, 0.75, 0, 0.375)),
        ({"status": ERRORED, "steps": 0, "usage": Usage()}, (0.5, 0.5, 0, 0.5)),
        ({"status": ERRORED, "usage": Usage(requests=1, cost=0.125)}, (0.625, 0.625, 0, 0.5)),
    ],
)
def test_a_part_of_the_cost_never_passes_as_the_total(other, expected):
    summary = summary_of(entries("a", [{"usage": Usage(requests=2, cost=0.5)}, other]))
    [row] = summary.standings
    assert (row.usage.cost, row.known_cost, row.unpriced_episodes, row.mean_cost) == expected
    assert any("no known cost: 1 episode of a" in note for note in summary.notes) == (expected[0] is None)


def test_an_agent_with_no_usage_has_no_cost():
    row = rows(entries("a", [WON, {"steps": 0}]))["a"]
    assert (row.usage, row.known_cost, row.mean_cost, row.mean_tokens) == (None, None, None, None)


def test_the_range_runs_from_every_unscored_episode_lost_to_every_one_won():
    row = rows(entries("a", [WON, LOST, ERRORED, None]), entries("a", [WON], game="cards"))["a"]
    ranges = [(it.success_range.low, it.success_range.high) for it in (row, *row.games, *row.games[0].tasks)]
    assert ranges == [(0.4, 0.8), (0.25, 0.75), (1, 1), (0.25, 0.75)]


@pytest.mark.parametrize("unscored", [ERRORED, None, {"status": ERRORED, "progress": 0.9}])
@pytest.mark.parametrize("finished", [[WON, WON, LOST, LOST], [LOST, LOST, WON, WON]])
@pytest.mark.parametrize("name", ["a", "z"])
def test_dropping_out_earns_no_place_and_no_lead(unscored, finished, name):
    summary = summary_of(entries(name, [WON, WON, unscored, unscored]), entries("m", finished))
    assert [row.agent for row in summary.standings] == ["m", name]
    [pair] = summary.comparisons
    assert (pair.unscored, pair.success_range.low, pair.success_range.high) == (2, -0.5, 0)
    assert (pair.lead.success, pair.lead.p_value, pair.lead.progress) == (None, None, None)


def test_progress_breaks_a_tie():
    near = {"status": LOST, "progress": 0.6}
    assert list(rows(entries("a", [near, LOST]), entries("b", [near, near]))) == ["b", "a"]


@pytest.mark.parametrize(("plan", "sign"), [(None, 1), (ASSISTED, -1)])
def test_a_lead_counts_unscored_episodes_against_the_leader(plan, sign):
    ahead = entries("a", [WON] * 8 + [ERRORED, WON], plan=plan)
    [pair] = summary_of(ahead, entries("b", [LOST] * 8 + [WON, ERRORED])).comparisons
    assert (pair.success.value, pair.lead.success.value) == (sign, sign * 0.7)
    assert pair.lead.p_value == pytest.approx(stats.binomtest(1, 9).pvalue)
    assert pair.lead.progress.value == pytest.approx(sign * 0.7)


@pytest.mark.parametrize("other", [[LOST, LOST, WON], [LOST, WON, WON]])
def test_with_nothing_unscored_the_lead_is_the_difference(other):
    [pair] = summary_of(entries("a", [WON, WON, LOST]), entries("b", other)).comparisons
    assert tuple(dict(pair.lead).values()) == (pair.success, pair.p_value, pair.progress)


def test_every_cause_of_an_error_is_named():
    errors = [{"status": ERRORED, "cause": cause} for cause in (*get_args(Cause), "account")]
    [warning] = summary_of(entries("a", errors)).warnings
    assert "In 2, the key was refused" in warning.text
    assert warning.text.count(" In ") == len(get_args(Cause))


@pytest.mark.parametrize("outcomes", [[], [None], [ERRORED], [WON], [LOST, LOST], [{"steps": 0}]])
def test_tiny_runs_export_no_nan(outcomes):
    made = [entry for agent in ("a", "random", "solver") for entry in entries(agent, outcomes)]
    files = export_files(made, summarize(made), 0.5)
    json.loads(files["results.json"], parse_constant=pytest.fail)
    assert not any(b"nan" in content.lower() for content in files.values())


@pytest.mark.parametrize(
    ("outcomes", "least", "expected"),
    [
        ([WON] * 7 + [LOST] * 3, 0.7, "passed"),
        ([WON] * 7 + [LOST] * 3, 0.71, "failed"),
        ([WON, CRASHED], 1, "failed"),
        ([WON, ERRORED], 1, "undecided"),
        ([WON, None], 0.5, "passed"),
        ([LOST, LOST, ERRORED], 0.5, "failed"),
        ([ERRORED], 0.1, "undecided"),
    ],
)
def test_min_success(outcomes, least, expected):
    assert [it.outcome for it in decide(summary_of(entries("a", outcomes)), least)] == [expected]


def test_baselines_are_held_to_min_success_only_when_alone():
    random = entries("random", [LOST])
    assert [it[:2] for it in decide(summary_of(random, entries("a", [WON])), 1)] == [("a", "passed")]
    assert [it[:2] for it in decide(summary_of(random), 1)] == [("random", "failed")]


@pytest.mark.parametrize("least", [-0.1, 80, float("nan")])
def test_min_success_is_a_share(least):
    with pytest.raises(InputError, match="from 0 to 1"):
        check_threshold(least)
