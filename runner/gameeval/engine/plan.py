"""What decides an episode."""

from dataclasses import dataclass

from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.trace import EpisodeHeader, Mode, Seeds


@dataclass(frozen=True)
class EpisodePlan:
    """All that decides an episode, but for the agent."""

    game: Game
    task: Task
    seeds: Seeds
    episode: int = 0
    max_steps: int | None = None
    mode: Mode = "paused"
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
