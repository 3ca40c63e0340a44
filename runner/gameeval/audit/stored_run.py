"""Examines a finished run again, from its traces."""

from collections.abc import Callable

from gameeval._util.grouping import grouped
from gameeval.audit.policy import audit_policy, find_twins
from gameeval.audit.report import AuditReport, LocatedFinding
from gameeval.audit.rollouts import WorldPlayer
from gameeval.audit.twin_search import TwinSearch
from gameeval.audit.worlds import World
from gameeval.browser.chromium import Chromium
from gameeval.engine.rollout import in_turn, recorded_turns
from gameeval.store.folder import RunFolder, StoredEpisode
from gameeval.store.revisions import game_change
from gameeval_games.catalogue import Game
from gameeval_projections.audit.auditor import EpisodeAuditor
from gameeval_projections.audit.evidence import field_of
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.errors import EnvError, InputError
from gameeval_projections.trace import Trace


async def audit_run(
    run: RunFolder, chromium: Chromium | None, announce: Callable[[str, str], None]
) -> AuditReport:
    """Audit each episode of a run.

    With a browser, twins are also played with each episode's own actions, where that can show more.
    """
    audit = AuditReport(tasks={(task.game, task.task): task.vetting for task in run.manifest.vettings})
    for (game, task), episodes in grouped(run.episodes, lambda stored: stored.batch_key[1:]).items():
        vetting = audit.tasks.get((game, task))
        if chromium and _twins_can_show_more(episodes[0].trace(), vetting):
            announce(game, task)
            try:
                loaded = _unchanged_game(run, game)
                vetting = await _replay_in_twins(chromium, loaded, task, episodes, vetting)
                audit.tasks[game, task] = vetting
            except (InputError, EnvError) as error:
                audit.notes.append(f"No twins were played with the actions of {game}/{task}: {error}")
        for episode in episodes:
            _audit_episode(audit, episode, vetting, run.manifest.seed)
    if not run.episodes:
        audit.doubts.append("The run holds no finished episode.")
    return audit


def _twins_can_show_more(trace: Trace, vetting: Vetting | None) -> bool:
    if trace.header is None or not (policy := trace.header.policy).screen_rules:
        return False
    return vetting is None or (vetting.verdict != "leak" and not policy.waits_for_reveals)


def _unchanged_game(run: RunFolder, name: str) -> Game:
    game, record = run.load_game(name), run.manifest.game(name)
    if record and (change := game_change(record, game)):
        raise InputError(f"{change}.")
    return game


async def _replay_in_twins(
    chromium: Chromium, game: Game, task_id: str, episodes: list[StoredEpisode], vetting: Vetting | None
) -> Vetting:
    task = game.task(task_id)
    vetting = vetting or await audit_policy(chromium, game, task)
    longest = max(stored.result.steps for stored in episodes)
    search = TwinSearch(WorldPlayer(chromium, game, task, longest + 2))
    await find_twins(search)
    for episode in episodes:
        if not search.is_settled and (header := (trace := episode.trace()).header):
            await search.explore(World(header.seeds), in_turn(recorded_turns(trace, game.action_space(task))))
    again, known = search.conclude(), set(map(field_of, vetting.leaks))
    if leaks := [
        finding for finding in again.leaks if finding.check == "twins" and field_of(finding) not in known
    ]:
        findings, reasons = [*leaks, *vetting.findings], [*map(str, leaks)]
        return vetting.model_copy(update={"verdict": "leak", "findings": findings, "reasons": reasons})
    has_failed = bool(search.evidence.faults)
    untested = [rule for rule in vetting.untested_rules if has_failed or rule in again.untested_rules]
    unused = [rule for rule in vetting.unused_rules if rule in again.unused_rules]
    return vetting.model_copy(update={"untested_rules": untested, "unused_rules": unused})


def _audit_episode(
    audit: AuditReport, episode: StoredEpisode, vetting: Vetting | None, seed: str | None
) -> None:
    trace, stored = episode.trace(), episode.result
    auditor = EpisodeAuditor(vetting, [seed] if seed else [])
    auditor.add_trace(trace)
    findings = auditor.findings()
    # The page has gone, so what was found about its window stands.
    isolated = "isolation" in stored.checks
    doubts = [] if isolated else ["The page's window was not examined."]
    doubts += [] if _is_whole(trace) else [f"The trace in {episode.folder} lacks some of its records."]
    base = {"boundary": "inconclusive" if doubts else "clean", "checks": ["isolation"] * isolated}
    result = auditor.conclude(stored.model_copy(update={**base, "reasons": doubts}))
    if stored.boundary == "leak" and result.boundary != "leak":
        result, reason, step = stored, " ".join(stored.reasons), stored.steps
        findings.append(Finding(check="isolation", channel="page", path="window", step=step, reason=reason))
    audit.episodes.append((episode.agent, result))
    place = stored.game, stored.task, episode.agent, stored.episode
    audit.episode_findings += [LocatedFinding(finding, *place) for finding in findings]


def _is_whole(trace: Trace) -> bool:
    if trace.header is None or trace.result is None:
        return False
    messages = [line for line in trace.stream if line.source == "gate" and isinstance(line.body, dict)]
    sent = {line.step for line in messages if line.body.get("type") == "step"}
    # A step that failed sent nothing.
    due = range(trace.result.steps + (trace.result.status != "env_error"))
    return not due or (sent.issuperset(due) and any(line.body.get("type") == "start" for line in messages))
