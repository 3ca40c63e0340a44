"""One episode as the player shows it. A public one is built by picking fields, as an agent's message is."""

from collections.abc import Sequence

from gameeval._util.grouping import grouped
from gameeval.report.marks import Mark, leak_marks, secret_flips
from gameeval.report.publishing import HOST, Audience, public_audience, public_claim
from gameeval.results.replies import MODEL_REFUSED, MODEL_SAID, words_of
from gameeval.results.summary import CAUSES
from gameeval_projections.actions import Input, KeyDown, KeyUp, Press, Type
from gameeval_projections.audit.findings import Claim, Vetting
from gameeval_projections.audit.verdict import CheckResult
from gameeval_projections.keys import find_key
from gameeval_projections.models import Json
from gameeval_projections.policy import Policy, Release
from gameeval_projections.trace import MODEL_REQUEST, EpisodeResult, StepRecord, StreamRecord, Trace

# A request repeats the whole history, which would make a long episode's file huge. The trace has it.
_UNSHOWN_SOURCES = ("gate", MODEL_REQUEST)


def playback(
    trace: Trace,
    result: EpisodeResult,
    vetting: Vetting | None,
    public: bool,
    knows_more: bool = False,
    seeds: Sequence[str] = (),
) -> dict[str, Json]:
    """An episode's data for the player. The last two arguments are those of `public_audience`."""
    audience = public_audience(trace, result, vetting, knows_more, seeds) if public else HOST
    # An action is recorded with the step that it makes, and shown with the screen that it answers.
    streams = grouped(trace.stream, lambda record: record.step - (record.source == "action"))
    policy = trace.header.policy if trace.header else Policy()
    steps = [
        _step(step, following, streams.get(step.step, []), audience)
        for step, following in zip(trace.steps, [*trace.steps[1:], None], strict=False)
    ]
    _link_replies(steps)
    start = _gate_message(trace.stream, "start") or {}
    document = {
        "viewport": (trace.steps and trace.steps[0].screen_size) or start.get("viewport", (640, 480)),
        "start": {name: start.get(name) for name in ("goal", "instructions") if audience.sees_messages},
        "policy": {"release": [_rule(rule, audience) for rule in policy.release]},
        "steps": steps,
        "leaks": _leaks(leak_marks(trace, result, vetting), audience),
        "checks": [_check(check, audience) for check in result.check_results]
        or [{"name": name, "status": "ran", "reasons": []} for name in result.checks],
        "claims": [_claim(claim, audience) for claim in _claims(result, vetting)],
        "reach": result.reach,
        "repeatedLevel": result.repeated_level,
        "unrepeatable": result.unrepeatable,
        "hidesNothing": result.hides_nothing,
        "usage": result.usage and result.usage.model_dump(mode="json"),
        "cause": result.cause and CAUSES[result.cause],
        "reasons": [],
        "withheld": {"messages": not audience.sees_messages, "words": not audience.sees_words},
    }
    if audience.sees_host:
        for place, (shown, step) in enumerate(zip(steps, trace.steps, strict=True)):
            shown["host"] = _host(step, trace.steps[place - 1] if place else None)
        document["seeds"] = trace.header and trace.header.seeds.model_dump()
        document["secrets"] = secret_flips(trace)
        document |= {"error": result.error, "reasons": result.reasons}
    return document


def _rule(rule: Release, audience: Audience) -> dict[str, Json]:
    # A condition is the game's source, and can spell out an answer.
    return {"source": rule.source} | ({"when": rule.when} if audience.sees_host else {})


def _check(check: CheckResult, audience: Audience) -> dict[str, Json]:
    return {
        "name": check.name,
        "status": check.status,
        "reasons": check.reasons if audience.sees_host else [],
    }


def _claims(result: EpisodeResult, vetting: Vetting | None) -> list[Claim]:
    """The episode's own claims, and those of its task that count against it."""
    against = (
        [claim for claim in vetting.claims if claim.status in ("leak", "unsupported")] if vetting else []
    )
    own = result.own_twins.claims if result.own_twins else []
    return list({(claim.rule, claim.path): claim for claim in [*own, *against]}.values())


def _claim(claim: Claim, audience: Audience) -> dict[str, Json]:
    shown = claim if audience.sees_host else public_claim(claim)
    return shown.model_dump(include={"path", "rule", "status", "reason"})


