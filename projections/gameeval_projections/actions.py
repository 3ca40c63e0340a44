"""What an agent may do, and how each action is played.

This one schema serves every adapter, and the manifest's controls and set-up. A new action is a class here,
with its name in `ActionType` and the class in `Input` and `Action`.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Literal, Protocol, TypeAlias, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError

from gameeval_projections import limits
from gameeval_projections.host import ErrorCode
from gameeval_projections.keys import Key, find_chord, find_key, key_for_character
from gameeval_projections.models import Record

ActionType: TypeAlias = Literal["wait", "key", "type", "click", "move", "drag", "scroll", "control"]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)
Button: TypeAlias = Literal["left", "right", "middle"]
TICKS_PER_SECOND = 60
# The pairs of fields that hold a point.
POINT_FIELDS = [("x", "y"), ("to_x", "to_y")]
_MAX_DRAG_MOVES = 4


class Devices(Protocol):
    """The keyboard and the mouse, on which an action is played. `tick` counts from the start of the step."""

    def chord(self, keys: list[Key], ticks: int) -> None: ...
    def key(self, tick: int, key: Key, down: bool) -> None: ...
    def move(self, tick: int, x: float, y: float, held: Button | None = None) -> None: ...
    def button(self, tick: int, x: float, y: float, button: Button, down: bool, count: int = 1) -> None: ...
    def wheel(self, tick: int, x: float, y: float, dx: float, dy: float) -> None: ...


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


# The docstring of each action is what a model is told of it.
class _Action(Record):
    model_config = ConfigDict(extra="forbid")

    ticks: Ticks | None = Field(None, description="Game time to let pass, in sixtieths of a second.")

    @property
    def points(self) -> list[tuple[float, float]]:
        """The pixels that it points at, which must be inside the screenshot."""
        return [(getattr(self, x), getattr(self, y)) for x, y in POINT_FIELDS if hasattr(self, x)]

    @property
    def key_names(self) -> list[str]:
        """The keys that it presses, which the task must allow."""
        return []

    def play(self, devices: Devices, ticks: int) -> None:
        """Use the keyboard and the mouse, within `ticks`."""


class Wait(_Action):
    """Let game time pass with no input."""

    type: Literal["wait"] = "wait"


class Press(_Action):
    """Hold keys down together for the whole step, then release them."""

    type: Literal["key"] = "key"
    keys: Annotated[
        list[str], Field(min_length=1, max_length=limits.MAX_CHORD_KEYS), AfterValidator(canonical_keys)
    ]

    @property
    def key_names(self) -> list[str]:
        return self.keys

    def play(self, devices: Devices, ticks: int) -> None:
        devices.chord([key for key in map(find_key, self.keys) if key], ticks)


class Type(_Action):
    """Type text, one key after another. A newline presses Enter."""

    type: Literal["type"] = "type"
    text: Annotated[str, Field(max_length=limits.MAX_TEXT_LENGTH), AfterValidator(_typable)]

    @property
    def key_names(self) -> list[str]:
        return list(self.text)

    def play(self, devices: Devices, ticks: int) -> None:
        for index, key in enumerate(filter(None, map(key_for_character, self.text))):
            start, following = index * ticks // len(self.text), (index + 1) * ticks // len(self.text)
            devices.key(start, key, down=True)
            devices.key(min(start + 1, following), key, down=False)


class Click(_Action):
    """Click at a pixel of the screenshot."""

    type: Literal["click"] = "click"
    x: Pixel
    y: Pixel
    button: Button = "left"
    count: Annotated[int, Field(ge=1, le=3), _NUMBER] = 1

    def play(self, devices: Devices, ticks: int) -> None:
        devices.move(0, self.x, self.y)
        for index in range(self.count):
            for tick, down in (2 * index, True), (2 * index + 1, False):
                devices.button(min(tick, ticks), self.x, self.y, self.button, down, count=index + 1)


class Move(_Action):
    """Move the pointer to a pixel of the screenshot."""

    type: Literal["move"] = "move"
    x: Pixel
    y: Pixel

    def play(self, devices: Devices, ticks: int) -> None:
        devices.move(0, self.x, self.y)


class Drag(_Action):
    """Press at (x, y), move in a straight line to (toX, toY), and release."""

    type: Literal["drag"] = "drag"
    x: Pixel
    y: Pixel
    to_x: Pixel
    to_y: Pixel
    button: Button = "left"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.move(0, self.x, self.y)
        devices.button(0, self.x, self.y, self.button, down=True)
        # The last tick is left for the game to draw the drop, where there are enough.
        released = max(ticks - 1, min(ticks, 2))
        moves = max(2, min(_MAX_DRAG_MOVES, released - 1))
        for index in range(1, moves + 1):
            x = self.x + (self.to_x - self.x) * index / moves
            y = self.y + (self.to_y - self.y) * index / moves
            devices.move(max(1, index * (released - 1) // moves), x, y, held=self.button)
        devices.button(released, self.to_x, self.to_y, self.button, down=False)


class Scroll(_Action):
    """Turn the wheel at (x, y), by dx pixels to the right and dy pixels down."""

    type: Literal["scroll"] = "scroll"
    x: Pixel
    y: Pixel
    dx: Distance = 0
    dy: Distance = 0

    def play(self, devices: Devices, ticks: int) -> None:
        devices.move(0, self.x, self.y)
        devices.wheel(0, self.x, self.y, self.dx, self.dy)


class Control(_Action):
    """Use one of the game's named controls."""

    type: Literal["control"] = "control"
    name: str


Input: TypeAlias = Annotated[Wait | Press | Type | Click | Move | Drag | Scroll, Field(discriminator="type")]
Action: TypeAlias = Annotated[
    Wait | Press | Type | Click | Move | Drag | Scroll | Control, Field(discriminator="type")
]
ACTION_MODELS: dict[str, type[_Action]] = {
    model.model_fields["type"].default: model for model in get_args(get_args(Action)[0])
}


class InvalidAction(Exception):
    """An answer that cannot be played. `code` is all that the agent learns, and the text is for the host."""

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

    def answer_for(self, action: Input) -> Action:
        """An answer that resolves to this input. A control's may be one that is not allowed by itself."""
        for name, control in self.controls.items() if "control" in self.allow_actions else ():
            if control.model_copy(update={"ticks": action.ticks}).model_dump() == action.model_dump():
                return Control(name=name, ticks=action.ticks)
        return action

    def _check_keys(self, action: Input) -> None:
        if self.allow_keys is None:
            return
        for name in action.key_names:
            if (key := find_key(name)) is None or key.name not in self.allow_keys:
                raise InvalidAction("key_not_allowed", f"{name!a} is not in allow_keys")

    def _check_points(self, action: Input) -> None:
        width, height = self.size
        for x, y in action.points:
            if not (0 <= x < width and 0 <= y < height):
                raise InvalidAction("out_of_bounds", f"({x:g}, {y:g}) is outside {width} by {height}")
