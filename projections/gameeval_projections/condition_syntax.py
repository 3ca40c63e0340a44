"""The syntax tree of a CEL expression. The `cel` library checks the syntax, but does not give its tree."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["literal", "name", "field", "call", "method", "operator", "list", "map"]

_TOKEN = re.compile(
    r"""
    (?P<space> \s+ | //[^\n]* )
    | (?P<literal>
        [bB]?[rR] (?: "{3}.*?"{3} | '{3}.*?'{3} | "[^"]*" | '[^']*' )
        | [bB]? (?P<quote> "{3} | '{3} | " | ' ) (?: \\. | [^\\] )*? (?P=quote)
        | 0[xX][0-9a-fA-F]+[uU]? | (?: \d*\.\d+ | \d+ ) (?: [eE][+-]?\d+ | [uU] )?
        | (?: true | false | null ) \b
    )
    | (?P<name> \w+ )
    | (?P<sign> && | \|\| | [=!<>]= | . )
    """,
    re.VERBOSE | re.DOTALL,
)
# Loosest first.
_LEVELS = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">=", "in"), ("+", "-"), ("*", "/", "%"))


class Node(NamedTuple):
    """A part of an expression, with its `text`.

    `name` is that of the variable, field, function or operator. A method's first operand is its receiver, a
    map's operands are keys and values in turn, and `&&` and `||` have as many as were written in a row.
    """

    kind: Kind
    name: str
    operands: tuple["Node", ...]
    text: str

    def walk(self) -> Iterator[tuple["Node", int]]:
        """This node and all below it, each with its depth."""
        pending = [(self, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            pending += [(operand, depth + 1) for operand in reversed(node.operands)]


def parse(source: str) -> Node:
    """The tree of `source`, which the library has accepted. Raises `ValueError` if it builds a message."""
    parser = _Parser(source)
    tree = parser.expression()
    parser.expect("")
    return tree


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens = [token for token in _TOKEN.finditer(source) if token.lastgroup != "space"]
        self._at = 0

    def expression(self) -> Node:
        first = self._at
        condition = self._binary(0)
        if not self._take("?"):
            return condition
        if_true = self.expression()
        self.expect(":")
        return self._node(first, "operator", "?:", condition, if_true, self.expression())

    def expect(self, sign: str) -> None:
        if not self._take(sign):
            raise ValueError(f"{self._next!r} is not expected")

    @property
    def _next(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    def _advance(self) -> str:
        text = self._next
        self._at += 1
        return text

    def _take(self, sign: str) -> bool:
        is_next = self._next == sign
        self._at += is_next
        return is_next

    def _node(self, first: int, kind: Kind, name: str, *operands: Node) -> Node:
        text = self._source[self._tokens[first].start() : self._tokens[self._at - 1].end()]
        return Node(kind, name, operands, text)

    def _binary(self, level: int) -> Node:
        if level == len(_LEVELS):
            return self._unary()
        first = self._at
        left = self._binary(level + 1)
        while self._next in _LEVELS[level]:
            sign = self._advance()
            operands = [left, self._binary(level + 1)]
            while sign in ("&&", "||") and self._take(sign):
                operands.append(self._binary(level + 1))
            left = self._node(first, "operator", sign, *operands)
        return left

    def _unary(self) -> Node:
        first, sign, times = self._at, self._next, 0
        while sign in ("!", "-") and self._take(sign):
            times += 1
        if sign == "-" and times % 2 and self._next[:1].isdigit():
            # The least whole number has no positive twin to negate.
            self._advance()
            return self._member(first, self._node(self._at - 2, "literal", ""))
        operand = self._unary() if times else self._member(first, self._primary())
        return self._node(first, "operator", sign, operand) if times % 2 else operand

    def _member(self, first: int, node: Node) -> Node:
        while self._next in (".", "["):
            if self._advance() == "[":
                node = self._node(first, "operator", "[]", node, *self._until("]"))
                continue
            name = self._advance()
            if self._take("("):
                node = self._node(first, "method", name, node, *self._until(")"))
            else:
                node = self._node(first, "field", name, node)
        return node

    def _primary(self) -> Node:
        first = self._at
        kind, text = self._tokens[first].lastgroup, self._advance()
        if kind == "literal":
            return self._node(first, "literal", "")
        if kind == "name" and self._take("("):
            return self._node(first, "call", text, *self._until(")"))
        if kind == "name":
            return self._node(first, "name", text)
        if text == "(":
            return self._until(")")[0]
        if text == "[":
            return self._node(first, "list", "", *self._until("]"))
        if text == "{":
            return self._node(first, "map", "", *self._until("}"))
        raise ValueError(f"{text!r} is not expected")

    def _until(self, closing: str) -> list[Node]:
        found = []
        while not self._take(closing):
            if not (self._take(",") or self._take(":")):
                found.append(self.expression())
        return found
