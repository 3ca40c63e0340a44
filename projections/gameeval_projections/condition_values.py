"""CEL's operators and functions on the values of a state.

JavaScript has one kind of number, which JSON hands over as whole or not by chance, so the two kinds mix here.
What JSON has no value for, such as a timestamp, is left to the `cel` library.
"""

import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

Operation: TypeAlias = Callable[..., Any]

_NUMBERS = frozenset({int, float})
_SCALARS = frozenset({int, float, str, bool, type(None)})
_LISTS = (list, tuple)
_WHOLE_LIMIT = 2**64


class Unsigned(int):
    """A value of CEL's type `uint`."""


class TypeName(str):
    """A type as a value, such as `int`."""


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def describe(value: object) -> str:
    """A value as an error names it."""
    if isinstance(value, (*_LISTS, dict)):
        return "a map" if isinstance(value, dict) else "a list"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else f"{value!r:.40}"


@lru_cache(maxsize=256)
def _program(source: str) -> Any:
    import cel

    return cel.compile(source)


def in_library(source: str, *operands: object) -> Any:
    """The library's value for `source`, in which the operands are named `a` and `b`."""
    return _program(source).execute(dict(zip("ab", operands, strict=False)))


def _by_library(source: str, name: str) -> Operation:
    def call(*operands: object) -> Any:
        try:
            return in_library(source, *operands)
        except (TypeError, RuntimeError) as error:
            if str(error).startswith("Function"):  # It took the operands, and says what is wrong with one.
                raise
            raise TypeError(f"{name} does not take {' and '.join(map(describe, operands))}") from None

    return call


def library_function(name: str, operands: int, is_method: bool) -> Operation:
    arguments = ", ".join("ab"[is_method:operands])
    return _by_library(f"a.{name}({arguments})" if is_method else f"{name}({arguments})", name)


def _divide(a: float, b: float) -> float:
    if isinstance(a, int) and isinstance(b, int):
        if not b:
            raise ZeroDivisionError("a whole number is divided by zero")
        return a // b if (a < 0) == (b < 0) else -(-a // b)
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder(a: float, b: float) -> float:
    if isinstance(a, int) and isinstance(b, int):
        return a - b * _divide(a, b)
    return math.fmod(a, b) if b and math.isfinite(a) else math.nan


def _arithmetic(sign: str, calculate: Operation) -> Operation:
    otherwise = _by_library(f"a {sign} b", sign)

    def apply(a: Any, b: Any) -> Any:
        if type(a) in _NUMBERS and type(b) in _NUMBERS:
            result = calculate(a, b)
            return result if -_WHOLE_LIMIT < result < _WHOLE_LIMIT else float(result)
        if is_number(a) and is_number(b):
            return Unsigned(calculate(a, b)) if type(a) is type(b) is Unsigned else calculate(a, b)
        if sign == "+" and type(a) is type(b) and isinstance(a, str | list):
            return a + b
        return otherwise(a, b)

    return apply


def _ordering(sign: str, compare: Operation) -> Operation:
    otherwise = _by_library(f"a {sign} b", sign)

    def apply(a: Any, b: Any) -> Any:
        is_plain = (type(a) in _NUMBERS and type(b) in _NUMBERS) or type(a) is type(b) is str
        return compare(a, b) if is_plain else otherwise(a, b)

    return apply


def _equal(a: Any, b: Any) -> Any:
    if type(a) in _SCALARS and type(b) in _SCALARS:
        # To Python, true is 1.
        return a == b and (type(a) is bool) == (type(b) is bool)
    if isinstance(a, _LISTS) and isinstance(b, _LISTS):
        return len(a) == len(b) and all(map(_equal, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_equal(a[key], b[key]) for key in a)
    if isinstance(a, (*_LISTS, dict)) or isinstance(b, (*_LISTS, dict)):
        return False
    return in_library("a == b", a, b)


def _is_in(value: Any, collection: Any) -> bool:
    if not isinstance(collection, (*_LISTS, dict)):
        raise TypeError(f"in needs a list or a map, not {describe(collection)}")
    if isinstance(value, str):
        return value in collection
    if type(value) in _SCALARS and value not in (0, 1):
        return value in collection
    return any(_equal(value, member) for member in collection)


def _index(collection: Any, key: Any) -> Any:
    if isinstance(collection, dict) and not isinstance(key, (*_LISTS, dict)):
        return collection[key]
    if not isinstance(collection, _LISTS) or not (type(key) is int or is_number(key)):
        raise TypeError(f"{describe(collection)} cannot be indexed by {describe(key)}")
    if not 0 <= key < len(collection):
        raise IndexError(f"a list of {len(collection)} has no index {key}")
    if key % 1:
        raise IndexError(f"the index {key} is not whole; int() drops the fraction")
    return collection[int(key)]


def _negate(value: Any) -> Any:
    return -value if is_number(value) else _by_library("-a", "-")(value)


def truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{describe(value)} is neither true nor false")
    return value


def _size(value: Any) -> int:
    if not isinstance(value, (*_LISTS, dict, str, bytes)):
        raise TypeError(f"size does not take {describe(value)}")
    return len(value)


def _numeric(name: str, calculate: Operation) -> Operation:
    def apply(*operands: Any) -> Any:
        numbers = operands[0] if len(operands) == 1 and isinstance(operands[0], _LISTS) else operands
        if not numbers:
            raise ValueError(f"an empty list has no {name}")
        for number in numbers:
            if not is_number(number):
                raise TypeError(f"{name} takes numbers, not {describe(number)}")
        return calculate(numbers)

    return apply


def _absolute(value: Any) -> Any:
    if not is_number(value):
        raise TypeError(f"abs takes a number, not {describe(value)}")
    return abs(value)


def _type(value: Any) -> TypeName:
    if isinstance(value, Unsigned | TypeName):
        return TypeName("uint" if isinstance(value, Unsigned) else "type")
    return TypeName(in_library("type(a)", value))


BINARY: dict[str, Operation] = {
    "+": _arithmetic("+", operator.add),
    "-": _arithmetic("-", operator.sub),
    "*": _arithmetic("*", operator.mul),
    "/": _arithmetic("/", _divide),
    "%": _arithmetic("%", _remainder),
    "<": _ordering("<", operator.lt),
    "<=": _ordering("<=", operator.le),
    ">": _ordering(">", operator.gt),
    ">=": _ordering(">=", operator.ge),
    "==": _equal,
    "!=": lambda a, b: not _equal(a, b),
    "in": _is_in,
    "[]": _index,
}
UNARY: dict[str, Operation] = {"-": _negate, "!": lambda value: not truth(value)}
# These take one operand.
FUNCTIONS: dict[str, Operation] = {
    "size": _size,
    "abs": _absolute,
    "dyn": lambda value: value,
    "uint": lambda value: Unsigned(_by_library("uint(a)", "uint")(value)),
    "type": _type,
}
# These take several numbers, or one list.
EXTREMES: dict[str, Operation] = {"max": _numeric("max", max), "min": _numeric("min", min)}
LIBRARY_FUNCTIONS = frozenset(
    {"int", "double", "string", "bytes", "duration", "timestamp"}
    | {"optional.of", "optional.none", "optional.ofNonZeroValue"}
)
LIBRARY_METHODS = frozenset(
    {"contains", "startsWith", "endsWith", "matches", "hasValue", "value", "or", "orValue"}
    | {"getFullYear", "getMonth", "getDate", "getDayOfYear", "getDayOfMonth", "getDayOfWeek"}
    | {"getHours", "getMinutes", "getSeconds", "getMilliseconds"}
)
