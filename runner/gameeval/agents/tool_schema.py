"""The action schema and the gate's messages, put as a model reads them. Nothing here sees hidden state."""

import json
from typing import Any, NamedTuple

from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import ACTION_MODELS, POINTER_TYPES, pointer_takes_keys
from gameeval_projections.display import Display
from gameeval_projections.gate import Gate
from gameeval_projections.messages import AgentStart, AgentStep
from gameeval_projections.models import Json

_BOUNDS = {"ge": "minimum", "le": "maximum"}
_WITH_A_FINGER = {
    "click": " It is a tap on a touch screen.",
    "move": " It is a finger, which can move only while mouse_down holds it.",
    "drag": " It is a swipe on a touch screen.",
    "mouse_down": " It is a finger on a touch screen.",
}


class ActionTool(NamedTuple):
    """One type of action. `schema` is the JSON Schema of its fields, without `type`."""

    name: str
    description: str
    schema: dict[str, Any]


def expected_start(
    game: Game, task: Task, max_steps: int | None = None, display: Display | None = None
) -> AgentStart:
    """The opening message as far as the manifest tells it: `crop` and `goal_from` need the page."""
    space, budget = game.action_space(task, display.size if display else None), max_steps or task.max_steps
    return Gate(game.policy).start(game.manifest.instructions, task.goal, space, budget)


def action_tools(start: AgentStart, basic: bool = False) -> list[ActionTool]:
    """A tool for each type of action. `basic` is for early scaffolds: no `path`, and no pointer `keys`."""
    return [_tool(kind, start, basic) for kind in start.actions]


def _tool(kind: str, start: AgentStart, basic: bool) -> ActionTool:
    schema = ACTION_MODELS[kind].model_json_schema()
    fields = {name: _plain(field) for name, field in schema["properties"].items() if name != "type"}
    keys, path, ticks = (fields.pop(name, None) for name in ("keys", "path", "ticks"))
    description, is_pointer = schema["description"], kind in POINTER_TYPES
    if start.touch:
        fields.pop("button", None)
        description += _WITH_A_FINGER.get(kind, "")
    if kind == "control":
        fields["name"]["enum"] = start.controls
    if path and not basic:
        point = _object({axis: {"type": "number"} for axis in "xy"}, ["x", "y"])
        fields["path"] = {"type": "array", "items": point, "maxItems": path["maxItems"]}
        description += " With path, it goes through each of those points on the way."
    if keys and not is_pointer:
        fields["keys"] = _key_names(keys, start)
    elif keys and not basic and pointer_takes_keys(start.actions, start.keys):
        fields["keys"] = _key_names({name: it for name, it in keys.items() if name != "default"}, start)
        description += " Any keys are held meanwhile."
    assert ticks
    fields["ticks"] = ticks | {"default": start.step_ticks}
    return ActionTool(kind, description, _object(fields, schema.get("required", [])))


def _key_names(field: dict[str, Any], start: AgentStart) -> dict[str, Any]:
    if start.keys:
        return field | {"items": field["items"] | {"enum": start.keys}}
    return field | {"description": "Key names, such as ArrowUp, Space, Enter, Shift or a."}


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """A field's schema with no titles and no unions, which some providers refuse."""
    merged = field | field.get("anyOf", [{}])[0]
    return {_BOUNDS.get(key, key): value for key, value in merged.items() if key not in ("title", "anyOf")}


def _object(fields: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


def describe_actions(tools: list[ActionTool]) -> str:
    lines = list(map(describe_action, tools))
    if tools:
        ticks = tools[0].schema["properties"]["ticks"]
        lines.append(f'Any action may add "ticks" ({ticks["default"]} if left out). {ticks["description"]}')
    return "\n".join(lines)


def describe_action(tool: ActionTool) -> str:
    fields, needed = tool.schema["properties"], tool.schema["required"]
    required = "".join(f', "{key}": {_sketch(fields[key])}' for key in needed)
    optional = [f'"{key}": {_sketch(fields[key])}' for key in fields if key not in (*needed, "ticks")]
    line = f'{{"type": "{tool.name}"{required}}} {tool.description}'
    return f"{line} Optional: {', '.join(optional)}." if optional else line


def _sketch(field: dict[str, Any]) -> str:
    if "enum" in field:
        return " | ".join(json.dumps(choice, ensure_ascii=False) for choice in field["enum"])
    if field["type"] == "object":
        parts = (f'"{name}": {_sketch(part)}' for name, part in field["properties"].items())
        return f"{{{', '.join(parts)}}}"
    return f"[{_sketch(field['items'])}]" if field["type"] == "array" else f"<{field['type']}>"


def without_screenshot(step: AgentStep) -> dict[str, Json]:
    return step.model_dump(mode="json", exclude={"type": True, "observation": {"screenshot"}})


def as_text(document: Json) -> str:
    return json.dumps(document, ensure_ascii=False)
