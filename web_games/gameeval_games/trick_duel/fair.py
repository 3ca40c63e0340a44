"""Works out which hands fit the rival's plays, and plays the card that does best against a sample of them."""

import random
from itertools import combinations
from typing import Any

from gameeval_games.trick_duel.rules import DECK, Deal, Position, cards_in, hand_of
from gameeval_games.trick_duel.solver import Solver, position_with

SAMPLES = 48


class FairPlayer(Solver):
    def positions(self, deal: Deal, state: dict[str, Any]) -> list[Position]:
        rng = random.Random(0)
        hands = hands_that_fit(deal, state)
        if state["stockSize"]:
            # Each copy gets another stock.
            hands *= max(1, SAMPLES // len(hands))
        played = [trick["theirs"] for trick in state["tricks"]]
        if state["led"] is not None:
            played.append(state["led"])
        unseen = concealed_cards(state) & ~hand_of(played)
        positions = []
        for hand in rng.sample(hands, min(SAMPLES, len(hands))):
            face_down = rng.sample(cards_in(unseen & ~hand), max(0, state["stockSize"] - 1))
            positions.append(position_with(state, hand, face_down))
        return positions


def concealed_cards(state: dict[str, Any]) -> int:
    """The cards that the rival may have got face down: all that were never the player's, or face up."""
    seen = {*state["hand"], state["faceUp"]}
    for trick in state["tricks"]:
        seen |= {trick["mine"], trick["prize"]}
    return hand_of([card for card in DECK if card not in seen])


def hands_that_fit(deal: Deal, state: dict[str, Any]) -> list[int]:
    """What the rival may hold now. A hand is listed once for each way in which it could have come about."""
    concealed = concealed_cards(state)
    hands = [hand_of(cards) for cards in combinations(cards_in(concealed), state["handSize"])]
    taken = 0
    player_leads = True
    for trick in state["tricks"]:
        hands = after_playing(deal, hands, trick["theirs"], trick["mine"] if player_leads else None, taken)
        concealed &= ~(1 << trick["theirs"])
        player_leads = trick["won"]
        taken += trick["won"]
        if trick["prize"] is None:
            continue
        if trick["won"]:
            hands = [hand | 1 << card for hand in hands for card in cards_in(concealed & ~hand)]
        else:
            hands = [hand | 1 << trick["prize"] for hand in hands]
    if state["led"] is not None:
        hands = after_playing(deal, hands, state["led"], None, taken)
    return hands


def after_playing(deal: Deal, hands: list[int], card: int, led: int | None, taken: int) -> list[int]:
    """What is left of those hands from which the rival would have played `card`."""
    return [hand ^ 1 << card for hand in hands if deal.rival_card(hand, led, taken) == card]
