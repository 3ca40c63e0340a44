"""Keys and buttons that stay down across steps, keys with the pointer, and drags."""

import json
import math

import pytest

from gameeval.engine.episode import Episode
from gameeval.engine.rollout import Rollout, Turn, in_turn
from gameeval.explore.explorer import ActionExplorer
from gameeval_projections.actions import HOLDING_TYPES, ActionSpace, InvalidAction
from support import WAIT, gameeval, plan_for, write_game

LOG = """<input id=field autofocus><script>var log = [], tick = 0;
(function count() { requestAnimationFrame(() => { tick++; count() }) })();
for (const type of "keydown keyup mousedown mousemove mouseup click wheel".split(" ")) addEventListener(type, e =>
  log.push({type, tick: tick - 1, key: e.key, repeat: e.repeat, at: [e.clientX, e.clientY], buttons: e.buttons,
    shift: e.shiftKey, control: e.ctrlKey}))</script>"""
AT = {"x": 30, "y": 40}
SPACE = ActionSpace((200, 150))


def keys(kind, *names, **fields):
    return {"type": kind, "keys": list(names), **fields}


@pytest.fixture
def play(host, tmp_path):
    """Gives whether inputs were released after each step, and the events that the page heard."""

    def play(*actions, top=""):
        steps = host.play(write_game(tmp_path, LOG, "log", top=top), *actions).steps
        return [step.host.receipt.release_inputs_confirmed for step in steps[1:]], steps[-1].host.state

    return play


def brief(log, *fields):
    return [tuple(event.get(name) for name in fields) for event in log]


@pytest.mark.parametrize("top", ["", "hold_keys = true"])
def test_a_key_is_held_through_other_actions_until_it_is_released(play, top):
    between = [
        WAIT,
        "nonsense",
        keys("key", "Shift", "a"),
        {"type": "click", **AT},
        keys("key_down", "shift"),
    ]
    released, log = play(keys("key_down", "Shift"), *between, keys("key_up", "Shift"), top=top)
    assert released == [False] * 6 + [True]
    assert [(it["type"], it["tick"]) for it in log if it.get("key") == "Shift"] == [
        ("keydown", 0),
        ("keyup", 30),
    ]
    assert brief(log[1:3], "type", "key") == [("keydown", "A"), ("keyup", "A")]
    assert all(event["shift"] for event in log[:-1])


def test_a_button_is_held_through_other_actions_and_moves_carry_it(play):
    between = ["nonsense", keys("key", "a"), {"type": "move", "x": 60, "y": 70}]
    between += [{"type": "click", "x": 60, "y": 70, "button": "right"}]
    released, log = play({"type": "mouse_down", **AT}, *between, {"type": "mouse_up", "x": 90, "y": 70})
    assert released == [False] * 5 + [True]
    assert brief([it for it in log if it["type"].startswith("mouse")], "type", "tick", "at", "buttons") == [
        ("mousemove", 0, [30, 40], 0),
        ("mousedown", 0, [30, 40], 1),
        ("mousemove", 12, [60, 70], 1),
        ("mousedown", 18, [60, 70], 3),
        ("mouseup", 19, [60, 70], 1),
        ("mousemove", 24, [90, 70], 1),
        ("mouseup", 24, [90, 70], 0),
    ]


def test_downs_equal_ups_whatever_is_asked(play):
    down, up, click = ({"type": kind, **AT} for kind in ("mouse_down", "mouse_up", "click"))
    released, log = play(up, keys("key_up", "a"), down, down, click, up)
    assert released == [True, True, False, False, True, True]
    assert [it["type"] for it in log if it["type"].endswith(("down", "up"))] == ["mousedown", "mouseup"] * 2


def test_a_held_key_can_be_typed(host, tmp_path):
    game = write_game(tmp_path, LOG, "field.value")
    last = host.play(game, keys("key_down", "a"), {"type": "type", "text": "aba"}).steps[-1].host
    assert (last.state, last.receipt.release_inputs_confirmed) == ("aaba", False)


def test_nothing_is_held_in_the_next_episode_or_after_set_up(play):
    play(keys("key_down", "Shift"), {"type": "mouse_down", **AT})
    assert brief(play({"type": "move", **AT})[1], "type", "buttons", "shift") == [("mousemove", 0, False)]
    setup = 'setup = [{ type = "key_down", keys = ["a"] }, { type = "mouse_down", x = 9, y = 99 }]'
    released, log = play(WAIT, top=setup)
    assert released == [True]
    assert {"keyup", "mouseup"} <= {event["type"] for event in log}


