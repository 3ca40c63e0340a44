"""Examines a finished run again, from its traces."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gameeval._util.grouping import grouped
from gameeval.agents.kinds import BASELINES
from gameeval.audit.episode_twins import EpisodeTwins
from gameeval.audit.policy import audit_policy
from gameeval.audit.progress import AuditProgress
from gameeval.audit.report import AuditReport, LocatedFinding
from gameeval.audit.transcripts import Transcripts
from gameeval.browser.chromium import Chromium
from gameeval.engine.live import as_played
from gameeval.engine.plan import EpisodePlan, opening_claims
from gameeval.store.damage import damage_in
from gameeval.store.folder import RunFolder, StoredEpisode
from gameeval.store.revisions import game_change
from gameeval_games.catalogue import Game
from gameeval_projections.audit.auditor import EpisodeAuditor
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.audit.verdict import CheckResult, check_result
from gameeval_projections.errors import InputError
from gameeval_projections.trace import EpisodeResult, Trace


async def audit_run(
    run: RunFolder, chromium: Chromium | None, transcripts: Sequence[Path] = ()
) -> AuditReport:
    """Audit each episode of a run, with what the `transcripts` say went to its model.

    An episode keeps what its own twins showed. With a browser, twins are played for one that had none. One
    that is damaged is named, and not judged.
    """
    baselines = {agent.name for agent in run.manifest.agents if agent.agent in BASELINES}
    damage = damage_in(run)
    lost = {it.folder for it in damage if not it.is_edit}
    whole = [stored for stored in run.episodes if stored.folder not in lost]
    logs = Transcripts(transcripts, [stored for stored in whole if stored.agent not in baselines] or whole)
    report = AuditReport(
        {(task.game, task.task): task.vetting for task in run.manifest.vettings}, is_run=True
    )
    report.damage = damage
    report.doubts += logs.doubts if run.episodes or damage else ["The run holds no finished episode."]
    # A leak that was found in play stands, whatever has become of its trace.
    leaked = [stored for stored in run.episodes if stored.folder in lost and stored.result.boundary == "leak"]
    report.episodes += [(stored.agent, stored.result) for stored in leaked]
    for (game, task), episodes in grouped(whole, lambda stored: stored.batch_key[1:]).items():
        twins = _TaskTwins(run, report, chromium, game, task)
        played: set[tuple[str, str]] = set()
        for episode in episodes:
            trace, level = episode.trace(), (episode.agent, episode.record.world)
            if trace.header and level in played:
                # Earlier releases did not mark it.
                trace.header = trace.header.model_copy(update={"repeated_level": True})
            played.add(level)
            own_twins = await twins.of(episode, trace)
            transcript = None if episode.agent in baselines else logs.check(episode, trace.stream)
            trace.stream += logs.records(episode)
            trace.stream.sort(key=lambda record: record.step)
            result = episode.result.model_copy(update={"own_twins": own_twins})
            result, findings = judge_again(
                trace, result, report.tasks.get((game, task)), run.manifest.seed, transcript
            )
            report.episodes.append((episode.agent, result))
            report.episode_findings += [
                LocatedFinding(f, game, task, episode.agent, result.episode) for f in findings
            ]
    return report


def judge_again(
    trace: Trace,
    stored: EpisodeResult,
    vetting: Vetting | None,
    seed: str | None,
    transcript: CheckResult | None = None,
) -> tuple[EpisodeResult, list[Finding]]:
    """A stored episode's result and findings, from its trace as it is now."""
    auditor = EpisodeAuditor(vetting, [seed] if seed else [])
    auditor.add_trace(trace)
    findings = [*(stored.own_twins.findings if stored.own_twins else []), *auditor.findings()]
    # The page has gone, so what was found about its window stands.
    doubts = [] if "isolation" in stored.checks else ["The page's window was not examined."]
    isolation = next(
        (c for c in stored.check_results if c.name == "isolation"), check_result("isolation", [], doubts)
    )
    result = auditor.conclude(stored, isolation, transcript, has_ending=trace.result is not None)
    if stored.boundary == "leak" and (result.boundary != "leak" or isolation.status == "failed"):
        result, reason = stored, " ".join(stored.reasons)
        findings.append(
            Finding(check="isolation", channel="page", path="window", step=stored.steps, reason=reason)
        )
    return result, findings


@dataclass
class _TaskTwins:
    """Plays the twins that the episodes of one task lack."""

    run: RunFolder
    report: AuditReport
    chromium: Chromium | None
    game: str
    task: str

    def __post_init__(self) -> None:
        self._progress = AuditProgress(self.game, self.task)
        self._loaded: Game | str = self._load()

    def _load(self) -> Game | str:
        """The game, or why it cannot be played as it was."""
        try:
            game, record = self.run.load_game(self.game), self.run.manifest.game(self.game)
        except InputError as error:
            return str(error)
        change = record and game_change(record, game)
        return f"{change}." if change else as_played(game, self.run.manifest.mode)

    async def of(self, episode: StoredEpisode, trace: Trace) -> Vetting | None:
        game, stored, header = self._loaded, episode.result.own_twins, trace.header
        if header and isinstance(game, Game):
            # Earlier releases did not record these.
            header = header.model_copy(update={"opening_claims": opening_claims(game.task(self.task))})
            trace.header = header
        # A leak is played again for its values and screenshots, which are not stored.
        is_decided = stored is not None and not (stored.faults or stored.leaks)
        if is_decided or not (
            self.chromium and header and (header.policy.screen_rules or header.opening_claims)
        ):
            return stored
        if isinstance(game, str):
            note = f"No twins were played with the actions of {self.game}/{self.task}: {game}"
            self.report.notes += [] if note in self.report.notes else [note]
            return stored
        task, vetting = game.task(self.task), self.report.tasks.get((self.game, self.task))
        if vetting is None or not (vetting.check_results or vetting.leaks):
            try:
                vetting = await audit_policy(self.chromium, game, task, on_play=self._progress.count)
            except InputError as error:
                # A run that was stored with a wrong manifest can still be read.
                self._loaded = str(error)
                return await self.of(episode, trace)
            self.report.tasks[self.game, self.task] = vetting
        twins = EpisodeTwins(
            self.chromium,
            EpisodePlan(game, task, header.seeds, vetting=vetting, display=header.display),
            self._progress.count,
        )
        for step in trace.steps:
            twins.add(step)
        for message in trace.stream:
            twins.add(message)
        played = await twins.play()
        return stored if stored and stored.leaks and not (played and played.leaks) else played
