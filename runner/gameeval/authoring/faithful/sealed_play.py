"""Plays a game sealed, as an episode would, and watches it."""

from collections.abc import Sequence
from dataclasses import replace

from gameeval.authoring.faithful.observed import SCRIPTS, ObservedPlay
from gameeval.browser.bundle import bundle
from gameeval.browser.chromium import Chromium
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan, Instruments
from gameeval.engine.rollout import Rollout, Turn, in_turn


async def play_sealed(chromium: Chromium, plan: EpisodePlan, turns: Sequence[Turn]) -> ObservedPlay:
    """Play every turn. As in a plain page, a win or a loss ends nothing."""
    task = plan.task.model_copy(update={"success": "false", "failure": None, "settled": None})
    instruments = Instruments(observer=bundle(SCRIPTS / "observe.js", "observe"))
    plan = replace(plan, task=task, max_steps=len(turns) + 1, instruments=instruments)
    play, rollout = ObservedPlay(), Rollout()
    world: IsolatedWorld | None = None

    async def watch(episode: Episode) -> None:
        nonlocal world
        if episode.world is not world:
            # The last page took its latest reports with it, so what it heard is not known.
            play.reports["listens"].clear()
            world = episode.world
        for kind, text in await episode.world.call("takeObservations"):
            play.report(kind, text)
        step = rollout.steps[-1]
        for note in step.notes:
            play.report(note.kind, note.text)
        play.add_sample(step.host.state, rollout.png(step.step), step.host.tick)
        root = plan.game.root.resolve()
        play.files |= {file.relative_to(root).as_posix() for file in episode.controller.served_files}

    await rollout.play(chromium, plan, in_turn(turns), watch)
    play.actions, play.error = rollout.actions, str(rollout.error) if rollout.error else None
    for path in rollout.missing_files:
        play.report("missing", path)
    return play
