"""From a model's reply to the actions that are played, or to the reason why none is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from gameeval.agents.llm.reading import first
from gameeval.agents.llm.reading.answer import answer_in
from gameeval.agents.llm.reading.calls import NOTEBOOK, Call, Fields, Unreadable, quoted, tool_call
from gameeval.agents.llm.reading.own_syntax import OwnSyntax
from gameeval.agents.llm.reading.pyautogui import PyautoguiSyntax
from gameeval.agents.llm.reading.qwen import QwenSyntax
from gameeval.agents.llm.reading.syntax import Syntax, unplayable
from gameeval.agents.llm.reading.ui_tars import UiTarsSyntax
from gameeval.agents.loading import load_function
from gameeval.agents.settings import AgentSettings, has_basic_input
from gameeval.agents.tool_schema import action_tools, describe_action
from gameeval_projections.actions import POINTER_TYPES, InvalidAction, parse_action
from gameeval_projections.errors import AgentError
from gameeval_projections.limits import MAX_LINE_BYTES
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Json

NATIVE_SYNTAXES: dict[str, type[Syntax]] = {
    "ui-tars": UiTarsSyntax,
    "qwen": QwenSyntax,
    "pyautogui": PyautoguiSyntax,
}
_THOUGHT_BEGINS = re.compile(r"<(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)>|\[THINK\]|◁think▷")
_THOUGHT_ENDS = re.compile(
    r"</(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>"
)
_NOTEBOOK = re.compile(rf"<{NOTEBOOK}>((?:[^<]|<(?!/?{NOTEBOOK}>))*+)</{NOTEBOOK}>")


@dataclass(frozen=True)
class ModelReply:
    """What a model said: its text, and each tool's name and arguments."""

    text: str = ""
    calls: Sequence[tuple[str, Json]] = ()
    is_cut_short: bool = False
    # All of it as one text.
    words: str = ""


@dataclass(frozen=True)
class Reading:
    """The actions of a reply, or why it has none. `notebook` is None unless the reply rewrites it."""

    actions: list[Fields] = field(default_factory=list)
    refusal: Unreadable | None = None
    notebook: str | None = None


class ReplyReader:
    """The reader of one episode's replies."""

    def __init__(self, start: AgentStart, settings: AgentSettings) -> None:
        self._start, self._settings = start, settings
        basic = has_basic_input(settings)
        self._syntax = NATIVE_SYNTAXES.get(settings.reply, OwnSyntax)(start, basic)
        self._tools = {tool.name: tool for tool in action_tools(start, basic)}
        self._parser: Callable[[str], Any] | None = (
            load_function(settings.parser) if settings.parser else None
        )

    def read(self, reply: ModelReply) -> Reading:
        """Raises `AgentError` if the user's parser fails."""
        text = _THOUGHT_ENDS.split(reply.text)[-1]
        notes, calls = [note.strip() for note in _NOTEBOOK.findall(text)], []
        try:
            if reply.is_cut_short:
                # It may end in a move that it was still weighing, or in half of one.
                raise Unreadable("It was cut off before its end.")
            if self._settings.scaffold == 1:
                return Reading(self._as_first(reply))
            if self._parser:
                actions = self._as_users(self._parser, reply.words)
            else:
                calls = self._tool_calls(reply) or self._calls_in_text(_NOTEBOOK.sub("", text).strip())
                notes += [call.fields[NOTEBOOK] for call in calls if call.fields.get(NOTEBOOK)]
                actions = self._syntax.actions(calls)
            self._check(actions)
            reading = Reading(actions)
        except Unreadable as refusal:
            reading = Reading(refusal=refusal)
        return replace(reading, notebook=str(notes[-1])) if notes else reading

    def played(self, action: Fields) -> None:
        """Hear of an action that the game took, which may have moved the pointer."""
        if "x" in action:
            self._syntax.pointer = action.get("toX", action["x"]), action.get("toY", action.get("y"))

    def _tool_calls(self, reply: ModelReply) -> list[Call]:
        try:
            return [tool_call(name, arguments) for name, arguments in reply.calls]
        except ValueError:
            raise Unreadable("The arguments of its tool call are not one JSON object.") from None

    def _calls_in_text(self, text: str) -> list[Call]:
        if len(text) > MAX_LINE_BYTES:
            raise Unreadable(f"It is over {MAX_LINE_BYTES} characters long.")
        if _THOUGHT_BEGINS.search(text) or f"<{NOTEBOOK}>" in text:
            raise Unreadable("It ends in the middle of its thinking or its notes.")
        mentions = list(self._syntax.mentions(text))
        # An object that is no action of ours, before one that is, was a part of its reasoning.
        is_known = [all(map(self._syntax.knows, mention.calls)) for mention in mentions]
        last = max(
            (place for place, it in enumerate(mentions) if is_known[place] and not it.is_word), default=0
        )
        mentions = [it for place, it in enumerate(mentions) if is_known[place] or place >= last]
        return answer_in(text, mentions, self._meaning, self._settings.actions_per_reply > 1)

    def _meaning(self, calls: list[Call]) -> object:
        try:
            return [parse_action(action) for action in self._syntax.actions(calls)]
        except (Unreadable, InvalidAction):
            return repr(calls)

    def _check(self, actions: list[Fields]) -> None:
        """Refuse what is no action at all. The gate has words for the rest, such as an unknown key."""
        most = self._settings.actions_per_reply
        if not 0 < len(actions) <= most:
            allowed = "one" if most == 1 else f"from 1 to {most}"
            raise Unreadable(f"It has {len(actions)} actions, and a reply must have {allowed}.")
        for action in actions:
            if (tool := self._tools.get(str(action.get("type")))) is None:
                raise unplayable(action.get("type"))
            try:
                self._check_scaffold(action)
                parse_action(action)
            except InvalidAction as error:
                if error.code == "invalid_action":
                    form = describe_action(tool) if isinstance(self._syntax, OwnSyntax) else ""
                    reason = f"Its {quoted(tool.name)} lacks a field, or has a wrong one. {form}".strip()
                    raise Unreadable(reason, str(error)) from None

    def _check_scaffold(self, action: Fields) -> None:
        if self._syntax.basic and action["type"] in POINTER_TYPES and action.keys() & {"keys", "path"}:
            raise InvalidAction("invalid_action", "this scaffold has no keys or path for the pointer")

    def _as_first(self, reply: ModelReply) -> list[Fields]:
        if reply.calls:
            action = first.action_in_call(*reply.calls[0]) if len(reply.calls) == 1 else None
        else:
            action = first.action_in_text(reply.text, self._start.controls)
        if action is None or action["type"] not in self._start.actions:
            raise Unreadable("It is neither one tool call, nor a text that ends in one action.")
        try:
            self._check_scaffold(action)
        except InvalidAction as error:
            raise Unreadable("It has a field that its action does not take.", str(error)) from None
        return [action]

    def _as_users(self, parser: Callable[[str], Any], words: str) -> list[Fields]:
        try:
            found = parser(words)
        except ValueError as error:
            raise Unreadable("No action could be read from it.", str(error)) from None
        except (Exception, SystemExit) as error:
            raise AgentError(f"The parser raised {type(error).__name__}: {error}") from error
        if not found:
            raise Unreadable("No action could be read from it.")
        actions = found if isinstance(found, list | tuple) else [found]
        actions = [it.model_dump(exclude_none=True) if isinstance(it, BaseModel) else it for it in actions]
        if not all(isinstance(action, dict) for action in actions):
            raise AgentError("The parser returned something that is not an action, a list of them, or None.")
        return actions
