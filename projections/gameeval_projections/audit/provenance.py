"""Provenance: each field of a message is a fixed one, or names a rule that held for it.

This works back from what was sent and runs none of the gate's picking, so a fault there shows up here.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

from gameeval_projections.audit.findings import Finding
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.gate import ERROR_MESSAGES, Released, source_path
from gameeval_projections.messages import AgentEnd, AgentOutcome, AgentStart
from gameeval_projections.models import Json, Record
from gameeval_projections.paths import Location, Match, find, format_path
from gameeval_projections.policy import Policy, Release
from gameeval_projections.trace import StepRecord

_ABSENT = object()
_CHANNELS = {"observation": "observe", "receipt": "receipt", "events": "events", "errors": "errors"}


def channel_of(location: Location) -> str:
    """The channel that a place in a step message belongs to."""
    return _CHANNELS.get(str(location[0]), str(location[0])) if location else "message"


def _same(first: Json, second: Json) -> bool:
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def _ends(document: Json, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Each scalar, and each empty container: its presence says something too."""
    if document and isinstance(document, dict | list):
        for key, child in document.items() if isinstance(document, dict) else enumerate(document):
            yield from _ends(child, (*location, key))
    else:
        yield location, document


@cache
def _keys_by_type() -> dict[str | None, set[str | None]]:
    models: dict[str | None, type[Record]] = {"start": AgentStart, "end": AgentEnd, None: AgentOutcome}
    return {kind: {field.alias for field in model.model_fields.values()} for kind, model in models.items()}


class Provenance:
    """The provenance check of one episode."""

    def __init__(self, policy: Policy) -> None:
        self._rules = policy.release
        self._reward_levels: dict[int, float] = {}

    def check(self, body: Json, record: StepRecord | None, step: int) -> Iterator[Finding]:
        """The findings in `body`, a message from the gate. `record` is the host's latest."""
        kind = body.get("type") if isinstance(body, dict) else "step"
        if kind in ("start", "end", None):
            for key in sorted(body.keys() - _keys_by_type()[kind]):
                yield _finding(kind or "outcome", (key,), step, "The gate makes no such field.", body[key])
        elif record is None or record.step != step:
            yield _finding("message", ("message",), step, "The host has no record of this step.", body)
        else:
            yield from self._check_step(body, record)

    def _check_step(self, body: Json, record: StepRecord) -> Iterator[Finding]:
        fixed = _fixed_fields(record)
        claims = {claim.path: claim for claim in record.released}
        sources = _Sources(record)
        reward = self._reward(record)
        for location, value in _ends(body):
            if _same(fixed.get(location, _ABSENT), value):
                continue
            path = format_path(location)
            claim = claims.get(path)
            if location == ("reward",) and reward is not None:
                fault = None if _same(reward, value) else "It is not what the released numbers gained."
            elif claim is None or not _same(claim.value, value):
                fault = None if _is_padding(location, value, body, claims) else "No rule released this value."
            else:
                fault = self._fault(claim, location, body, sources)
            if fault:
                rule = claim.rule if claim else None
                yield _finding(channel_of(location), location, record.step, fault, value, rule)

    def _fault(self, claim: Released, location: Location, body: Json, sources: "_Sources") -> str | None:
        rule = self._rules[claim.rule] if 0 <= claim.rule < len(self._rules) else None
        if rule is None or rule.channel != channel_of(location):
            return "It names a rule of another channel, or none."
        if rule.channel == "events" and body["events"][location[1]].get("type") != rule.event:
            return "It names a rule for another type of event."
        if not (items := sources.items(claim.rule, rule, location, claim.value)):
            return "Its rule does not name this field, or the host holds another value."
        if not any(sources.holds(rule, item) for item in items):
            return "Its rule's condition did not hold."
        return None

    def _reward(self, record: StepRecord) -> float | None:
        gains = []
        for index, rule in enumerate(self._rules):
            for match in find(rule.fields[0], record.host.state) if rule.channel == "reward" else ():
                if isinstance(match.value, int | float) and _Sources(record).holds(rule):
                    gains.append(match.value - self._reward_levels.get(index, match.value))
                    self._reward_levels[index] = match.value
        return sum(gains) if gains else None


class _Sources:
    """What the host held at one step, as each rule sees it."""

    def __init__(self, record: StepRecord) -> None:
        self._host = record.host
        self._named: dict[int, dict[Location, list[Match]]] = {}
        self._held: dict[str, bool] = {}

    def holds(self, rule: Release, item: Json = None) -> bool:
        condition = expression(rule.when)
        if condition.uses_item or rule.when not in self._held:
            try:
                self._held[rule.when] = condition.holds(self._host.state, self._host.tick, item)
            except ConditionError:
                self._held[rule.when] = False
        return self._held[rule.when]

    def items(self, index: int, rule: Release, location: Location, value: Json) -> list[Json]:
        """The `item` for each way in which the rule names `value` at this place in a message."""
        documents = self._documents(rule)
        if index not in self._named:
            self._named[index] = {}
            for document, path in product(documents, rule.fields):
                for match in find(source_path(rule, path), document):
                    self._named[index].setdefault(match.location, []).append(match)
        named = self._named[index]
        if (rule.channel, location[2:]) in (("events", ("type",)), ("errors", ("code",))) and documents:
            per_item = expression(rule.when).uses_item
            return [match.item for matches in named.values() for match in matches] if per_item else [None]
        depth = {"observe": 2, "receipt": 1, "events": 2, "errors": 3}[rule.channel]
        return [match.item for match in named.get(location[depth:], []) if _same(match.value, value)]

    def _documents(self, rule: Release) -> list[Json]:
        host = self._host
        if rule.channel == "receipt":
            return [{"observedEffect": host.receipt.observed_effect}] if host.receipt else []
        if rule.channel == "events":
            return [{"payload": event.payload} for event in host.events if event.type == rule.event]
        if rule.channel == "errors":
            return [error.detail for error in host.errors if error.code == "game_error"]
        return [host.state]


def _fixed_fields(record: StepRecord) -> dict[Location, Json]:
    """What a step message holds under a policy with no rules."""
    receipt = record.host.receipt
    codes = [error.code for error in record.host.errors if error.code != "game_error"]
    bare = {
        "type": "step",
        "observation": {"tick": receipt.end_tick if receipt else 0, "screenshot": record.frame},
        "receipt": receipt and receipt.model_dump(exclude={"observed_effect"}),
        "errors": [{"code": code, "message": ERROR_MESSAGES[code]} for code in codes],
    }
    return dict(_ends(bare)) | {("events",): [], ("errors",): []}


def _is_padding(location: Location, value: Json, body: Json, claims: dict[str, Released]) -> bool:
    """What comes with released fields and says no more than they do."""
    match location:
        case ("events", int(index), "payload"):
            return value == {} and f"events[{index}].type" in claims
        case ("errors", int(index), "message"):
            return bool(value == ERROR_MESSAGES["game_error"]) and f"errors[{index}].code" in claims
        case (*parent, int()) if value is None:
            elements = body
            for key in parent:
                elements = elements[key]
            return elements[-1] is not None or format_path((*parent, len(elements) - 1)) in claims
    return False


def _finding(
    channel: str, location: Location, step: int, reason: str, value: Json, rule: int | None = None
) -> Finding:
    path = format_path(location) or "message"
    return Finding(
        check="provenance", channel=channel, path=path, step=step, reason=reason, rule=rule, values=[value]
    )
