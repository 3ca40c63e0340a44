"""Guesses a code that fits every row so far, choosing one whose lamps will say the most."""

from functools import cache
from random import Random
from typing import Any

from gameeval_games.code_breaker.codes import Code, CodeSpace
from gameeval_games.code_breaker.solver import Solver

GUESSES_COMPARED = 12

_space_of = cache(CodeSpace)


class FairPlayer:
    def __init__(self, task: str) -> None:
        self._typist = Solver(task)
        self._guess = ""

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if not state["draft"]:
            self._guess = "".join(map(str, _next_guess(state["visible"])))
        return self._typist.act({"code": self._guess, "draft": state["draft"]})


def _next_guess(sheet: dict[str, Any]) -> Code:
    space = _space_of(sheet["length"], sheet["highest"])
    codes = _possible_codes(space, sheet)
    rows = len(sheet["guesses"])

    def expected_left(guess: Code) -> int:
        return sum(part.bit_count() ** 2 for part in space.by_lamps(codes, guess).values())

    best = min(_sample(space, codes, Random(rows)), key=expected_left)
    return _turned(best, rows) if sheet["turns"] else best


def _possible_codes(space: CodeSpace, sheet: dict[str, Any]) -> int:
    """The codes that the safe may have begun with."""
    truthful, lied_once = space.everything, 0
    for row, guess in enumerate(sheet["guesses"]):
        digits, marks = tuple(map(int, guess["digits"])), guess["marks"]
        if sheet["turns"]:
            digits = _turned(digits, -row)
        parts = space.by_lamps(space.everything, digits)
        if sheet["marksEachDigit"]:
            fitting = space.with_marks(digits, marks)
        else:
            fitting = parts[marks.count("exact"), marks.count("near")]
        lied_once &= fitting
        if row < sheet["suspectRows"]:
            # A lie never hides a win, so the guess itself is ruled out.
            lied_once |= truthful & ~fitting & ~parts[space.length, 0]
        truthful &= fitting
        if row + 1 == sheet["suspectRows"]:
            truthful = 0
    return truthful | lied_once


def _sample(space: CodeSpace, codes: int, random: Random) -> list[Code]:
    """A few of `codes`: for each, the last that comes before some point."""
    sample: list[Code] = []
    while codes and len(sample) < GUESSES_COMPARED:
        earlier = codes & ((1 << int(random.random() * space.size)) - 1)
        number = (earlier or codes).bit_length() - 1
        sample.append(space.code(number))
        codes ^= 1 << number
    return sample


def _turned(code: Code, times: int) -> Code:
    cut = times % len(code)
    return code[cut:] + code[:cut]
