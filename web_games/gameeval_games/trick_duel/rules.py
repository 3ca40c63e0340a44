"""The rules of a deal and the rivals' habits, as the page has them, for the players to search with."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

SUIT_SIZE = 6
DECK = range(3 * SUIT_SIZE)

Habit = Callable[[int, int | None, int | None], int]


class Position(NamedTuple):
    """A deal with the player to move. Hands are bit masks, and the stock starts at its face-up card."""

    mine: int
    theirs: int
    led: int | None
    stock: tuple[int, ...]
    taken: int


def hand_of(cards: list[int] | tuple[int, ...]) -> int:
    return sum(1 << card for card in cards)


@cache
def cards_in(hand: int) -> tuple[int, ...]:
    return tuple(card for card in DECK if hand >> card & 1)


def beats(card: int, led: int, trump: int | None) -> bool:
    suit = card // SUIT_SIZE
    return card > led if suit == led // SUIT_SIZE else suit == trump


def playable(hand: int, led: int | None) -> tuple[int, ...]:
    if led is None:
        return cards_in(hand)
    suit = (2**SUIT_SIZE - 1) << (led - led % SUIT_SIZE)
    return cards_in(hand & suit or hand)


def highest(card: int, led: int | None, trump: int | None) -> int:
    return -(card % SUIT_SIZE)


def cautious(card: int, led: int | None, trump: int | None) -> int:
    loses = led is not None and not beats(card, led, trump)
    return card % SUIT_SIZE + SUIT_SIZE * loses


def thrifty(card: int, led: int | None, trump: int | None) -> int:
    return highest(card, led, trump) if led is None else cautious(card, led, trump)


def ducking(card: int, led: int | None, trump: int | None) -> int:
    if led is None:
        return card % SUIT_SIZE
    return highest(card, led, trump) + SUIT_SIZE * beats(card, led, trump)


# Each rival's habit while the player still wants tricks, and once the player has a contract's number.
RIVALS: dict[str, tuple[Habit, Habit]] = {
    "Magpie": (highest, highest),
    "Fox": (thrifty, thrifty),
    "Mole": (cautious, cautious),
    "Owl": (thrifty, ducking),
}


@cache
def preferences(habit: Habit, led: int | None, trump: int | None) -> tuple[int, ...]:
    """The deck in the order in which a habit would play it, with the suit that was led first."""

    def order(card: int) -> tuple[bool, int]:
        off_suit = led is not None and card // SUIT_SIZE != led // SUIT_SIZE
        return off_suit, habit(card, led, trump)

    return tuple(sorted(DECK, key=order))


class Deal:
    """The terms of the deal in a state, and a search of its positions that remembers its results."""

    def __init__(self, state: dict[str, Any]) -> None:
        self.trump: int | None = state["trump"]
        self.contract: int | None = state["contract"]
        self._habits = RIVALS[state["rival"]]
        self._totals: dict[Position, int] = {}

    def rival_card(self, hand: int, led: int | None, taken: int) -> int:
        """What the rival plays from `hand` when the player has `taken` tricks."""
        enough = self.contract is not None and taken >= self.contract
        for card in preferences(self._habits[enough], led, self.trump):
            if hand >> card & 1:
                return card
        raise ValueError("The rival has no card to play.")

    def value(self, position: Position, card: int) -> int:
        """The points that the deal gives if `card` is played, and the best line after it."""
        totals = self._reachable_totals(self._after(position, card))
        return totals.bit_length() - 1 if self.contract is None else totals >> self.contract & 1

    def _reachable_totals(self, position: Position) -> int:
        """A bit mask of the numbers of tricks with which the player can end the deal."""
        overshot = self.contract is not None and position.taken > self.contract
        if overshot or not position.mine:
            return 1 << position.taken
        totals = self._totals.get(position, 0)
        if not totals:
            for card in playable(position.mine, position.led):
                totals |= self._reachable_totals(self._after(position, card))
            self._totals[position] = totals
        return totals

    def _after(self, position: Position, card: int) -> Position:
        mine, theirs, led, stock, taken = position
        mine ^= 1 << card
        if led is None:
            reply = self.rival_card(theirs, card, taken)
            theirs ^= 1 << reply
            won = not beats(reply, card, self.trump)
        else:
            won = beats(card, led, self.trump)
        if stock:
            mine |= 1 << stock[not won]
            theirs |= 1 << stock[won]
        if won or not theirs:
            return Position(mine, theirs, None, stock[2:], taken + won)
        led = self.rival_card(theirs, None, taken)
        return Position(mine, theirs ^ 1 << led, led, stock[2:], taken)
