"""The one tool `act` of MCP and Inspect: its schema, and the action that its arguments stand for."""

import re
import string
from collections.abc import Sequence
from typing import Any

from gameeval._util.grouping import grouped
from gameeval.agents.refusal_reasons import refusal_reason
from gameeval.agents.tool_schema import ActionTool, action_tools, describe_actions
from gameeval.engine.answers import as_given
from gameeval.engine.view import AgentView
from gameeval_projections.actions import ACTION_MODELS
from gameeval_projections.keys import find_key
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json

_FIELDS = {
    kind: {spelling for name, field in model.model_fields.items() for spelling in (name, field.alias)}
    for kind, model in ACTION_MODELS.items()
}
_ALL_FIELDS = set().union(*_FIELDS.values())
_KEY_TYPES = {"key", "key_down", "key_up", "type"}
_AXES = {"x": 0, "toX": 0, "y": 1, "toY": 1}
_DESCRIPTION = "Play one action, and get the next screenshot. A field that its type does not use is ignored."
_SEVERAL_TASKS = "Each episode takes only the actions, controls and keys that its opening message lists."


def act_tool(starts: Sequence[AgentStart]) -> ActionTool:
    """One tool for the tasks with these opening messages. Many clients list the tools only once."""
    start = _covering(starts)
    actions = action_tools(start)
    if len({each.step_ticks for each in starts}) > 1:
        for action in actions:
            action.schema["properties"]["ticks"]["default"] = "the opening message's stepTicks"
    lines = [_DESCRIPTION, describe_actions(actions), *([_SEVERAL_TASKS] if len(starts) > 1 else [])]
    return ActionTool("act", "\n".join(lines), _flat_schema(actions, start))


async def play_call(view: AgentView, source: str, arguments: dict[str, Any]) -> dict[str, Json]:
    """Play a call of `act`, and give what the caller must know beside the gate's message.

    A call that is not played as it was given is recorded under the label `source`.
    """
    action, ignored = read_action(arguments)
    if action.keys() != arguments.keys():
        view.receive(source, as_given(arguments))
    step = await view.step(action)
    if step.receipt and not step.receipt.accepted:
        return {"refused": refusal_reason(action, step.errors[0], view.start)}
    return {"ignored": ignored} if ignored else {}


def read_action(arguments: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The action without nulls and other types' fields, and the names of those that had a value."""
    given = {name: value for name, value in arguments.items() if value is not None}
    kind = given.get("type")
    own = _FIELDS.get(kind, _ALL_FIELDS) if isinstance(kind, str) else _ALL_FIELDS
    ignored = [name for name in given if name in _ALL_FIELDS and name not in own]
    return {name: value for name, value in given.items() if name not in ignored}, ignored


def _covering(starts: Sequence[AgentStart]) -> AgentStart:
    """An opening message that allows all that any of these does."""
    key_lists = [start.keys for start in starts if start.keys or _KEY_TYPES & set(start.actions)]
    keys = list(dict.fromkeys(key for listed in key_lists for key in listed or ()))
    widest = {
        "actions": list(dict.fromkeys(kind for start in starts for kind in start.actions)),
        "controls": list(dict.fromkeys(name for start in starts for name in start.controls)),
        "keys": None if None in key_lists else keys,
        "touch": all(start.touch for start in starts) or None,
        "viewport": tuple(map(max, zip(*(start.viewport for start in starts), strict=True))),
    }
    return starts[0].model_copy(update=widest)


def _flat_schema(actions: list[ActionTool], start: AgentStart) -> dict[str, Any]:
    """Any of the actions, as one object: many clients refuse a union at the top."""
    fields = {name: dict(field) for action in actions for name, field in action.schema["properties"].items()}
    for name, field in fields.items():
        if name == "ticks":
            # A client that filled it in would override the length of a control.
            del field["default"]
            continue
        users = [action for action in actions if name in action.schema["properties"]]
        field["description"] = f"{field.get('description', '')} {_usage(name, users)}".lstrip()
        if any("minItems" not in user.schema["properties"][name] for user in users):
            field.pop("minItems", None)
        if name in _AXES:
            field |= _coordinate(name, start)
        elif name == "path":
            field["items"] = field["items"] | {
                "properties": {axis: _coordinate(axis, start) for axis in "xy"}
            }
        elif name == "text" and start.keys is not None:
            field["pattern"] = _typable(start.keys)
    properties = {"type": {"type": "string", "enum": [action.name for action in actions]}, **fields}
    return {"type": "object", "properties": properties, "required": ["type"], "additionalProperties": False}


def _coordinate(name: str, start: AgentStart) -> dict[str, Any]:
    return {"type": "number", "minimum": 0, "exclusiveMaximum": start.viewport[_AXES[name]]}


def _usage(name: str, users: list[ActionTool]) -> str:
    by_verb = grouped(users, lambda user: "needed" if name in user.schema["required"] else "used")
    parts = [f"{verb} by {', '.join(user.name for user in some)}" for verb, some in by_verb.items()]
    return f"{'; '.join(parts)}, and ignored by other types.".capitalize()


def _typable(keys: list[str]) -> str:
    """A pattern for the text that these keys can type."""
    characters = dict.fromkeys([*string.printable, *(name for name in keys if len(name) == 1)])
    allowed = "".join(each for each in characters if (key := find_key(each)) and key.name in keys)
    # Not re.escape, which also escapes characters that a JSON Schema's pattern may not.
    return "^[{}]*$".format(re.sub(r"[][\\^-]", r"\\\g<0>", allowed)) if allowed else "^$"