def _step(
    step: StepRecord, following: StepRecord | None, stream: Sequence[StreamRecord], audience: Audience
) -> dict[str, Json]:
    refusals = [error for error in following.host.errors if error.code != "game_error"] if following else []
    action = following and following.action
    shown: dict[str, Json] = {
        "frame": step.frame,
        "released": [],
        "thinkingTicks": following and following.thinking_ticks,
        "refused": refusals[0].code if refusals else None,
        "replies": [],
        "additions": [],
    }
    if action:
        shown["action"] = _action(action, audience)
    # Even whether a field was sent, or how many were, can tell a secret.
    if not audience.sees_messages:
        return shown
    message = _gate_message(stream, "step")
    # Where a condition failed, fields were picked for a message that was never sent.
    shown["released"] = [field.model_dump(mode="json") for field in step.released if message]
    shown["message"] = _without_frame(message)
    if not audience.sees_words:
        return shown
    reason = refusals[0].detail if refusals and audience.sees_host else None
    for record in stream:
        if record.source == "action":
            shown["answer"] = audience.quoted(record.body)
        elif record.source == "llm.reply" and audience.sees_host:
            shown["response"] = record.body
        elif record.source == MODEL_SAID:
            shown["replies"].append(audience.quoted(words_of(record)))
        elif record.source == MODEL_REFUSED and refusals:
            reason = reason or audience.quoted(str(record.body))
        elif record.direction == "to_agent" and record.source not in _UNSHOWN_SOURCES:
            shown["additions"].append({"source": record.source, "body": audience.quoted(record.body)})
    if reason:
        shown["refused"] += f" ({reason})"
    return shown


def _action(action: Input, audience: Audience) -> dict[str, Json]:
    """An action, or only its outline: an agent that was told a secret can type it or point at it."""
    if isinstance(action, Type):
        text = {"text": audience.quoted(action.text)} if audience.sees_words else {}
        return {"type": action.type} | text | ({"ticks": action.ticks} if audience.sees_messages else {})
    if audience.sees_messages:
        return action.model_dump(mode="json")
    if isinstance(action, Press | KeyDown | KeyUp) and not any(map(_spells, action.keys)):
        return {"type": action.type, "keys": action.keys}
    return {"type": action.type}


def _spells(name: str) -> bool:
    """Whether a key types a letter, a digit or a sign, as the arrows, Enter and Space do not."""
    key = find_key(name)
    return key is None or bool(key.text.strip())


def _link_replies(steps: Sequence[dict[str, Json]]) -> None:
    """Point each answer that has no reply of its own to the step whose reply held it."""
    replied_at = None
    for number, step in enumerate(steps):
        if step["replies"]:
            replied_at = number
        elif "answer" in step and replied_at is not None:
            step["repliedAt"] = replied_at


def _gate_message(stream: Sequence[StreamRecord], kind: str) -> Json:
    bodies = (record.body for record in stream if record.source == "gate")
    return next((body for body in bodies if isinstance(body, dict) and body.get("type") == kind), None)


def _without_frame(message: Json) -> Json:
    """A message without its screenshot, which the player shows, and its type, which never varies."""
    if message is None:
        return None
    shown = {name: value for name, value in message.items() if name != "type"}
    if isinstance(observation := shown.get("observation"), dict):
        shown["observation"] = {name: value for name, value in observation.items() if name != "screenshot"}
    return shown


def _host(step: StepRecord, previous: StepRecord | None) -> dict[str, Json]:
    host = step.host
    happened = {
        "observedEffect": host.receipt and host.receipt.observed_effect,
        "events": [event.model_dump(mode="json") for event in host.events] or None,
        "errors": [error.model_dump(mode="json") for error in host.errors] or None,
    }
    shown = {name: value for name, value in happened.items() if value is not None}
    shown |= {"tick": host.tick, "notes": [note.model_dump() for note in step.notes]}
    return shown if previous and previous.host.state == host.state else shown | {"state": host.state}


def _leaks(marks: Sequence[Mark], audience: Audience) -> list[dict[str, Json]]:
    if audience.sees_host:
        return list(map(_leak, marks))
    leaks = []
    for (check, channel), group in grouped(marks, lambda it: (it.finding.check, it.finding.channel)).items():
        steps = [step for mark in group for step in mark.steps]
        # From the first to the last, since the steps at which an event such as "warmer" came are its value.
        stretch = list(range(min(steps), max(steps) + 1)) if steps else []
        leaks.append({"steps": stretch, "check": check, "channel": channel})
    return leaks


def _leak(mark: Mark) -> dict[str, Json]:
    place = mark.finding.model_dump(include={"check", "channel", "path", "reason"})
    return place | {"steps": mark.steps, "fields": mark.fields}
