"""What an agent may do, and how each action is played.

This one schema serves every adapter, and the manifest's controls and set-up. A new action is a class here,
with its name in `ActionType` and the class in `_Inputs`.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal, Protocol, TypeAlias, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    ValidationError,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError

from gameeval_projections import limits
from gameeval_projections.host import ErrorCode
from gameeval_projections.keys import Key, find_chord, find_key, key_for_character
from gameeval_projections.models import Record
from gameeval_projections.strokes import Point, stroke

ActionType: TypeAlias = Literal[
    "wait", "key", "type", "click", "move", "drag", "scroll", "control",
    "key_down", "key_up", "mouse_down", "mouse_up",
]  # fmt: skip
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)
HOLDING_TYPES: tuple[ActionType, ...] = ("key_down", "key_up", "mouse_down", "mouse_up")
POINTER_TYPES: tuple[ActionType, ...] = ("click", "move", "drag", "scroll", "mouse_down", "mouse_up")
Button: TypeAlias = Literal["left", "right", "middle"]
TICKS_PER_SECOND = 60
# The pairs of fields that hold a point.
POINT_FIELDS = [("x", "y"), ("to_x", "to_y")]


class Devices(Protocol):
    """The keyboard and pointer on which an action is played. `tick` counts from the start of the step."""

    click_ticks: int

    def chord(self, keys: list[Key], ticks: int) -> None: ...
    def strike(self, key: Key, down_at: int, up_at: int) -> None: ...
    def hold_keys(self, keys: list[Key]) -> None: ...
    def release_keys(self, keys: list[Key]) -> None: ...
    def move(self, tick: int, point: Point) -> None: ...
    def press(self, tick: int, point: Point, button: Button, count: int = 1) -> None: ...
    def release(self, tick: int, point: Point, button: Button, count: int = 1) -> None: ...
    def hold_button(self, point: Point, button: Button) -> None: ...
    def wheel(self, point: Point, dx: float, dy: float) -> None: ...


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


def _as_pair(point: object) -> tuple[object, object]:
    if isinstance(point, dict) and point.keys() == {"x", "y"}:
        return point["x"], point["y"]
    if not isinstance(point, list | tuple) or len(point) != 2:
        raise ValueError('a point is [x, y] or {"x": x, "y": y}')
    return point[0], point[1]


_NUMBER = BeforeValidator(_not_boolean)
Pixel = Annotated[float, Field(allow_inf_nan=False), _NUMBER]
Distance = Annotated[float, Field(ge=-limits.MAX_SCROLL_PIXELS, le=limits.MAX_SCROLL_PIXELS), _NUMBER]
Ticks = Annotated[int, Field(ge=1, le=limits.MAX_ACTION_TICKS), _NUMBER]
KeyNames = Annotated[list[str], Field(max_length=limits.MAX_CHORD_KEYS), AfterValidator(canonical_keys)]
Path = Annotated[
    list[Annotated[tuple[Pixel, Pixel], BeforeValidator(_as_pair)]], Field(max_length=limits.MAX_PATH_POINTS)
]


# The docstring of each action is what a model is told of it.
class _Action(Record):
    model_config = ConfigDict(extra="forbid")

    ticks: Ticks | None = Field(None, description="Game time to let pass, in sixtieths of a second.")

    @property
    def points(self) -> list[Point]:
        """The pixels that it points at, which must be inside the screenshot."""
        return []

    @property
    def key_names(self) -> list[str]:
        """The keys that it presses, which the task must allow."""
        return []

    @property
    def pressed_keys(self) -> list[Key]:
        return [key for key in map(find_key, self.key_names) if key]

    def play(self, devices: Devices, ticks: int) -> None:
        """Use the keyboard and the pointer, within `ticks`."""


class _KeyAction(_Action):
    type: str
    keys: Annotated[
        list[str], Field(min_length=1, max_length=limits.MAX_CHORD_KEYS), AfterValidator(canonical_keys)
    ]

    @property
    def key_names(self) -> list[str]:
        return self.keys


class PointerAction(_Action):
    """An action at a point. Its `keys` are down for the whole step."""

    type: str
    x: Pixel
    y: Pixel
    keys: Annotated[KeyNames | None, AfterValidator(lambda keys: keys or None)] = None

    @property
    def point(self) -> Point:
        return self.x, self.y

    @property
    def points(self) -> list[Point]:
        return [self.point]

    @property
    def key_names(self) -> list[str]:
        return self.keys or []

    @model_serializer(mode="wrap")
    def _omit_unused(self, serialize: SerializerFunctionWrapHandler) -> Any:
        return {name: it for name, it in serialize(self).items() if it or name not in ("keys", "path")}


class Wait(_Action):
    """Let game time pass with no input."""

    type: Literal["wait"] = "wait"


class Press(_KeyAction):
    """Hold keys down together for the whole step, then release them."""

    type: Literal["key"] = "key"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.chord(self.pressed_keys, ticks)


class KeyDown(_KeyAction):
    """Press keys, and keep them down during later actions, until key_up."""

    type: Literal["key_down"] = "key_down"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.hold_keys(self.pressed_keys)


class KeyUp(_KeyAction):
    """Release keys that key_down pressed."""

    type: Literal["key_up"] = "key_up"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.release_keys(self.pressed_keys)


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
            devices.strike(key, start, min(start + 1, following))


class Click(PointerAction):
    """Click at a pixel of the screenshot."""

    type: Literal["click"] = "click"
    button: Button = "left"
    count: Annotated[int, Field(ge=1, le=3), _NUMBER] = 1

    def play(self, devices: Devices, ticks: int) -> None:
        for index in range(self.count):
            down = index * (devices.click_ticks + 1)
            devices.press(min(down, ticks), self.point, self.button, count=index + 1)
            devices.release(min(down + devices.click_ticks, ticks), self.point, self.button, count=index + 1)


class Move(PointerAction):
    """Move the pointer to a pixel of the screenshot."""

    type: Literal["move"] = "move"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.move(0, self.point)


class Drag(PointerAction):
    """Press at (x, y), move in a straight line to (toX, toY), and release."""

    type: Literal["drag"] = "drag"
    to_x: Pixel
    to_y: Pixel
    button: Button = "left"
    # The points on the way.
    path: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _take_ends_from_path(cls, given: object) -> object:
        if not isinstance(given, dict) or not isinstance(given.get("path"), list | tuple):
            return given
        path = list(given["path"])
        if len(path) > limits.MAX_PATH_POINTS:
            raise PydanticCustomError("too_long", f"path has over {limits.MAX_PATH_POINTS} points")
        fields = {name: it for name, it in given.items() if it is not None}
        if path and not fields.keys() & {"x", "y"}:
            fields |= zip(("x", "y"), _as_pair(path.pop(0)), strict=True)
        if path and not fields.keys() & {"toX", "toY", "to_x", "to_y"}:
            fields |= zip(("toX", "toY"), _as_pair(path.pop()), strict=True)
        return fields | {"path": path or None}

    @property
    def points(self) -> list[Point]:
        return [self.point, *(self.path or []), (self.to_x, self.to_y)]

    def play(self, devices: Devices, ticks: int) -> None:
        devices.press(0, self.point, self.button)
        # The last tick is left for the game to draw the drop, where there are enough.
        released = max(ticks - 1, min(ticks, 2))
        for tick, point in stroke(self.points, max(1, released - 1)):
            devices.move(tick, point)
        devices.release(released, self.points[-1], self.button)


class Scroll(PointerAction):
    """Turn the wheel at (x, y), by dx pixels to the right and dy pixels down."""

    type: Literal["scroll"] = "scroll"
    dx: Distance = 0
    dy: Distance = 0

    def play(self, devices: Devices, ticks: int) -> None:
        devices.wheel(self.point, self.dx, self.dy)


class MouseDown(PointerAction):
    """Press a button at (x, y), and keep it down during later actions, until mouse_up."""

    type: Literal["mouse_down"] = "mouse_down"
    button: Button = "left"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.hold_button(self.point, self.button)


class MouseUp(PointerAction):
    """Move to (x, y), and release a button that mouse_down pressed."""

    type: Literal["mouse_up"] = "mouse_up"
    button: Button = "left"

    def play(self, devices: Devices, ticks: int) -> None:
        devices.release(0, self.point, self.button)


class Control(_Action):
    """Use one of the game's named controls."""

    type: Literal["control"] = "control"
    name: str


