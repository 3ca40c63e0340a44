"""The leak checks that read an episode's messages. A new one is a subclass here, listed in `MESSAGE_CHECKS`.

Each runs in every episode, in the worlds of a policy's audit, and when a stored run is audited.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from gameeval_projections.actions import KeyDown, Press, Type
from gameeval_projections.audit.findings import Finding
from gameeval_projections.audit.history import MessageHistory
from gameeval_projections.audit.host_only import find_seeds, find_withheld, seed_terms
from gameeval_projections.audit.message_index import MessageIndex
from gameeval_projections.audit.provenance import Provenance
from gameeval_projections.audit.value_search import ValueSearch
from gameeval_projections.policy import Policy
from gameeval_projections.trace import StepRecord, StreamRecord


class MessageCheck:
    """One check of one episode. `name` is listed in the result's `checks`."""

    name: ClassVar[str]

    def __init__(self, policy: Policy, seeds: Sequence[str]) -> None:
        self.policy = policy

    def see_step(self, step: StepRecord) -> None:
        """Take the host's record of a step, before the messages that follow from it."""

    def see_message(self, message: StreamRecord, step: StepRecord) -> Iterable[Finding]:
        """The findings in one message to or from the agent. `step` is the host's latest."""
        raise NotImplementedError

    def independent_fields(self, secret: str) -> set[str]:
        """The released fields that this episode has shown not to follow a secret."""
        return set()

    def conclude(self, independent: Mapping[str, Sequence[str]]) -> Iterable[Finding]:
        """The findings that wait for the end, when each secret's `independent` fields are known."""
        return ()

    def doubts(self) -> list[str]:
        """What has kept it from deciding. With any, it reports that it has not run."""
        return []


class ProvenanceCheck(MessageCheck):
    """Each field that the gate sent is a fixed one, or names a rule that held."""

    name = "provenance"

    def __init__(self, policy: Policy, seeds: Sequence[str]) -> None:
        self._provenance = Provenance(policy)

    def see_message(self, message: StreamRecord, step: StepRecord) -> Iterator[Finding]:
        if (message.direction, message.source) == ("to_agent", "gate"):
            yield from self._provenance.check(message.body, step, message.step)


class ValueCheck(MessageCheck):
    """No message holds a hidden secret, a seed, or something that the gate withheld."""

    name = "value-search"

    def __init__(self, policy: Policy, seeds: Sequence[str]) -> None:
        self._search, self._history, self._seeds = ValueSearch(policy), MessageHistory(), seed_terms(seeds)

    def see_step(self, step: StepRecord) -> None:
        if isinstance(step.action, Type | Press | KeyDown):
            self._history.add_typed("".join(key for key in step.action.key_names if len(key) == 1))
        self._search.notice_reveals(step)

    def see_message(self, message: StreamRecord, step: StepRecord) -> Iterator[Finding]:
        body, source = message.body, message.source
        kind = body.get("type") if isinstance(body, dict) else None
        if message.direction == "from_agent":
            self._history.add_answer(body)
        elif source != "gate":
            index = MessageIndex(body)
            yield from find_seeds(source, index, message.step, self._seeds)
            yield from find_withheld(source, index, step, self._history)
            self._search.search_added(source, index, step, self._history)
        elif kind == "start":
            self._history.add_opening(body)
            yield from find_seeds("start", MessageIndex(body), message.step, self._seeds)
            self._search.search_opening(body, step)
        elif kind == "step":
            self._history.add_sent(body)
            self._search.search_released(step, self._history)

    def independent_fields(self, secret: str) -> set[str]:
        return self._search.unrelated_fields(secret)

    def conclude(self, independent: Mapping[str, Sequence[str]]) -> Iterable[Finding]:
        return self._search.findings(independent)

    def doubts(self) -> list[str]:
        return ["More fields held a secret than could be judged."] if self._search.has_overflowed else []


MESSAGE_CHECKS: list[type[MessageCheck]] = [ProvenanceCheck, ValueCheck]
