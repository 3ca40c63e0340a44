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
    """The opening message. `viewport` is the size of every screenshot, and `keys` None if any is allowed."""

    _optional = ("keys",)

    type: Literal["start"] = "start"
    format: int = PROTOCOL_FORMAT
    instructions: str
    goal: str
    controls: list[str]
    viewport: tuple[int, int]
    actions: list[ActionType]
    keys: list[str] | None = None
    step_ticks: int


class Observation(_Message):
    """`screenshot` is a PNG in base64. `state` holds the fields released on the observe channel, if any."""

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
    """One turn. `receipt` is None at the first, and `reward` is None unless a rule releases one."""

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
