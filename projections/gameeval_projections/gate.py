"""The gate: the only code that makes what an agent receives. It picks fields, and never copies and prunes."""

from dataclasses import dataclass, field

from gameeval_projections.actions import ActionSpace
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.host import ErrorCode, HostStep, Status
from gameeval_projections.messages import (
    AgentEnd,
    AgentEvent,
    AgentNotice,
    AgentOutcome,
    AgentReceipt,
    AgentStart,
    AgentStep,
    Observation,
)
from gameeval_projections.models import Json, Record, Scalar
from gameeval_projections.paths import Location, find, format_path, is_scalar, parse_path, place
from gameeval_projections.policy import Channel, Policy, Release

ERROR_MESSAGES: dict[ErrorCode, str] = {
    "invalid_action": "That was not one valid action.",
    "unknown_key": "That key name is not known.",
    "unknown_control": "This game has no control of that name.",
    "action_not_allowed": "This game does not take that type of action.",
    "key_not_allowed": "This game does not take that key.",
    "out_of_bounds": "That point is outside the screenshot.",
    "limit_exceeded": "That action is over a limit.",
    "game_error": "The game reported an error.",
}


class Released(Record):
    """Provenance: the field at `path` in the message was let through by `policy.release[rule]`."""

    channel: Channel
    path: str
    value: Scalar
    rule: int


@dataclass
class Projection:
    """The gate's output for one step.

    `faults` are conditions that could not be evaluated. They withheld, and must end the episode.
    """

    message: AgentStep
    released: list[Released]
    faults: list[str]


class Gate:
    """The maker of every message that an agent receives. It remembers rewards, so make one for each episode.

    Args:
        policy: What may be released. `Policy()` releases nothing.

    Example:
        >>> rule = Release(channel="observe", fields=["score"], when="true", source="screen")
        >>> host = HostStep(tick=0, state={"score": 3, "answer": "crane"})
        >>> Gate(Policy(release=[rule])).step(host).message.observation.state
        {'score': 3}
    """

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._reward_levels: dict[int, float] = {}
        self._progress = 0.0

    def start(
        self, instructions: str, goal: str, space: ActionSpace, max_steps: int | None = None
    ) -> AgentStart:
        """The opening message.

        Args:
            instructions: The game's rules.
            goal: The task's goal.
            space: The actions that the task allows.
            max_steps: The episode's step budget.
        """
        return AgentStart(
            instructions=instructions,
            goal=goal,
            controls=list(space.controls) if "control" in space.allow_actions else [],
            viewport=space.size,
            actions=space.types,
            keys=None if space.allow_keys is None else list(space.allow_keys),
            step_ticks=space.step_ticks,
            max_steps=max_steps,
            touch=space.touch or None,
        )

    def step(self, host: HostStep, screenshot: str = "") -> Projection:
        """Project one step for the agent.

        Args:
            host: The truth after the step.
            screenshot: A PNG in base64, which is passed on as it is.

        Returns:
            The `message` for the agent, the fields that were `released` into it, and as `faults` the
            conditions that could not be evaluated.
        """
        picker = _Picker(self._policy, host)
        message = AgentStep(
            observation=Observation(
                tick=host.receipt.end_tick if host.receipt else 0,
                screenshot=screenshot,
                state=picker.pick("observe", host.state, ("observation", "state")),
            ),
            receipt=_receipt(picker),
            events=_events(picker),
            errors=_errors(picker),
            reward=self._reward(picker),
        )
        return Projection(message, picker.released, picker.faults)

    def end(self) -> AgentEnd:
        """The closing message, which does not say how the episode ended."""
        return AgentEnd()

    def outcome(self, status: Status) -> AgentOutcome:
        """Gymnasium's `terminated`, `truncated` and `reward` for an episode that ended with `status`."""
        decided = status in ("success", "failure")
        return AgentOutcome(terminated=decided, truncated=not decided, reward=float(status == "success"))

    def progress_reward(self, progress: float) -> float:
        """The reward of an episode that is paid for its progress, which is an assist.

        Args:
            progress: The furthest that it has got, from 0 to 1.

        Returns:
            The gain since the last call.
        """
        gain, self._progress = progress - self._progress, progress
        return gain

    def _reward(self, picker: "_Picker") -> float | None:
        """How much the released numbers have grown since each was last released."""
        gains = []
        for index, rule in picker.rules("reward"):
            for match in find(rule.fields[0], picker.host.state):
                if isinstance(match.value, int | float) and picker.holds(rule):
                    gains.append(match.value - self._reward_levels.get(index, match.value))
                    self._reward_levels[index] = match.value
                    picker.note(index, ("reward",), gains[-1])
        return sum(gains) if gains else None


