"""Chooses the functions through which a game's closure variables are read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_FUNCTIONS = {"arrow_function", "function_expression", "method_definition", "generator_function"}
_DECLARATIONS = {"function_declaration", "generator_function_declaration", "class_declaration"}
_MAX_START = 400


class View(NamedTuple):
    """The `variables` that are read through the function whose source has this `start`.

    A function with several closures is of the kind `closure`, and needs a handle for each variable.
    `is_mixed` says that a framework's code shares the scope.
    """

    kind: Literal["scope", "closure"]
    start: str
    variables: list[str]
    is_mixed: bool


def choose_views(scopes: list[dict[str, Any]]) -> list[View]:
    """Views of as many variables as can be read. `scopes` is what `describeScopes` in js/survey.js gives."""
    parser = Parser(Language(tree_sitter_javascript.language()))
    views = []
    for scope in scopes:
        viewers = [viewer for viewer in scope["viewers"] if len(viewer["start"]) <= _MAX_START]
        hidden = [{*viewer["inner"], *_own_names(parser, viewer["source"])} for viewer in viewers]
        lost = [len(names.intersection(scope["variables"])) for names in hidden]
        order = sorted(range(len(viewers)), key=lambda index: (not viewers[index]["isSole"], lost[index]))
        chosen = defaultdict(list)
        for variable in scope["variables"]:
            if (index := next((index for index in order if variable not in hidden[index]), None)) is not None:
                chosen[index].append(variable)
        for index, variables in chosen.items():
            viewer = viewers[index]
            views.append(
                View("scope" if viewer["isSole"] else "closure", viewer["start"], variables, scope["isMixed"])
            )
    return sorted(views, key=lambda view: (view.is_mixed, view.kind != "scope", view.start))


def _own_names(parser: Parser, source: str) -> set[str]:
    """The parameters and variables of a function. They hide the closure's of the same name."""
    trees = (parser.parse(form.format(source).encode(errors="replace")) for form in ("({})", "({{{}}})"))
    root = next((tree.root_node for tree in trees if not tree.root_node.has_error), None)
    function = next((node for node in _below(root) if node.type in _FUNCTIONS), None)
    patterns = []
    for node in [function, *_below(function)] if function else []:
        if node is function:
            patterns += [node.child_by_field_name(field) for field in ("name", "parameter", "parameters")]
        elif node.type in _DECLARATIONS or node.type == "variable_declarator":
            patterns.append(node.child_by_field_name("name"))
        elif node.type == "for_in_statement":
            patterns.append(node.child_by_field_name("left"))
    parts = [part for pattern in patterns if pattern for part in (pattern, *_below(pattern))]
    return {(part.text or b"").decode() for part in parts if "identifier" in part.type}


def _below(parent: Node | None) -> Iterator[Node]:
    """The nodes under `parent`, down to each function but not into it."""
    pending = list(parent.children) if parent else []
    while pending:
        yield (node := pending.pop())
        if node.type not in _FUNCTIONS | _DECLARATIONS:
            pending += node.children
