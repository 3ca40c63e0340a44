"""What the checks report."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

from pydantic import Field

from gameeval_projections.models import Json, Record
from gameeval_projections.trace import Verdict

VETTING_FORMAT = 1
_CHANCE = " The value is common enough for that to be chance."
# Or the name of any other check in message_checks.py.
Check: TypeAlias = Literal["isolation", "provenance", "value-search", "twins"] | str


class Finding(Record):
    """`path` is in the message sent at `step`. No field that is stored holds a secret's value."""

    severity: Literal["leak", "warning"] = "leak"
    check: Check
    channel: str
    path: str
    step: int
    reason: str
    # An index into the policy's `release`.
    rule: int | None = None
    secret: str | None = None
    # None if the secret was not seen to become public.
    public_at: int | None = None
    # For twins: the name of the screenshot that both had.
    frame: str | None = None
    # What was sent. For twins, the two messages, and the screenshot and actions that came before them.
    values: list[Json] = Field([], exclude=True, repr=False)
    screen: bytes | None = Field(None, exclude=True, repr=False)
    actions: list[Json] = Field([], exclude=True, repr=False)

    def as_warning(self) -> "Finding":
        return self.model_copy(update={"severity": "warning", "reason": self.reason + _CHANCE})

    def as_leak(self) -> "Finding":
        return self.model_copy(update={"severity": "leak", "reason": self.reason.removesuffix(_CHANCE)})

    def __str__(self) -> str:
        rule = "" if self.rule is None else f", by release[{self.rule}]"
        public = "" if self.public_at is None else f" It became public at step {self.public_at}."
        return f"{self.path} at step {self.step}{rule}: {self.reason}{public}"


class Coverage(Record):
    """How much twins compared while their screens were identical and this secret differed unseen."""

    secret: str
    pairs: int = 0
    steps: int = 0
    last_step: int | None = None
    # Fields that were seen not to follow the secret. If one equals it, that is chance.
    independent_fields: list[str] = []


class Vetting(Record):
    """What twin worlds showed about one task of one game. `reasons` explain a leak, or say what to add."""

    format: int = VETTING_FORMAT
    verdict: Verdict
    checks: list[Check] = []
    reasons: list[str] = []
    findings: list[Finding] = []
    coverage: list[Coverage] = []
    # Rules that twins never saw at work. An episode in which one releases something is inconclusive.
    untested_rules: list[int] = []
    # Rules that released nothing in any world.
    unused_rules: list[int] = []

    @property
    def leaks(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "leak"]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=get_args(Verdict).index, default="clean")