def _receipt(picker: "_Picker") -> AgentReceipt | None:
    if (receipt := picker.host.receipt) is None:
        return None
    picked = picker.pick("receipt", {"observedEffect": receipt.observed_effect}, ("receipt",))
    return AgentReceipt(
        action_id=receipt.action_id,
        accepted=receipt.accepted,
        end_tick=receipt.end_tick,
        release_inputs_confirmed=receipt.release_inputs_confirmed,
        observed_effect=picked and picked["observedEffect"],
    )


def _events(picker: "_Picker") -> list[AgentEvent]:
    events: list[AgentEvent] = []
    for event in picker.host.events:
        at = ("events", len(events))
        picked = picker.pick("events", {"payload": event.payload}, at, event.type)
        if (index := picker.admitting_rule("events", picked, event.type)) is not None:
            picker.note(index, (*at, "type"), event.type)
            events.append(AgentEvent(type=event.type, payload=picked["payload"] if picked else {}))
    return events


def _errors(picker: "_Picker") -> list[AgentNotice]:
    notices: list[AgentNotice] = []
    for error in picker.host.errors:
        detail = None
        if error.code == "game_error":
            at = ("errors", len(notices))
            detail = picker.pick("errors", error.detail, (*at, "detail"))
            if (index := picker.admitting_rule("errors", detail)) is None:
                continue
            picker.note(index, (*at, "code"), error.code)
        notices.append(AgentNotice(code=error.code, message=ERROR_MESSAGES[error.code], detail=detail))
    return notices


def source_path(rule: Release, path: str) -> str:
    """Where a rule's field starts. An event's may be written with or without `payload.` in front."""
    segments = parse_path(path)
    is_whole = rule.channel != "events" or segments[0] == "payload"
    return path if is_whole else format_path(("payload", *segments))


@dataclass
class _Picker:
    """Applies the rules to one step, and keeps the provenance."""

    policy: Policy
    host: HostStep
    released: list[Released] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def rules(self, channel: Channel, event: str | None = None) -> list[tuple[int, Release]]:
        return [(i, r) for i, r in enumerate(self.policy.release) if (r.channel, r.event) == (channel, event)]

    def holds(self, rule: Release, item: Json = None) -> bool:
        try:
            return expression(rule.when).holds(self.host.state, self.host.tick, item)
        except ConditionError as error:
            self.faults.append(f"The release condition {error}")
            return False

    def note(self, index: int, location: Location, value: Scalar) -> None:
        channel = self.policy.release[index].channel
        self.released.append(Released(channel=channel, path=format_path(location), value=value, rule=index))

    def pick(self, channel: Channel, source: Json, at: Location, event: str | None = None) -> Json:
        """A new document of the scalars in `source` that a rule releases now, or None."""
        picked = None
        for index, rule in self.rules(channel, event):
            per_item = expression(rule.when).uses_item
            if not per_item and not self.holds(rule):
                continue
            for path in rule.fields:
                for location, value, item in find(source_path(rule, path), source):
                    if is_scalar(value) and (not per_item or self.holds(rule, item)):
                        picked = place(picked, location, value)
                        self.note(index, (*at, *location), value)
        return picked

    def admitting_rule(self, channel: Channel, picked: Json, event: str | None = None) -> int | None:
        """The rule by which the agent may know that an event or a game's error happened at all."""
        if picked is not None:
            return self.released[-1].rule
        whole = [(i, rule) for i, rule in self.rules(channel, event) if not expression(rule.when).uses_item]
        return next((index for index, rule in whole if self.holds(rule)), None)
