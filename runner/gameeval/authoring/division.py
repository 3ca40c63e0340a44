"""Finds the divisions in a manifest's conditions that drop a remainder, as JavaScript's do not."""

from collections.abc import Iterator

from gameeval_games.manifest import Manifest
from gameeval_projections.condition_syntax import Node
from gameeval_projections.conditions import ConditionError, expression

_ARITHMETIC = ("+", "-", "*", "/", "%")


def division_warnings(manifest: Manifest) -> list[str]:
    """A warning for each division whose two sides may both be whole, unless it is inside `int()`."""
    keys: dict[str, str] = {}
    for key, source in _conditions(manifest):
        if source:
            keys.setdefault(source, key)
    return [
        f"In {key}, {node.text} drops the remainder whenever both sides are whole, so 3 / 4 is 0. "
        f"Write {_with_fraction(node)} to keep it, or int({node.text}) to drop it always."
        for source, key in keys.items()
        for node in _surprising(expression(source).tree)
    ]


def _conditions(manifest: Manifest) -> Iterator[tuple[str, str | None]]:
    yield "settled", manifest.settled
    for task in manifest.tasks:
        for key in ("success", "failure", "score", "settled"):
            yield f"{key} of the task {task.id}", getattr(task, key)
        yield f"progress of the task {task.id}", task.progress.value if task.progress else None
    yield from ((f"revealed_when of {secret.path}", secret.revealed_when) for secret in manifest.secrets)
    yield from ((f"release[{index}].when", rule.when) for index, rule in enumerate(manifest.release))


def _surprising(node: Node, is_meant: bool = False) -> Iterator[Node]:
    is_division = (node.kind, node.name) == ("operator", "/")
    if is_division and not (is_meant or _is_fractional(node) or _is_exact(node)):
        yield node
    for operand in node.operands:
        yield from _surprising(operand, is_meant=(node.kind, node.name) == ("call", "int"))


def _is_fractional(node: Node) -> bool:
    """Whether the node is a `double` in every state."""
    if node.kind == "literal":
        return isinstance(expression(node.text).value(None, 0), float)
    if node.kind == "operator" and node.name in _ARITHMETIC:
        return any(map(_is_fractional, node.operands))
    if node.name == "?:":
        return all(map(_is_fractional, node.operands[1:]))
    if node.kind == "call" and node.name in ("abs", "max", "min"):
        return all(map(_is_fractional, node.operands))
    return (node.kind, node.name) == ("call", "double")


def _is_exact(division: Node) -> bool:
    """Whether it is of constants, and leaves no remainder."""
    if any(node.kind == "name" for node, _ in division.walk()):
        return False
    dividend, divisor = division.operands
    try:
        return expression(f"({dividend.text}) % ({divisor.text}) == 0").holds(None, 0)
    except ConditionError:
        return False


def _with_fraction(division: Node) -> str:
    dividend, divisor = division.operands
    if divisor.text.isdigit() and division.text.endswith(divisor.text):
        return f"{division.text}.0"
    below = f"({divisor.text})" if divisor.kind == "operator" and divisor.name != "[]" else divisor.text
    return f"double({dividend.text}) / {below}"
