"""Each formula against SciPy, and each interval against simulated truth."""

import numpy as np
import pytest
from scipy import stats

from gameeval.results.intervals import Estimate, clustered_mean, mcnemar, paired_rates, t_quantile, wilson
from gameeval.results.summary import summarize
from results.made import entries


def ends(estimate):
    return pytest.approx((estimate.low, estimate.high), abs=1e-9)


def t_interval(values):
    return tuple(stats.ttest_1samp(values, 0).confidence_interval())


def by_game(games):
    return [(str(game), float(value)) for game, values in enumerate(games) for value in values]


@pytest.mark.parametrize("total", [1, 2, 7, 30, 1000])
def test_wilson(total):
    for wins in {0, 1, total // 3, total - 1, total}:
        assert tuple(stats.binomtest(wins, total).proportion_ci(method="wilson")) == ends(wilson(wins, total))


def test_t_quantiles():
    for degrees in [*range(1, 40), 198, 199, 200, 201, 5000, 10**6]:
        assert t_quantile(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-9)


@pytest.mark.parametrize(("first", "second"), [(1, 0), (0, 6), (3, 3), (12, 4), (1200, 1300)])
def test_mcnemar(first, second):
    assert mcnemar(first, second) == pytest.approx(stats.binomtest(first, first + second).pvalue)


def test_one_game_has_the_t_interval_of_its_episodes():
    values = [3, 9, 4, 4, 12]
    assert t_interval(values) == ends(clustered_mean(by_game([values])))


def test_even_games_have_the_t_interval_of_their_means():
    games = [[1, 2, 3], [10, 11, 15], [5, 5, 6], [20, 22, 21]]
    assert t_interval(np.mean(games, axis=1)) == ends(clustered_mean(by_game(games)))


def test_uneven_games_are_left_out_one_at_a_time():
    games = [[1, 2], [10, 11, 15, 12, 13], [5], [20, 22, 21]]
    mean = np.concatenate(games).mean()
    without = np.array([np.concatenate(games[:i] + games[i + 1 :]).mean() for i in range(4)])
    error = np.sqrt(3 / 4 * ((without - mean) ** 2).sum())
    assert stats.t.interval(0.95, 3, mean, error) == ends(clustered_mean(by_game(games)))


def test_games_that_happen_to_agree_give_no_false_precision():
    assert t_interval([0, 10, 1, 9]) == ends(clustered_mean(by_game([[0, 10], [1, 9]])))


@pytest.mark.parametrize("games", [[[4]], [[4, 4, 4]], [[4], [4]], [[4, 4 + 1e-15]]])
def test_no_spread_gives_no_interval(games):
    assert clustered_mean(by_game(games)) == Estimate(value=4)


def test_nothing_gives_no_estimate():
    assert (clustered_mean([]), wilson(0, 0), mcnemar(0, 0)) == (None, None, 1)


def test_the_largest_numbers_do_not_overflow():
    assert clustered_mean(by_game([[1e308, 1.7e308], [1.7e308, 1.6e308]])) == Estimate(value=1.5e308)


def test_clustered_intervals_cover_the_truth_where_episode_intervals_do_not():
    dice = np.random.default_rng(1)
    clustered = naive = 0
    for _ in range(400):
        games = [dice.normal(dice.normal(), 0.5, size) for size in (2, 4, 8, 8, 12, 20)]
        estimate, (low, high) = clustered_mean(by_game(games)), t_interval(np.concatenate(games))
        clustered += estimate.low <= 0 <= estimate.high
        naive += low <= 0 <= high
    assert 0.92 < clustered / 400 < 0.99
    assert naive / 400 < 0.7


@pytest.mark.parametrize("pairs", [5, 20, 100])
@pytest.mark.parametrize("chances", [(0.3, 0.1, 0.6), (0.05, 0.05, 0.9), (0.8, 0.02, 0.18)])
def test_paired_rates_cover_the_truth(pairs, chances):
    outcomes = [(a, b, pairs - a - b) for a in range(pairs + 1) for b in range(pairs + 1 - a)]
    estimates = [paired_rates(a, b, pairs) for a, b, _ in outcomes]
    covered = [it.low <= chances[0] - chances[1] <= it.high for it in estimates]
    assert 0.93 < stats.multinomial.pmf(outcomes, pairs, chances)[covered].sum() < 1


def test_normalised_intervals_take_in_the_noise_of_the_baselines():
    dice = np.random.default_rng(2)
    covered = 0
    for _ in range(300):
        played = {
            "random": dice.normal(10, 15, 12),
            "solver": dice.normal(110, 15, 12),
            "a": dice.normal(85, 3, 12),
        }
        summary = summarize([it for agent, scores in played.items() for it in entries(agent, scores)])
        estimate = next(row.normalised for row in summary.standings if row.agent == "a")
        covered += estimate.low <= 0.75 <= estimate.high
    assert 0.92 < covered / 300 < 0.995
