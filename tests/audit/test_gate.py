import pytest
from pydantic import ValidationError

from gameeval_projections import ActionReceipt, GameEvent, Gate, HostStep, Policy, Release, Secret
from gameeval_projections.host import HostError
from gameeval_projections.paths import find, format_path, parse_path

CHEST = {"x": 8, "y": 3}
BARE_RECEIPT = {"actionId": "1", "accepted": True, "endTick": 6, "releaseInputsConfirmed": True}


def step(state=None, tick=6, errors=()):
    return HostStep(
        tick=tick,
        state={"chest": CHEST, "seen": False, "score": 0, **(state or {})},
        receipt=ActionReceipt(**BARE_RECEIPT, observed_effect={"chest": CHEST, "moved": False}),
        events=[
            GameEvent(type="spawned", payload=CHEST),
            GameEvent(type="rang", payload={"times": 2, **CHEST}),
        ],
        errors=[*errors, HostError(code="game_error", detail={"hint": "Try room 8", "kind": "blocked"})],
    )


def gate(channel, *fields, when="true", **more):
    return Gate(Policy(release=[Release(channel=channel, fields=fields, when=when, source="screen", **more)]))


def sent(gate, host=None):
    return gate.step(host or step()).message.model_dump(mode="json")


def test_with_no_rules_a_step_is_a_screenshot_and_a_bare_receipt():
    assert Gate(Policy()).step(step(), "PNG").message.model_dump(mode="json") == {
        "type": "step",
        "observation": {"tick": 6, "screenshot": "PNG"},
        "receipt": BARE_RECEIPT,
        "events": [],
        "errors": [],
    }


def test_each_channel_gives_the_named_fields_and_no_others():
    assert sent(gate("observe", "chest.x"))["observation"]["state"] == {"chest": {"x": 8}}
    assert sent(gate("receipt", "observedEffect.moved"))["receipt"]["observedEffect"] == {"moved": False}
    assert sent(gate("events", "times", event="rang"))["events"] == [
        {"type": "rang", "payload": {"times": 2}}
    ]
    assert sent(gate("events", "payload.x", event="spawned"))["events"][0]["payload"] == {"x": 8}
    assert sent(gate("errors", "kind"))["errors"][0]["detail"] == {"kind": "blocked"}


def test_an_event_or_an_error_can_be_released_bare():
    assert sent(gate("events", event="spawned"))["events"] == [{"type": "spawned", "payload": {}}]
    assert sent(gate("errors"))["errors"] == [
        {"code": "game_error", "message": "The game reported an error."}
    ]


def test_a_refusal_has_a_fixed_text():
    refusal = HostError(code="unknown_key", detail="the chest is at 8, 3")
    [error] = sent(Gate(Policy()), step(errors=[refusal]))["errors"]
    assert error == {"code": "unknown_key", "message": "That key name is not known."}


def test_a_rule_never_releases_a_subtree():
    assert "state" not in sent(gate("observe", "chest"))["observation"]


def test_a_release_begins_and_expires_with_its_condition():
    conditional = gate("observe", "chest.x", when="state.seen && tick < 100")
    hosts = [step(), step({"seen": True}), step(), step({"seen": True}, tick=100)]
    assert ["state" in sent(conditional, host)["observation"] for host in hosts] == [
        False,
        True,
        False,
        False,
    ]


def test_items_are_released_one_by_one_and_keep_their_places():
    cells = [{"open": False, "n": 1}, {"open": True, "n": 2}, {"open": False, "n": 3}]
    message = sent(gate("observe", "cells[*].n", when="item.open"), step({"cells": cells}))
    assert message["observation"]["state"] == {"cells": [None, {"n": 2}]}


def test_a_reward_is_the_gain_since_it_was_last_released():
    rewarding = gate("reward", "score", when="state.seen")
    states = [
        {"score": 1, "seen": True},
        {"score": 4, "seen": True},
        {"score": 5},
        {"score": 9, "seen": True},
    ]
    assert [sent(rewarding, step(state)).get("reward") for state in states] == [0, 3, None, 5]


@pytest.mark.parametrize("when", ["state.missing", "state.chest.x", "'true'", "1 / state.score == 1", "null"])
def test_a_condition_that_is_not_exactly_true_withholds_and_is_a_fault(when):
    projection = gate("observe", "chest.x", when=when).step(step())
    assert (projection.message.observation.state, projection.released) == (None, [])
    assert when in projection.faults[0]


@pytest.mark.parametrize(
    "rule",
    [
        {"channel": "observe"},
        {"channel": "events"},
        {"channel": "observe", "fields": ["a"], "event": "e"},
        {"channel": "receipt", "fields": ["accepted"]},
        {"channel": "reward", "fields": ["a", "b"]},
        {"channel": "observe", "fields": ["a"], "when": "item.open"},
        {"channel": "observe", "fields": ["a..b"]},
        {"channel": "observe", "fields": ["*"]},
        {"channel": "observe", "fields": ["a"], "when": "seen"},
        {"channel": "observe", "field": ["a"]},
    ],
)
def test_a_wrong_rule_is_refused(rule):
    with pytest.raises(ValidationError):
        Release(**{"when": "true", "source": "screen", **rule})


def test_a_secret_needs_a_list_for_item():
    with pytest.raises(ValidationError, match="item"):
        Secret(path="chest", revealed_when="item.open")


@pytest.mark.parametrize(
    ("path", "values"),
    [("a[*][1]", [2, 4]), ('["b c"].é', [5]), ("a[9]", []), ("a.b", []), ('["b c"][*]', [])],
)
def test_paths(path, values):
    assert format_path(parse_path(path)) == path
    assert [it.value for it in find(path, {"a": [[1, 2], [3, 4]], "b c": {"é": 5}})] == values