@pytest.mark.parametrize(
    "action",
    [
        {"type": "click"},
        {"type": "move"},
        {"type": "drag", "toX": 90, "toY": 90},
        {"type": "scroll", "dy": 9},
    ],
    ids=lambda action: action["type"],
)
def test_keys_are_down_around_a_pointer_action(play, action):
    released, log = play({**AT, **action, "keys": ["ctrl+shift"]})
    assert released == [True]
    assert brief([*log[:2], *log[-2:]], "type", "tick") == [("keydown", 0)] * 2 + [("keyup", 6)] * 2
    assert set(brief(log[2:-2], "shift", "control")) == {(True, True)}


def test_a_task_that_only_holds_input_is_explored():
    space = ActionSpace((200, 150), allow_actions=HOLDING_TYPES)
    assert {action["type"] for action in ActionExplorer(space).lively_actions()} == set(HOLDING_TYPES)
    assert not {action["type"] for action in ActionExplorer(SPACE).lively_actions()} & set(HOLDING_TYPES)


def test_held_input_replays(tmp_path):
    actions = [keys("key_down", "a", ticks=40), {"type": "mouse_down", **AT, "keys": ["Shift"]}, WAIT]
    actions += [
        {"type": "drag", "path": [[9, 60], [80, 90], [20, 99]], "button": "right"},
        keys("key_up", "a"),
    ]
    (tmp_path / "actions.jsonl").write_text("".join(json.dumps(action) + "\n" for action in actions))
    game = write_game(tmp_path, LOG, "log", top="key_repeat = true", task="max_steps = 5")
    played = gameeval("run", game, "--agent", "cmd:cat actions.jsonl", "--out", "run", "--json", cwd=tmp_path)
    [episode] = json.loads(played.stdout)["episodes"]
    assert (episode["steps"], episode["invalidActions"], episode["boundary"]) == (5, 0, "clean")
    [replay] = json.loads(gameeval("replay", "run", "--json", cwd=tmp_path).stdout)["episodes"]
    assert replay["verdict"] == "identical"


@pytest.mark.parametrize(
    "how", [{"keys": ["Control"]}, {"keys": ["Shift"]}, {"keys": ["Alt"]}, {"button": "middle"}], ids=str
)
@pytest.mark.parametrize("tag", ["a href=other.html", "button"])
def test_no_click_opens_a_window(host, tmp_path, how, tag):
    html = f"""<form action=other.html><{tag} id=target style="display: block; width: 99px; height: 99px">go
    <script>var state = []; target.onclick = target.onauxclick = e => {{
      state.push(e.defaultPrevented); e.stopPropagation() }}</script>"""
    game = write_game(tmp_path, html, files={"other.html": "<script>var state = [false]</script>"})

    async def play():
        async with Episode(host.chromium, plan_for(game)) as episode:
            for action in {"type": "click", **AT, **how}, WAIT:
                await episode.step(action)
            return episode.state, len(episode.controller.tab.context.pages)

    assert host.run(play()) == ([False], 1)


def test_a_key_repeats_only_where_the_manifest_says(play):
    held = keys("key", "a", ticks=36)
    assert brief(play(held)[1], "type") == [("keydown",), ("keyup",)]
    log = play(held, WAIT, top="key_repeat = true")[1]
    assert brief(log, "tick", "repeat") == [(0, False), (30, True), (32, True), (34, True), (36, False)]


@pytest.mark.parametrize(
    ("top", "click", "ticks"),
    [
        ("", {"count": 2}, [0, 1, 2, 3]),
        ("click_ticks = 5", {"count": 2, "ticks": 12}, [0, 5, 6, 11]),
        ("click_ticks = 5", {"ticks": 3}, [0, 3]),
    ],
)
def test_a_click_lasts_as_long_as_the_manifest_says_within_its_step(play, top, click, ticks):
    released, log = play({"type": "click", **AT, **click}, top=top)
    assert released == [True]
    assert [event["tick"] for event in log if event["type"] in ("mousedown", "mouseup")] == ticks


