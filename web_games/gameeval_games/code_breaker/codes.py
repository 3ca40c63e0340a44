"""Sets of codes, held as the bits of an integer so that a quarter of a million are sifted at once."""

from collections import Counter
from collections.abc import Iterable

Code = tuple[int, ...]
Lamps = tuple[int, int]
"""How many digits are exact, and how many are near."""


class CodeSpace:
    """Every code of `length` digits from 1 to `highest`. Bit n of a set stands for `code(n)`."""

    def __init__(self, length: int, highest: int) -> None:
        self.length = length
        self.highest = highest
        self.size: int = highest**length
        self.everything: int = (1 << self.size) - 1
        digits = range(1, highest + 1)
        self._at = [{digit: self._with_digit(place, digit) for digit in digits} for place in range(length)]
        self._by_uses = {
            digit: _by_count(self.everything, (place[digit] for place in self._at)) for digit in digits
        }

    def code(self, number: int) -> Code:
        return tuple(number // self.highest**place % self.highest + 1 for place in range(self.length))

    def by_lamps(self, codes: int, guess: Code) -> dict[Lamps, int]:
        """`codes`, split by the lamps that they would give `guess`."""
        exact = _by_count(codes, (self._at[place][digit] for place, digit in enumerate(guess)))
        lit = _by_count(
            codes,
            (self._using(digit, nth + 1) for digit, uses in Counter(guess).items() for nth in range(uses)),
        )
        return {
            (green, total - green): exact[green] & lit[total]
            for total in range(self.length + 1)
            for green in range(total + 1)
        }

    def with_marks(self, guess: Code, marks: list[str]) -> int:
        """The codes that would give each digit of `guess` its mark."""
        codes = self.everything
        lit = Counter(digit for digit, mark in zip(guess, marks, strict=True) if mark != "absent")
        for place, (digit, mark) in enumerate(zip(guess, marks, strict=True)):
            codes &= self._at[place][digit] if mark == "exact" else ~self._at[place][digit]
            codes &= self._by_uses[digit][lit[digit]] if mark == "absent" else self._using(digit, lit[digit])
        return codes

    def _using(self, digit: int, times: int) -> int:
        """The codes that use `digit` at least this many times."""
        codes = self.everything
        for fewer in self._by_uses[digit][:times]:
            codes ^= fewer
        return codes

    def _with_digit(self, place: int, digit: int) -> int:
        run: int = self.highest**place
        codes = ((1 << run) - 1) << run * (digit - 1)
        period = run * self.highest
        while period < self.size:
            codes |= codes << period
            period *= 2
        return codes & self.everything


def _by_count(codes: int, sets: Iterable[int]) -> list[int]:
    """`codes`, split by how many of `sets` they are in: none, one, and so on."""
    parts = [codes]
    for members in sets:
        inside = [part & members for part in parts]
        outside = [part ^ moved for part, moved in zip(parts, inside, strict=True)]
        parts = [stayed | moved for stayed, moved in zip([*outside, 0], [0, *inside], strict=True)]
    return parts
