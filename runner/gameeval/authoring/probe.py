"""Plays given actions and keeps all that the host saw, for the author of a manifest."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from gameeval._util.errors import os_errors_as
from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Rollout, in_turn
from gameeval_projections.actions import Action, Input
from gameeval_projections.errors import InputError
from gameeval_projections.host import GameEvent, HostError, Status
from gameeval_projections.models import Json, Record
from gameeval_projections.trace import Note


class Value(Record):
    """What one expression of the author's gave."""

    expression: str
    value: Json = None
    error: str | None = None


class ProbeStep(Record):
    """One step of a probe.

    `action` is None at the start, and where it was refused. `message` is what an agent would have got.
    """

    step: int
    tick: int
    action: Input | None
    state: Json
    effect: Json
    events: list[GameEvent]
    errors: list[HostError]
    values: list[Value]
    message: Json
    screenshot: str


class ProbeReport(Record):
    """The result of `gameeval probe`. `status` is "playing" if the actions ran out first."""

    format: int = 1
    game: str
    task: str
    goal: str
    status: Status | Literal["playing"]
    score: float
    progress: float
    error: str | None
    steps: list[ProbeStep]
    unplayed: int
    notes: list[Note]
    missing_files: list[str]


async def probe(
    chromium: Chromium, plan: EpisodePlan, actions: Sequence[Action], expressions: Sequence[str], folder: Path
) -> ProbeReport:
    """Play the actions, and save each step's screenshot in `folder`, in place of an earlier probe's."""
    await chromium.version()  # A browser that cannot start is no fault of the game's.
    with os_errors_as(InputError, f"Cannot make the folder {folder} for screenshots"):
        folder.mkdir(parents=True, exist_ok=True)
    values: dict[int, list[Value]] = {}
    has_ended = False

    async def watch(episode: Episode) -> None:
        nonlocal has_ended
        has_ended = episode.result is not None
        values[episode.steps] = [await _evaluate(episode, source) for source in expressions]

    played = await Rollout().play(chromium, plan, in_turn(actions), watch)
    result = played.trace.result
    assert result, "a rollout is always finished"
    return ProbeReport(
        game=plan.game.name,
        task=plan.task.id,
        goal=played.start.goal if played.steps and played.start else "",
        status=result.status if has_ended or played.error else "playing",
        score=result.score,
        progress=result.progress,
        error=played.error and str(played.error),
        steps=_save_steps(played, values, folder),
        unplayed=len(actions) - result.steps,
        notes=played.notes,
        missing_files=played.missing_files,
    )


async def _evaluate(episode: Episode, source: str) -> Value:
    try:
        text = await episode.world.call("readJson", "It", source)
    except ScriptError as error:
        return Value(expression=source, error=str(error).removeprefix("It failed: "))
    return Value(expression=source, value=json.loads(text))


def _save_steps(played: Rollout, values: dict[int, list[Value]], folder: Path) -> list[ProbeStep]:
    for earlier in folder.iterdir():
        if played.steps and re.fullmatch(r"step-\d{3,}\.png", earlier.name):
            earlier.unlink()
    messages = {line.step: line.body for line in played.trace.stream if line.source == "gate"}
    steps = []
    for record in played.steps:
        file, host = folder / f"step-{record.step:03}.png", record.host
        file.write_bytes(played.png(record.step))
        steps.append(
            ProbeStep(
                step=record.step,
                tick=host.tick,
                action=record.action,
                state=host.state,
                effect=host.receipt and host.receipt.observed_effect,
                events=host.events,
                errors=host.errors,
                values=values.get(record.step, []),
                message=messages.get(record.step),
                screenshot=str(file),
            )
        )
    return steps
