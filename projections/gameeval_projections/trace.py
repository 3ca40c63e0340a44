"""The record of one episode. Audit, replay, report and resume all read this, and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from gameeval_projections.actions import Input
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.audit.verdict import CheckResult, Reach, Verdict
from gameeval_projections.display import Display
from gameeval_projections.errors import Cause
from gameeval_projections.gate import Released
from gameeval_projections.host import HostStep, Status
from gameeval_projections.models import Json, Record
from gameeval_projections.policy import Policy

TRACE_FORMAT = 1
# The `source` of a record of what was sent to a model.
MODEL_REQUEST = "llm.request"
# A step that needed no request: its action came in an earlier reply.
MODEL_QUEUED = "llm.queued"
# And of a note that such a request held an image which cannot be audited.
UNKNOWN_IMAGE = "llm.unknown-image"
Mode: TypeAlias = Literal["paused", "real-time", "live"]
# What stood between an agent and the hidden state, from the least to the most.
Separation: TypeAlias = Literal["in-process", "same-user", "sandbox", "remote"]


class Seeds(Record):
    """All the chance in one world, as 128 bits each in hex: `Math.random`, `crypto` and the start date."""

    shown: str
    hidden: str
    date: str


class EpisodeHeader(Record):
    """The first line of the host's file."""

    kind: Literal["episode"] = "episode"
    format: int = TRACE_FORMAT
    game: str
    version: int
    task: str
    episode: int
    seeds: Seeds
    policy: Policy
    max_steps: int
    # The agent was shown the hidden state, as a solver is.
    reads_state: bool = False
    # The fields of the opening message that came from the game: "goal" and "viewport".
    opening_claims: list[str] = []
    repeated_level: bool = False
    # None where the agent got the plain screenshot.
    display: Display | None = None
    # Whether its pictures may have been read from a canvas, which packs the same pixels into other bytes.
    may_read_canvas: bool = False
    # The agent was paid for its progress, which is an assist.
    pays_progress: bool = False

    @property
    def is_assisted(self) -> bool:
        return self.reads_state or self.pays_progress or self.policy.has_assists


class Note(Record):
    """For the host alone: an exception in the game, a blocked request, or something off the clock."""

    kind: Literal["error", "blocked", "unclocked", "unrepeatable", "unsealable"]
    text: str


def unrepeatable_causes(notes: Iterable[Note]) -> list[str]:
    """What these notes say keeps a game from repeating, such as threads that share memory."""
    return list(dict.fromkeys(note.text for note in notes if note.kind == "unrepeatable"))


class StepRecord(Record):
    """Step 0 is the opening screen. `action` is what was sent to the game, and None if it was refused."""

    kind: Literal["step"] = "step"
    step: int
    thinking_ticks: int = 0
    action: Input | None = None
    host: HostStep
    released: list[Released] = []
    # Names the screenshot by its content. None where the episode took no screenshots.
    frame: str | None = None
    # At step 0 of an episode with a `display`: the size of the screen, in whose pixels each `action` is.
    screen_size: tuple[int, int] | None = None
    notes: list[Note] = []


class Usage(Record):
    """What a model agent spent. `seconds` leaves out retries, and `cost` is an estimate in US dollars.

    `cached_tokens` were read from the provider's cache and `cache_write_tokens` written to it. Both are part
    of `input_tokens`, as `reasoning_tokens` are of `output_tokens`.
    """

    requests: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = None
    reasoning_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0


class EpisodeResult(Record):
    """How an episode ended. It may hold hidden state, so keep it from the agent.

    Attributes:
        kind: "result", which marks the last line of the host's file.
        game, task, episode: What was played. Episodes count from 0.
        status: "success", "failure", "truncated", "agent_error" or "env_error".
        success: Whether the task was won.
        progress: The furthest that it got, from 0 to 1.
        score: The task's score. With none, 1 for a success.
        steps, ticks: Its length in actions, and in sixtieths of a second.
        boundary: "clean", "assisted", "inconclusive" or "leak". It is judged apart from the score.
        checks: The leak checks that ran.
        invalid_actions: How many answers were refused.
        mode: "paused", "real-time" or "live".
        usage: The requests, tokens and cost of a model agent.
        error, cause: Why it ended in an error, and for an "env_error", what failed.
        reasons: Why its boundary is not clean.
        check_results: What each leak check reported: passed, failed, not run or not needed.
        own_twins: What twins showed along this episode's own actions, with the evidence for each claim.
        reach: What the verdict covers: "gate" for the gate's messages, or "model" for all that a model got.
        repeated_level: Whether the agent had played this level before, and so may have had its answer.
        hides_nothing: Whether the game's manifest states that it hides nothing.
        unrepeatable: Why the same seed and actions may not give this episode again, if they may not.
        separation: Where the agent ran: "in-process", "same-user", "sandbox" or "remote". None if the
            release that stored it did not record that.
        training: Whether its level was one of a training server's, which deals them without end.
        final_state: The hidden state at the end, where that was asked for.
    """

    kind: Literal["result"] = "result"
    game: str
    task: str
    episode: int
    status: Status
    success: bool
    progress: float
    score: float
    steps: int
    ticks: int
    boundary: Verdict
    checks: list[str]
    invalid_actions: int = 0
    mode: Mode = "paused"
    usage: Usage | None = None
    error: str | None = None
    cause: Cause | None = None
    reasons: list[str] = []
    final_state: Json = None
    check_results: list[CheckResult] = []
    own_twins: Vetting | None = None
    reach: Reach = "gate"
    repeated_level: bool = False
    hides_nothing: bool = False
    unrepeatable: list[str] = []
    separation: Separation | None = None
    training: bool = False


class StreamRecord(Record):
    """One line of the agent's file: something that crossed the boundary, in order.

    `source` is "gate" for a message, "action" for the answer as it was given, or an adapter's own label
    such as "llm.request". A screenshot in `body` is replaced by the name of its frame.
    """

    step: int
    direction: Literal["to_agent", "from_agent"]
    source: str
    body: Json


TraceRecord: TypeAlias = EpisodeHeader | StepRecord | EpisodeResult | StreamRecord


class Recorder(Protocol):
    """Takes an episode's records as they happen. Neither method may block."""

    def add(self, record: TraceRecord) -> None: ...

    def add_frame(self, name: str, png: bytes) -> None: ...


@dataclass
class Trace:
    """A whole trace in memory. It is a `Recorder`."""

    header: EpisodeHeader | None = None
    steps: list[StepRecord] = field(default_factory=list)
    stream: list[StreamRecord] = field(default_factory=list)
    result: EpisodeResult | None = None
    frames: dict[str, bytes] = field(default_factory=dict)

    def add(self, record: TraceRecord) -> None:
        match record:
            case EpisodeHeader():
                self.header = record
            case StepRecord():
                self.steps.append(record)
            case StreamRecord():
                self.stream.append(record)
            case EpisodeResult():
                self.result = record

    def add_frame(self, name: str, png: bytes) -> None:
        self.frames[name] = png
