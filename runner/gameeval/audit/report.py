"""The result of `gameeval audit`, for a game or for a run."""

from dataclasses import dataclass, field
from pathlib import Path

from gameeval.store.folder import Damage
from gameeval_projections.audit.findings import WORKING_FIELDS, Finding, Vetting
from gameeval_projections.audit.verdict import Reach, Verdict, worst
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult

AUDIT_FORMAT = 1
_EPISODE_FIELDS = {
    "game", "task", "episode", "boundary", "checks", "reasons", "check_results", "reach", "repeated_level",
    "hides_nothing",
}  # fmt: skip


@dataclass(frozen=True)
class LocatedFinding:
    """A finding, and where it was made. `agent` and `episode` are None for one about the policy itself."""

    finding: Finding
    game: str
    task: str
    agent: str | None = None
    episode: int | None = None

    def screenshot_in(self, folder: Path | None) -> Path | None:
        return folder / f"{self.finding.frame}.png" if folder and self.finding.screen else None


@dataclass
class AuditReport:
    """All that an audit found. `doubts` are reasons for which it is inconclusive as a whole."""

    tasks: dict[tuple[str, str], Vetting] = field(default_factory=dict)
    episodes: list[tuple[str, EpisodeResult]] = field(default_factory=list)
    episode_findings: list[LocatedFinding] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    # A run is judged on what its episodes sent. A rule that never fired in one is then no doubt.
    is_run: bool = False

    @property
    def _deciding(self) -> list[Vetting]:
        return [vetting for vetting in self.tasks.values() if not self.is_run or vetting.verdict == "leak"]

    @property
    def reach(self) -> Reach:
        """How far the verdict reaches: "model" only if it does in every episode."""
        is_whole = self.episodes and all(result.reach == "model" for _, result in self.episodes)
        return "model" if is_whole else "gate"

    @property
    def findings(self) -> list[LocatedFinding]:
        """Every finding, with the leaks first."""
        tasks = self.tasks.items()
        of_tasks = [LocatedFinding(finding, *key) for key, vetting in tasks for finding in vetting.findings]
        return sorted([*of_tasks, *self.episode_findings], key=lambda located: located.finding.severity)

    @property
    def verdict(self) -> Verdict:
        verdicts = [vetting.verdict for vetting in self._deciding]
        verdicts += [result.boundary for _, result in self.episodes]
        return worst([*verdicts, "inconclusive"] if self.doubts or self.damage else verdicts)

    @property
    def advice(self) -> list[str]:
        """Why something is inconclusive, and what to add."""
        reasons = [vetting.reasons for vetting in self._deciding if vetting.verdict == "inconclusive"]
        reasons += [result.reasons for _, result in self.episodes if result.boundary == "inconclusive"]
        doubts = [*(it.text for it in self.damage), *self.doubts]
        return list(dict.fromkeys([*doubts, *(reason for some in reasons for reason in some)]))

    def save_screenshots(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for located in self.findings:
            if path := located.screenshot_in(folder):
                path.write_bytes(located.finding.screen or b"")

    def to_json(self, show_secrets: bool = False, screenshots: Path | None = None) -> dict[str, Json]:
        hidden: Json = {"format": True, "findings": True, "coverage": {"__all__": {"independent_fields"}}}
        hidden |= WORKING_FIELDS
        return {
            "format": AUDIT_FORMAT,
            "verdict": self.verdict,
            "reach": self.reach,
            "findings": [_finding(located, show_secrets, screenshots) for located in self.findings],
            "advice": self.advice,
            "notes": self.notes,
            "damaged": [{"folder": str(it.folder), "reason": it.text} for it in self.damage],
            "tasks": [
                {"game": game, "task": task} | vetting.model_dump(mode="json", exclude=hidden)
                for (game, task), vetting in self.tasks.items()
            ],
            "episodes": [_episode(agent, result) for agent, result in self.episodes],
        }


def _episode(agent: str, result: EpisodeResult) -> dict[str, Json]:
    claims = result.own_twins.model_dump(exclude=WORKING_FIELDS)["claims"] if result.own_twins else []
    return {"agent": agent, **result.model_dump(include=_EPISODE_FIELDS), "claims": claims}


def _finding(located: LocatedFinding, show_secrets: bool, screenshots: Path | None) -> dict[str, Json]:
    finding, path = located.finding, located.screenshot_in(screenshots)
    return {
        **finding.model_dump(mode="json"),
        "game": located.game,
        "task": located.task,
        "agent": located.agent,
        "episode": located.episode,
        "screenshot": path and str(path),
        **({"values": finding.values, "actions": finding.actions} if show_secrets else {}),
    }
