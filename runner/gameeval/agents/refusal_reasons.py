"""Why an action was refused, in words made only of the action and the opening message."""

from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from gameeval._util.text import storable
from gameeval.agents.tool_schema import action_tools
from gameeval_projections.actions import ACTION_MODELS
from gameeval_projections.messages import AgentNotice, AgentStart


def refusal_reason(action: dict[str, Any], notice: AgentNotice, start: AgentStart) -> str:
    """What the client should change. `notice` is the gate's."""
    kind = action.get("type")
    if kind not in start.actions:
        return f"type must be one of: {_listed(start.actions)}."
    match notice.code:
        case "unknown_control":
            return f"name must be one of: {_listed(start.controls)}."
        case "action_not_allowed" if start.touch:
            return "This is a touch screen. It has no other button, and a finger moves only after mouse_down."
        case "key_not_allowed":
            return f"The only keys here are: {_listed(start.keys or ['none'])}."
        case "out_of_bounds":
            width, height = start.viewport
            return f"A point must be inside the screenshot, which is {width} by {height} pixels."
        case "unknown_key" if kind == "type":
            return "text may hold no control character but a newline or a tab."
        case "unknown_key":
            return f"keys must be names such as: {_listed(start.keys or ['ArrowUp', 'Space', 'Enter', 'a'])}."
    return _wrong_fields(action, start) or notice.message


def _wrong_fields(action: dict[str, Any], start: AgentStart) -> str:
    kind = action["type"]
    fields = next(tool for tool in action_tools(start) if tool.name == kind).schema["properties"]
    sentences = []
    try:
        ACTION_MODELS[kind].model_validate(action)
    except ValidationError as error:
        for fault in error.errors()[:5]:
            name = storable(str(fault["loc"][0]), 40) if fault["loc"] else "path"
            if fault["type"] == "missing":
                sentences.append(f"{kind} needs {name}.")
            elif name in fields:
                sentences.append(f"{name} must be {_expected(fields[name])}.")
            else:
                sentences.append(f'{kind} does not take "{name}".')
    return " ".join(dict.fromkeys(sentences))


def _expected(field: dict[str, Any]) -> str:
    match field:
        case {"enum": choices}:
            return f"one of: {_listed(choices)}"
        case {"items": {"type": "object"}, "maxItems": most}:
            return f"a list of at most {most} points, each with x and y"
        case {"type": "array", "maxItems": most}:
            return f"a list of {field.get('minItems', 0)} to {most} key names"
        case {"type": "string", "maxLength": most}:
            return f"text of at most {most} characters"
        case {"type": kind, "minimum": least, "maximum": most}:
            return f"a {'whole ' if kind == 'integer' else ''}number from {least} to {most}"
    return f"a {field['type']}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)
