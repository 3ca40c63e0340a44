"""The one episode loop. Every way of attaching an agent is a shell over this."""

import base64
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol, Self

from gameeval._util.deadlines import running_time
from gameeval.browser.chromium import Chromium
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.answers import as_given
from gameeval.engine.controller import Controller
from gameeval.engine.display import in_game_pixels
from gameeval.engine.opening import Opening
from gameeval.engine.oracle import OracleOutput
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rejudging import JUDGING_TRIES, as_doubt, may_pass
from gameeval.engine.view import AgentView, Direction, Unplayable
from gameeval_projections.actions import TICKS_PER_SECOND, ActionSpace, Input, InvalidAction
from gameeval_projections.audit.auditor import EpisodeAuditor
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.audit.verdict import CheckResult, check_result
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.errors import EnvError, GameError, InputError
from gameeval_projections.gate import Gate
from gameeval_projections.host import ActionReceipt, HostError, HostStep, Status
from gameeval_projections.limits import MAX_ACTION_TICKS, MAX_SETTLE_TICKS
from gameeval_projections.messages import AgentStep
from gameeval_projections.models import Json
from gameeval_projections.trace import (
    EpisodeResult,
    Note,
    Recorder,
    StepRecord,
    StreamRecord,
    TraceRecord,
    Usage,
    unrepeatable_causes,
)

_UNEXAMINED = "The page's window could not be examined."


def frame_name(png: bytes) -> str:
    """The name of a screenshot in a trace, which comes from its content."""
    return hashlib.sha256(png).hexdigest()[:24]


class OwnTwins(Recorder, Protocol):
    """Follows an episode, and at its end plays the same actions in twins."""

    async def play(self) -> Vetting | None:
        """What the twins showed, or None if the episode needed none."""

    async def exposed_in_replay(self, space: ActionSpace) -> list[str]:
        """What the page's own window gains when the episode is played again. Raises `EnvError`."""


