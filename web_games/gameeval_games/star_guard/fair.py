"""Plays as the marksman does. It is told of no raider before it appears, so it waits in the middle."""

from typing import Any

from gameeval_games.star_guard.marksman import choose_action


class FairPlayer:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        return choose_action(state)
