"""CEL expressions over `state`, `tick` and, under a `[*]` path, `item`."""

import math
import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

from gameeval_projections.errors import GameError, InputError
from gameeval_projections.limits import MAX_CONDITION_LENGTH
from gameeval_projections.models import Json

_STATE_USE = re.compile(r"\bstate\b(?:\.(\w+)\b(?!\s*\())?")
_MAX_NESTING = 32


class ConditionError(GameError):
    """An expression could not be evaluated, or gave a value of the wrong type."""


class Expression:
    def __init__(self, source: str) -> None:
        import cel  # Slow to import, and `list` or `scan` may never need it.

        if len(source) > MAX_CONDITION_LENGTH or _nesting(source) > _MAX_NESTING:
            raise InputError(f"a condition has at most {MAX_CONDITION_LENGTH} characters and 32 levels")
        try:
            self._program = cel.compile(source)
        except ValueError as error:
            reason = str(error).partition("ERROR: <input>:")[2].partition(" expecting")[0].partition("\n")[0]
            raise InputError(f"{source!r} is not CEL ({reason})") from None
        self.source = source
        variables = set(self._program.variables())
        self.uses_item = "item" in variables
        self.uses_tick = "tick" in variables
        # A macro such as exists(x, ...) binds a name of its own.
        bound = set(re.findall(r"\.\w+\(\s*(\w+)\s*,", source))
        types = {"int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type", "type"}
        if unknown := sorted(variables - bound - types - {"state", "tick", "item"}):
            raise InputError(f"{source!r} uses {unknown[0]!r}; did you mean state.{unknown[0]}?")
        fields = set(_STATE_USE.findall(source))
        self._fields = None if "" in fields else fields

    def value(self, state: Json, tick: int, item: Json = None) -> Json:
        # Converting the state costs more than evaluating, so only the fields named are handed over.
        if self._fields is not None and isinstance(state, dict):
            state = {name: state[name] for name in self._fields if name in state}
        try:
            return self._program.execute({"state": state, "tick": tick, "item": item})
        except KeyError as error:
            raise ConditionError(f"{self.source!r} reads the field {error}, which is not there") from None
        except Exception as error:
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
        return int(result) if isinstance(result, bool) else result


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
