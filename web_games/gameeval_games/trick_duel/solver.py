"""Reads the rival's hand and the stock, and plays the best line."""

from collections.abc import Sequence
from typing import Any

from gameeval_games.solving import click_cell
from gameeval_games.trick_duel.rules import Deal, Position, hand_of, playable


def position_with(state: dict[str, Any], theirs: int, face_down: Sequence[int]) -> Position:
    """The position on the screen, completed with a hand for the rival and the stock's face-down cards."""
    stock = () if state["faceUp"] is None else (state["faceUp"], *face_down)
    return Position(hand_of(state["hand"]), theirs, state["led"], stock, state["taken"])


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        if state["dealOver"]:
            return click_cell(state["nextButton"], 0)
        deal = Deal(state)
        cards = playable(hand_of(state["hand"]), state["led"])
        best = cards[0]
        if len(cards) > 1:
            positions = self.positions(deal, state)
            best = max(cards, key=lambda card: sum(deal.value(position, card) for position in positions))
        return click_cell(state["board"], state["hand"].index(best))

    def positions(self, deal: Deal, state: dict[str, Any]) -> list[Position]:
        """The positions that the deal may be in, all equally likely."""
        return [position_with(state, hand_of(state["rivalHand"]), state["faceDown"])]
