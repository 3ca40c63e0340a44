"""The rules of lantern-halls, through real input."""

from dataclasses import replace

import pytest

from gameeval.engine.episode import Episode
from gameeval_games.lantern_halls.solver import Walker
from gameeval_projections.trace import Trace
from support import plan_for

GAME = "lantern-halls"


def key(name, tiles=1):
    return {"type": "key", "keys": [name], "ticks": round(12 * tiles)}


def drag(x, to_x):
    return {"type": "drag", "x": x, "y": 240, "toX": to_x, "toY": 240, "ticks": 4}


def states(host, script, task="way-out", **options):
    """The state at the start and after each action. `script` is the actions, or makes them from that list."""
    plan = plan_for(GAME, task, screenshots=False)
    plan = replace(plan, task=plan.task.model_copy(update=options))

    async def play():
        trace = Trace()
        async with Episode(host.chromium, plan, [trace]) as episode:
            seen = [trace.steps[-1].host.state]
            for action in script(seen) if callable(script) else script:
                await episode.step(action)
                seen.append(trace.steps[-1].host.state)
        return seen

    return host.run(play())


def walk_to(kind, seen):
    """The actions that lead towards a tile of this kind, until it is gone or the walker is stopped."""
    while True:
        state = seen[-1]
        chart = {(x, y): it for y, row in enumerate(state["map"]) for x, it in enumerate(row)}
        goals = {tile for tile in chart if chart[tile] == kind}
        if not goals:
            return
        walker = Walker(state | {"keys": ["r"]}, chart)
        yield walker.follow(walker.route(goals.__contains__))
        if seen[-1]["player"] == state["player"]:
            return


def test_a_drag_turns_a_degree_for_three_pixels_and_no_key_turns(host):
    actions = [drag(320, 590), drag(50, 590), drag(400, 370), key("ArrowLeft"), key("d")]
    assert [it["player"]["heading"] for it in states(host, actions)] == [0, 90, 270, 260, 260, 260]


def test_under_a_pointer_lock_every_movement_turns(host):
    moves = [{"type": "move", "x": x, "y": 240} for x in (100, 200, 440, 100)]
    actions = [*moves[:2], key("l"), moves[2], key("l"), moves[3]]
    seen = states(host, actions, allow_actions=None, allow_keys=None)
    assert [it["player"]["heading"] for it in seen] == [0, 0, 0, 0, 30, 30, 30]


def test_a_step_is_a_tile_and_a_wall_stops_the_walker_and_the_oil(host):
    start, stepped, stopped = states(host, [{"type": "key", "keys": ["w"]}, key("d", 5)])
    assert (stepped["player"]["y"], stepped["oil"]) == (start["player"]["y"] - 1, start["oil"] - 1)
    assert (stopped["player"]["x"], stopped["oil"]) == (pytest.approx(7.72), start["oil"] - 2)


@pytest.mark.parametrize("aim", [key("d", 0.75), drag(320, 380)])
def test_a_walker_who_nearly_misses_a_doorway_gets_through(host, aim):
    assert states(host, [aim, key("w", 6)])[-1]["halls"] == 2


def test_running_out_of_oil_loses(host):
    trace = host.play(GAME, *[key("w", 5), key("s", 5)] * 11, screenshots=False)
    assert (trace.result.status, trace.result.steps, trace.result.score) == ("failure", 20, 0)


@pytest.mark.parametrize(("goals", "keys", "is_shut"), [("R", [], True), ("rR", ["r"], False)])
def test_a_locked_door_opens_only_for_its_key(host, goals, keys, is_shut):
    def script(seen):
        for kind in goals:
            yield from walk_to(kind, seen)

    last = states(host, script, "red-key")[-1]
    assert (last["keys"], "R" in "".join(last["map"])) == (keys, is_shut)


def test_the_exit_is_barred_without_the_treasure(host):
    *_, last = states(host, [key("s", 2)], "there-and-back")
    assert (last["player"]["y"], last["exitOpen"], last["escaped"]) == (pytest.approx(15.72), False, False)