class Episode:
    """One game, played once. `view` is for the agent, and all else is the host's.

    An `EnvError` from `open` or `step` has already ended the episode, with its `result`. A front end may send
    more after that, so recorders get the result only from `close`.
    """

    controller: Controller
    # In the game's own pixels.
    space: ActionSpace

    def __init__(
        self,
        chromium: Chromium,
        plan: EpisodePlan,
        recorders: Sequence[Recorder] = (),
        twins: OwnTwins | None = None,
        opening: Opening | None = None,
    ) -> None:
        self.plan = plan
        self.gate = Gate(plan.game.policy)
        self.view = AgentView(self._step_in_time, self._note, self._store_frame)
        self.steps = 0
        # What the agent has spent so far, for the result.
        self.usage: Callable[[], Usage | None] = lambda: None
        # What the page's own window has gained. None until it has been examined at the end.
        self.exposed: list[str] | None = None
        # What kept it from being examined, if anything did.
        self.closing_fault: EnvError | None = None
        self._unrecorded_notes: list[Note] = []
        self._unrepeatable: list[str] = []
        self._opening = opening or Opening(chromium, plan)
        self._recorders = [*recorders, twins] if twins else list(recorders)
        self._twins = twins
        # How the episode ended, with no verdict yet.
        self._ending: EpisodeResult | None = None
        self._result: EpisodeResult | None = None
        self._isolation = check_result("isolation", doubts=[_UNEXAMINED])
        self._is_closed = False
        self._scorer = self._opening.scorer
        self._auditor = EpisodeAuditor(plan.vetting, [plan.run_seed] if plan.run_seed else [])
        self._invalid_actions = 0
        # Leaves out the ticks run for `settled`: how long a game took to settle comes from its state.
        self._agent_tick = 0
        self._delivered_at: float | None = None

    async def __aenter__(self) -> Self:
        try:
            await self.open()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def result(self) -> EpisodeResult | None:
        """How the episode ended, with the verdict on all that has been sent so far. None until it ends."""
        if self._ending and not self._result:
            ending = self._ending.model_copy(update={"usage": self.usage()})
            self._result = self._auditor.conclude(ending, self._isolation)
        return self._result

    @property
    def state(self) -> Json:
        """The hidden state now."""
        return self.controller.state

    @property
    def world(self) -> IsolatedWorld:
        """Where the game's scripts run."""
        return self.controller.world

    @property
    def has_begun(self) -> bool:
        """Whether the agent has a first step to answer."""
        return self._delivered_at is not None

    async def open(self) -> None:
        plan, game, task, opening = self.plan, self.plan.game, self.plan.task, self._opening
        self._record(plan.header)
        try:
            try:
                await opening.load()
            finally:
                if opening.controller:
                    self.controller = opening.controller
            self.space = game.action_space(task, self.controller.size)
            seen = game.action_space(task, (plan.display and plan.display.size) or self.controller.size)
            self.view.start = self.gate.start(
                game.manifest.instructions, opening.goal, seen, plan.step_budget
            )
            self._note("to_agent", "gate", self.view.start.model_dump(mode="json"))
            await self._deliver(opening.output, picture=opening.picture)
        except EnvError as error:
            await self.finish("env_error", error)
            raise

    async def step(self, answer: object, thinking_ticks: int = 0, as_seen: bool = False) -> AgentStep:
        """Play what the agent answered, after `thinking_ticks` with no new input. A bad one costs a step.

        Its points are in the game's own pixels, or with `as_seen`, in those of the agent's picture.
        """
        if self.result is not None:
            raise InputError("The episode is over. Call reset() for the next one.")
        self.steps += 1
        given = {"unplayable": answer.said} if isinstance(answer, Unplayable) else answer
        self._note("from_agent", "action", as_given(given))
        action: Input | None = None
        refusal: HostError | None = None
        try:
            if isinstance(answer, Unplayable):
                raise InvalidAction("invalid_action", answer.reason)
            if as_seen:
                answer = in_game_pixels(answer, self.view.start.viewport, self.space.size)
            action = self.controller.inputs.checked(self.space.resolve(answer))
        except InvalidAction as error:
            self._invalid_actions += 1
            refusal = HostError(code=error.code, detail=str(error))
        try:
            if thinking_ticks:
                await self.controller.advance(thinking_ticks)
            await self.controller.perform(action, ends_step=not self.plan.task.settled)
            self._agent_tick += thinking_ticks + (action.ticks or 0 if action else 0)
            if action:
                await self._settle()
            await self._deliver(await self.controller.read(), action, refusal, thinking_ticks)
        except EnvError as error:
            await self.finish("env_error", error)
            raise
        return self.view.latest

    def thinking_ticks(self, uncharged_seconds: float = 0) -> int:
        """The game time that an answer costs now. The first is free: it includes the agent's start-up."""
        if self.plan.mode != "real-time" or not self.steps or self._delivered_at is None:
            return 0
        seconds = running_time() - self._delivered_at - uncharged_seconds
        return min(round(max(seconds, 0) * TICKS_PER_SECOND), MAX_ACTION_TICKS)

    async def unrecorded_notes(self) -> list[Note]:
        """After a failure, the notes that no step holds. An exception in the game is the likeliest cause."""
        if self._has_tab and hasattr(self.controller, "world"):
            with suppress(EnvError):
                return self._unrecorded_notes + (await self.controller.read()).notes
        return self._unrecorded_notes

    async def finish(
        self, status: Status = "truncated", error: str | Exception | None = None
    ) -> EpisodeResult:
        """End the episode now, if it has not ended."""
        if self._ending is None:
            self._isolation = await self._check_isolation(status)
            self._ending = EpisodeResult(
                game=self.plan.game.name,
                task=self.plan.task.id,
                episode=self.plan.episode,
                status=status,
                success=status == "success",
                progress=self._scorer.progress,
                score=self._scorer.score,
                steps=self.steps,
                ticks=self._scorer.tick,
                boundary="inconclusive",
                checks=[],
                invalid_actions=self._invalid_actions,
                mode=self.plan.mode,
                error=None if error is None else self._explain(error),
                cause=error.cause if isinstance(error, EnvError) else None,
                final_state=self._scorer.state,
                unrepeatable=list(dict.fromkeys(self._unrepeatable)),
                separation=self.plan.separation,
                training=self.plan.training,
            )
            self.view.outcome = self.gate.outcome(status)
            # With the browser gone, the episode is played again anyway.
            if self._twins and self._ending.cause not in ("browser", "deadline"):
                own_twins = await self._twins.play()
                self._ending, self._result = self._ending.model_copy(update={"own_twins": own_twins}), None
        assert self.result
        return self.result

    async def close(self) -> None:
        """Record the result, if there is one, and give the tab back."""
        if self.result and not self._is_closed:
            for recorder in self._recorders:
                recorder.add(self.result)
        self._is_closed = True
        await self._opening.release(bool(self.exposed))

    @property
    def _has_tab(self) -> bool:
        return self._opening.controller is not None

    async def _step_in_time(self, answer: object) -> AgentStep:
        return await self.step(answer, self.thinking_ticks(), as_seen=True)

    def _note(self, direction: Direction, source: str, body: Json) -> None:
        self._record(StreamRecord(step=self.steps, direction=direction, source=source, body=body))

    def _explain(self, error: str | Exception) -> str:
        thrown = isinstance(error, GameError) and self._has_tab and self.controller.log.first_exception
        return f"{error} Before that, the game threw: {thrown}" if thrown else str(error)

    async def _settle(self) -> None:
        if not (condition := self.plan.task.settled):
            return
        for _ in range(MAX_SETTLE_TICKS):
            if self._scorer.is_over or self.controller.fault:
                return
            try:
                if expression(condition).holds(self.state, self.controller.tick):
                    return
            except ConditionError as error:
                raise ConditionError(f"The settled condition {error}.") from None
            await self.controller.advance(1)

    async def _deliver(
        self,
        output: OracleOutput,
        action: Input | None = None,
        refusal: HostError | None = None,
        thinking_ticks: int = 0,
        picture: str | None = None,
    ) -> None:
        self._unrepeatable += unrepeatable_causes(output.notes)
        decided = self._scorer.status is not None
        if not decided and (fault := self._scorer.fault or self.controller.fault):
            self._unrecorded_notes = output.notes
            raise fault
        screenshot = (picture or await self.controller.screenshot()) if self.plan.screenshots else ""
        host = self._host_step(output, refusal)
        projection = self.gate.step(host, screenshot)
        frame = self._store_frame(base64.b64decode(screenshot)) if screenshot else None
        self._record(
            StepRecord(
                step=self.steps,
                thinking_ticks=thinking_ticks,
                action=action,
                host=host,
                released=projection.released,
                frame=frame,
                screen_size=self.space.size if self.plan.display and not self.steps else None,
                notes=output.notes,
            )
        )
        if projection.faults:
            raise ConditionError(f"{projection.faults[0]}.")
        self.view.latest = projection.message
        if self.plan.pays_progress:
            self.view.progress_reward = self.gate.progress_reward(self._scorer.progress)
        body = self.view.latest.model_dump(mode="json")
        # Named from the message itself, so that provenance sees which picture was really sent.
        sent = self.view.latest.observation
        body["observation"]["screenshot"] = frame if sent.screenshot == screenshot else frame_name(sent.png)
        self._note("to_agent", "gate", body)
        self._delivered_at = running_time()
        if decided or self.steps >= self.plan.step_budget:
            await self.finish(self._scorer.status or "truncated")

    def _host_step(self, output: OracleOutput, refusal: HostError | None) -> HostStep:
        receipt = ActionReceipt(
            action_id=str(self.steps),
            accepted=refusal is None,
            end_tick=self._agent_tick,
            release_inputs_confirmed=self.controller.inputs.all_released,
            observed_effect=output.effect,
        )
        return HostStep(
            tick=self.controller.tick,
            state=self.state,
            receipt=receipt if self.steps else None,
            events=output.events,
            errors=[refusal, *output.errors] if refusal else output.errors,
        )

    def _store_frame(self, png: bytes) -> str:
        name = frame_name(png)
        for recorder in self._recorders:
            recorder.add_frame(name, png)
        return name

    def _record(self, record: TraceRecord) -> None:
        self._auditor.add(record)
        self._result = None
        for recorder in self._recorders:
            recorder.add(record)

    async def _check_isolation(self, status: Status) -> CheckResult:
        doubts = [_UNEXAMINED]
        if self._has_tab:
            try:
                found = await self._examine_window(may_replay=status != "env_error")
                self.exposed = sorted({*self._opening.exposed, *found})
            except EnvError as error:
                self.closing_fault = error
                doubts += [as_doubt(error)] if self._twins and status != "env_error" else []
        leaks = [
            f"The page's window exposes {name}." for name in (self.exposed or self._opening.exposed)[:20]
        ]
        return check_result("isolation", leaks, doubts if self.exposed is None else [])

    async def _examine_window(self, may_replay: bool) -> list[str]:
        """What the page's own window has gained. If the page has gone, a replay's stands in for it."""
        examine: Callable[[], Awaitable[list[str]]] = self.controller.tab.exposed_globals
        if self._twins and may_replay and self.has_begun and not self._unrepeatable:
            for _ in range(JUDGING_TRIES - 1):
                try:
                    return await examine()
                except EnvError as error:
                    if not may_pass(error):
                        raise
                examine = partial(self._twins.exposed_in_replay, self.space)
        return await examine()
