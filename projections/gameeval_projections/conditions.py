"""CEL expressions over `state`, `tick` and, under a `[*]` path, `item`."""

import math
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

from gameeval_projections.condition_program import FAULTS, build
from gameeval_projections.condition_syntax import parse
from gameeval_projections.errors import GameError, InputError
from gameeval_projections.limits import MAX_CONDITION_LENGTH
from gameeval_projections.models import Json

_VARIABLES = frozenset({"state", "tick", "item"})
_MAX_NESTING = 32
# Operators in a row nest too, and each takes a few frames of the stack.
_MAX_DEPTH = 200


class ConditionError(GameError):
    """An expression could not be evaluated, or gave a value of the wrong type."""


class Expression:
    """A compiled condition or number. Raises `InputError` if `source` is not CEL."""

    def __init__(self, source: str) -> None:
        import cel  # Slow to import, and `list` or `scan` may never need it.

        if len(source) > MAX_CONDITION_LENGTH or _nesting(source) > _MAX_NESTING:
            raise InputError(f"a condition has at most {MAX_CONDITION_LENGTH} characters and 32 levels")
        try:
            variables = cel.compile(source).variables()
            self.tree = parse(source)
        except ValueError as error:
            reason = str(error).partition("ERROR: <input>:")[2].partition(" expecting")[0].partition("\n")[0]
            raise InputError(f"{source!r} is not CEL ({reason or error})") from None
        if any(depth > _MAX_DEPTH for _, depth in self.tree.walk()):
            raise InputError(f"a condition has at most {_MAX_DEPTH} operators in a row")
        try:
            self._program = build(self.tree, _VARIABLES)
        except NameError as error:
            raise InputError(f"{source!r} {error}") from None
        self.source = source
        self.uses_item = "item" in variables
        self.uses_tick = "tick" in variables

    def value(self, state: Json, tick: int, item: Json = None) -> Json:
        try:
            return self._program({"state": state, "tick": tick, "item": item})
        except KeyError as error:
            raise ConditionError(f"{self.source!r} reads the field {error}, which is not there") from None
        except FAULTS as error:
            raise ConditionError(f"{self.source!r} cannot be evaluated: {error}") from None

    def holds(self, state: Json, tick: int, item: Json = None) -> bool:
        result = self.value(state, tick, item)
        if not isinstance(result, bool):
            raise ConditionError(f"{self.source!r} gave {result!r:.40}, which is neither true nor false")
        return result

    def number(self, state: Json, tick: int) -> float:
        result = self.value(state, tick)
        if not isinstance(result, int | float) or not math.isfinite(result):
            raise ConditionError(f"{self.source!r} gave {result!r:.40}, which is not a number")
        return int(result) if isinstance(result, int) else result


def _nesting(source: str) -> int:
    depth = deepest = 0
    for character in source:
        depth += (character in "([{") - (character in ")]}")
        deepest = max(deepest, depth)
    return deepest


@lru_cache(maxsize=4096)
def expression(source: str) -> Expression:
    """The compiled form of `source`. Raises `InputError` if it is not CEL."""
    return Expression(source)


Cel = Annotated[str, AfterValidator(lambda source: expression(source).source)]
