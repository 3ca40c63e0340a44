"""What the providers' translators share."""

import copy
from collections.abc import Collection, Iterator
from itertools import islice

from gameeval._util.images import Size
from gameeval.agents.computer_use.arguments import Fields, Refusal, as_fields, quoted
from gameeval.agents.computer_use.mouse import Mouse, refused
from gameeval_projections.actions import ACTION_TYPES, TICKS_PER_SECOND
from gameeval_projections.limits import MAX_ACTION_TICKS
from gameeval_projections.messages import AgentStep

MAX_ACTIONS_PER_CALL = 100


def was_refused(step: AgentStep) -> bool:
    return step.receipt is not None and not step.receipt.accepted


def as_ticks(seconds: float) -> int:
    if seconds * TICKS_PER_SECOND > MAX_ACTION_TICKS:
        raise Refusal(f"An action may last at most {MAX_ACTION_TICKS // TICKS_PER_SECOND} seconds.")
    return max(1, round(seconds * TICKS_PER_SECOND))


def not_possible(name: str) -> Refusal:
    return Refusal(f"{quoted(name)} is not possible here. There are only screenshots, the mouse and keys.")


class Translator:
    """Turns one episode's calls into actions.

    It refuses what has no equivalent, and the episode judges the rest.
    `allowed` are the task's types of action.
    """

    def __init__(self, viewport: Size, allowed: Collection[str] = ACTION_TYPES) -> None:
        self._viewport = viewport
        middle = viewport[0] // 2, viewport[1] // 2
        self._mouse = Mouse(viewport, middle, can_hold="mouse_down" in allowed and "mouse_up" in allowed)
        self._can_hold_keys = "key_down" in allowed and "key_up" in allowed
        # The keys that are down, each with whether an action has pressed it yet.
        self._held_keys: dict[str, bool] = {}

    @property
    def notice(self) -> str | None:
        """What the agent should know of input that it holds, where the task cannot hold it."""
        if self._mouse.is_deferred:
            return "The mouse button is down. The game gets the click or the drag when it comes up."
        if self._held_keys and not self._can_hold_keys:
            return "A key is down. The game gets it during each of your actions, or else when it comes up."
        return None

    def translate(self, call: object) -> list[Fields]:
        """The actions for a call: none if it only looks, and one invalid action if it is refused."""
        before = copy.copy(self._mouse), dict(self._held_keys)
        try:
            actions = list(islice(self._actions(as_fields(call)), MAX_ACTIONS_PER_CALL + 1))
            if len(actions) > MAX_ACTIONS_PER_CALL:
                raise Refusal(f"One call may hold at most {MAX_ACTIONS_PER_CALL} actions.")
            if actions and self._mouse.is_deferred:
                raise Refusal("While the mouse button is down, you can only move, wait or release it.")
        except Refusal as refusal:
            self._mouse, self._held_keys = before
            return [refused(str(refusal))]
        return actions

    def _actions(self, call: Fields) -> Iterator[Fields]:
        """The actions for a call's fields. Raises `Refusal`."""
        raise NotImplementedError
