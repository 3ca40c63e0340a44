"""Every exported name says what it is and describes its arguments, and its examples are true."""

import asyncio
import doctest
import inspect
import re
import runpy
import typing
from pathlib import Path

import pytest
from pydantic import BaseModel

import gameeval

EXPORTS = runpy.run_path(str(Path(__file__).with_name("surface.py")))["exports"]()


def methods(value):
    own = [base for base in getattr(value, "__mro__", []) if base.__module__.startswith("gameeval")]
    members = [(name, member) for base in own for name, member in vars(base).items() if name[0] != "_"]
    return [member for _, member in members if inspect.isfunction(member) or isinstance(member, property)]


def arguments(value):
    if isinstance(value, property) or (inspect.isclass(value) and issubclass(value, Exception)):
        return []
    if inspect.isclass(value) and issubclass(value, BaseModel):
        return list(value.model_fields)
    return [name for name in inspect.signature(value).parameters if name != "self"]


def undescribed(value):
    text = (value.__doc__ or "").partition("Example:")[0]
    names = arguments(value)
    if value is gameeval.run:
        [options] = typing.get_args(inspect.signature(value).parameters["options"].annotation)
        names = [*names[:-1], *options.__annotations__]
    missing = [name for name in names if not re.search(rf"`{name}`|^ +([\w*]+, )*\**{name}[,:]", text, re.M)]
    return missing if text else ["the docstring"]


@pytest.mark.parametrize("name", EXPORTS)
def test_each_argument_is_described(name):
    faults = {str(part): undescribed(part) for part in (EXPORTS[name], *methods(EXPORTS[name]))}
    assert {part: missing for part, missing in faults.items() if missing} == {}


def test_an_argument_that_is_left_out_is_noticed():
    def play(game, seed):
        """Play `game` with some seed."""

    assert undescribed(play) == ["seed"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, value in EXPORTS.items() if ">>>" in (value.__doc__ or "")])
def test_the_example_is_true(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {key.rpartition(".")[2]: value for key, value in EXPORTS.items()}
    scope |= {"gameeval": gameeval, "asyncio": asyncio}
    example = doctest.DocTestParser().get_doctest(EXPORTS[name].__doc__, scope, name, None, None)
    assert doctest.DocTestRunner().run(example).failed == 0
