"""What decides an episode."""

from dataclasses import dataclass

from gameeval.browser.serve.folder import SourceEdit
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.display import Display
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeHeader, Mode, Seeds, Separation


@dataclass(frozen=True)
class Instruments:
    """What the audit or `check` changes or records in a world of its own. An agent's episode has none."""

    # The settings of js/draws.js and js/texts.js.
    draws: Json = None
    masks: Json = None
    edits: tuple[SourceEdit, ...] = ()
    # JavaScript that runs last before tick 0.
    twin_js: str | None = None
    # The script with which `check` watches the game. See js/observer.js.
    observer: str | None = None


NO_INSTRUMENTS = Instruments()


def opening_claims(task: Task) -> list[str]:
    """The fields of the opening message that come from the game, and not from its manifest."""
    return [name for name, source in (("goal", task.goal_from), ("viewport", task.crop)) if source]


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
    repeated_level: bool = False
    # The seed that the episode's own come from, which the audit looks for too.
    run_seed: str | None = None
    instruments: Instruments = NO_INSTRUMENTS
    # Off for agents that never look, where no picture is wanted either.
    screenshots: bool = True
    separation: Separation = "in-process"
    training: bool = False
    display: Display | None = None
    may_read_canvas: bool = True
    pays_progress: bool = False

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
            opening_claims=opening_claims(self.task),
            repeated_level=self.repeated_level,
            display=self.display,
            may_read_canvas=self.may_read_canvas,
            pays_progress=self.pays_progress,
        )
