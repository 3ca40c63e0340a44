"""Examines a finished run again, from its traces."""

from collections.abc import Callable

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
    """With a browser, twins are also played with each episode's own actions, where that can show more."""
    audit = AuditReport(tasks={(it.game, it.task): it.vetting for it in run.manifest.vettings})
    by_task: dict[tuple[str, str], list[StoredEpisode]] = {}
    for episode in run.episodes:
        by_task.setdefault((episode.result.game, episode.result.task), []).append(episode)
    for (game, task), episodes in by_task.items():
        vetting = audit.tasks.get((game, task))
        if chromium and _twins_can_show_more(episodes[0].trace(), vetting):
            announce(game, task)
            try:
                vetting = await _retrace(chromium, _unchanged_game(run, game), task, episodes, vetting)
                audit.tasks[game, task] = vetting
            except (InputError, EnvError) as error:
                audit.notes.append(f"No twins were played with the actions of {game}/{task}: {error}")
        for episode in episodes:
            _examine(audit, episode, vetting, run.manifest.seed)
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


async def _retrace(
    chromium: Chromium, game: Game, task_id: str, episodes: list[StoredEpisode], vetting: Vetting | None
) -> Vetting:
    task = game.task(task_id)
    vetting = vetting or await audit_policy(chromium, game, task)
    search = TwinSearch(WorldPlayer(chromium, game, task, max(it.result.steps for it in episodes) + 2))
    await find_twins(search)
    for episode in episodes:
        if not search.is_settled and (header := (trace := episode.trace()).header):
            await search.explore(World(header.seeds), in_turn(recorded_turns(trace, game.action_space(task))))
    again, known = search.conclude(), set(map(field_of, vetting.leaks))
    if leaks := [it for it in again.leaks if it.check == "twins" and field_of(it) not in known]:
        findings = [*leaks, *vetting.findings]
        return vetting.model_copy(
            update={"verdict": "leak", "findings": findings, "reasons": [*map(str, leaks)]}
        )
    untested = [
        rule for rule in vetting.untested_rules if rule in again.untested_rules or search.evidence.faults
    ]
    unused = [rule for rule in vetting.unused_rules if rule in again.unused_rules]
    return vetting.model_copy(update={"untested_rules": untested, "unused_rules": unused})


def _examine(audit: AuditReport, episode: StoredEpisode, vetting: Vetting | None, seed: str | None) -> None:
    trace, stored = episode.trace(), episode.result
    auditor = EpisodeAuditor(vetting, [seed] if seed else [])
    auditor.add_trace(trace)
    findings = auditor.findings()
    # The page has gone, so what was found about its window stands.
    isolated = "isolation" in stored.checks
    doubts = [] if isolated else ["The page's window was not examined."]
    doubts += [] if _is_whole(trace) else [f"The trace in {episode.folder} lacks some of its records."]
    base = {
        "boundary": "inconclusive" if doubts else "clean",
        "checks": ["isolation"] * isolated,
        "reasons": doubts,
    }
    result = auditor.conclude(stored.model_copy(update=base))
    if stored.boundary == "leak" and result.boundary != "leak":
        result, reason = stored, " ".join(stored.reasons)
        findings.append(
            Finding(check="isolation", channel="page", path="window", step=stored.steps, reason=reason)
        )
    audit.episodes.append((episode.agent, result))
    audit.episode_findings += [
        LocatedFinding(it, stored.game, stored.task, episode.agent, stored.episode) for it in findings
    ]


def _is_whole(trace: Trace) -> bool:
    if trace.header is None or trace.result is None:
        return False
    messages = [it for it in trace.stream if it.source == "gate" and isinstance(it.body, dict)]
    sent = {it.step for it in messages if it.body.get("type") == "step"}
    # A step that failed sent nothing.
    due = range(trace.result.steps + (trace.result.status != "env_error"))
    return not due or (sent.issuperset(due) and any(it.body.get("type") == "start" for it in messages))
