"""Forgets nothing: it takes each set that it has seen whole, and otherwise turns up new cards."""

from collections import defaultdict
from typing import Any

from gameeval_games.solving import click_cell


class FairPlayer:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        rules, cards = state["visible"], list(state["cards"])
        picked = [index for index, card in enumerate(cards) if card["up"] and not card["matched"]]
        if len({cards[index]["face"] for index in picked}) > 1:
            # This click clears a miss away before it picks a card.
            if rules["tradesPlaces"]:
                first, second = picked
                cards[first], cards[second] = cards[second], cards[first]
            picked = []
        return click_cell(state["board"], _next_card(cards, picked, rules["setSize"]))


def _next_card(cards: list[dict[str, Any]], picked: list[int], set_size: int) -> int:
    places: dict[str, list[int]] = defaultdict(list)
    for index, card in enumerate(cards):
        if card["seen"] and not card["matched"]:
            places[card["face"]].append(index)
    wanted = [places[cards[picked[0]]["face"]]] if picked else list(places.values())
    known = [index for twins in wanted if len(twins) == set_size for index in twins if index not in picked]
    unseen = [index for index, card in enumerate(cards) if not card["seen"]]
    return (known or unseen)[0]
