"""Gives one episode its boundary verdict, from all that reached the agent."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from gameeval_projections.audit import advice
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.audit.message_checks import MESSAGE_CHECKS
from gameeval_projections.audit.secrecy import absence
from gameeval_projections.audit.verdict import CheckResult, Reach, check_result, decide, names_run, not_needed
from gameeval_projections.conditions import ConditionError
from gameeval_projections.paths import generalise, parse_location
from gameeval_projections.policy import Policy
from gameeval_projections.trace import (
    MODEL_QUEUED,
    MODEL_REQUEST,
    UNKNOWN_IMAGE,
    EpisodeHeader,
    EpisodeResult,
    StepRecord,
    StreamRecord,
    Trace,
    TraceRecord,
)

_MAX_FINDINGS = 100
_MAX_REASONS = 20


class EpisodeAuditor:
    """The auditor of one episode. It takes the records as they happen, and keeps no history of steps."""

    def __init__(self, vetting: Vetting | None = None, other_seeds: Sequence[str] = ()) -> None:
        self._vetting = vetting
        self._seeds = list(other_seeds)
        self._header: EpisodeHeader | None = None
        self._latest: StepRecord | None = None
        # Sent before the first step was recorded, so before there was a state to search it for.
        self._early: list[StreamRecord] = []
        self._found: dict[tuple[str, str, str], Finding] = {}
        # What cut each check short.
        self._faults: dict[str, str] = {}
        self._has_opening = self._has_released = self._has_unknown_image = False
        self._steps_sent = self._steps_asked = 0
        self._adopt(Policy())

    def _adopt(self, policy: Policy) -> None:
        self._policy = policy
        self._unmatched = policy.secrets
        self._checks = [check(policy, self._seeds) for check in MESSAGE_CHECKS]

    def add(self, record: TraceRecord) -> None:
        match record:
            case EpisodeHeader():
                self._header = record
                self._seeds += record.seeds.model_dump().values()
                self._adopt(record.policy)
            case StreamRecord() if self._latest is None:
                self._early.append(record)
            case StepRecord():
                self._latest = record
                self._unmatched = [s for s in self._unmatched if absence(s, record.host.state) == "missing"]
                early, self._early = self._early, []
                for sent in early:
                    self.add(sent)
                self._show_checks(record, record)
            case StreamRecord() if self._latest:
                self._count(record, self._latest)
                self._show_checks(record, self._latest)

    def add_trace(self, trace: Trace) -> None:
        """Take the records of a stored episode, in the order in which they happened."""
        if trace.header:
            self.add(trace.header)
        stream = deque(trace.stream)
        for step in trace.steps:
            while stream and stream[0].step < step.step:
                self.add(stream.popleft())
            while stream and stream[0].step == step.step and stream[0].direction == "from_agent":
                self.add(stream.popleft())
            self.add(step)
        for record in stream:
            self.add(record)

    def _show_checks(self, record: StepRecord | StreamRecord, latest: StepRecord) -> None:
        for check in self._checks:
            try:
                if isinstance(record, StepRecord):
                    check.see_step(record)
                else:
                    self._keep(check.name, check.see_message(record, latest))
            except ConditionError as error:
                self._faults.setdefault(check.name, f"A secret's revealed_when {error}.")
            except RecursionError:
                self._faults.setdefault(check.name, f"A message at step {record.step} is too deep to search.")

    def _count(self, record: StreamRecord, latest: StepRecord) -> None:
        """Follow the steps that have been sent with none missing, to the agent and on to its model."""
        self._has_unknown_image |= record.source == UNKNOWN_IMAGE
        if record.source in (MODEL_REQUEST, MODEL_QUEUED):
            self._steps_asked += record.step == self._steps_asked
        elif record.source == "gate" and isinstance(record.body, dict):
            self._has_opening |= record.body.get("type") == "start"
            if record.body.get("type") == "step":
                self._steps_sent += record.step == self._steps_sent
                self._has_released |= any(
                    field.rule in self._policy.screen_rules for field in latest.released
                )

    def _keep(self, check: str, findings: Iterable[Finding]) -> None:
        """Keep the first finding of each kind."""
        for finding in findings:
            field = finding.path
            with suppress(ValueError):
                field = generalise(parse_location(field))
            key = finding.channel, field, finding.reason
            if key in self._found or len(self._found) < _MAX_FINDINGS:
                self._found.setdefault(key, finding)
            else:
                self._faults.setdefault(check, f"The {check} check found more than it could keep.")

    def findings(self, independent: Mapping[str, Sequence[str]] | None = None) -> list[Finding]:
        """This episode's own findings, in order. A match in a field that is `independent` is chance."""
        if independent is None:
            coverage = self._vetting.coverage if self._vetting else []
            independent = {row.secret: row.independent_fields for row in coverage}
        late = [finding for check in self._checks for finding in check.conclude(independent)]
        return sorted([*self._found.values(), *late], key=lambda finding: finding.step)

    def independent_fields(self, secret: str) -> set[str]:
        """The released fields that this episode has shown not to follow a secret."""
        return {field for check in self._checks for field in check.independent_fields(secret)}

    def doubts(self) -> dict[str, list[str]]:
        """For each message check, what kept it from deciding."""
        doubts = {check.name: check.doubts() for check in self._checks}
        for name, fault in self._faults.items():
            doubts[name].append(fault)
        return doubts

    def conclude(
        self,
        result: EpisodeResult,
        isolation: CheckResult,
        transcript: CheckResult | None = None,
        has_ending: bool = True,
    ) -> EpisodeResult:
        """`result` with the verdict on all that has been added so far.

        `transcript` is the result of matching a log to it. A stored trace may lack its last line, the ending.
        """
        leaks = [finding for finding in self.findings() if finding.severity == "leak"]
        unseen = [] if self._latest else ["The episode ended before its first step."]
        checks = [self._trace_check(result, has_ending), isolation]
        checks += [
            check_result(name, [leak for leak in leaks if leak.check == name], doubts + unseen)
            for name, doubts in self.doubts().items()
        ]
        checks += [self._policy_check(), self._twins_check(result.own_twins), *filter(None, [transcript])]
        checks = [check.model_copy(update={"reasons": check.reasons[:_MAX_REASONS]}) for check in checks]
        is_assisted = bool(self._header and self._header.is_assisted)
        # The twins of the task's audit stand behind an episode that needed none of its own.
        inherited = ["twins"] if self._vetting and "twins" in self._vetting.checks else []
        boundary, reasons = decide("episode", checks, is_assisted)
        return result.model_copy(
            update={
                "boundary": boundary,
                "checks": list(dict.fromkeys([*names_run(checks), *inherited])),
                "reasons": list(dict.fromkeys(reasons))[:_MAX_REASONS],
                "check_results": checks,
                "reach": self._reach(result, transcript),
                "repeated_level": bool(self._header and self._header.repeated_level),
                "hides_nothing": self._policy.hides_nothing,
            }
        )

    def _reach(self, result: EpisodeResult, transcript: CheckResult | None) -> Reach:
        """The verdict reaches the model if each action came after a request to it that was audited."""
        has_requests = self._steps_asked >= max(result.steps, 1) and not self._has_unknown_image
        return "model" if has_requests or (transcript and transcript.status == "passed") else "gate"

    def _trace_check(self, result: EpisodeResult, has_ending: bool) -> CheckResult:
        """Whether the other checks were given all that happened."""
        doubts = []
        # A step that failed sent nothing.
        due = result.steps + (result.status != "env_error")
        if not (self._header and has_ending) or (due and (self._steps_sent < due or not self._has_opening)):
            doubts.append("The episode's trace lacks some of its records.")
        if result.cause == "game":
            doubts.append(f"The game or its oracle failed at step {result.steps}, so its state is in doubt.")
        return check_result("trace", doubts=doubts)

    def _policy_check(self) -> CheckResult:
        """What the audit of the task's policy means for this episode."""
        vetting, unmatched = self._vetting, [advice.unmatched(secret.path) for secret in self._unmatched]
        if vetting:
            doubts = [*vetting.faults, *(str(c) for c in vetting.claims if c.status == "unsupported")]
            if not vetting.check_results:  # Stored by a release that listed no claims.
                doubts = unmatched + (vetting.reasons if vetting.verdict == "inconclusive" else [])
            return check_result("policy", vetting.reasons if vetting.verdict == "leak" else [], doubts)
        if unmatched:
            return check_result("policy", doubts=unmatched)
        if self._policy.screen_rules or (self._header and self._header.opening_claims):
            return check_result("policy", doubts=["The policy releases something, and was not audited."])
        return not_needed("policy", "The policy releases nothing.")

    def _twins_check(self, own_twins: Vetting | None) -> CheckResult:
        if own_twins:
            return own_twins.check_results[-1]
        if self._has_released or (self._header and self._header.opening_claims):
            doubt = "No twins were played with this episode's actions. `gameeval audit RUN_DIR` plays them."
            return check_result("twins", doubts=[doubt])
        return not_needed("twins", "The agent got nothing but pixels, bare receipts and declared assists.")


def examine(trace: Trace, vetting: Vetting | None = None) -> list[Finding]:
    """What the message checks find in a stored episode."""
    auditor = EpisodeAuditor(vetting)
    auditor.add_trace(trace)
    return auditor.findings()
