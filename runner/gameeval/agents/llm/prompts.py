"""What a model is told. It is made of the gate's messages, the user's prompt and the model's own words."""

import re

from gameeval._util.images import Size
from gameeval.agents.scaling import GRID
from gameeval.agents.settings import AgentSettings
from gameeval.agents.tool_schema import action_tools, describe_actions
from gameeval_projections.messages import AgentStart

DEFAULT_PROMPT = """\
You are playing a game. Each turn you see a screenshot and choose one action.

$instructions

Goal: $goal

$actions"""
_HOW_TO_REPLY = {
    "tools": "Call exactly one tool each turn. Short notes that you write with it are shown to you again.",
    "text": "You may think first. End your reply with exactly one action, as JSON on a line of its own.",
}


def offered(start: AgentStart, settings: AgentSettings) -> AgentStart:
    """`start` with only the actions that the `inputs` setting leaves."""
    wanted = {
        "all": start.actions,
        "controls": [kind for kind in start.actions if kind in ("control", "wait")],
        "raw": [kind for kind in start.actions if kind != "control"],
    }
    return start.model_copy(update={"actions": wanted[settings.inputs]})


def pointing_size(start: AgentStart, settings: AgentSettings) -> Size:
    return GRID if settings.coordinates == "grid" else settings.image_size or start.viewport


def system_prompt(start: AgentStart, settings: AgentSettings) -> str:
    lines = ["Actions:", describe_actions(action_tools(start))] if settings.reply == "text" else []
    if {"click", "move", "drag", "scroll"} & set(start.actions):
        width, height = pointing_size(start, settings)
        unit = "on a grid laid over" if settings.coordinates == "grid" else "in pixels of"
        lines.append(
            f"Points are {unit} the screenshot: x from 0 (left) to {width - 1}, "
            f"y from 0 (top) to {height - 1}."
        )
    parts = {
        "instructions": start.instructions,
        "goal": start.goal,
        "actions": "\n".join([*lines, _HOW_TO_REPLY[settings.reply]]),
    }
    template = DEFAULT_PROMPT if settings.prompt is None else settings.prompt
    return re.sub(r"\$(instructions|goal|actions)\b", lambda found: parts[found[1]], template)
