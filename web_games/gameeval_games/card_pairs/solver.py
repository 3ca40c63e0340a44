"""Turns up each card and then its twins."""

from typing import Any

from gameeval_games.solving import click_cell


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        cards = state["cards"]
        picked = {card["face"] for card in cards if card["up"] and not card["matched"]}
        for index, card in enumerate(cards):
            if not card["up"] and (len(picked) != 1 or card["face"] in picked):
                return click_cell(state["board"], index)
        return {"type": "wait"}
