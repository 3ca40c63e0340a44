"""Turns the tree of a CEL expression into a function of its variables."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from gameeval_projections import condition_values as values
from gameeval_projections.condition_syntax import Node
from gameeval_projections.condition_values import describe, truth

Variables: TypeAlias = dict[str, Any]
Program: TypeAlias = Callable[[Variables], Any]

# What evaluating can raise. `&&`, `||`, `all` and `exists` pass over one if another operand decides.
FAULTS = (LookupError, TypeError, ValueError, ArithmeticError, RuntimeError)
_TYPES = {"int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type", "type"}
_MACROS = {"all", "exists", "exists_one", "existsOne", "filter", "map"}


def build(node: Node, names: frozenset[str]) -> Program:
    """The program for `node`, which may use the variables in `names`.

    Raises `NameError` for any other variable, and for a function that there is not.
    """
    if node.kind == "name" and node.name in _TYPES - names:
        return lambda _: values.TypeName(node.name)
    if node.kind == "literal":
        constant = values.in_library(node.text)
        if values.is_number(constant) and node.text[-1] in "uU":
            constant = values.Unsigned(constant)
        return lambda _: constant
    if node.kind == "name":
        if (name := node.name) not in names:
            raise NameError(f"uses {name!r}; did you mean state.{name}?")
        return lambda variables: variables[name]
    if node.kind == "method" and node.name in _MACROS:
        return _macro(node, names)
    if node.kind == "method" and node.operands[0].text == "optional" and "optional" not in names:
        return build(Node("call", f"optional.{node.name}", node.operands[1:], node.text), names)
    if node.kind == "call" and node.name == "has" and [it.kind for it in node.operands] == ["field"]:
        return _has(build(node.operands[0].operands[0], names), node.operands[0])
    operands = [build(operand, names) for operand in node.operands]
    if node.kind == "field":
        return _field(operands[0], node)
    if node.kind == "operator":
        return _operator(node.name, operands)
    if node.kind == "list":
        return _apply(lambda *members: list(members), operands)
    if node.kind == "map":
        return _apply(lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)), operands)
    return _apply(_function(node), operands)


def _apply(operation: values.Operation, operands: list[Program]) -> Program:
    if len(operands) == 1:
        (only,) = operands
        return lambda variables: operation(only(variables))
    if len(operands) == 2:
        left, right = operands
        return lambda variables: operation(left(variables), right(variables))
    return lambda variables: operation(*[operand(variables) for operand in operands])


def _function(node: Node) -> values.Operation:
    name, count, is_method = node.name, len(node.operands), node.kind == "method"
    if name in values.FUNCTIONS and count == 1:
        return values.FUNCTIONS[name]
    if name in values.EXTREMES and count:
        return values.EXTREMES[name]
    if name in (values.LIBRARY_METHODS if is_method else values.LIBRARY_FUNCTIONS) and count <= 2:
        return values.library_function(name, count, is_method)
    raise NameError(f"uses {node.text}, but there is no such function; oracle.state can compute it")


def _no_fields(node: Node, owner: object) -> TypeError:
    hint = "; use size()" if node.name == "length" else ""
    return TypeError(f"{node.operands[0].text} is {describe(owner)}, which has no field {node.name}{hint}")


def _field(owner: Program, node: Node) -> Program:
    name = node.name

    def read(variables: Variables) -> Any:
        found = owner(variables)
        try:
            return found[name]
        except TypeError:
            raise _no_fields(node, found) from None

    return read


def _has(owner: Program, field: Node) -> Program:
    def test(variables: Variables) -> bool:
        if not isinstance(found := owner(variables), dict):
            raise _no_fields(field, found)
        return field.name in found

    return test


def _operator(sign: str, operands: list[Program]) -> Program:
    if sign in ("&&", "||"):
        return _logic(operands, deciding=sign == "||")
    if sign == "?:":
        condition, if_true, if_false = operands
        return lambda variables: (if_true if truth(condition(variables)) else if_false)(variables)
    return _apply((values.UNARY if len(operands) == 1 else values.BINARY)[sign], operands)


def _logic(operands: list[Program], deciding: bool) -> Program:
    return lambda variables: _decide(operands, variables, deciding)


def _decide(operands: Iterable[Program], variables: Variables, deciding: bool) -> bool:
    """`deciding` if any operand gives it, whatever became of the others."""
    fault, neutral = None, not deciding
    for operand in operands:
        try:
            if (result := operand(variables)) is not neutral:
                return truth(result)
        except FAULTS as error:
            fault = fault or error
    if fault:
        raise fault
    return neutral


def _macro(node: Node, names: frozenset[str]) -> Program:
    macro, most = node.name, 4 if node.name == "map" else 3
    if not 3 <= len(node.operands) <= most or node.operands[1].kind != "name":
        raise NameError(f"uses {macro} wrongly; write it as in state.cells.{macro}(c, c.open)")
    collection, name = build(node.operands[0], names), node.operands[1].name
    *tests, body = (build(operand, names | {name}) for operand in node.operands[2:])

    def bodies(scope: Variables) -> Iterator[Program]:
        """The body, once for each member, with the member bound in `scope`."""
        if not isinstance(members := collection(scope), list | tuple | dict):
            raise TypeError(f"{macro} needs a list or a map, not {describe(members)}")
        for scope[name] in members:
            yield body

    def run(variables: Variables) -> Any:
        scope = dict(variables)
        if macro in ("all", "exists"):
            return _decide(bodies(scope), scope, deciding=macro == "exists")
        if macro == "map":
            return [body(scope) for _ in bodies(scope) if not tests or truth(tests[0](scope))]
        kept = [scope[name] for _ in bodies(scope) if truth(body(scope))]
        return kept if macro == "filter" else len(kept) == 1

    return run
