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
    """The host's record of one action.

    Attributes:
        action_id: The number of the step, as text.
        accepted: Whether the action was valid, and so was played.
        end_tick: The game time at its end, without any wait for the game to settle.
        release_inputs_confirmed: Whether every key was up again.
        observed_effect: What `oracle.effect` gave. The agent gets only the fields that a rule releases.
    """

    action_id: str
    accepted: bool
    end_tick: int
    release_inputs_confirmed: bool
    observed_effect: Json = None


class GameEvent(Record):
    """Something that happened in a game, from `oracle.events`. The agent gets it only by a rule.

    Attributes:
        type: Its name, which a rule's `event` matches.
        payload: Any JSON.
    """

    type: str
    payload: Json = None


class HostError(Record):
    """A refused action with the reason as `detail`, or a `game_error` with the game's own JSON."""

    code: ErrorCode
    detail: Json = None


class HostStep(Record):
    """The truth after one step, which the gate projects.

    Attributes:
        tick: The game time. `settled` may take it past the receipt's end tick.
        state: The hidden state, as JSON.
        receipt: The `ActionReceipt` of the step's action, or None at the start.
        events: Each `GameEvent` of the step.
        errors: The refusal of the action, and the game's own errors.
    """

    tick: int
    state: Json
    receipt: ActionReceipt | None = None
    events: list[GameEvent] = []
    errors: list[HostError] = []
