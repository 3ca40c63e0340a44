"""The task `gameeval/play` for Inspect: its models play, and gameeval's result and verdict are the score."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio
import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolInfo, ToolParams
from inspect_ai.util import LimitExceededError

from gameeval._util.concurrency import Result, uncancelled
from gameeval._util.errors import check_count
from gameeval._util.text import storable
from gameeval.agents.act_tool import act_tool, play_call
from gameeval.agents.tool_schema import as_text, without_screenshot
from gameeval.engine.seeds import new_run_seed
from gameeval.engine.view import Unplayable
from gameeval.runs.plan import RunPlan, plan_run
from gameeval.session.background import BackgroundSession
from gameeval.session.core import SessionCore
from gameeval.session.recording import announce, write_exports
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult

_PROMPT = "You are playing a game. Call the tool act once in each reply, until a result has an outcome."
_NO_CALL = "Each reply must call the tool act exactly once."
_RESULT = "gameeval.result"
_SCORED = {"status", "steps", "ticks", "invalid_actions", "boundary", "reach", "checks", "separation"}


@inspect_ai.task
def play(
    game: str,
    task: str | list[str] | None = None,
    episodes: int | None = None,
    seed: str | int | None = None,
    max_steps: int | None = None,
    frames: int = 3,
    out: str | None = None,
) -> inspect_ai.Task:
    """A sample for each episode that `gameeval run` would play.

    Args:
        game: A bundled game or suite, or the path of either.
        task: The id of a task, or several. By default, all.
        episodes: How many of each task.
        seed: Decides the levels. Without it they are random, but the same for each model of one command.
        max_steps: Replaces each task's budget of steps.
        frames: The number of screenshots in each request, the newest included.
        out: A run folder, to which each episode is added under the model's name.
    """
    check_count("frames", frames)
    tasks = [task] if isinstance(task, str) else task or []
    plan = plan_run(game, ["noop"], tasks=tasks, episodes=episodes, seed=seed, max_steps=max_steps)
    samples = [
        Sample(
            _PROMPT, id=f"{batch.game}/{batch.task}/{number}", metadata={"batch": place, "episode": number}
        )
        for place, batch in enumerate(plan.batches)
        for number in range(batch.episodes)
    ]
    levels = _Levels(plan, plan.seed or _RANDOM_SEED, Path(out).expanduser().absolute() if out else None)
    return inspect_ai.Task(samples, solver=_play_episode(levels, frames), scorer=result())


# Inspect may make the task anew for each model.
_RANDOM_SEED = new_run_seed()


class _Levels:
    """Begins each sample's episode. A task's policy is audited once for all of them."""

    def __init__(self, plan: RunPlan, seed: str, out: Path | None) -> None:
        self._plan, self._seed, self.out = plan, seed, out
        self._vettings: dict[int, Vetting | None] = {}
        self._auditing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def __repr__(self) -> str:
        # Inspect logs a solver's arguments.
        return self._plan.name

    def session(self, place: int, agent: str) -> BackgroundSession:
        plan, batch = self._plan, self._plan.batches[place]
        if self.out:
            announce(
                self.out, plan.name, plan.mode, plan.inputs.games, [batch.model_copy(update={"agent": agent})]
            )
        core = SessionCore(
            plan.inputs.games[batch.game],
            batch.task,
            agent=agent,
            seed=self._seed,
            max_steps=batch.max_steps,
            real_time=plan.mode == "real-time",
            out=self.out,
        )
        return BackgroundSession(core)

    async def begin(self, core: SessionCore, place: int, number: int) -> None:
        async with self._auditing[place]:
            core.vetting = self._vettings.get(place)
            await core.audit()
            self._vettings[place] = core.vetting
        await core.begin(number=number)


@solver(name="play_episode")
def _play_episode(levels: _Levels, frames: int) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        place, number = state.metadata["batch"], state.metadata["episode"]
        session = await asyncio.to_thread(levels.session, place, str(state.model))

        async def turn(work: Callable[[SessionCore], Awaitable[Result]]) -> Result:
            return await uncancelled(session.submit(work))

        try:
            await turn(lambda core: levels.begin(core, place, number))
            await _converse(state, session.core, turn, frames)
        except LimitExceededError:
            raise
        except Exception as error:
            fault = EnvError(storable(f"Inspect could not go on: {error!r}"))
            await turn(lambda core: core.abort(fault))
            raise
        finally:
            # Inspect's own limits cancel a solver, and then score its sample.
            with anyio.CancelScope(shield=True):
                await asyncio.wrap_future(session.close())
                if levels.out:
                    await asyncio.to_thread(write_exports, levels.out)
            if ended := session.core.result:
                state.store.set(_RESULT, ended.model_dump(mode="json", exclude={"final_state", "own_twins"}))
        return state

    return solve


async def _converse(
    state: TaskState, core: SessionCore, turn: Callable[..., Awaitable[Json]], frames: int
) -> None:
    view, act = core.view, act_tool([core.view.start])
    tool = ToolInfo(name=act.name, description=act.description, parameters=ToolParams(**act.schema))
    opening = {"start": view.start.model_dump(mode="json")} | without_screenshot(view.latest)
    state.messages[:] = [ChatMessageSystem(content=_PROMPT), ChatMessageUser(content=_shown(core, opening))]
    while not view.outcome:
        request = _with_latest_images(state.messages, frames)
        sent = [message.model_dump(include={"role", "content", "tool_calls"}) for message in request]
        await turn(lambda core, sent=sent: core.note_sent({"messages": sent, "tools": [tool]}))
        state.output = output = await get_model().generate(request, [tool])
        state.messages.append(output.message)
        calls = output.message.tool_calls or []
        told = await turn(lambda core, output=output: _play_reply(core, output))
        state.messages += [
            ChatMessageTool(content=as_text(told), tool_call_id=call.id, function=call.function)
            for call in calls
        ]
        # Some providers take no image in a tool's result.
        state.messages.append(ChatMessageUser(content=_shown(core, None if calls else told)))


async def _play_reply(core: SessionCore, output: ModelOutput) -> Json:
    """Play a reply, and give what the model is told of it. One with no single action costs a step."""
    view, usage = core.view, output.usage or ModelUsage()
    reply = output.message.model_dump(include={"content", "tool_calls"})
    await core.note_received(
        reply, usage.total_tokens - usage.output_tokens, usage.output_tokens, usage.total_cost
    )
    match output.message.tool_calls:
        case [ToolCall(function="act", parse_error=None) as call]:
            told = await play_call(view, "inspect.call", call.arguments)
        case _:
            await view.step(Unplayable(output.completion, "the reply had no single call of act"))
            told = {"refused": _NO_CALL}
    ending = {"outcome": view.outcome.model_dump(mode="json")} if view.outcome else {}
    return view.send("inspect.result", told | without_screenshot(view.latest) | ending)


def _shown(core: SessionCore, message: Json) -> list[Content]:
    image = ContentImage(image=f"data:image/png;base64,{core.view.latest.observation.screenshot}")
    return [ContentText(text=as_text(message)), image] if message else [image]


def _with_latest_images(messages: list[ChatMessage], frames: int) -> list[ChatMessage]:
    older = {id(message) for message in [it for it in messages if it.role == "user"][:-frames]}
    return [
        message.model_copy(update={"content": message.text or "(An earlier screenshot.)"})
        if id(message) in older
        else message
        for message in messages
    ]


@scorer(metrics={"*": [mean(), stderr()]})
def result() -> Scorer:
    """`success`, `progress` and `score` from the hidden state, and `clean` for a boundary that is."""

    async def score(state: TaskState, target: Target) -> Score:
        if (stored := state.store.get(_RESULT)) is None:
            raise EnvError("No episode was played. The task gameeval/play needs its own solver.")
        ended = EpisodeResult.model_validate(stored)
        if ended.status == "env_error":
            raise EnvError(f"The episode has no score. {ended.error}")
        values = {"success": ended.success, "progress": ended.progress, "score": ended.score}
        return Score(
            value={name: float(it) for name, it in (values | {"clean": ended.boundary == "clean"}).items()},
            explanation=" ".join([f"{ended.status}, boundary {ended.boundary}.", *ended.reasons]),
            metadata=ended.model_dump(mode="json", include=_SCORED),
        )

    return score
