"""For any JSON that a host holds, under any rules."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gameeval_projections import ActionReceipt, GameEvent, Gate, HostStep, Policy, Release
from gameeval_projections.audit.provenance import Provenance
from gameeval_projections.host import HostError
from gameeval_projections.paths import format_path, leaves
from gameeval_projections.trace import StepRecord

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=HealthCheck
)
KEYS = st.sampled_from(["a", "b", "c d", "type", "0", ""])
SCALARS = st.none() | st.booleans() | st.integers(-9, 9) | st.floats(-1e9, 1e9) | st.text(max_size=4)
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12
)
CHANNELS = ["observe", "receipt", "events", "errors"]


@st.composite
def cases(draw):
    """A document for each channel, and rules as (channel, pattern, holds). Most patterns name something."""
    documents = {channel: draw(st.dictionaries(KEYS, JSON, min_size=1)) for channel in CHANNELS}
    rules = []
    for channel in draw(st.lists(st.sampled_from(CHANNELS), min_size=1, max_size=5)):
        place = draw(st.sampled_from([place for place, _ in leaves(documents[channel])] or [("a",)]))
        place = place[:-1] if len(place) > 1 and draw(st.integers(0, 4)) == 4 else place
        pattern = tuple(... if isinstance(it, int) and draw(st.booleans()) else it for it in place)
        rules.append((channel, pattern, draw(st.integers(0, 3)) < 3))
    return documents, rules


def is_released(rules, channel, place):
    def fits(pattern):
        pairs = zip(pattern, place, strict=True)
        return len(pattern) == len(place) and all(
            a == b or (a is ... and isinstance(b, int)) for a, b in pairs
        )

    return any(holds and fits(pattern) for name, pattern, holds in rules if name == channel)


def project(documents, rules):
    policy = Policy(
        release=[
            Release(
                channel=channel,
                fields=[format_path(("observedEffect", *pattern) if channel == "receipt" else pattern)],
                event="e" if channel == "events" else None,
                when="tick == 1" if holds else "tick == 2",
                source="screen",
            )
            for channel, pattern, holds in rules
        ]
    )
    receipt = {"action_id": "1", "accepted": True, "end_tick": 1, "release_inputs_confirmed": True}
    host = HostStep(
        tick=1,
        state=documents["observe"],
        receipt=ActionReceipt(**receipt, observed_effect=documents["receipt"]),
        events=[GameEvent(type=kind, payload=documents["events"]) for kind in documents.get("types", ["e"])],
        errors=[HostError(code="game_error", detail=documents["errors"])],
    )
    projection = Gate(policy).step(host)
    record = StepRecord(step=1, host=host, released=projection.released, frame="")
    return policy, record, projection.message.model_dump(mode="json")


@seeded
@given(cases())
def test_the_output_holds_the_released_leaves_and_no_others(case):
    documents, rules = case
    policy, record, message = project(documents, rules)
    sent = {
        "observe": message["observation"].get("state", {}),
        "receipt": message["receipt"].get("observedEffect", {}),
        "events": message["events"][0]["payload"] if message["events"] else {},
        "errors": message["errors"][0].get("detail", {}) if message["errors"] else {},
    }
    for channel in CHANNELS:
        due = {place: it for place, it in leaves(documents[channel]) if is_released(rules, channel, place)}
        found = dict(leaves(sent[channel]))
        assert due.items() <= found.items()
        # All else is a null that keeps a later element of a list in its place.
        assert all(found[place] is None and isinstance(place[-1], int) for place in found.keys() - due.keys())
    assert list(Provenance(policy).check(message, record, 1)) == []


@seeded
@given(cases(), SCALARS)
def test_the_output_does_not_change_when_unreleased_leaves_do(case, other):
    documents, rules = case

    def changed(channel, value, place=()):
        if isinstance(value, dict):
            return {"new": other} | {
                key: changed(channel, value[key], (*place, key)) for key in reversed(value)
            }
        if isinstance(value, list):
            return [changed(channel, it, (*place, index)) for index, it in enumerate(value)]
        return value if is_released(rules, channel, place) else other

    twin = {channel: changed(channel, it) for channel, it in documents.items()} | {"types": ["x", "e", "y"]}
    assert json.dumps(project(twin, rules)[2]) == json.dumps(project(documents, rules)[2])
