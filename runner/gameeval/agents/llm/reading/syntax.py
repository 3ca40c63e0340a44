"""A way of writing actions: how a model is told of it, and how its calls become our actions."""

from collections.abc import Iterator
from typing import ClassVar, TypeAlias

from gameeval.agents.llm.reading.calls import Call, Fields, Unreadable, quoted
from gameeval.agents.llm.reading.mentions import Mention, find_mentions
from gameeval_projections.actions import TICKS_PER_SECOND
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json

Point: TypeAlias = tuple[Json, Json]
WHEEL_NOTCH_PIXELS = 100


class Syntax:
    """The syntax of one episode's replies. Nothing that a model writes is ever run."""

    # For each type of action, how the prompt shows it.
    forms: ClassVar[dict[str, str]] = {}
    how_to_reply: ClassVar[str] = ""
    names: tuple[str, ...] = ()
    # Further names, of held input.
    holding_names: ClassVar[tuple[str, ...]] = ()
    words: tuple[str, ...] = ()

    def __init__(self, start: AgentStart, basic: bool = False) -> None:
        self.start = start
        # Whether it is read as by the scaffolds that know no held input.
        self.basic = basic
        if not basic:
            self.names += self.holding_names
        # Where the model last put the pointer, in its own coordinates.
        self.pointer: Point | None = None

    def mentions(self, text: str) -> Iterator[Mention]:
        return find_mentions(text, self.names, self.words)

    def knows(self, call: Call) -> bool:
        return call.name.lower() in (name.lower() for name in (*self.names, *self.words))

    def actions(self, calls: list[Call]) -> list[Fields]:
        """Our actions for the calls of one reply. Raises `Unreadable`."""
        return [self.action(call) for call in calls]

    def action(self, call: Call) -> Fields:
        raise NotImplementedError

    def here(self, call: Call) -> Point:
        if self.pointer is None:
            raise Unreadable(f"{quoted(call.name)} needs a point, since the pointer has not been placed yet.")
        return self.pointer


def at(point: Point, kind: str, **fields: Json) -> Fields:
    return {"type": kind, "x": point[0], "y": point[1], **fields}


def as_keys(keys: Json) -> Json:
    return [keys] if isinstance(keys, str) else keys


def number(value: Json, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e9:
        raise Unreadable(f"{quoted(name)} must be a number.")
    return value


def ticks_in(seconds: Json, name: str) -> int:
    return max(round(number(seconds, name) * TICKS_PER_SECOND), 1)


def unplayable(name: object) -> Unreadable:
    if str(name).lower() in ("finished", "terminate", "done", "fail", "answer", "call_user"):
        return Unreadable(f"{quoted(name)} does nothing here: the game itself says when it is over.")
    return Unreadable(f"{quoted(name)} is not an action that can be played here.")
