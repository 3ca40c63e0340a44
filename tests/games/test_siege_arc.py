"""The rules of siege-arc, through real input."""

import pytest

from gameeval_games.siege_arc.ballistics import MAX_POWER, Shot, course, hits
from gameeval_games.siege_arc.solver import ANGLES
from support import WAIT


def hold(name, ticks):
    return {"type": "control", "name": name, "ticks": ticks}


def play(host, task, *actions):
    """The state at the start, and after each action."""
    trace = host.play("siege-arc", *actions, task=task, screenshots=False)
    return [step.host.state for step in trace.steps]


def actions_to_hit(state, index):
    """The shot that hits one target, and the actions that fire it from the starting angle."""
    shot = next(
        Shot(angle, power)
        for angle in ANGLES
        for power in range(1, MAX_POWER + 1)
        if hits(
            state["field"],
            Shot(angle, power),
            state["wind"],
            state["targets"][index],
            3 * (angle - 45) + power,
        )
    )
    turn = [hold("raise", 3 * (shot.angle - 45))] if shot.angle > 45 else []
    return shot, [*turn, hold("charge", shot.power)]


def test_the_barrel_turns_a_degree_in_three_ticks_within_its_limits(host):
    turns = [hold("raise", 30), hold("raise", 1), hold("raise", 1), hold("lower", 300), hold("raise", 300)]
    assert [state["angle"] for state in play(host, "open-field", *turns)] == [45, 55, 56, 57, 10, 80]


def test_power_is_the_ticks_held_and_the_step_waits_for_the_burst(host):
    states = play(host, "open-field", hold("charge", 1), hold("charge", 37), hold("charge", 150))[1:]
    assert [state["lastShot"]["power"] for state in states] == [1, 37, 100]
    assert all(state["loaded"] for state in states)


def test_a_charge_builds_over_several_steps_until_the_key_is_let_go(host):
    down, up = ({"type": kind, "keys": ["Space"], "ticks": 10} for kind in ("key_down", "key_up"))
    start, _, held, fired = play(host, "open-field", down, WAIT | {"ticks": 15}, up)
    assert (held["power"], held["shotsLeft"]) == (25, start["shotsLeft"])
    assert (fired["lastShot"]["power"], fired["shotsLeft"]) == (25, start["shotsLeft"] - 1)


def test_running_out_of_shots_loses(host):
    states = play(host, "open-field", *[hold("charge", 1)] * 11)
    assert [state["lost"] for state in states] == [False] * 10 + [True]


def test_cover_stops_a_flat_shot_and_not_a_lob(host):
    [start] = play(host, "ramparts")
    wall = min(start["field"]["walls"], key=lambda wall: wall["right"] - wall["left"])
    index, tent = next(
        (i, target) for i, target in enumerate(start["targets"]) if target["x"] > wall["right"]
    )
    bare = start["field"] | {"walls": [], "ground": [480] * 81}
    power = next(power for power in range(1, MAX_POWER + 1) if hits(bare, Shot(25, power), 0, tent, 0))

    flat = play(host, "ramparts", hold("lower", 60), hold("charge", power))[-1]
    lob = play(host, "ramparts", *actions_to_hit(start, index)[1])[-1]
    assert flat["targets"][index]["standing"] and flat["lastShot"]["x"] < wall["right"]
    assert not lob["targets"][index]["standing"]


@pytest.mark.parametrize(
    ("task", "shifts"), [("crosswind", True), ("night-wind", False), ("last-redoubt", True)]
)
def test_a_wind_shifts_only_after_a_hit_and_only_where_the_goal_says(host, task, shifts):
    [start] = play(host, task)
    index = next(index for index, target in enumerate(start["targets"]) if "road" not in target)
    _, missed, *_, hit = play(host, task, hold("charge", 1), *actions_to_hit(start, index)[1])
    assert missed["wind"] == start["wind"] != 0
    assert hit["lastShot"]["hit"] and (hit["wind"] != start["wind"]) == shifts


def test_a_hidden_wind_carries_the_ball(host):
    start, *_, after = play(host, "night-wind", hold("raise", 90), hold("charge", 60))
    last = after["lastShot"]
    calm_x = next(x for tick, x, _ in course(start["field"], Shot(75, 60), 0) if tick == last["ticks"])
    assert not start["windShown"]
    assert (last["x"] - calm_x) / start["wind"] > 5


def test_the_sheltered_tent_is_hit_off_the_springboard(host):
    [start] = play(host, "last-redoubt")
    shot, actions = actions_to_hit(start, -1)
    assert not hits(start["field"] | {"springX": None}, shot, start["wind"], start["targets"][-1], 0)
    assert not play(host, "last-redoubt", *actions)[-1]["targets"][-1]["standing"]


def test_the_wagon_drives_to_and_fro(host):
    states = play(host, "last-redoubt", WAIT | {"ticks": 400}, WAIT | {"ticks": 400})
    start, halfway, back = (next(it for it in state["targets"] if "road" in it) for state in states)
    assert halfway["heading"] == -start["heading"]
    assert halfway["x"] + start["x"] == start["road"]["from"] + start["road"]["to"]
    assert back == start
