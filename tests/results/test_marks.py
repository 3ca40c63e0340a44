"""Which steps of an episode the findings of twins are put on."""

import pytest

from gameeval.report.marks import leak_marks, secret_flips
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.gate import Gate
from gameeval_projections.host import GameEvent, HostStep
from gameeval_projections.policy import Policy
from gameeval_projections.trace import EpisodeHeader, Seeds, StepRecord, Trace
from results.made import result

POLICY = Policy(
    secrets=[{"path": "guards[*].x", "revealed_when": "item.heard"}],
    release=[{"channel": "events", "event": "warmer", "fields": ["by"], "when": "true", "source": "screen"}],
)


@pytest.fixture
def trace():
    """One guard is heard at steps 2 and 3. An event comes at each odd step."""
    seeds = Seeds(shown="a" * 32, hidden="b" * 32, date="c" * 32)
    header = EpisodeHeader(game="g", version=1, task="t", episode=0, seeds=seeds, policy=POLICY, max_steps=9)
    trace = Trace(header)
    for step in range(6):
        events = [GameEvent(type="warmer", payload={"by": 1})] * (step % 2)
        host = HostStep(tick=step, state={"guards": [{"x": 7, "heard": step in (2, 3)}]}, events=events)
        trace.add(StepRecord(step=step, host=host, released=Gate(POLICY).step(host).released))
    return trace


@pytest.mark.parametrize(
    ("channel", "path", "rule", "steps"),
    [
        ("events", "events[2].type", 0, [1, 5]),
        ("events", "events[0].payload", 0, [1, 5]),
        ("events", "events[0].payload.b", 0, []),
        ("start", "goal", None, [0]),
    ],
)
def test_a_blamed_field_is_marked_while_its_secret_is_hidden(trace, channel, path, rule, steps):
    finding = Finding(check="twins", channel=channel, path=path, rule=rule, step=40, reason="It differed.")
    marks = leak_marks(trace, result(boundary="leak"), Vetting(verdict="leak", findings=[finding]))
    assert [mark.steps for mark in marks] == [steps]


def test_a_secret_can_be_hidden_again(trace):
    assert secret_flips(trace) == [{"location": ("guards", 0, "x"), "flips": [2, 4]}]
