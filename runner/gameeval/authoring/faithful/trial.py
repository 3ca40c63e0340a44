"""Plays one task both ways, and judges whether sealing changes the game."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gameeval._util.images import open_png
from gameeval._util.text import count
from gameeval.authoring.faithful.differences import Discrepancy, PlayComparison
from gameeval.authoring.faithful.observed import ObservedPlay
from gameeval.authoring.faithful.plain_browser import PlainBrowser
from gameeval.authoring.faithful.plain_page import play_plain
from gameeval.authoring.faithful.sealed_play import play_sealed
from gameeval.authoring.findings import CheckStatus
from gameeval.browser.chromium import Chromium
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Rollout, Turn
from gameeval_projections.actions import Input, Wait
from gameeval_projections.limits import MAX_ACTION_TICKS

_LEAD_IN = [Turn(Wait(ticks=6))]
_TAIL = [Turn(Wait(ticks=20))] * 2
# Only sealed, for what a plain page has had a little more time for.
_GRACE = [Turn(Wait(ticks=ticks)) for ticks in (10, 30, 120)]
_MAX_SETTLING_TICKS = 60
_SLOW_HAND_TICKS = 20
_MOST_NAMED = 6


@dataclass
class FaithfulTrial:
    """The plays behind the check of one task. The first of each side settles it, if they are alike."""

    chromium: Chromium
    browser: PlainBrowser
    plan: EpisodePlan
    sealed: list[ObservedPlay] = field(default_factory=list)
    plain: list[ObservedPlay] = field(default_factory=list)

    @property
    def missing_glyphs(self) -> list[str]:
        return [glyph for play in self.sealed for glyph in play.reports["glyph"]]

    async def judge(self, played: Rollout, steps: int) -> tuple[CheckStatus, str]:
        """The verdict on the first `steps` of `played`."""
        turns = [*_LEAD_IN, *_turns_with_settling(played)[:steps], *_TAIL]
        first = await self._play_sealed(turns)
        if (end := _first_step_apart(first)) is not None:
            turns = [*turns[: end - 1], *_TAIL]
            self.sealed.clear()
            first = await self._play_sealed(turns)
        if first.error:
            return "inconclusive", f"The sealed play stopped, so it could not be compared. {first.error}"
        plain = await self._play_plain(turns)
        comparison = PlayComparison(self.sealed, self.plain)
        if not plain.error and (not comparison.states_match() or comparison.discrepancies()):
            await self._play_plain(turns)
            await self._play_slower(turns, _delays_in(plain, turns))
            await self._play_slower(turns, [(_SLOW_HAND_TICKS, _SLOW_HAND_TICKS)] * len(turns))
        if fault := next(filter(None, (play.error for play in (*self.plain, *self.sealed))), None):
            return "inconclusive", f"The game could not be played both ways, so nothing was compared. {fault}"
        compared = min(len(play.actions) for play in self.plain)
        if found := PlayComparison(self.sealed, self.plain).discrepancies():
            return _verdict_on(found)
        if _has_input(first.actions) and not _has_input(first.actions[:compared]):
            return "inconclusive", "The plain page was too slow to be given any input."
        cut = f" There was no time for the other {len(turns) - compared}." if compared < len(turns) else ""
        return "pass", (
            f"The game plays as in a plain browser: {count(compared, 'step')} there, on the real clock, "
            f"differed in nothing but timing.{cut}"
        )

    async def judge_loading(self) -> tuple[CheckStatus, str] | None:
        """For a game that does not load sealed: a failure if it loads in a plain page, or else None."""
        plain = await play_plain(self.browser, self.plan, [], self.plan.game.manifest.viewport)
        return (
            None if plain.error else ("fail", "The game loads in a plain browser, but not when it is sealed.")
        )

    async def _play_sealed(self, turns: Sequence[Turn]) -> ObservedPlay:
        self.sealed.append(await play_sealed(self.chromium, self.plan, [*turns, *_GRACE]))
        return self.sealed[-1]

    async def _play_slower(self, turns: Sequence[Turn], delays: Sequence[tuple[int, int]]) -> None:
        """Play sealed, with so many more ticks before each action, and so many more in it."""
        space, slower = self.plan.game.action_space(self.plan.task), list(turns)
        for index, (action, (before, during)) in enumerate(zip(self.sealed[0].actions, delays, strict=False)):
            ticks = min(((action and action.ticks) or 0) + during, MAX_ACTION_TICKS)
            answer = action and space.answer_for(action.model_copy(update={"ticks": ticks}))
            slower[index] = Turn(answer, min(turns[index].thinking_ticks + before, MAX_ACTION_TICKS))
        await self._play_sealed(slower)

    async def _play_plain(self, turns: Sequence[Turn]) -> ObservedPlay:
        sealed = self.sealed[0]
        steps = [(turn.thinking_ticks, action) for turn, action in zip(turns, sealed.actions, strict=False)]
        self.plain.append(
            await play_plain(self.browser, self.plan, steps, open_png(sealed.samples[0].png).size)
        )
        return self.plain[-1]


def _turns_with_settling(played: Rollout) -> list[Turn]:
    """A rollout's turns up to a long wait in mid-play, each after the time that the last took to settle."""
    turns: list[Turn] = []
    settling = 0
    for turn, (before, after) in zip(played.turns, pairwise(played.steps), strict=False):
        ticks = (after.action and after.action.ticks) or 0
        if turns and isinstance(after.action, Wait) and ticks > _MAX_SETTLING_TICKS:
            break
        turns.append(Turn(turn.answer, settling))
        settling = min(after.host.tick - before.host.tick - ticks, _MAX_SETTLING_TICKS)
    return turns


def _has_input(actions: Sequence[Input | None]) -> bool:
    return not all(isinstance(action, Wait | None) for action in actions)


def _first_step_apart(sealed: ObservedPlay) -> int | None:
    """The first step that meets what is different on purpose: a picker's list, or a blocked link."""
    links = [step for text, step in sealed.reports["blocked"].items() if text.startswith("navigation")]
    return min(filter(None, [*links, *sealed.reports["picker"].values()]), default=None)


def _delays_in(plain: ObservedPlay, turns: Sequence[Turn]) -> list[tuple[int, int]]:
    """The ticks by which a plain page was late: between the actions, and in each."""
    delays = []
    steps = zip(turns, plain.actions, plain.durations, pairwise(plain.samples), strict=False)
    for turn, action, duration, (before, after) in steps:
        between = after.tick - before.tick - duration - turn.thinking_ticks
        delays.append((max(between, 0), max(duration - ((action and action.ticks) or 0), 0)))
    return delays


def _verdict_on(found: list[Discrepancy]) -> tuple[CheckStatus, str]:
    named = " ".join(f"{it.text.splitlines()[0].rstrip('.')}." for it in found[:_MOST_NAMED])
    named += f" There are {len(found) - _MOST_NAMED} more." if found[_MOST_NAMED:] else ""
    if found[0].grave:
        return "fail", f"The game does not play as in a plain browser. {named}"
    return "note", f"The game differs from a plain browser in ways that may not affect play. {named}"
