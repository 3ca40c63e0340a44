"""What a model is told. It is made of the gate's messages, the user's prompt and the model's own words."""

import math
import re
from dataclasses import dataclass
from typing import Any, Self

from gameeval._util.images import Size
from gameeval.agents.llm.reading.calls import NOTEBOOK
from gameeval.agents.llm.reading.reader import NATIVE_SYNTAXES
from gameeval.agents.settings import AgentSettings, has_basic_input
from gameeval.agents.tool_schema import ActionTool, action_tools, describe_actions
from gameeval.engine.scaling import GRID
from gameeval_projections.actions import HOLDING_TYPES, POINTER_TYPES, ActionType
from gameeval_projections.keys import KEY_NAMES
from gameeval_projections.messages import AgentStart

DEFAULT_PROMPT = """\
You are playing a game. Each turn you see a screenshot and choose one action.

$instructions

Goal: $goal

$actions"""
_FIRST_HOW_TO_REPLY = {
    "tools": "Call exactly one tool each turn. Short notes that you write with it are shown to you again.",
    "text": "You may think first. End your reply with exactly one action, as JSON on a line of its own.",
}
_HOW_TO_REPLY = {
    "tools": "You may think first. Play an action by calling its tool.",
    "text": "You may think first. End your reply with your action, as JSON on a line of its own.",
    "json": 'Reply with a JSON object: your brief "reasoning", and then your action in the list "actions".',
}
# Claude's server shrinks a larger image, and the model then points in pixels that we never saw.
_CLAUDE_SIDE, _CLAUDE_PIXELS = 1568, 1_100_000


def is_claude(model: str) -> bool:
    return "claude" in model.lower()


def is_shrunk_by_server(model: str, size: Size) -> bool:
    return is_claude(model) and (max(size) > _CLAUDE_SIDE or math.prod(size) > _CLAUDE_PIXELS)


