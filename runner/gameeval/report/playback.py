"""One episode as the player shows it. A public one is built by picking fields, as an agent's message is."""

from collections.abc import Sequence
from dataclasses import dataclass

from gameeval._util.grouping import grouped
from gameeval.report.marks import Mark, leak_marks, secret_flips
from gameeval.report.publishing import public_claim
from gameeval.results.replies import MODEL_REFUSED, MODEL_SAID, words_of
from gameeval.results.summary import CAUSES
from gameeval_projections.audit.findings import Claim, Vetting
from gameeval_projections.audit.verdict import CheckResult
from gameeval_projections.models import Json
from gameeval_projections.policy import Policy
from gameeval_projections.trace import MODEL_REQUEST, EpisodeResult, StepRecord, StreamRecord, Trace

# A request repeats the whole history, which would make a long episode's file huge. The trace has it.
_UNSHOWN_SOURCES = ("gate", MODEL_REQUEST)


@dataclass(frozen=True)
class Audience:
    """What a report's reader may see.

    After a leak, the messages hold host state too. So may the words of any agent that has seen some.
    """

    sees_host: bool
    sees_messages: bool
    sees_words: bool


def playback(trace: Trace, result: EpisodeResult, vetting: Vetting | None, public: bool) -> dict[str, Json]:
    leaked, reads_state = result.boundary == "leak", bool(trace.header and trace.header.reads_state)
    audience = Audience(not public, not (public and leaked), not (public and (leaked or reads_state)))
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
        "start": start if audience.sees_messages else None,
        "policy": {"release": [{"when": rule.when, "source": rule.source} for rule in policy.release]},
        "steps": steps,
        "leaks": [_leak(mark, audience) for mark in leak_marks(trace, result, vetting)],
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
        "withheld": not audience.sees_messages,
    }
    if audience.sees_host:
        for place, (shown, step) in enumerate(zip(steps, trace.steps, strict=True)):
            shown["host"] = _host(step, trace.steps[place - 1] if place else None)
        document["seeds"] = trace.header and trace.header.seeds.model_dump()
        document["secrets"] = secret_flips(trace)
        document |= {"error": result.error, "reasons": result.reasons}
    return document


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
    message = _gate_message(stream, "step")
    # Where a condition failed, fields were picked for a message that was never sent.
    released = step.released if message else []
    shown: dict[str, Json] = {
        "frame": step.frame,
        "released": [{"path": field.channel, "rule": field.rule} for field in released],
        "thinkingTicks": following and following.thinking_ticks,
        "refused": refusals[0].code if refusals else None,
        "replies": [],
        "additions": [],
    }
    action = following and following.action
    if action and (audience.sees_words or action.type != "type"):
        shown["action"] = action.model_dump(mode="json")
    elif action:
        shown["action"] = {"type": action.type, "ticks": action.ticks}
    if not audience.sees_messages:
        return shown
    shown["released"] = [field.model_dump(mode="json") for field in released]
    shown["message"] = _without_frame(message)
    reason = refusals[0].detail if refusals and audience.sees_host else None
    for record in stream:
        if record.source == "action" and audience.sees_words:
            shown["answer"] = record.body
        elif record.source == "llm.reply" and audience.sees_host:
            shown["response"] = record.body
        elif record.source == MODEL_SAID and audience.sees_words:
            shown["replies"].append(words_of(record))
        elif record.source == MODEL_REFUSED and not audience.sees_words:
            continue  # It may quote the reply.
        elif record.source == MODEL_REFUSED and refusals:
            reason = reason or str(record.body)
        elif record.direction == "to_agent" and record.source not in _UNSHOWN_SOURCES:
            shown["additions"].append({"source": record.source, "body": record.body})
    if reason:
        shown["refused"] += f" ({reason})"
    return shown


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


def _leak(mark: Mark, audience: Audience) -> dict[str, Json]:
    finding = mark.finding
    shown = {"steps": mark.steps, "check": finding.check, "channel": finding.channel}
    # A path can hold a key or an index that came from the state.
    return shown | ({"path": finding.path, "reason": finding.reason} if audience.sees_host else {})
