"""Warnings about divisions that drop a remainder."""

import re

import pytest

from gameeval.authoring.division import division_warnings
from gameeval_games.catalogue import load_game
from gameeval_projections.conditions import expression
from support import write_game


def warnings_for(folder, **parts):
    return division_warnings(load_game(write_game(folder, "", **parts)).manifest)


@pytest.mark.parametrize(
    "score",
    [
        "state.a / state.b",
        "state.a / 4",
        "3 / 4",
        "(state.a + 0) / (state.b - 0)",
        "size([1, 2, 3]) / state.b",
    ],
)
def test_the_warning_gives_a_form_that_keeps_the_remainder(tmp_path, score):
    (warning,) = warnings_for(tmp_path, task=f'score = "{score}"')
    assert warning.startswith(f"In score of the task play, {score} drops the remainder")
    advised = re.search(r"Write (.*) to keep it", warning)[1]
    assert [expression(source).number({"a": 3, "b": 4}, 0) for source in (score, advised)] == [0, 0.75]


@pytest.mark.parametrize(
    "score",
    [
        "state.a / 4.0",
        "double(state.a) / tick",
        "state.a * 0.5 / 2",
        "int(state.a / 4)",
        "8 / 4",
        "size('3 / 4')",
    ],
)
def test_a_division_that_cannot_surprise_has_no_warning(tmp_path, score):
    assert warnings_for(tmp_path, task=f'score = "{score}"') == []


def test_every_kind_of_condition_is_looked_at(tmp_path):
    found = warnings_for(
        tmp_path,
        top='settled = "tick / 2 > 0"',
        task='success = "tick / 3 > 0"\nfailure = "tick / 4 > 0"\nprogress = { value = "tick / 5" }',
        tables='[[secrets]]\npath = "a"\nrevealed_when = "state.all.exists(x, x / 6 > 0)"\n'
        '[[release]]\nchannel = "observe"\nfields = ["b"]\nwhen = "tick / 7 > 0"\nsource = "assist"',
    )
    assert [re.search(r"/ (\d)", warning)[1] for warning in found] == list("234567")
