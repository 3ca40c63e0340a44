"""Twin worlds: while two worlds' screens have been identical, their messages must be too."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from gameeval_projections.audit.findings import Finding
from gameeval_projections.audit.provenance import channel_of
from gameeval_projections.audit.secrecy import hidden_difference, is_public
from gameeval_projections.conditions import ConditionError
from gameeval_projections.gate import Gate
from gameeval_projections.host import HostStep
from gameeval_projections.models import Json
from gameeval_projections.paths import Location, format_path, generalise, leaves, parse_location
from gameeval_projections.policy import Policy

# Stands for the secrets of a policy that declares none.
ANY_STATE = "(any state)"


class Moment(NamedTuple):
    """One step of a world, for `check_twins`.

    Attributes:
        screen: All that the player saw, as any bytes. None if it was not looked at.
        host: The `HostStep` with the truth.
        ending: How the game was decided, if it was.
    """

    screen: bytes | None
    host: HostStep
    ending: str | None = None


class ProjectedWorld:
    """A world's moments, with what the gate sends at each once declared assists are stripped."""

    def __init__(self, policy: Policy, moments: Sequence[Moment], opening: Json = None) -> None:
        self.moments = moments
        self.opening: dict[str, Json] = opening or {}
        gate = Gate(policy.without_assists())
        projections = [gate.step(moment.host) for moment in moments]
        if fault := next((fault for projection in projections for fault in projection.faults), None):
            raise ConditionError(f"{fault}.")
        self.messages = [projection.message.model_dump(mode="json") for projection in projections]
        claims = (projection.released for projection in projections)
        self.released = [{parse_location(claim.path): claim for claim in step} for step in claims]

    def rules_at(self, step: int) -> set[int]:
        return {claim.rule for claim in self.released[step].values()}


@dataclass
class TwinComparison:
    """What one pair showed. Secrets are named by their paths."""

    differences: list[Finding] = field(default_factory=list)
    # The steps compared while each secret differed and was hidden.
    steps: dict[str, list[int]] = field(default_factory=dict)
    independent: dict[str, set[str]] = field(default_factory=dict)
    # The first step at which each rule was at work, up to the one at which the screens parted.
    rules: dict[int, int] = field(default_factory=dict)
    parted_at: int | None = None
    # The secrets that differed, and were hidden, when the screens parted.
    hidden_at_parting: list[str] = field(default_factory=list)


def compare(
    policy: Policy, first: ProjectedWorld, second: ProjectedWorld, trust_unseen: bool = False
) -> TwinComparison:
    """Compare until the screens part or a game ends. Raises `ConditionError` if a `revealed_when` fails.

    With `trust_unseen`, missing screens count as identical. That only tells which pairs are worth a look.
    """
    result = TwinComparison()
    reported: set[tuple[int | None, str]] = set()
    differed = False
    for step, (ours, theirs) in enumerate(zip(first.moments, second.moments, strict=False)):
        unseen = ours.screen is None or theirs.screen is None
        if unseen and not trust_unseen:
            break
        hidden = _hidden_differences(policy, ours.host, theirs.host)
        if differed or hidden:
            result.rules = dict.fromkeys(first.rules_at(step) | second.rules_at(step), step) | result.rules
        differed |= bool(hidden)
        if step == 0:
            same = {name for name, text in first.opening.items() if text == second.opening.get(name)}
            result.independent = {secret: set(same) for secret in hidden}
        if not unseen and ours.screen != theirs.screen:
            result.parted_at, result.hidden_at_parting = step, list(hidden)
            break
        # How a game has ended is no secret, nor is what it reveals as it ends.
        if ours.ending != theirs.ending or (ours.ending and not hidden):
            break
        for location, reason in _differences(first, second, step):
            finding = _finding(policy, first, second, step, location, reason, hidden)
            if (key := (finding.rule, generalise(location))) not in reported:
                reported.add(key)
                result.differences.append(finding)
        for secret in hidden:
            result.steps.setdefault(secret, []).append(step)
            result.independent.setdefault(secret, set()).update(_equal_fields(first, second, step))
        if ours.ending:
            break
    return result


def _hidden_differences(policy: Policy, ours: HostStep, theirs: HostStep) -> dict[str, Location]:
    if not policy.secrets:
        return {ANY_STATE: ()} if ours.state != theirs.state else {}
    places = ((secret.path, hidden_difference(secret, ours, theirs)) for secret in policy.secrets)
    return {path: place for path, place in places if place is not None}


def _equal_fields(first: ProjectedWorld, second: ProjectedWorld, step: int) -> set[str]:
    """The fields, and groups of them, in which all that was released was the same."""
    ours, theirs = first.released[step], second.released[step]
    equal: set[str] = set()
    unequal: set[str] = set()
    for location in ours | theirs:
        same = location in ours and location in theirs and ours[location].value == theirs[location].value
        if not same or ours[location].value not in (None, ""):
            parts = (generalise(location[:depth]) for depth in range(1, len(location) + 1))
            (equal if same else unequal).update(parts)
    return equal - unequal


def _differences(first: ProjectedWorld, second: ProjectedWorld, step: int) -> Iterator[tuple[Location, str]]:
    if step == 0:
        for name in first.opening:
            if first.opening[name] != second.opening.get(name):
                yield ("start", name), "different text here"
    ours, theirs = first.messages[step], second.messages[step]
    if json.dumps(ours) == json.dumps(theirs):
        return
    ours, theirs = dict(ours), dict(theirs)
    for channel, name in (("events", "type"), ("errors", "code")):
        kinds = [[item[name] for item in message[channel]] for message in (ours, theirs)]
        if kinds[0] != kinds[1]:
            index = next(index for index, (one, other) in enumerate(zip_longest(*kinds)) if one != other)
            reordered = sorted(kinds[0]) == sorted(kinds[1])
            how = f"{channel} in a different order" if reordered else f"different {channel}"
            yield (channel, index, name), how
            del ours[channel], theirs[channel]
    one, other = ({place: json.dumps(value) for place, value in leaves(side)} for side in (ours, theirs))
    released = first.released[step] | second.released[step]
    places = [place for place in one | other if one.get(place) != other.get(place)]
    # A null that only pads a list is no field of its own.
    for place in [place for place in places if place in released] or places:
        both = place in one and place in other
        yield place, "different values here" if both else "this field in one world and not in the other"


def _finding(
    policy: Policy,
    first: ProjectedWorld,
    second: ProjectedWorld,
    step: int,
    location: Location,
    reason: str,
    hidden: dict[str, Location],
) -> Finding:
    opening = location[0] == "start"
    claim = first.released[step].get(location) or second.released[step].get(location)
    secret = next((secret for secret in policy.secrets if secret.path in hidden), None)
    later = enumerate(first.moments[step:], step)
    public = (at for at, moment in later if secret and is_public(secret, hidden[secret.path], moment.host))
    worlds = f"Twins that differ in {', '.join(hidden)}" if secret else "Twins"
    return Finding(
        check="twins",
        channel=channel_of(location),
        path=format_path(location[1:] if opening else location),
        step=step,
        reason=f"{worlds} had seen identical screens, yet were sent {reason}.",
        rule=claim.rule if claim else None,
        secret=secret.path if secret else None,
        public_at=next(public, None),
        values=[play.opening if opening else play.messages[step] for play in (first, second)],
        screen=first.moments[step].screen,
    )
