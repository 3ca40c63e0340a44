"""What an episode's timeline marks: where leaks crossed, and when each secret came to light."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from gameeval_projections.audit.auditor import examine
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.audit.secrecy import SecretValues, hides_anything, is_hidden
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.models import Json
from gameeval_projections.paths import Location, find, format_path, generalise, parse_location
from gameeval_projections.policy import Policy
from gameeval_projections.trace import EpisodeResult, StepRecord, Trace


@dataclass(frozen=True)
class Mark:
    """A leak, and where it crossed.

    `fields` has each such step, with the paths of the released fields that are to blame, if any are. It is
    empty for a leak that twins found in the task, in a field that this episode never sent.
    """

    finding: Finding
    fields: dict[int, list[str]]

    @property
    def steps(self) -> list[int]:
        return sorted(self.fields)


def leak_marks(trace: Trace, result: EpisodeResult, vetting: Vetting | None) -> list[Mark]:
    if result.boundary != "leak" or trace.header is None:
        return []
    own = [finding for finding in examine(trace, vetting) if finding.severity == "leak"]
    policy = trace.header.policy
    marks = [Mark(leak, {leak.step: []} | dict(_leaking_fields(leak, trace, policy))) for leak in own]
    twins = [finding for each in (vetting, result.own_twins) if each for finding in each.findings]
    for finding in twins:
        if (finding.check, finding.severity) == ("twins", "leak"):
            is_opening = finding.channel == "start"
            marks.append(
                Mark(finding, {0: []} if is_opening else dict(_leaking_fields(finding, trace, policy)))
            )
    return marks


def _leaking_fields(finding: Finding, trace: Trace, policy: Policy) -> Iterator[tuple[int, list[str]]]:
    """Each step at which a finding's fields were sent while its secret was hidden, with their paths.

    The audit names one step, and one element of a list.
    """
    named = [secret for secret in policy.secrets if secret.path == finding.secret]
    blamed = Policy(secrets=named or policy.secrets)
    # Twins played levels of their own, so their steps are not this episode's.
    first = 0 if finding.check == "twins" else finding.step
    for step in trace.steps[first:] if finding.check != "provenance" else ():
        with suppress(ConditionError):
            if (paths := _sent(finding, step)) and hides_anything(blamed, step.host):
                revealed = _revealed_paths(blamed, step)
                yield step.step, [path for path in paths if path not in revealed]


def _sent(finding: Finding, step: StepRecord) -> list[str]:
    """The paths at which a step sent a finding's field. That may be a whole object, such as a point."""
    paths = [field.path for field in step.released if field.rule == finding.rule]
    if not paths:
        return []
    blamed = generalise(parse_location(finding.path))
    parts = f"{blamed}.", f"{blamed}["
    return [path for path in paths if f"{generalise(parse_location(path))}.".startswith(parts)]


def _revealed_paths(policy: Policy, step: StepRecord) -> set[str]:
    """Where a message would hold the secrets that are public by now, such as the cards that are face up."""
    values = SecretValues(policy, step.host)
    matches = (match for secret in policy.secrets for match in values.revealed(secret))
    return {format_path(("observation", "state", *match.location)) for match in matches}


def secret_flips(trace: Trace) -> list[dict[str, Json]]:
    """For each secret place in the state, the steps at which it turns public, hidden again, and so on."""
    flips: dict[Location, list[int]] = {}
    for secret in trace.header.policy.secrets if trace.header else ():
        condition, state = expression(secret.revealed_when), None
        for step in trace.steps:
            if step.host.state == state and not condition.uses_tick:
                continue
            state = step.host.state
            # A condition that fails reveals nothing, and the episode's verdict already says so.
            with suppress(ConditionError):
                for match in find(secret.path, state):
                    steps = flips.setdefault(match.location, [])
                    if is_hidden(secret, step.host, match.item) == bool(len(steps) % 2):
                        steps.append(step.step)
    return [{"location": location, "flips": steps} for location, steps in flips.items()]
