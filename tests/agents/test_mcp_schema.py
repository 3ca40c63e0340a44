"""The schema of MCP's `act`, against what the tool then does."""

import string

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gameeval import list_games
from gameeval.agents.act_tool import act_tool, read_action
from gameeval.agents.refusal_reasons import refusal_reason
from gameeval.agents.tool_schema import expected_start
from gameeval_games.catalogue import load_game
from gameeval_projections.actions import ACTION_MODELS, ActionSpace, InvalidAction, Press
from gameeval_projections.gate import ERROR_MESSAGES, Gate
from gameeval_projections.messages import AgentNotice
from gameeval_projections.policy import Policy

OPEN = ActionSpace((200, 150), controls={"jump": Press(keys=["Space"], ticks=20)})
NARROW = ActionSpace((300, 100), 9, allow_actions=("key", "type"), allow_keys=("a", "b"))
TOUCH = ActionSpace((200, 150), touch=True)
MARKS = ActionSpace((9, 9), allow_actions=("type",), allow_keys=("^", "]", "\\", "-", "Enter", "Space", "é"))
GAMES = [load_game(name) for name in list_games()]
SPACES = {game.name: game.action_space(game.task(None)) for game in GAMES} | {"open": OPEN, "marks": MARKS}


def start_of(space):
    return Gate(Policy()).start("", "", space)


def values(name, field):
    """All that a field's schema allows. Free text is kept to what a keyboard has, which no schema can say."""
    if "enum" in field:
        return st.sampled_from(field["enum"])
    if "pattern" in field:
        return st.from_regex(field["pattern"], fullmatch=True)
    match field["type"]:
        case "object":
            return st.fixed_dictionaries({name: values(name, it) for name, it in field["properties"].items()})
        case "integer":
            whole = st.integers(field["minimum"], field["maximum"])
            return whole | whole.map(float)
        case "number":
            most = field.get("maximum", field.get("exclusiveMaximum"))
            return st.floats(field["minimum"], most, exclude_max="exclusiveMaximum" in field)
        case "array":
            return st.lists(
                values(name, field["items"]), min_size=field.get("minItems", 0), max_size=field["maxItems"]
            )
    return (
        st.sampled_from(["ArrowUp", "a", "ctrl+s"])
        if name == "keys"
        else st.text(string.ascii_letters + " é\n")
    )


@pytest.mark.parametrize("name", SPACES)
@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.data())
def test_all_that_fits_the_schema_and_names_an_action_is_played(name, data):
    space = SPACES[name]
    schema = act_tool([start_of(space)]).schema
    fields = {name: values(name, field) for name, field in schema["properties"].items()}
    kind = data.draw(fields.pop("type"))
    own = ACTION_MODELS[kind].model_json_schema()
    needed = {name: fields.pop(name) for name in own.get("required", [])}
    if "keys" in needed:
        needed["keys"] = needed["keys"].filter(bool)
    arguments = {"type": kind} | data.draw(st.fixed_dictionaries(needed, optional=fields))
    jsonschema.validate(arguments, schema)
    nulls = dict.fromkeys(fields) if data.draw(st.booleans()) else {}

    action, ignored = read_action(nulls | arguments)

    meant = {name: value for name, value in arguments.items() if name in own["properties"]}
    assert space.resolve(action) == space.resolve(meant)
    assert set(ignored) == arguments.keys() - meant.keys()


def test_filling_in_the_schemas_defaults_changes_no_action():
    fields = act_tool([start_of(OPEN)]).schema["properties"]
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    assert OPEN.resolve(read_action(defaults | {"type": "control", "name": "jump"})[0]).ticks == 20


def test_one_schema_covers_every_task_of_a_suite():
    starts = [expected_start(game, task) for game in GAMES for task in game.manifest.tasks]
    schema = act_tool(starts).schema
    for start in starts:
        for name in start.controls:
            jsonschema.validate({"type": "control", "name": name}, schema)
    tool = act_tool([start_of(NARROW), start_of(OPEN)])
    jsonschema.validate({"type": "click", "x": 299, "y": 149, "keys": ["Tab"]}, tool.schema)
    assert "stepTicks if left out" in tool.description


@pytest.mark.parametrize(
    ("space", "arguments", "reason"),
    [
        (NARROW, {}, "type must be one of: key, type."),
        (NARROW, {"type": ["key"]}, "type must be one of: key, type."),
        (NARROW, {"type": "click", "x": 1, "y": 1}, "type must be one of: key, type."),
        (NARROW, {"type": "type", "text": "c"}, "The only keys here are: a, b."),
        (NARROW, {"type": "key", "keys": ["Jump"]}, "keys must be names such as: a, b."),
        (OPEN, {"type": "type", "text": "\0"}, "text may hold no control character but a newline or a tab."),
        (OPEN, {"type": "type", "text": "a" * 1001}, "text must be text of at most 1000 characters."),
        (OPEN, {"type": "key", "keys": "a"}, "keys must be a list of 1 to 8 key names."),
        (OPEN, {"type": "control", "name": "fly"}, "name must be one of: jump."),
        (OPEN, {"type": "drag", "x": 1, "y": 1, "toX": None}, "drag needs toX. drag needs toY."),
        (OPEN, {"type": "move", "x": 200, "y": 1}, "A point must be inside the screenshot, which is 200 by 150 pixels."),
        (OPEN, {"type": "click", "x": 1, "y": 1, "button": "back"}, "button must be one of: left, right, middle."),
        (OPEN, {"type": "drag", "path": [[1, 1], [2], [3, 3]]}, "path must be a list of at most 1000 points, each with x and y."),
        (OPEN, {"type": "key_down", "keys": []}, "keys must be a list of 1 to 8 key names."),
        (TOUCH, {"type": "click", "x": 1, "y": 1, "button": "right"}, "This is a touch screen. It has no other button, and a finger moves only after mouse_down."),
        (OPEN, {"type": "wait", "ticks": 0}, "ticks must be a whole number from 1 to 3600."),
        (OPEN, {"type": "wait", "seconds": 2}, 'wait does not take "seconds".'),
    ],
)  # fmt: skip
def test_a_refusal_says_what_to_change(space, arguments, reason):
    action, _ = read_action(arguments)
    with pytest.raises(InvalidAction) as refusal:
        space.resolve(action)
    notice = AgentNotice(code=refusal.value.code, message=ERROR_MESSAGES[refusal.value.code])
    assert refusal_reason(action, notice, start_of(space)) == reason
