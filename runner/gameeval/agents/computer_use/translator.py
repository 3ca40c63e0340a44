"""What the two providers' translators share."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic import BaseModel

from gameeval._util.images import Size
from gameeval_projections.limits import MAX_LINE_BYTES
from gameeval_projections.messages import AgentStep

Fields = dict[str, Any]
MAX_ACTIONS_PER_CALL = 100


def as_fields(call: object) -> Fields:
    """The fields of an SDK's object, a dict or a line of JSON. Anything else has none."""
    if isinstance(call, BaseModel):
        return call.model_dump(exclude_none=True, warnings=False)
    if isinstance(call, str | bytes) and len(call) <= MAX_LINE_BYTES:
        try:
            call = json.loads(call)
        except (ValueError, RecursionError):
            return {}
    return call if isinstance(call, dict) else {}


def was_refused(step: AgentStep) -> bool:
    return step.receipt is not None and not step.receipt.accepted


class Translator:
    """Turns one episode's calls into actions.

    It checks only their shapes, and the episode judges the rest.
    """

    def __init__(self, viewport: Size) -> None:
        self._viewport = viewport

    def translate(self, call: object) -> list[Fields]:
        """The actions for a call: none if it only looks, and one invalid action if it has no equivalent."""
        try:
            actions = list(islice(self._actions(as_fields(call)), MAX_ACTIONS_PER_CALL + 1))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            actions = None
        if actions is None or len(actions) > MAX_ACTIONS_PER_CALL:
            return [{"untranslatable": as_fields(call)}]
        return actions

    def _actions(self, call: Fields) -> Iterator[Fields]:
        """The actions for a call's fields. It may raise whatever a wrong shape leads to."""
        raise NotImplementedError
