"""Plays an episode's recorded actions again, and finds the first step that came out differently."""

from functools import partial
from typing import Literal

from gameeval._util.images import changed_area, open_png
from gameeval._util.json_diff import first_difference
from gameeval.browser.chromium import Chromium
from gameeval.browser.fonts import font_changes, fonts_hash, installed_fonts
from gameeval.engine.live import as_played
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Rollout, in_turn, recorded_turns
from gameeval.engine.seeds import SEED_FORMAT, episode_seeds
from gameeval.store.damage import find_damage
from gameeval.store.folder import RunFolder, StoredEpisode
from gameeval.store.traces import frame_path
from gameeval_games.catalogue import Game
from gameeval_projections.errors import GameError
from gameeval_projections.host import Status
from gameeval_projections.models import Json, Record
from gameeval_projections.trace import EpisodeResult, StepRecord, Trace, unrepeatable_causes

_SCORED = {"status", "success", "progress", "score", "steps", "ticks"}


class Difference(Record):
    """Where a replay first differs.

    `path` says where in the state, the pixels or the result. Only `values` can hold hidden state.
    """

    step: int
    kind: Literal["seeds", "state", "pixels", "result"]
    path: str
    # As recorded, and as replayed.
    values: list[Json] = []

    def __str__(self) -> str:
        verb = "differ" if self.kind in ("seeds", "pixels") else "differs"
        return f"step {self.step}: the {self.kind} {verb} ({self.path})"


class Replay(Record):
    """The verdict on one episode. `steps` and `frames` count what was compared and found the same.

    `unrepeatable` says why it may not repeat at all. `fonts` says whether they may explain a difference.
    `damage` names a file that is not as it was stored.
    """

    agent: str
    game: str
    task: str
    episode: int
    verdict: Literal["identical", "different", "inconclusive"]
    steps: int = 0
    frames: int = 0
    difference: Difference | None = None
    error: str | None = None
    unrepeatable: list[str] = []
    fonts: str | None = None
    damage: str | None = None


async def replay_episode(
    chromium: Chromium, run: RunFolder, stored: StoredEpisode, game: Game, draw: bool = False
) -> tuple[Replay, Trace]:
    """The verdict, and the new trace. With `draw`, that has screenshots even if the recorded one has none."""
    rollout, result, damage = Rollout(), stored.result, find_damage(stored)
    undecided = Replay(
        agent=stored.agent,
        game=result.game,
        task=result.task,
        episode=result.episode,
        verdict="inconclusive",
        damage=damage and damage.text,
    )
    if damage and not damage.is_edit:
        return undecided.model_copy(update={"error": "The episode was not replayed."}), rollout.trace
    recorded = stored.trace()
    assert recorded.header and recorded.result
    game = as_played(game, result.mode)
    plan = EpisodePlan(
        game,
        game.task(result.task),
        recorded.header.seeds,
        max_steps=recorded.header.max_steps,
        screenshots=draw or any(step.frame for step in recorded.steps),
        display=recorded.header.display,
        may_read_canvas=recorded.header.may_read_canvas,
    )
    difference, error = _seeds_difference(run, result, plan), None
    if not recorded.steps:
        error = "The episode ended before its first step."
    elif difference is None:
        turns = in_turn(recorded_turns(recorded, game.action_space(plan.task)))
        # An agent can end an episode early, but never with a win.
        stopped: Status = "agent_error" if recorded.result.status == "agent_error" else "truncated"
        differs = partial(_step_difference, stored, recorded)
        await rollout.play(chromium, plan, turns, until=differs, stopped=stopped)
        difference = differs(rollout)
        if not difference and rollout.error and not isinstance(rollout.error, GameError):
            error = str(rollout.error)
        elif not difference:
            difference = _ending_difference(stored, recorded, rollout)
    compared = difference.step if difference and difference.kind != "result" else len(rollout.steps)
    same = recorded.steps[:compared]
    unrepeatable = result.unrepeatable or unrepeatable_causes(rollout.notes)
    # Only what the replay itself has met by then excuses a difference, since a trace can be edited.
    if difference and difference.kind != "seeds" and unrepeatable_causes(rollout.notes):
        error = "The game cannot be relied on to repeat, so this difference shows nothing."
    replay = Replay(
        agent=stored.agent,
        game=result.game,
        task=result.task,
        episode=result.episode,
        verdict="inconclusive" if error else "different" if difference else "identical",
        steps=len(same),
        frames=sum(step.frame is not None for step in same),
        difference=difference,
        error=error,
        unrepeatable=unrepeatable,
        fonts=_describe_fonts(run, stored, difference) if difference else None,
        damage=undecided.damage,
    )
    return replay, rollout.trace