_Inputs: TypeAlias = (
    Wait | Press | Type | Click | Move | Drag | Scroll | KeyDown | KeyUp | MouseDown | MouseUp
)
Input: TypeAlias = Annotated[_Inputs, Field(discriminator="type")]
Action: TypeAlias = Annotated[_Inputs | Control, Field(discriminator="type")]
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


def check_finger(action: Input) -> None:
    """Raise `InvalidAction` for what only a mouse can do."""
    if isinstance(action, Scroll):
        raise InvalidAction("action_not_allowed", "a touch screen has no wheel: drag to scroll")
    if (button := getattr(action, "button", "left")) != "left":
        raise InvalidAction("action_not_allowed", f"a touch screen has no {button} button")


def pointer_takes_keys(types: Collection[str], keys: Collection[str] | None) -> bool:
    """Whether pointer actions may have `keys` in a task that allows these. It needs a keyboard."""
    return bool(keys) if keys is not None else "key" in types or "key_down" in types


@dataclass(frozen=True)
class ActionSpace:
    """The actions that one task accepts. `size` is the screenshot's. With `touch` a finger points."""

    size: tuple[int, int]
    step_ticks: int = 6
    controls: Mapping[str, Input] = field(default_factory=dict)
    allow_actions: tuple[ActionType, ...] = ACTION_TYPES
    allow_keys: tuple[str, ...] | None = None
    touch: bool = False

    @property
    def types(self) -> list[ActionType]:
        """The types of action that can be played."""
        impossible = {"control": not self.controls, "scroll": self.touch}
        return [kind for kind in self.allow_actions if not impossible.get(kind)]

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
        if self.touch:
            check_finger(action)
        return action.model_copy(update={"ticks": ticks or action.ticks or self.step_ticks})

    def answer_for(self, action: Input) -> Action:
        """An answer that resolves to this input. A control's may be one that is not allowed by itself."""
        for name, control in self.controls.items() if "control" in self.allow_actions else ():
            if control.model_copy(update={"ticks": action.ticks}).model_dump() == action.model_dump():
                return Control(name=name, ticks=action.ticks)
        return action

    def _check_keys(self, action: Input) -> None:
        if self.allow_keys is None:
            has_keys = isinstance(action, PointerAction) and action.keys
            if has_keys and not pointer_takes_keys(self.allow_actions, None):
                raise InvalidAction("key_not_allowed", "keys needs key in allow_actions, or allow_keys")
            return
        for name in action.key_names:
            if (key := find_key(name)) is None or key.name not in self.allow_keys:
                raise InvalidAction("key_not_allowed", f"{name!a} is not in allow_keys")

    def _check_points(self, action: Input) -> None:
        width, height = self.size
        for x, y in action.points:
            if not (0 <= x < width and 0 <= y < height):
                raise InvalidAction("out_of_bounds", f"({x:g}, {y:g}) is outside {width} by {height}")
