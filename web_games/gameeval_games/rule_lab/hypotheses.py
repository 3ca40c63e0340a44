"""Every rule that a task's goal allows.

A rule is the set of specimens that it accepts, held as an integer with one bit for each specimen.
So `&` and `|` join rules, and two wordings of one rule are equal.
"""

from collections.abc import Callable, Iterator
from functools import cache, reduce
from itertools import combinations, permutations, product
from operator import or_

COLOURS = ("red", "yellow", "blue")
SHAPES = ("round", "square", "triangular")
SIZES = ("large", "small")
ATTRIBUTES = (COLOURS, SHAPES, SIZES)
TRAITS = COLOURS + SHAPES + SIZES
# In the tray's reading order.
PIECES = list(product(*ATTRIBUTES))
PLACES = range(4)
SPECIMENS: int = len(PIECES) ** len(PLACES)
EVERYTHING = (1 << SPECIMENS) - 1


def bit_of(specimen: list[int]) -> int:
    """The number of a specimen's bit. Its pieces are that number's digits, lowest first."""
    return sum(piece * len(PIECES) ** place for place, piece in enumerate(specimen))


def specimen_at(bit: int) -> list[int]:
    return [bit // len(PIECES) ** place % len(PIECES) for place in PLACES]


def accepts(rule: int, specimen: list[int]) -> bool:
    return bool(rule >> bit_of(specimen) & 1)


@cache
def piece_is(place: int, trait: str) -> int:
    run = len(PIECES) ** place
    period = "".join(("1" if trait in piece else "0") * run for piece in reversed(PIECES))
    return int(period * (SPECIMENS // len(period)), 2)


@cache
def at_least(number: int, trait: str) -> int:
    rule = 0
    for places in combinations(PLACES, number):
        rule |= reduce(lambda so_far, place: so_far & piece_is(place, trait), places, EVERYTHING)
    return rule


def at_most(number: int, trait: str) -> int:
    return EVERYTHING ^ at_least(number + 1, trait)


def left_of(left: str, right: str) -> int:
    return reduce(or_, (piece_is(place, left) & piece_is(place + 1, right) for place in PLACES[:-1]))


def and_its_opposite(rule: int) -> tuple[int, int]:
    return rule, EVERYTHING ^ rule


def presence_rules() -> Iterator[int]:
    for trait in TRAITS:
        yield from and_its_opposite(at_least(1, trait))


def count_rules() -> Iterator[int]:
    for number, trait in product((1, 2, 3), TRAITS):
        yield at_least(number, trait)
        yield at_most(number, trait)
        yield at_least(number, trait) & at_most(number, trait)


def position_rules() -> Iterator[int]:
    for place, trait in product(PLACES, TRAITS):
        yield from and_its_opposite(piece_is(place, trait))
    for (one, other), traits in product(combinations(PLACES, 2), ATTRIBUTES):
        yield from and_its_opposite(reduce(or_, (piece_is(one, t) & piece_is(other, t) for t in traits)))


def relation_rules() -> Iterator[int]:
    for a, b in product(TRAITS, TRAITS):
        yield from and_its_opposite(left_of(a, b))
        yield from and_its_opposite(left_of(a, b) | left_of(b, a))
    for a, b in permutations(TRAITS, 2):
        yield reduce(or_, (at_least(number + 1, a) & at_most(number, b) for number in range(len(PLACES))))


def clauses_about(traits: tuple[str, ...]) -> Iterator[int]:
    for trait in traits:
        yield from (piece_is(place, trait) for place in PLACES)
        yield at_least(2, trait)
        yield at_most(0, trait)


def compound_rules() -> Iterator[int]:
    for first, second in combinations(ATTRIBUTES, 2):
        for one, other in product(clauses_about(first), clauses_about(second)):
            yield one & other
            yield one | other


RULES_BY_TASK: dict[str, Callable[[], Iterator[int]]] = {
    "one-trait": presence_rules,
    "head-count": count_rules,
    "places": position_rules,
    "neighbours": relation_rules,
    "two-clauses": compound_rules,
}


def possible_rules(task: str) -> list[int]:
    """The rules of a task, each once."""
    return list(dict.fromkeys(RULES_BY_TASK[task]()))
