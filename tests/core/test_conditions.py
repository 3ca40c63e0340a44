"""Conditions, on JavaScript's numbers."""

import math

import cel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gameeval_projections.conditions import ConditionError, Expression
from gameeval_projections.errors import InputError

STATE = {
    "whole": 3,
    "half": 2.5,
    "on": True,
    "boss": None,
    "word": "héé",
    "row": [1, 2.5, 3],
    "cells": [{"open": True}, {"mine": 1, "open": False}],
}


def value(source):
    return Expression(source).value(STATE, 7)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("state.whole * 0.5", 1.5),
        ("state.half - state.whole", -0.5),
        ("tick + state.half", 9.5),
        ("state.half / 2", 1.25),
        ("state.half % 2", 0.5),
        ("-state.half % 2", -0.5),
        ("state.whole % 2.0 == 1", True),
        ("state.half / 0", math.inf),
        ("3 / 4", 0),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("state.half * 2 == 5 && state.half < 3", True),
        ("state.half + 0.5 in state.row", True),
        ("state.row[state.half - 0.5]", 3),
        ("state.row.map(x, x * 2)", [2, 5.0, 6]),
        ("9000000000000000 * 9000000000000000", 8.1e31),
        ("state.on in state.row || state.on == 1", False),
        ("size(state.word) + state.word.size()", 6),
        ("state.cells.exists(c, c.mine == 1)", True),
        ("state.cells.all(c, c.mine == 2)", False),
        ("max(state.whole, state.half, 1)", 3),
        ("min(state.row)", 1),
        ("abs(state.half - 4)", 1.5),
        ("has(state.boss) && state.boss == null", True),
        ("state.row.exists(x, state.row.exists(x, x == 3) && x == 1)", True),
    ],
)
def test_values(source, expected):
    assert repr(value(source)) == repr(expected)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("state.row[state.half]", "index 2.5 is not whole"),
        ("state.row[-1]", "no index -1"),
        ("state.whole / 0", "divided by zero"),
        ("state.on + 1", "does not take true and 1"),
        ("state.boss < 1", "does not take null and 1"),
        ("state.boss.health", "state.boss is null"),
        ("state.row.length", r"use size\(\)"),
        ("state.whole && true", "3 is neither true nor false"),
        ("state.cells.exists(c, c.mine == 2)", "reads the field 'mine'"),
        ("max([])", "empty list"),
        ("max(1, state.word)", "takes numbers"),
    ],
)
def test_a_fault_names_its_cause(source, cause):
    with pytest.raises(ConditionError, match=cause):
        value(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("sqrt(2)", "no such function"),
        ("state.row.includes(1)", "no such function"),
        ("abs(1, 2)", "no such function"),
        ("state.row.all(x, true) && x > 1", "did you mean state.x"),
        ("state.row.all(i, x, true)", "uses all wrongly"),
        ("Point{x: 1}", "is not CEL"),
        ("1+" * 300 + "1", "operators in a row"),
    ],
)
def test_what_could_never_be_evaluated_does_not_load(source, cause):
    with pytest.raises(InputError, match=cause):
        Expression(source)


ATOMS = [
    *(
        "state.whole",
        "state.half",
        "state.on",
        "state.boss",
        "state.row",
        "state.cells",
        "state.gone",
        "tick",
    ),
    *("0", "1", "-7", "2u", "0x10", "0.0", ".5", "1e2", "true", "false", "null", "[]", "int", "uint"),
    *(
        "'a'",
        '"a\\"//"',
        "r'\\d'",
        "'''a'b'''",
        "b'a'",
        "duration('1s')",
        "timestamp('2020-01-02T00:00:00Z')",
    ),
]
FORMS = [
    *(f"{{}} {sign} {{}}" for sign in ["+", "-", "*", "/", "%", "<", ">=", "==", "!=", "in", "&&", "||"]),
    *(f"{name}({{}})" for name in ["", "-", "!", "size", "int", "uint", "double", "string", "type", "dyn"]),
    *(f"({{}}).{name}(x, x == {{}})" for name in ["all", "exists", "exists_one", "filter", "map"]),
    *(
        "{} ? {} : {}",
        "({})[{}]",
        "[{}, {}]",
        "{{'open': {}}}",
        "({}).open",
        "has(({}).open)",
        "{} // note\n",
    ),
    *("({}).contains({})", "({}).matches({})", "({}).getFullYear()", "optional.of({}).orValue({})"),
]
SOURCES = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=9,
)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@settings(max_examples=1500, deadline=None, derandomize=True)
@given(SOURCES)
def test_whatever_the_library_can_evaluate_has_the_same_value(source):
    try:
        expected = cel.evaluate(source, {"state": STATE, "tick": 7})
    except Exception:
        return
    found = value(source)
    assert (found == expected and isinstance(found, type(expected))) or repr(found) == repr(expected)