@dataclass(frozen=True)
class Briefing:
    """What a model is told of one task. `start` has only the actions that it is offered."""

    start: AgentStart
    settings: AgentSettings
    image_size: Size

    @classmethod
    def of(cls, start: AgentStart, settings: AgentSettings, model: str) -> Self:
        wanted: dict[str, list[ActionType]] = {
            "all": start.actions,
            "controls": [kind for kind in start.actions if kind in ("control", "wait")],
            "raw": [kind for kind in start.actions if kind != "control"],
        }
        actions = wanted[settings.inputs]
        if has_basic_input(settings):
            actions = [kind for kind in actions if kind not in HOLDING_TYPES]
        if settings.reply in NATIVE_SYNTAXES:
            actions = [kind for kind in actions if kind in NATIVE_SYNTAXES[settings.reply].forms]
        size = start.viewport
        if settings.scaffold > 1 and is_shrunk_by_server(model, size):
            scale = min(_CLAUDE_SIDE / max(size), math.sqrt(_CLAUDE_PIXELS / math.prod(size)))
            size = max(int(size[0] * scale), 1), max(int(size[1] * scale), 1)
        return cls(start.model_copy(update={"actions": actions}), settings, settings.image_size or size)

    @property
    def pointing_size(self) -> Size:
        return GRID if self.settings.coordinates == "grid" else self.image_size

    @property
    def notebook_length(self) -> int:
        return self.settings.notebook if self.settings.scaffold > 1 else 0

    @property
    def system_prompt(self) -> str:
        lines = self._forms()
        if set(POINTER_TYPES) & set(self.start.actions):
            width, height = self.pointing_size
            unit = "on a grid laid over" if self.settings.coordinates == "grid" else "in pixels of"
            lines.append(
                f"Points are {unit} the screenshot: x from 0 (left) to {width - 1}, "
                f"y from 0 (top) to {height - 1}."
            )
        lines += [_FIRST_HOW_TO_REPLY[self.settings.reply]] if self.settings.scaffold == 1 else self._rules()
        parts = {
            "instructions": self.start.instructions,
            "goal": self.start.goal,
            "actions": "\n".join(lines),
        }
        return re.sub(
            r"\$(instructions|goal|actions)\b", lambda found: parts[found[1]], template(self.settings)
        )

    @property
    def tools(self) -> list[ActionTool]:
        if self.settings.reply != "tools":
            return []
        tools = self._action_tools()
        for tool in tools if self.notebook_length else []:
            tool.schema["properties"][NOTEBOOK] = {"type": "string", "description": "Replaces your notebook."}
        return tools

    def reply_schema(self, few_unions: bool = False) -> dict[str, Any] | None:
        """The JSON Schema to which the server holds a reply. Strict servers want every field required.

        An optional field may be null. With `few_unions`, only `ticks` may, and the others need a value.
        """
        if self.settings.reply != "json":
            return None
        choices = [self._choice(tool, few_unions) for tool in self._action_tools()]
        most = self.settings.actions_per_reply
        fields: dict[str, Any] = {"reasoning": {"type": "string", "maxLength": 600}}
        if self.notebook_length:
            fields[NOTEBOOK] = _or_null({"type": "string"})
        fields["actions"] = {"type": "array", "items": {"anyOf": choices}, "minItems": 1, "maxItems": most}
        return _all_required(fields)

    def _action_tools(self) -> list[ActionTool]:
        return action_tools(self.start, has_basic_input(self.settings))

    def _coordinate(self, axis: str) -> dict[str, Any]:
        return {"type": "integer", "minimum": 0, "maximum": self.pointing_size[axis == "y"] - 1}

    def _choice(self, tool: ActionTool, few_unions: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {"type": {"type": "string", "enum": [tool.name]}}
        for name, field in tool.schema["properties"].items():
            if axis := {"x": "x", "toX": "x", "y": "y", "toY": "y"}.get(name):
                field = self._coordinate(axis)
            elif name == "path":
                field = field | {"items": _all_required({axis: self._coordinate(axis) for axis in "xy"})}
            elif name == "keys":
                field = field | {"items": {"type": "string", "enum": self.start.keys or KEY_NAMES}}
            bare = {key: value for key, value in field.items() if key not in ("default", "description")}
            needs_value = name in tool.schema["required"] or (few_unions and name != "ticks")
            fields[name] = bare if needs_value else _or_null(bare)
        return _all_required(fields)

    def _forms(self) -> list[str]:
        if syntax := NATIVE_SYNTAXES.get(self.settings.reply):
            keys = [f"The keys are: {', '.join(self.start.keys)}."] if self.start.keys else []
            return ["Actions:", *(syntax.forms[kind] for kind in self.start.actions), *keys]
        return [] if self.settings.reply == "tools" else ["Actions:", describe_actions(self._action_tools())]

    def _rules(self) -> list[str]:
        reply, most = self.settings.reply, self.settings.actions_per_reply
        rules = [f"You have {self.start.max_steps} steps. Each action costs one, as does a reply with none."]
        if most == 1:
            rules.append("Give exactly one action in each reply.")
        else:
            rules.append(
                f"A reply may have up to {most} actions, one after another. They are played in order until "
                "one is refused, and you then see the screen."
            )
        if self.notebook_length:
            place = (
                f'the field "{NOTEBOOK}"' if reply in ("tools", "json") else f"<{NOTEBOOK}></{NOTEBOOK}> tags"
            )
            rules.append(
                "Old turns and screenshots are forgotten, but your notebook is not. To replace all that it "
                f"holds, write up to {self.notebook_length} characters in {place}."
            )
        return [*rules, _HOW_TO_REPLY.get(reply) or NATIVE_SYNTAXES[reply].how_to_reply]


def template(settings: AgentSettings) -> str:
    if settings.prompt is not None:
        return settings.prompt
    return (
        DEFAULT_PROMPT.replace("one action", "your actions")
        if settings.actions_per_reply > 1
        else DEFAULT_PROMPT
    )


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [{"type": "null"}, schema]}


def _all_required(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
