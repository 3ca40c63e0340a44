"""Plays an episode's recorded actions again, and finds the first step that came out differently."""

import io
from typing import Literal

from PIL import Image, ImageChops

from gameeval.browser.chromium import Chromium
from gameeval.episode import Episode, EpisodePlan
from gameeval.runs.folder import RunFolder, StoredEpisode
from gameeval.seeds import SEED_FORMAT, episode_seeds
from gameeval.trace_files import frame_path
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.actions import ACTION_TYPES, Input
from gameeval_projections.errors import EnvError, GameError, InputError
from gameeval_projections.models import Json, Record
from gameeval_projections.trace import EpisodeResult, StepRecord, Trace

_SCORED = {"status", "success", "progress", "score", "steps", "ticks"}


class Difference(Record):
    """`path` says where in the state, the pixels or the result. Only `values` can hold hidden state."""

    step: int
    kind: Literal["seeds", "state", "pixels", "result"]
    path: str
    # As recorded, and as replayed.
    values: list[Json] = []

    def __str__(self) -> str:
        verb = "differ" if self.kind in ("seeds", "pixels") else "differs"
        return f"step {self.step}: the {self.kind} {verb} ({self.path})"


class Replay(Record):
    """`steps` and `frames` count what was compared and found the same."""

    agent: str
    game: str
    task: str
    episode: int
    verdict: Literal["identical", "different", "inconclusive"]
    steps: int = 0
    frames: int = 0
    difference: Difference | None = None
    error: str | None = None


async def replay_episode(
    chromium: Chromium, run: RunFolder, stored: StoredEpisode, game: Game, draw: bool = False
) -> tuple[Replay, Trace]:
    """The verdict, and the new trace. With `draw`, that has screenshots even if the recorded one has none."""
    recorded, fresh, result = stored.trace(), Trace(), stored.result
    if recorded.header is None or recorded.result is None:
        raise InputError(f"The trace in {stored.folder} is damaged: its start or its end is missing.")
    plan = EpisodePlan(
        game,
        game.task(result.task),
        recorded.header.seeds,
        max_steps=recorded.header.max_steps,
        screenshots=draw or any(step.frame for step in recorded.steps),
    )
    difference, error = _seeds_difference(run, result, plan), None
    if not recorded.steps:
        error = "The episode ended before its first step."
    elif difference is None:
        try:
            difference = await _play(Episode(chromium, plan, [fresh]), stored, recorded, fresh)
        except EnvError as failure:
            error = str(failure)
    same = recorded.steps[
        : difference.step if difference and difference.kind != "result" else len(fresh.steps)
    ]
    replay = Replay(
        agent=stored.agent,
        game=result.game,
        task=result.task,
        episode=result.episode,
        verdict="different" if difference else "inconclusive" if error else "identical",
        steps=len(same),
        frames=sum(step.frame is not None for step in same),
        difference=difference,
        error=error,
    )
    return replay, fresh


def _seeds_difference(run: RunFolder, result: EpisodeResult, plan: EpisodePlan) -> Difference | None:
    seed = run.manifest.seed
    if seed is None or run.manifest.seed_format != SEED_FORMAT:
        return None
    if plan.seeds == episode_seeds(seed, result.game, result.task, result.episode):
        return None
    return Difference(step=0, kind="seeds", path="they do not come from the run's seed")


async def _play(episode: Episode, stored: StoredEpisode, recorded: Trace, fresh: Trace) -> Difference | None:
    assert recorded.result
    try:
        for number, step in enumerate(recorded.steps):
            if episode.result:
                return Difference(step=number, kind="result", path="the episode has ended already")
            answer = answer_for(episode.plan.game, episode.plan.task, step.action)
            try:
                await (episode.step(answer, step.thinking_ticks) if number else episode.open())
            except GameError as error:
                # A rule that fails ends the episode after its step has been recorded.
                if len(fresh.steps) <= number:
                    return Difference(step=number, kind="state", path=f"the game now fails: {error}")
            if difference := _step_difference(stored, step, fresh):
                return difference
        if recorded.result.status == "env_error":
            return None
        # An agent can end an episode early, but never with a win.
        result = await episode.finish(
            "agent_error" if recorded.result.status == "agent_error" else "truncated"
        )
    finally:
        await episode.close()
    for claimed in recorded.result, stored.result:
        if found := first_difference(claimed.model_dump(include=_SCORED), result.model_dump(include=_SCORED)):
            return Difference(step=result.steps, kind="result", path=found[0], values=list(found[1:]))
    return None


def answer_for(game: Game, task: Task, action: Input | None) -> object:
    """An answer that sends a recorded input again. None was a refused answer, and is refused again.

    A control is recorded as its input, which the task may forbid an agent to send by itself.
    """
    if action and "control" in (task.allow_actions or ACTION_TYPES):
        for name, control in game.manifest.controls.items():
            if control.model_dump(exclude={"ticks"}) == action.model_dump(exclude={"ticks"}):
                return {"type": "control", "name": name, "ticks": action.ticks}
    return action


def _step_difference(stored: StoredEpisode, recorded: StepRecord, fresh: Trace) -> Difference | None:
    step = fresh.steps[-1]
    if found := first_difference(_known_to_host(recorded), _known_to_host(step)):
        return Difference(step=step.step, kind="state", path=found[0], values=list(found[1:]))
    if recorded.frame is None or step.frame is None:
        return None
    file, png = frame_path(stored.folder, recorded.frame), fresh.frames[step.frame]
    if file.is_file():
        place = _changed_pixels(file.read_bytes(), png)
    else:
        # The name is a hash, so frames may be deleted to save space.
        place = None if recorded.frame == step.frame else "the recorded screenshot is missing"
    return Difference(step=step.step, kind="pixels", path=place) if place else None


def _known_to_host(step: StepRecord) -> Json:
    """Without the reason for a refusal, since the refused answer is not played again."""
    host = step.host.model_dump(mode="json")
    errors = [error for error in host["errors"] if error["code"] == "game_error"]
    return {key: host[key] for key in ("state", "tick", "receipt", "events")} | {"errors": errors}


def first_difference(before: Json, now: Json, path: str = "") -> tuple[str, Json, Json] | None:
    if isinstance(before, dict) and isinstance(now, dict):
        if lone := before.keys() ^ now.keys():
            return f"{path}.{min(lone)}".removeprefix("."), before.get(min(lone)), now.get(min(lone))
        parts = [(before[key], now[key], f"{path}.{key}") for key in before]
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        parts = [(*pair, f"{path}[{index}]") for index, pair in enumerate(zip(before, now, strict=True))]
    else:
        is_same = before == now and isinstance(before, bool) == isinstance(now, bool)
        return None if is_same else (path.removeprefix("."), before, now)
    return next(filter(None, (first_difference(*part) for part in parts)), None)


def _changed_pixels(recorded: bytes, replayed: bytes) -> str | None:
    """Two ways of taking a screenshot may pack the same pixels differently."""
    if recorded == replayed:
        return None
    try:
        before, now = (Image.open(io.BytesIO(png)).convert("RGB") for png in (recorded, replayed))
    except (OSError, SyntaxError):
        return "the recorded screenshot is damaged"
    if before.size != now.size:
        return f"the size was {before.width}x{before.height} and is {now.width}x{now.height}"
    box = ImageChops.difference(before, now).getbbox()
    return box and "between {},{} and {},{}".format(*box)
