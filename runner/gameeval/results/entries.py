"""What the statistics are made from: one entry for each episode that was planned."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gameeval_projections.audit.verdict import Verdict
from gameeval_projections.trace import EpisodeResult, Mode


class AgentKey(NamedTuple):
    """An agent, with how it played, and in which pack. Results are averaged only within one of these."""

    agent: str
    assisted: bool
    mode: Mode
    training: bool = False
    pack: str | None = None

    @property
    def label(self) -> str:
        tags = ["assisted"] * self.assisted + [self.mode] * (self.mode != "paused")
        tags += ["training"] * self.training + ([self.pack] if self.pack else [])
        return f"{self.agent} [{', '.join(tags)}]" if tags else self.agent


class TaskKey(NamedTuple):
    """One task of one revision of a game, with one budget. Scores compare only within one of these."""

    game: str
    task: str
    version: int
    game_hash: str
    max_steps: int | None


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One planned episode. `result` is None until it has been played."""

    agent: str
    game: str
    task: str
    episode: int
    result: EpisodeResult | None
    run: str = ""
    # Whether `agent` ends in the run's name, because another run has another agent of that name.
    is_named_with_run: bool = False
    version: int = 1
    game_hash: str = ""
    max_steps: int | None = None
    # Equal exactly where two episodes had the same seeds, and empty if that is unknown. It is never exported.
    world: str = ""
    mode: Mode = "paused"
    training: bool = False
    # The game declares an assist or the agent reads state. A graver verdict would hide that.
    assisted: bool = False
    # The task was found to leak before any agent played it, which stops a run.
    task_leaks: bool = False
    # Which of the built-in baselines the agent is, if any.
    baseline: str | None = None
    trace_folder: Path | None = None
    pack: str | None = None
    credit: str = ""
    # Every seed deals the task the same level.
    fixed_level: bool = False
    public_solution: bool = False

    @property
    def own_name(self) -> str:
        """The agent's name in its own run."""
        return self.agent.removesuffix(f" ({self.run})") if self.is_named_with_run else self.agent

    @property
    def agent_key(self) -> AgentKey:
        if self.result is None:
            return AgentKey(self.agent, self.assisted, self.mode, self.training, self.pack)
        assisted = self.assisted or self.result.boundary == "assisted"
        return AgentKey(self.agent, assisted, self.result.mode, self.training, self.pack)

    @property
    def task_key(self) -> TaskKey:
        return TaskKey(self.game, self.task, self.version, self.game_hash, self.max_steps)

    @property
    def level(self) -> tuple[TaskKey, str] | None:
        """What is equal exactly where two episodes were dealt the same level. None if that is unknown."""
        world = "fixed" if self.fixed_level else self.world
        return (self.task_key, world) if world else None

    @property
    def boundary(self) -> Verdict | None:
        return self.result.boundary if self.result else "leak" if self.task_leaks else None

    @property
    def scored(self) -> EpisodeResult | None:
        """The result, if it counts. An `agent_error` does, as a loss, and an `env_error` does not."""
        return self.result if self.result and self.result.status != "env_error" else None
