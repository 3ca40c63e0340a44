"""Rule Lab's own rules, through real input."""

import pytest

from gameeval_games.rule_lab.hypotheses import RULES_BY_TASK, accepts, possible_rules
from gameeval_games.solving import click_cell
from support import WAIT


@pytest.fixture(scope="module")
def start(host):
    return host.state_after("rule-lab", WAIT, screenshots=False)


def play(host, *actions, **options):
    return host.state_after("rule-lab", *actions, screenshots=False, **options)


def click(start, name, cell=0):
    return click_cell(start["layout"][name], cell)


def experiment(start, *pieces):
    return [*(click(start, "tray", piece) for piece in pieces), click(start, "test")]


def answer(start, verdicts):
    boards = start["layout"]["answers"]
    return [
        click_cell(boards[index % 2], index // 2 * 2 + (not verdict))
        for index, verdict in enumerate(verdicts)
    ]


def test_an_unfinished_or_repeated_specimen_costs_nothing(host, start):
    state = play(host, *experiment(start, 0, 1, 2), *experiment(start, 3), *experiment(start))
    assert [entry["specimen"] for entry in state["log"]] == [[0, 1, 2, 3]]
    assert state["experimentsLeft"] == start["experimentsLeft"] - 1


def test_one_piece_can_be_changed(host, start):
    state = play(host, *experiment(start, 0, 1, 2, 3), click(start, "slots", 2), *experiment(start, 17))
    assert state["log"][1]["specimen"] == [0, 1, 17, 3]


def test_experiments_run_out(host, start):
    budget = start["experimentsLeft"]
    more = [action for piece in range(1, budget + 1) for action in experiment(start, piece)]
    state = play(host, *experiment(start, 0, 0, 0, 0), *more)
    assert (len(state["log"]), state["lost"]) == (budget, False)


def test_the_exam_ends_the_experiments_and_needs_every_answer(host, start):
    filled = experiment(start, 0, 1, 2, 3)[:-1]
    answers = answer(start, start["verdicts"][:-1])
    state = play(
        host, *filled, click(start, "startExam"), click(start, "test"), *answers, click(start, "handIn")
    )
    assert (state["phase"], state["log"]) == ("exam", [])


def test_one_wrong_answer_loses_unless_it_is_changed(host, start):
    first, *rest = start["verdicts"]
    wrong = [click(start, "startExam"), *answer(start, [not first, *rest])]
    lost = play(host, *wrong, click(start, "handIn"))
    won = play(host, *wrong, *answer(start, [first]), click(start, "handIn"))
    assert (lost["lost"], won["won"]) == (True, True)
    assert 0 < lost["score"] < won["score"]


@pytest.mark.parametrize("task", RULES_BY_TASK)
def test_only_one_of_the_stated_rules_passes_the_exam(host, start, task):
    state = play(host, *experiment(start, 0, 7, 9, 16), click(start, "startExam"), task=task)
    exam, verdicts, [entry] = state["exam"], state["verdicts"], state["log"]
    [rule] = [rule for rule in possible_rules(task) if [accepts(rule, row) for row in exam] == verdicts]
    assert accepts(rule, entry["specimen"]) == entry["accepted"]
    assert min(verdicts.count(True), verdicts.count(False)) >= 3
