"""A program that was written against a release keeps working. surface.txt lists what it may rely on."""

import inspect

import pytest

import gameeval
from released.surface import RELEASED, surface
from support import gameeval as command


def missing():
    return sorted(set(RELEASED.read_text(encoding="utf-8").splitlines()) - surface())


def test_all_that_was_released_is_still_there():
    assert missing() == []


@pytest.mark.parametrize(
    ("replacement", "line"),
    [
        (lambda self, move: None, "gameeval.Session.step(action=)"),
        (lambda self, action, ticks: None, "gameeval.Session.step() requires ['action']"),
        (lambda self, *, action: None, "gameeval.Session.step(action) is at 0"),
        (None, "gameeval.Session.step() is sync"),
    ],
)
def test_a_break_is_noticed(monkeypatch, replacement, line):
    monkeypatch.setattr(gameeval.Session, "step", replacement)
    assert line in missing()


def test_a_new_optional_argument_is_no_break(monkeypatch):
    def step(self, action, *, ticks=None): ...

    step.__annotations__["return"] = inspect.signature(gameeval.Session.step).return_annotation
    monkeypatch.setattr(gameeval.Session, "step", step)
    assert missing() == []


def test_the_version_is_printed():
    assert command("--version").stdout.startswith("gameeval 0.")
