"""What the host knows. None of these types is ever given to an agent."""

from typing import Literal, TypeAlias

from gameeval_projections.models import Json, Record

ErrorCode: TypeAlias = Literal[
    "invalid_action",
    "unknown_key",
    "unknown_control",
    "action_not_allowed",
    "key_not_allowed",
    "out_of_bounds",
    "limit_exceeded",
    "game_error",
]
Status: TypeAlias = Literal["success", "failure", "truncated", "agent_error", "env_error"]


class ActionReceipt(Record):
    action_id: str
    accepted: bool
    end_tick: int
    release_inputs_confirmed: bool
    observed_effect: Json = None


class GameEvent(Record):
    type: str
    payload: Json = None


class HostError(Record):
    """A refused action with the reason as `detail`, or a `game_error` with the game's own JSON."""

    code: ErrorCode
    detail: Json = None


class HostStep(Record):
    """The truth after one step. `tick` is game time, which `settled` may take past the receipt's end tick."""

    tick: int
    state: Json
    receipt: ActionReceipt | None = None
    events: list[GameEvent] = []
    errors: list[HostError] = []
