"""The choosers with which `init` and `check` look for a game's reaction."""

from gameeval.engine.rollout import Chooser, Rollout, in_turn, one_after_another
from gameeval_projections.actions import Wait


def one_round(choose: Chooser, length: int, wait: int = 45) -> Chooser:
    """A chooser of up to `length` actions and then some waiting, for what a game does a while later."""
    return one_after_another((choose, length), (in_turn([Wait(ticks=15), Wait(ticks=wait)]), 2))


def without_input(played: Rollout) -> Chooser:
    """A chooser that lets the same time pass as in `played`."""
    return in_turn(action and Wait(ticks=action.ticks) for action in played.actions)
