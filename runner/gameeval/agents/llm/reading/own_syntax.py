"""Our own actions, as models really write them."""

from contextlib import suppress

from pydantic.alias_generators import to_camel

from gameeval.agents.llm.reading.calls import NOTEBOOK, Call, Fields, Unreadable, literal, quoted
from gameeval.agents.llm.reading.syntax import Syntax, unplayable
from gameeval.agents.tool_schema import action_tools
from gameeval_projections.actions import ACTION_TYPES, HOLDING_TYPES
from gameeval_projections.messages import AgentStart

_POINTS = {
    **dict.fromkeys(("x", "coordinate", "coordinates", "point", "position", "from", "start"), ("x", "y")),
    **dict.fromkeys(("toX", "to", "end"), ("toX", "toY")),
}
# What a model may fill in for the fields of other actions. None of them would change anything.
_BLANKS = {"button": "left", "count": 1, "dx": 0, "dy": 0, "keys": [], "path": [], "text": "", "name": ""}


class OwnSyntax(Syntax):
    names = tuple(kind for kind in ACTION_TYPES if kind not in HOLDING_TYPES)
    holding_names = HOLDING_TYPES

    def __init__(self, start: AgentStart, basic: bool = False) -> None:
        super().__init__(start, basic)
        self._fields = {tool.name: list(tool.schema["properties"]) for tool in action_tools(start, basic)}
        self._controls = start.controls if "control" in start.actions else []
        self.words = (*self._controls, "wait")

    def action(self, call: Call) -> Fields:
        kind, fields = call.name.lower(), {to_camel(key): value for key, value in call.fields.items()}
        if str(fields.pop("type", kind)).lower() != kind or len(fields) < len(call.fields.keys() - {"type"}):
            raise Unreadable(f"The fields of {quoted(call.name)} contradict it, or one another.")
        fields.pop(NOTEBOOK, None)
        is_bare = not call.values and fields.keys() <= {"ticks"}
        # The action "wait" is not the control of that name, which the word alone is.
        is_waiting = kind == "wait" and kind in self._fields and not call.is_word
        if is_bare and not is_waiting and (control := self._control(call.name)):
            return {"type": "control", "name": control, **fields}
        if kind not in self._fields:
            raise unplayable(call.name)
        own = self._fields[kind]
        for name, other in ("key", "keys"), ("control", "name"):
            if name in fields and other in own and other not in fields:
                fields[other] = fields.pop(name)
        fields = {name: it for name, it in fields.items() if name in own or _BLANKS.get(name, ...) != it}
        values = call.values
        if "x" in own:
            fields = _with_points(fields)
            values = tuple(
                part for value in values for part in (value if isinstance(value, list) else [value])
            )
        # A number alone after "wait" may be seconds, so ticks are only ever given by name.
        by_name = {"ticks", "path", *(["keys"] if "x" in own else [])}
        if len(values) > len(set(own) - by_name):
            raise Unreadable(f'{quoted(kind)} has too many arguments. Time is given by name, as "ticks".')
        fields = Call(kind, fields, values).bind(*own)
        if isinstance(keys := fields.get("keys"), str):
            fields["keys"] = listed if isinstance(listed := _as_list(keys), list) else [keys]
        if "path" in fields:
            fields["path"] = _as_list(fields["path"])
        if kind == "control" and isinstance(fields.get("name"), str):
            fields["name"] = self._control(fields["name"]) or fields["name"]
        return {"type": kind, **fields}

    def _control(self, name: str) -> str | None:
        alike = [control for control in self._controls if control.casefold() == name.casefold()]
        return name if name in alike else alike[0] if len(alike) == 1 else None


def _as_list(value: object) -> object:
    """A list that was sent as a string is that list."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "(")):
        with suppress(ValueError):
            return literal(value)
    return value


def _with_points(fields: Fields) -> Fields:
    """The fields with each pair, such as "coordinate": [1, 2], as its two numbers."""
    for name, axes in _POINTS.items():
        pair = _as_list(fields.get(name))
        rest = {key: value for key, value in fields.items() if key != name}
        if isinstance(pair, list) and len(pair) == 2 and not rest.keys() & set(axes):
            fields = rest | dict(zip(axes, pair, strict=True))
    return fields
