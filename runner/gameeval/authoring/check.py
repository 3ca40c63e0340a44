"""Judges whether a game is fit to benchmark on. A check that could not run is inconclusive."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count as numbers

from gameeval._util.images import Box, open_png
from gameeval._util.text import count
from gameeval.audit.policy import audit_policy
from gameeval.authoring.division import division_warnings
from gameeval.authoring.faithful.plain_browser import PlainBrowser
from gameeval.authoring.faithful.trial import FaithfulTrial
from gameeval.authoring.findings import (
    CHECK_NAMES,
    CheckName,
    CheckReport,
    CheckStatus,
    GameCheck,
    TaskReport,
    over_all_tasks,
    worst,
)
from gameeval.authoring.task_rollouts import TaskRollouts
from gameeval.authoring.wording import describe_difference, describe_missing_glyphs, describe_step
from gameeval.browser.chromium import Chromium
from gameeval.browser.page_log import Unsealable
from gameeval.engine.rollout import Rollout
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.pixels import is_blank
from gameeval_projections.errors import EnvError

DEFAULT_SEED = "check"
_OTHER_SEEDS = 3
_CANVAS_BORDER = 12
_FAITHFUL_STEPS = 12
_UNREPEATABLE = "The game differs between plays by itself"
_Result = tuple[CheckStatus, str]


async def check_game(
    chromium: Chromium,
    game: Game,
    tasks: Sequence[Task],
    seed: str = DEFAULT_SEED,
    on_progress: Callable[[Task, str], None] = lambda *_: None,
) -> CheckReport:
    """Run every check on each task. `on_progress` hears what is being done, in a few words.

    Raises `InputError` for a fault of the manifest's that only the browser can find.
    """
    reports, played, glyphs = [], [], []
    async with PlainBrowser() as plain:
        for task in tasks:
            on_progress(task, "loading the game")
            rollouts = TaskRollouts(chromium, game, task, seed, partial(on_progress, task))
            trial = FaithfulTrial(chromium, plain, rollouts.plan)
            results = (await _check_task(chromium, rollouts, trial)).items()
            checks = [GameCheck(name=name, status=status, message=why) for name, (status, why) in results]
            reports.append(TaskReport(task=task.id, checks=checks))
            played += rollouts.played
            glyphs += trial.missing_glyphs
    checks = [over_all_tasks(name, reports) for name in CHECK_NAMES]
    status = worst(checks)

    def noted(kind: str) -> list[str]:
        return _once(note.text for rollout in played for note in rollout.notes if note.kind == kind)

    glyphs = _once(glyphs)
    warnings = [f"The game cannot be relied on to repeat. {cause}." for cause in noted("unrepeatable")]
    warnings += [describe_missing_glyphs(glyphs)] if glyphs else []
    return CheckReport(
        game=game.name,
        verdict="pass" if status == "note" else status,
        checks=checks,
        tasks=reports,
        blocked_requests=noted("blocked"),
        missing_files=_once(path for rollout in played for path in rollout.missing_files),
        exceptions=noted("error"),
        unclocked=noted("unclocked"),
        unrepeatable=noted("unrepeatable"),
        missing_glyphs=glyphs,
        warnings=[*warnings, *division_warnings(game.manifest)],
    )


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _not_run(reason: str) -> dict[CheckName, _Result]:
    return dict.fromkeys(CHECK_NAMES, ("inconclusive", f"This could not be checked, because {reason}."))


async def _check_task(
    chromium: Chromium, rollouts: TaskRollouts, trial: FaithfulTrial
) -> dict[CheckName, _Result]:
    try:
        await chromium.version()
    except EnvError as error:
        return _not_run("there is no browser") | {"loads": ("inconclusive", f"No browser started. {error}")}
    try:
        return await _judge(chromium, rollouts, trial)
    except Unsealable as error:
        refusal = f"The game cannot be sealed, because {error.reason}."
        return _not_run("the game was refused") | {"isolated": ("fail", refusal)}


async def _judge(
    chromium: Chromium, rollouts: TaskRollouts, trial: FaithfulTrial
) -> dict[CheckName, _Result]:
    await rollouts.seek_reaction()
    if (loads := _loads(rollouts))[0] != "pass":
        results = _not_run("the game did not run")
        results["loads"] = loads
        if loads[0] == "fail" and not rollouts.played[0].steps:
            rollouts.on_progress("loading it in a plain browser")
            results["faithful"] = await trial.judge_loading() or results["faithful"]
        return results
    again = await rollouts.repeat()
    draws, reacts = await _draws(rollouts), await _reacts(rollouts, again)
    varies = await _varies(rollouts, again)
    faithful = await _faithful(rollouts, trial)
    return {
        # Again, for the rollouts that have been added.
        "loads": _loads(rollouts),
        "draws": draws,
        "reacts": reacts,
        "faithful": faithful,
        "isolated": _isolated(rollouts),
        "repeatable": _repeatable(rollouts, again, draws[0] == reacts[0] == "pass"),
        "varies": varies,
        "leak-free": await _leak_free(chromium, rollouts),
    }


def _loads(rollouts: TaskRollouts) -> _Result:
    for rollout in rollouts.played:
        header = rollout.trace.header
        which = "" if header and header.seeds == rollouts.plan.seeds else " with one seed"
        if rollout.error and rollout.error.cause == "browser":
            return "inconclusive", f"The game could not be played. {rollout.error}"
        if rollout.error and not rollout.steps:
            return "fail", f"The game did not load{which}. {rollout.error}"
        if rollout.error:
            return "fail", f"The game loaded, but step {len(rollout.steps)} failed{which}. {rollout.error}"
        if (result := rollout.trace.result) and not result.steps and result.status in ("success", "failure"):
            return "fail", (
                f"The game loaded, but the task's {result.status} condition held before the first action"
                f"{which}. Mend the condition, or start the game with ready, setup_js or setup."
            )
    return "pass", "The game loads, and its state and the task's conditions can be read at every tick."


async def _draws(rollouts: TaskRollouts) -> _Result:
    frames = {name: png for rollout in rollouts.played for name, png in rollout.trace.frames.items()}
    if len(frames) > 1:
        return "pass", f"The game draws: it showed {len(frames)} different screens."
    (png,) = frames.values()
    if is_blank(png):
        return "fail", "The game drew nothing: every screenshot is the same single colour."
    if (canvas := await rollouts.canvas()) and _is_blank_inside(png, canvas):
        return "fail", "The game drew nothing: its canvas is a single colour, and the screen never changed."
    return "pass", "The page is not blank, but it showed the same screen throughout."


def _is_blank_inside(png: bytes, canvas: Box) -> bool:
    picture = open_png(png)
    left, top = max(canvas.left + _CANVAS_BORDER, 0), max(canvas.top + _CANVAS_BORDER, 0)
    right = min(canvas.left + canvas.width - _CANVAS_BORDER, picture.width)
    bottom = min(canvas.top + canvas.height - _CANVAS_BORDER, picture.height)
    return left < right and top < bottom and picture.crop((left, top, right, bottom)).getcolors(1) is not None


async def _reacts(rollouts: TaskRollouts, again: Rollout) -> _Result:
    acted, reaction = rollouts.acted, rollouts.reaction
    aside = f" The solver was of no use. {rollouts.solver_fault}" if rollouts.solver_fault else ""
    if not reaction:
        return "fail", (
            f"The game did not react: after {count(rollouts.actions_tried, 'action')}, its state and screen "
            "were as with no input. If it needs starting, use setup; if it needs particular input, name "
            f"that under [controls]; if it misses short clicks, raise click_ticks.{aside}"
        )
    # A difference shows a reaction only as far as the game repeats.
    changes = {
        "state": (reaction.in_state, acted.state_differs(again)),
        "screen": (reaction.on_screen, acted.screen_differs(again)),
    }
    shown = [
        f"its {what} differed {describe_step(acted, step)}"
        for what, (step, unrepeated) in changes.items()
        if step and all(later > step for later in unrepeated)
    ]
    if not shown and rollouts.unrepeatable and (field := await rollouts.steady_reaction(again)):
        shown = [f"{field} differed, which waiting never changes"]
    if not shown:
        return "inconclusive", f"{_UNREPEATABLE}, so a reaction cannot be told apart."
    if reaction.in_state == reaction.on_screen and len(shown) == 2:
        shown = [shown[0].replace("state", "state and screen", 1)]
    return "pass", f"The game reacts: against a play with no input, {', and '.join(shown)}.{aside}"


async def _faithful(rollouts: TaskRollouts, trial: FaithfulTrial) -> _Result:
    rollouts.on_progress("comparing with a plain browser")
    # With no reaction, the first round has the likeliest input, which sealing may have kept from the game.
    played = rollouts.acted if rollouts.reaction else rollouts.played[0]
    return await trial.judge(played, max(rollouts.reaction.last_step, _FAITHFUL_STEPS))


def _isolated(rollouts: TaskRollouts) -> _Result:
    if exposed := _once(name for rollout in rollouts.played for name in rollout.exposed or []):
        return "fail", f"The game is not isolated: the page's own window gained {', '.join(exposed[:20])}."
    if any(rollout.exposed is None for rollout in rollouts.played):
        return "inconclusive", "The page's own window could not be examined after every play."
    return "pass", "The game is isolated: its scripts ran sealed, and the page's own window gained nothing."


def _repeatable(rollouts: TaskRollouts, again: Rollout, is_alive: bool) -> _Result:
    first, parting = rollouts.acted, None
    if (step := first.parts_from(again)) is not None:
        parting = (
            f"plays with the same seed and actions parted {describe_step(first, step)}, "
            f"where {describe_difference(first, again, step)}."
        )
    if causes := rollouts.unrepeatable:
        seen = f"That is why two {parting}" if parting else "Two plays were alike, but the next may not be."
        return "note", (
            f"The game cannot be relied on to repeat. {'. '.join(causes)}. {seen} "
            "It can be played, and its results are labelled unrepeatable."
        )
    if parting:
        return "fail", f"The game does not repeat: two {parting}"
    if again.error:
        return "inconclusive", "The second play stopped early, so it could not be compared to its end."
    if not is_alive:
        return "inconclusive", "Two plays were alike, but that shows nothing until the game draws and reacts."
    return "pass", (
        f"The game repeats exactly: {count(len(again.actions), 'step')} gave the same state and pixels "
        "again, with real pauses between them."
    )


async def _varies(rollouts: TaskRollouts, again: Rollout) -> _Result:
    acted = rollouts.acted
    unrepeated = acted.parts_from(again)
    for number in range(1, _OTHER_SEEDS + 1):
        other = await rollouts.with_other_seed(again, number)
        step = acted.parts_from(other)
        if step is not None and (unrepeated is None or step < unrepeated):
            what = "screen" if step in acted.screen_differs(other) else "state"
            return "pass", f"The game varies with the seed: its {what} differed {describe_step(acted, step)}."
        if other.error:
            return "inconclusive", "The game did not run with another seed."
        if unrepeated is not None:
            status: CheckStatus = "note" if rollouts.unrepeatable else "inconclusive"
            return status, f"{_UNREPEATABLE}, so the seed's part is not known."
    return "note", (
        f"The game played alike with {_OTHER_SEEDS + 1} seeds. That is right for a game with no randomness, "
        "but its episodes will then be one level. If the level comes from the date, give start_date a range."
    )


async def _leak_free(chromium: Chromium, rollouts: TaskRollouts) -> _Result:
    rollouts.on_progress("auditing")
    worlds = numbers(1)
    vetting = await audit_policy(
        chromium,
        rollouts.plan.game,
        rollouts.task,
        always_twins=True,
        on_play=lambda: rollouts.on_progress(f"auditing, {count(next(worlds), 'world')} played"),
    )
    reasons = "".join(f" {reason}" for reason in vetting.reasons[:3])
    if vetting.verdict == "leak":
        return "fail", f"The audit found a leak.{reasons} `gameeval audit` shows more."
    if vetting.verdict == "inconclusive":
        return "inconclusive", f"The audit could not decide.{reasons}"
    return "pass", f"The game passes the audit, with the verdict {vetting.verdict}."
