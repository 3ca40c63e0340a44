"""What an agent receives. Only the gate makes these."""

import base64
from typing import Any, ClassVar, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer
from pydantic.alias_generators import to_camel

from gameeval_projections.actions import ActionType
from gameeval_projections.host import ErrorCode
from gameeval_projections.models import Json, Record

PROTOCOL_FORMAT = 1


class _Message(Record):
    # Fields that are left out of the JSON, and not null, unless they have a value.
    _optional: ClassVar[tuple[str, ...]] = ()

    @model_serializer(mode="wrap")
    def _omit_absent(self, serialize: SerializerFunctionWrapHandler) -> Any:
        fields = serialize(self)
        for name in self._optional:
            if getattr(self, name) is None:
                fields.pop(name, None)
                fields.pop(to_camel(name), None)
        return fields


class AgentStart(_Message):
    """The opening message of an episode.

    Attributes:
        type, format: "start", and the version of the protocol.
        instructions: The game's rules.
        goal: What the task asks for.
        controls: The names that a `control` action takes.
        viewport: The width and height of every screenshot.
        actions: The types of action that the task allows.
        keys: The keys that it allows, or None for any.
        step_ticks: The game time of an action that names none, in sixtieths of a second.
        max_steps: The number of actions after which the episode is cut short.
        touch: True if pointer actions are touches of a finger, and otherwise None.
    """

    _optional = ("keys", "max_steps", "touch")

    type: Literal["start"] = "start"
    format: int = PROTOCOL_FORMAT
    instructions: str
    goal: str
    controls: list[str]
    viewport: tuple[int, int]
    actions: list[ActionType]
    keys: list[str] | None = None
    step_ticks: int
    max_steps: int | None = None
    touch: bool | None = None


class Observation(_Message):
    """What the agent sees.

    `screenshot` is a PNG in base64. `state` holds the fields released on the observe channel, if any.
    """

    _optional = ("state",)

    tick: int
    screenshot: str = Field(repr=False)
    state: Json = None

    @property
    def png(self) -> bytes:
        return base64.b64decode(self.screenshot)


class AgentReceipt(_Message):
    _optional = ("observed_effect",)

    action_id: str
    accepted: bool
    end_tick: int
    release_inputs_confirmed: bool
    observed_effect: Json = None


class AgentEvent(_Message):
    type: str
    payload: Json


class AgentNotice(_Message):
    """An error, as a fixed code and its fixed message. `detail` holds released fields of a game's error."""

    _optional = ("detail",)

    code: ErrorCode
    message: str
    detail: Json = None


class AgentStep(_Message):
    """What an agent receives at each turn. Beyond the screenshot, it tells only what the policy releases.

    Attributes:
        type: "step".
        observation: The screenshot, as `png` bytes and as `screenshot` in base64, with its `tick` and any
            released `state`.
        receipt: Whether the last action was `accepted`. None at the first turn.
        events: The released events, each with a `type` and a `payload`.
        errors: Why the action was refused, or a released error of the game's, as a `code` and a `message`.
        reward: None unless a rule releases one.
    """

    _optional = ("reward",)

    type: Literal["step"] = "step"
    observation: Observation
    receipt: AgentReceipt | None
    events: list[AgentEvent]
    errors: list[AgentNotice]
    reward: float | None = None


class AgentEnd(_Message):
    type: Literal["end"] = "end"


class AgentOutcome(_Message):
    """How an episode ended, for interfaces that must say so."""

    terminated: bool
    truncated: bool
    reward: float
