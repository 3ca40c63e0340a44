"""The one episode loop. Every way of attaching an agent is a shell over this."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from gameeval.answers import as_given
from gameeval.browser.chromium import Chromium
from gameeval.browser.controller import Controller
from gameeval.browser.reading import Reading
from gameeval.browser.tab import Venue
from gameeval.scoring import Scorer
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import ACTION_TYPES, ActionSpace, Input, InvalidAction
from gameeval_projections.audit.examiner import Examiner, Vetting
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.errors import EnvError, GameError
from gameeval_projections.gate import Gate
from gameeval_projections.host import ActionReceipt, HostError, HostStep, Status
from gameeval_projections.limits import MAX_SETTLE_TICKS
from gameeval_projections.messages import AgentStart, AgentStep
from gameeval_projections.models import Json
from gameeval_projections.trace import (
    EpisodeHeader,
    EpisodeResult,
    Note,
    Recorder,
    Seeds,
    StepRecord,
    StreamRecord,
    TraceRecord,
    Usage,
    Verdict,
)


@dataclass(frozen=True)
class EpisodePlan:
    """All that decides an episode, but for the agent."""

    game: Game
    task: Task
    seeds: Seeds
    episode: int = 0
    max_steps: int | None = None
    mode: Literal["paused", "real-time"] = "paused"
    reads_state: bool = False
    vetting: Vetting | None = None
    twin: bool = False
    # Off for agents that never look, where no picture is wanted either.
    screenshots: bool = True

    @property
    def step_budget(self) -> int:
        return self.max_steps or self.task.max_steps

    @property
    def header(self) -> EpisodeHeader:
        return EpisodeHeader(
            game=self.game.name,
            version=self.game.manifest.version,
            task=self.task.id,
            episode=self.episode,
            seeds=self.seeds,
            policy=self.game.policy,
            max_steps=self.step_budget,
            reads_state=self.reads_state,
        )


class Episode:
    """`start` and `latest` are for the agent. All else is the host's.

    An `EnvError` from `open` or `step` has already ended the episode, with its `result`.
    """

    controller: Controller
    space: ActionSpace
    start: AgentStart
    latest: AgentStep

    def __init__(self, chromium: Chromium, plan: EpisodePlan, recorders: Sequence[Recorder] = ()) -> None:
        self.plan = plan
        self.gate = Gate(plan.game.policy)
        self.steps = 0
        self.result: EpisodeResult | None = None
        # What the agent has spent so far, for the result.
        self.usage: Callable[[], Usage | None] = lambda: None
        # Those of a step that failed, for which an exception in the game is the likeliest reason.
        self.unrecorded_notes: list[Note] = []
        self._chromium = chromium
        self._recorders = recorders
        self._scorer = Scorer(plan.task)
        self._examiner = Examiner(plan.vetting)
        self._has_tab = False
        self._invalid_actions = 0
        # Leaves out the ticks run for `settled`: how long a game took to settle comes from its state.
        self._agent_tick = 0
        self._exposed: list[str] = []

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
    def state(self) -> Json:
        """The hidden state now."""
        return self.controller.state

    async def open(self) -> None:
        plan, game, task = self.plan, self.plan.game, self.plan.task
        self._record(plan.header)
        try:
            tab = await self._chromium.take(Venue.of(game))
            self.controller = Controller(tab, game, task, plan.seeds, self._scorer.see)
            self._has_tab = True
            await self.controller.open(plan.twin)
            reading = await self.controller.read()
            self._exposed = await tab.exposed_globals()
            self.space = ActionSpace(
                size=self.controller.size,
                step_ticks=task.step_ticks,
                controls=game.manifest.controls,
                allow_actions=tuple(task.allow_actions or ACTION_TYPES),
                allow_keys=None if task.allow_keys is None else tuple(task.allow_keys),
            )
            self.start = self.gate.start(game.manifest.instructions, await self.controller.goal(), self.space)
            self.note("to_agent", "gate", self.start.model_dump(mode="json"))
            await self._deliver(reading)
        except EnvError as error:
            await self.finish("env_error", error)
            raise

    async def step(self, answer: object, thinking_ticks: int = 0) -> AgentStep:
        """Play what the agent answered, after `thinking_ticks` with no new input. A bad one costs a step."""
        if self.result is not None:
            raise RuntimeError("The episode is over.")
        self.steps += 1
        self.note("from_agent", "action", as_given(answer))
        action: Input | None = None
        refusal: HostError | None = None
        try:
            action = self.space.resolve(answer)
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
        return self.latest

    def note(self, direction: Literal["to_agent", "from_agent"], source: str, body: Json) -> None:
        """Record something that crosses the boundary. An adapter must note all that it adds."""
        self._record(StreamRecord(step=self.steps, direction=direction, source=source, body=body))

    async def finish(
        self, status: Status = "truncated", error: str | Exception | None = None
    ) -> EpisodeResult:
        """End the episode now, if it has not ended."""
        if self.result is None:
            boundary, reasons = await self._check_isolation()
            result = EpisodeResult(
                game=self.plan.game.name,
                task=self.plan.task.id,
                episode=self.plan.episode,
                status=status,
                success=status == "success",
                progress=self._scorer.progress,
                score=self._scorer.score,
                steps=self.steps,
                ticks=self._scorer.tick,
                boundary=boundary,
                checks=[] if boundary == "inconclusive" else ["isolation"],
                invalid_actions=self._invalid_actions,
                mode=self.plan.mode,
                usage=self.usage(),
                error=None if error is None else self._explain(error),
                cause=error.cause if isinstance(error, EnvError) else None,
                reasons=reasons,
                final_state=self._scorer.state,
            )
            self.result = self._examiner.conclude(result)
            for recorder in self._recorders:
                recorder.add(self.result)
        return self.result

    async def close(self) -> None:
        """Give the tab back. This records nothing."""
        if self._has_tab:
            self._has_tab = False
            tab = self.controller.tab
            tab.reusable &= self.controller.is_at_rest and not self._exposed
            await self._chromium.give_back(tab)

    def _explain(self, error: str | Exception) -> str:
        thrown = isinstance(error, GameError) and self._has_tab and self.controller.log.first_exception
        return f"{error} Before that, the game threw: {thrown}" if thrown else str(error)

    async def _settle(self) -> None:
        if not (condition := self.plan.task.settled):
            return
        controller = self.controller
        for _ in range(MAX_SETTLE_TICKS):
            try:
                if (
                    self._scorer.is_over
                    or controller.fault
                    or expression(condition).holds(self.state, controller.tick)
                ):
                    return
            except ConditionError as error:
                raise ConditionError(f"The settled condition {error}.") from None
            await controller.advance(1)

    async def _deliver(
        self,
        reading: Reading,
        action: Input | None = None,
        refusal: HostError | None = None,
        thinking_ticks: int = 0,
    ) -> None:
        decided = self._scorer.status is not None
        if not decided and (fault := self._scorer.fault or self.controller.fault):
            self.unrecorded_notes = reading.notes
            raise fault
        screenshot = await self.controller.screenshot() if self.plan.screenshots else ""
        host = self._host_step(reading, refusal)
        projection = self.gate.step(host, screenshot)
        frame = self.store_frame(screenshot) if screenshot else None
        self._record(
            StepRecord(
                step=self.steps,
                thinking_ticks=thinking_ticks,
                action=action,
                host=host,
                released=projection.released,
                frame=frame,
                notes=reading.notes,
            )
        )
        if projection.faults:
            raise ConditionError(f"{projection.faults[0]}.")
        self.latest = projection.message
        body = self.latest.model_dump(mode="json")
        body["observation"]["screenshot"] = frame
        self.note("to_agent", "gate", body)
        if decided or self.steps >= self.plan.step_budget:
            await self.finish(self._scorer.status or "truncated")

    def _host_step(self, reading: Reading, refusal: HostError | None) -> HostStep:
        receipt = ActionReceipt(
            action_id=str(self.steps),
            accepted=refusal is None,
            end_tick=self._agent_tick,
            release_inputs_confirmed=self.controller.inputs.all_released,
            observed_effect=reading.effect,
        )
        return HostStep(
            tick=self.controller.tick,
            state=self.state,
            receipt=receipt if self.steps else None,
            events=reading.events,
            errors=[refusal, *reading.errors] if refusal else reading.errors,
        )

    def store_frame(self, screenshot: str) -> str:
        png = base64.b64decode(screenshot)
        name = hashlib.sha256(png).hexdigest()[:24]
        for recorder in self._recorders:
            recorder.add_frame(name, png)
        return name

    def _record(self, record: TraceRecord) -> None:
        self._examiner.add(record)
        for recorder in self._recorders:
            recorder.add(record)

    async def _check_isolation(self) -> tuple[Verdict, list[str]]:
        checked = False
        if self._has_tab:
            try:
                self._exposed = sorted({*self._exposed, *await self.controller.tab.exposed_globals()})
                checked = True
            except EnvError:
                pass
        if self._exposed:
            return "leak", [f"The page's window exposes {name}." for name in self._exposed[:20]]
        return ("clean", []) if checked else ("inconclusive", ["The page's window could not be examined."])
