"""What an agent may do. This one schema serves every adapter, and the manifest's controls and set-up."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError

from gameeval_projections import limits
from gameeval_projections.host import ErrorCode
from gameeval_projections.keys import find_chord, find_key, key_for_character
from gameeval_projections.models import Record

ActionType: TypeAlias = Literal["wait", "key", "type", "click", "move", "drag", "scroll", "control"]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)
Button: TypeAlias = Literal["left", "right", "middle"]


def canonical_keys(names: list[str]) -> list[str]:
    """The canonical name of each key in `names`, once each, with chords such as "ctrl+s" split."""
    found: list[str] = []
    for name in names:
        if (chord := find_chord(name)) is None:
            raise PydanticCustomError("unknown_key", "{name} is not a key name", {"name": ascii(name[:40])})
        found += [key.name for key in chord]
    return list(dict.fromkeys(found))


def _typable(text: str) -> str:
    if not all(map(key_for_character, text)):
        raise PydanticCustomError("unknown_key", "the text holds a control character")
    return text.replace("\r\n", "\n")


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


_NUMBER = BeforeValidator(_not_boolean)
Pixel = Annotated[float, Field(allow_inf_nan=False), _NUMBER]
Distance = Annotated[float, Field(ge=-limits.MAX_SCROLL_PIXELS, le=limits.MAX_SCROLL_PIXELS), _NUMBER]
Ticks = Annotated[int, Field(ge=1, le=limits.MAX_ACTION_TICKS), _NUMBER]


class _Action(Record):
    model_config = ConfigDict(extra="forbid")

    ticks: Ticks | None = Field(None, description="Game time to let pass, in sixtieths of a second.")


class Wait(_Action):
    """Let game time pass with no input."""

    type: Literal["wait"] = "wait"


class Press(_Action):
    """Hold keys down together for the whole step, then release them."""

    type: Literal["key"] = "key"
    keys: Annotated[
        list[str], Field(min_length=1, max_length=limits.MAX_CHORD_KEYS), AfterValidator(canonical_keys)
    ]


class Type(_Action):
    """Type text, one key after another. A newline presses Enter."""

    type: Literal["type"] = "type"
    text: Annotated[str, Field(max_length=limits.MAX_TEXT_LENGTH), AfterValidator(_typable)]


class Click(_Action):
    """Click at a pixel of the screenshot."""

    type: Literal["click"] = "click"
    x: Pixel
    y: Pixel
    button: Button = "left"
    count: Annotated[int, Field(ge=1, le=3), _NUMBER] = 1


class Move(_Action):
    """Move the pointer to a pixel of the screenshot."""

    type: Literal["move"] = "move"
    x: Pixel
    y: Pixel


class Drag(_Action):
    """Press at (x, y), move in a straight line to (toX, toY), and release."""

    type: Literal["drag"] = "drag"
    x: Pixel
    y: Pixel
    to_x: Pixel
    to_y: Pixel
    button: Button = "left"


class Scroll(_Action):
    """Turn the wheel at (x, y), by dx pixels to the right and dy pixels down."""

    type: Literal["scroll"] = "scroll"
    x: Pixel
    y: Pixel
    dx: Distance = 0
    dy: Distance = 0


class Control(_Action):
    """Use one of the game's named controls."""

    type: Literal["control"] = "control"
    name: str


Input: TypeAlias = Annotated[Wait | Press | Type | Click | Move | Drag | Scroll, Field(discriminator="type")]
Action: TypeAlias = Annotated[
    Wait | Press | Type | Click | Move | Drag | Scroll | Control, Field(discriminator="type")
]


class InvalidAction(Exception):
    """`code` is all that the agent learns. The text is for the host."""

    def __init__(self, code: ErrorCode, detail: str) -> None:
        super().__init__(detail)
        self.code = code


@cache
def _adapter() -> TypeAdapter[Action]:
    return TypeAdapter(Action)


_FAULT_CODES: dict[str, ErrorCode] = {
    "unknown_key": "unknown_key",
    "too_long": "limit_exceeded",
    "string_too_long": "limit_exceeded",
    "less_than_equal": "limit_exceeded",
}


def parse_action(raw: object) -> Action:
    """Read an action from a model, a dict or one line of JSON. Raises `InvalidAction`, and never guesses."""
    try:
        if isinstance(raw, str | bytes):
            if len(raw) > limits.MAX_LINE_BYTES:
                raise InvalidAction("limit_exceeded", f"the line is over {limits.MAX_LINE_BYTES} bytes")
            raw = json.loads(raw.lstrip("\ufeff") if isinstance(raw, str) else raw)
        return _adapter().validate_python(raw)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        detail = f"{'.'.join(map(str, fault['loc'])) or 'action'}: {fault['msg']}"
        raise InvalidAction(_FAULT_CODES.get(fault["type"], "invalid_action"), detail[:300]) from None
    except (ValueError, RecursionError) as error:
        raise InvalidAction("invalid_action", f"not JSON: {error}") from None


@dataclass(frozen=True)
class ActionSpace:
    """The actions that one task accepts. `size` is that of the screenshot."""

    size: tuple[int, int]
    step_ticks: int = 6
    controls: Mapping[str, Input] = field(default_factory=dict)
    allow_actions: tuple[ActionType, ...] = ACTION_TYPES
    allow_keys: tuple[str, ...] | None = None

    def resolve(self, raw: object) -> Input:
        """The input to send for what an agent answered, with `ticks` filled in. Raises `InvalidAction`."""
        action = parse_action(raw)
        if action.type not in self.allow_actions:
            raise InvalidAction("action_not_allowed", f"{action.type} is not in allow_actions")
        ticks = action.ticks
        if isinstance(action, Control):
            if action.name not in self.controls:
                raise InvalidAction("unknown_control", f"no control is named {action.name[:40]!a}")
            action = self.controls[action.name]
        else:
            self._check_keys(action)
        self._check_points(action)
        return action.model_copy(update={"ticks": ticks or action.ticks or self.step_ticks})

    def _check_keys(self, action: Input) -> None:
        if self.allow_keys is None or not isinstance(action, Press | Type):
            return
        for name in action.keys if isinstance(action, Press) else action.text:
            if (key := find_key(name)) is None or key.name not in self.allow_keys:
                raise InvalidAction("key_not_allowed", f"{name!a} is not in allow_keys")

    def _check_points(self, action: Input) -> None:
        points = [(action.x, action.y)] if isinstance(action, Click | Move | Drag | Scroll) else []
        points += [(action.to_x, action.to_y)] if isinstance(action, Drag) else []
        width, height = self.size
        for x, y in points:
            if not (0 <= x < width and 0 <= y < height):
                raise InvalidAction("out_of_bounds", f"({x:g}, {y:g}) is outside {width} by {height}")