def _describe_fonts(run: RunFolder, stored: StoredEpisode, difference: Difference) -> str | None:
    """A sentence on the fonts, if they may be the cause. They reach the state through the size of text."""
    recorded, played_with, now = run.manifest.fonts, stored.record.fonts, installed_fonts()
    if played_with is None and difference.kind == "pixels":
        return "The run did not record its fonts. If this machine has others, that may be why."
    if played_with in (None, fonts_hash(now)) or difference.kind not in ("pixels", "state"):
        return None
    if recorded is not None and fonts_hash(recorded) == played_with:
        changes = font_changes(recorded, now)
    else:
        changes = f"they were set {played_with} and are set {fonts_hash(now)}"
    return f"The fonts differ from the run's, which may be why: {changes}."


def _seeds_difference(run: RunFolder, result: EpisodeResult, plan: EpisodePlan) -> Difference | None:
    seed = run.manifest.seed
    if seed is None or run.manifest.seed_format != SEED_FORMAT:
        return None
    if plan.seeds == episode_seeds(seed, result.game, result.task, result.episode):
        return None
    return Difference(step=0, kind="seeds", path="they do not come from the run's seed")


def _step_difference(stored: StoredEpisode, recorded: Trace, rollout: Rollout) -> Difference | None:
    """How the rollout's latest step differs from the recorded one."""
    if not rollout.steps:
        return None
    before, now = recorded.steps[len(rollout.steps) - 1], rollout.steps[-1]
    if found := first_difference(_known_to_host(before), _known_to_host(now)):
        return Difference(step=now.step, kind="state", path=found[0], values=list(found[1:]))
    if before.frame is None or now.frame is None:
        return None
    if (file := frame_path(stored.folder, before.frame)).is_file():
        place = _changed_pixels(file.read_bytes(), rollout.png(now.step))
    else:
        # The name is a hash, so frames may be deleted to save space.
        place = None if before.frame == now.frame else "the recorded screenshot is missing"
    return Difference(step=now.step, kind="pixels", path=place) if place else None


def _ending_difference(stored: StoredEpisode, recorded: Trace, rollout: Rollout) -> Difference | None:
    """How a rollout whose steps were all the same has ended otherwise."""
    result, played = rollout.trace.result, len(rollout.steps)
    assert result and recorded.result
    # A rule that fails ends the episode after its step has been recorded.
    if played < len(recorded.steps) and rollout.error and result.steps == played:
        return Difference(step=played, kind="state", path=f"the game now fails: {rollout.error}")
    if played < len(recorded.steps):
        return Difference(step=played, kind="result", path="the episode has ended already")
    for claimed in (recorded.result, stored.result) if recorded.result.status != "env_error" else ():
        if found := first_difference(claimed.model_dump(include=_SCORED), result.model_dump(include=_SCORED)):
            return Difference(step=result.steps, kind="result", path=found[0], values=list(found[1:]))
    return None


def _known_to_host(step: StepRecord) -> Json:
    """What is compared of a step. A refused answer is not played again, so its reason is left out."""
    host = step.host.model_dump(mode="json")
    errors = [error for error in host["errors"] if error["code"] == "game_error"]
    return {key: host[key] for key in ("state", "tick", "receipt", "events")} | {"errors": errors}


def _changed_pixels(recorded: bytes, replayed: bytes) -> str | None:
    """Where two screenshots differ, if they do. Two ways of taking one may pack its pixels differently."""
    if recorded == replayed:
        return None
    before, now = open_png(recorded), open_png(replayed)
    if before.size != now.size:
        return f"the size was {before.width}x{before.height} and is {now.width}x{now.height}"
    box = changed_area(before, now)
    return box and f"between {box.left},{box.top} and {box.left + box.width},{box.top + box.height}"