def test_the_last_key_repeats_across_steps_and_while_the_agent_thinks(host, tmp_path):
    game = write_game(tmp_path, LOG, "[log, field.value]", top="key_repeat = true")
    turns = [keys("key_down", "a", "b", ticks=29), "nonsense", Turn(keys("key_down", "Shift", ticks=3), 4)]
    turns += [keys("key_up", "b", ticks=60)]
    rollout = Rollout()
    host.run(rollout.play(host.chromium, plan_for(game), in_turn(turns)))
    log, text = rollout.steps[-1].host.state
    assert [event["tick"] for event in log if event["repeat"]] == [30, 32, 34]
    assert text == "abbbB"


def test_a_drag_moves_at_every_tick(either_host, tmp_path):
    drag = {"type": "drag", "x": 10, "y": 40, "toX": 190, "toY": 40, "ticks": 20}
    log = either_host.state_after(write_game(tmp_path, LOG, "log"), drag)
    moves = [event for event in log if event["type"] == "mousemove" and event["buttons"]]
    assert brief(moves, "tick", "at") == [(tick, [10 + 10 * tick, 40]) for tick in range(1, 19)]


@pytest.mark.parametrize("ticks", [1, 2, 6, 30])
def test_a_drag_passes_every_point_of_its_path(either_host, tmp_path, ticks):
    path = [[10, 40], [190, 40], [190, 42], [20, 140], [21, 140], [100, 60], [10, 40]]
    log = either_host.state_after(
        write_game(tmp_path, LOG, "log"), {"type": "drag", "path": path, "ticks": ticks}
    )
    moves = [event for event in log if event["type"] == "mousemove"]
    assert [event["at"] for event in moves if event["at"] in path] == path
    assert {event["tick"] for event in moves} >= set(range(ticks - 1))
    assert sum(map(math.dist, [it["at"] for it in moves], [it["at"] for it in moves[1:]])) < 590


@pytest.mark.parametrize(
    "fields",
    [
        {"path": [[1, 2], [3, 4], [5, 6]]},
        {"path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}, {"x": 5, "y": 6}]},
        {"x": 1, "y": 2, "path": [[3, 4], [5, 6]]},
        {"x": 1, "y": 2, "path": [[3, 4]], "toX": 5, "toY": 6},
    ],
)
def test_the_forms_of_a_path(fields):
    action = SPACE.resolve({"type": "drag", **fields})
    assert action.points == [(1, 2), (3, 4), (5, 6)]
    assert SPACE.resolve(action.model_dump_json()) == action


def test_a_record_has_keys_and_path_only_if_they_were_used():
    drag = SPACE.resolve({"type": "drag", "path": [[1, 2], [3, 4]], "keys": []})
    assert drag.model_dump_json() == (
        '{"ticks":6,"type":"drag","x":1.0,"y":2.0,"toX":3.0,"toY":4.0,"button":"left"}'
    )


@pytest.mark.parametrize(
    ("allowed", "action", "code"),
    [
        ({}, {"type": "drag", "path": [[1, 2]]}, "invalid_action"),
        ({}, {"type": "drag", "path": [[1, 2], [3], [5, 6]]}, "invalid_action"),
        ({}, {"type": "drag", "path": ["12", "34"]}, "invalid_action"),
        ({}, {"type": "drag", "path": [[1, 2], [3, 400], [5, 6]]}, "out_of_bounds"),
        ({}, {"type": "drag", "path": [[1, 2]] * 1001}, "limit_exceeded"),
        ({}, {"type": "click", **AT, "keys": list("abcdefghi")}, "limit_exceeded"),
        ({}, {"type": "mouse_down", **AT, "keys": ["Nonsense"]}, "unknown_key"),
        ({}, keys("key_down"), "invalid_action"),
        ({"allow_keys": ("a",)}, {"type": "click", **AT, "keys": ["Shift"]}, "key_not_allowed"),
        ({"allow_keys": ("a",)}, keys("key_down", "b"), "key_not_allowed"),
        ({"allow_actions": ("click",)}, {"type": "click", **AT, "keys": ["a"]}, "key_not_allowed"),
        ({"allow_actions": ("key", "drag")}, keys("key_down", "a"), "action_not_allowed"),
        ({"allow_actions": ("key", "drag")}, {"type": "mouse_down", **AT}, "action_not_allowed"),
        ({"touch": True}, {"type": "click", **AT, "button": "right"}, "action_not_allowed"),
        ({"touch": True}, {"type": "scroll", **AT}, "action_not_allowed"),
    ],
)
def test_what_is_refused(allowed, action, code):
    with pytest.raises(InvalidAction) as refusal:
        ActionSpace((200, 150), **allowed).resolve(action)
    assert refusal.value.code == code
