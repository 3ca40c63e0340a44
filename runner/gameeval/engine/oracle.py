"""What the oracle gives once a step, beside the state."""

import json
from dataclasses import dataclass
from typing import Self

from gameeval_projections.errors import GameError
from gameeval_projections.host import GameEvent, HostError
from gameeval_projections.models import Json
from gameeval_projections.trace import Note


class OracleError(GameError):
    """The manifest's JavaScript failed. The page itself is still there."""


@dataclass
class OracleOutput:
    effect: Json
    events: list[GameEvent]
    errors: list[HostError]
    notes: list[Note]

    @classmethod
    def parse(cls, channels: str | None, notes: list[Note]) -> Self:
        """The output for `channels`: the effect, the events and the errors as a JSON list, if read."""
        effect, events, errors = json.loads(channels) if channels else (None, None, None)
        return cls(
            effect,
            [_event(event) for event in _as_list("events", events)],
            [HostError(code="game_error", detail=detail) for detail in _as_list("errors", errors)],
            notes,
        )


def _as_list(channel: str, value: Json) -> list[Json]:
    if value is not None and not isinstance(value, list):
        raise OracleError(f"oracle.{channel} gave {value!r:.60}, which is not a list.")
    return value or []


def _event(value: Json) -> GameEvent:
    if not isinstance(value, dict) or not isinstance(value.get("type"), str):
        raise OracleError(f"oracle.events gave {value!r:.60}, which is not {{type, payload}}.")
    return GameEvent(type=value["type"], payload=value.get("payload"))
