"""What is kept of an episode so that it can be played again with no agent."""

from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Turn, drive, in_turn
from gameeval_projections.actions import ActionSpace, Input
from gameeval_projections.errors import EnvError
from gameeval_projections.trace import StepRecord


class ActionLog:
    """An episode's actions so far, and where they have left the game."""

    def __init__(self) -> None:
        self._actions: list[tuple[Input | None, int]] = []
        self._latest: StepRecord | None = None

    def add(self, step: StepRecord) -> None:
        self._latest = step
        if step.step:
            self._actions.append((step.action, step.thinking_ticks))

    def turns(self, space: ActionSpace) -> list[Turn]:
        """The turns that send the same input again."""
        return [Turn(action and space.answer_for(action), ticks) for action, ticks in self._actions]

    async def exposed_in_replay(self, chromium: Chromium, plan: EpisodePlan, space: ActionSpace) -> list[str]:
        """What the page's window gains from these actions. Raises `EnvError` unless they end as before."""
        assert self._latest
        episode, before = Episode(chromium, plan), self._latest
        try:
            if error := await drive(episode, in_turn(self.turns(space))) or episode.closing_fault:
                raise error
            reached = episode.steps, episode.controller.tick, episode.state
            if episode.exposed is None or reached != (before.step, before.host.tick, before.host.state):
                raise EnvError("The episode ended otherwise when it was played again.")
            return episode.exposed
        finally:
            await episode.close()
