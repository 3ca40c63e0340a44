"""A task's actions as a Gymnasium space."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces

from gameeval._util.images import Size
from gameeval.agents.builtin import COMMON_KEYS
from gameeval_projections.actions import InvalidAction, parse_action
from gameeval_projections.errors import InputError
from gameeval_projections.messages import AgentStart

Kind: TypeAlias = Literal["controls", "keys", "click", "drag"]
Choice: TypeAlias = Kind | Sequence[Mapping[str, Any]]
_ACTION_TYPES: dict[Kind, str] = {"controls": "control", "click": "click", "drag": "drag", "keys": "key"}


class Actions:
    """An action space, and the actions that its elements stand for. Points are within `size`."""

    space: spaces.Space[Any]
    listed: list[dict[str, Any]]

    def __init__(self, choice: Choice | None, start: AgentStart, size: Size) -> None:
        self._choice = choice = _usual(start) if choice is None else choice
        if isinstance(choice, str) and choice not in _possible(start):
            advice = f"Here it can be a list of actions, or one of {_possible(start)}."
            raise InputError(f"actions is {choice!r}. {advice}")
        if choice in ("click", "drag"):
            self.listed = []
            self.space = spaces.MultiDiscrete([*size] if choice == "click" else [*size, *size])
        else:
            self.listed = _listed(choice, start)
            self.space = spaces.Discrete(len(self.listed))

    def answer(self, action: object) -> Mapping[str, Any]:
        """The action for an element of the space.

        Anything else becomes an invalid one, which costs a step.
        """
        if isinstance(action, Mapping):
            return action
        try:
            values = np.asarray(action).ravel().tolist()
        except ValueError:
            values = []
        if self.listed and len(values) == 1 and values[0] in range(len(self.listed)):
            return self.listed[int(values[0])]
        if not self.listed and (len(values),) == self.space.shape:
            return {"type": self._choice, **dict(zip(("x", "y", "toX", "toY"), values, strict=False))}
        return {"notInSpace": values}


def _possible(start: AgentStart) -> list[Kind]:
    return [kind for kind, needed in _ACTION_TYPES.items() if needed in start.actions]


def _usual(start: AgentStart) -> Choice:
    if "control" not in start.actions and "key" in start.actions and start.keys:
        return "keys"
    return next(iter(_possible(start)), [{"type": "wait"}, *_key_holds(start)])


def _key_holds(start: AgentStart) -> list[dict[str, Any]]:
    kinds = [kind for kind in ("key_down", "key_up") if kind in start.actions]
    return [{"type": kind, "keys": [key]} for key in start.keys or COMMON_KEYS for kind in kinds]


def _listed(choice: Choice, start: AgentStart) -> list[dict[str, Any]]:
    if choice == "controls":
        return [{"type": "control", "name": name} for name in start.controls]
    if choice == "keys":
        return [{"type": "key", "keys": [key]} for key in start.keys or COMMON_KEYS]
    try:
        listed = [parse_action(item).model_dump(mode="json", exclude_none=True) for item in choice]
    except (InvalidAction, TypeError) as error:
        raise InputError(f"actions must be a list of valid actions: {error}.") from None
    if not listed:
        raise InputError("actions is an empty list.")
    return listed
