"""Whether a folder holds this very run or one that it extends, and which of its episodes still stand."""

from dataclasses import replace
from pathlib import Path

from gameeval._util.text import count
from gameeval.browser.fonts import Fonts, font_changes
from gameeval.engine.seeds import SEED_FORMAT, episode_seeds
from gameeval.runs.faults import is_final
from gameeval.runs.plan import RunPlan, check_run_size
from gameeval.runs.run_agent import flat_settings
from gameeval.store.damage import damage_in
from gameeval.store.folder import Damage, StoredEpisode, with_episodes
from gameeval.store.records import AgentRecord, RunManifest, TaskVetting
from gameeval.store.revisions import describe_game, game_change, recorded_manifest, world_of
from gameeval_games.history import plays_alike
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.errors import InputError

# These decide how long to wait, and not what is played.
_WAITING_SETTINGS = {"agent_timeout", "retries"}
NOTHING_TO_EXTEND = "--extend needs the folder of a run that has begun, as --out."
_EXTEND = "--extend adds to a run, and keeps all that it has"


def continued(path: Path, stored: RunManifest, plan: RunPlan, extend: bool) -> RunPlan:
    """The plan with which to go on in a folder: each model has the scaffold that it began with.

    Raises `InputError` if that would mix two runs.
    """
    versions = {agent.name: _scaffold_version(agent) for agent in stored.agents}
    agents = {
        name: agent.with_scaffold(versions[name]) if name in versions else agent
        for name, agent in plan.inputs.agents.items()
    }
    plan = replace(plan, inputs=replace(plan.inputs, agents=agents))
    plan = plan if extend else without_additions(stored, plan)
    if change := _change(stored, plan, extend):
        verb = "extended" if extend else "resumed"
        raise InputError(f"The run in {path} cannot be {verb}: {change}. Choose another --out.")
    return plan


def without_additions(stored: RunManifest, plan: RunPlan) -> RunPlan:
    """The plan without the tasks that its bundled games, or its bundled suite, gained after the run began."""
    wanted, played = set(plan.tasks), {(batch.game, batch.task) for batch in stored.batches}
    added: set[tuple[str, str]] = set()
    for name, game in plan.inputs.games.items():
        if (record := stored.game(name)) and (before := recorded_manifest(record, game)):
            old, now = ({(name, task.id) for task in it.tasks} for it in (before, game.manifest))
            if now <= wanted and old <= played:
                added |= now - old - played
    if added and plan.is_bundled_suite and plan.name == stored.name:
        added |= {(game, task) for game, task in wanted if not stored.game(game)}
    if not added:
        return plan
    batches = [batch for batch in plan.batches if (batch.game, batch.task) not in added]
    note = f"The run goes on without {count(len(added), 'task')} that came after it began. {_EXTEND}."
    return replace(plan, batches=batches, notes=(*plan.notes, note))


def extended(stored: RunManifest, plan: RunPlan) -> RunManifest:
    """The stored run, with all that the plan adds to it."""
    batches = {batch.key: batch for batch in stored.batches}
    for batch in plan.batches:
        if batch.key not in batches or batch.episodes > batches[batch.key].episodes:
            batches[batch.key] = batch
    check_run_size(batches.values())
    games = [describe_game(game) for name, game in plan.inputs.games.items() if not stored.game(name)]
    agents = {agent.name: agent for agent in stored.agents}
    for agent in plan.describe_agents():
        before = agents.get(agent.name, agent)
        agents[agent.name] = before.model_copy(update={"files": agent.files | before.files})
    update = {
        "games": stored.games + games,
        "agents": list(agents.values()),
        "batches": list(batches.values()),
    }
    return stored.model_copy(update=update)


def on_machine(stored: RunManifest, browser: str | None, fonts: Fonts) -> tuple[RunManifest, list[str]]:
    """The run with this browser and these fonts if it has none yet, and a warning for each that differs."""
    warnings = []
    if stored.browser not in (None, browser):
        warnings.append(f"The run began on Chromium {stored.browser} and goes on with {browser}.")
    if stored.fonts is not None and (changes := font_changes(stored.fonts, fonts)):
        warnings.append(f"The run goes on with other fonts ({changes}).")
    first = {"browser": stored.browser or browser, "fonts": fonts if stored.fonts is None else stored.fonts}
    return stored.model_copy(update=first), [f"{warning} Pixels may differ." for warning in warnings]


def unaudited(stored: RunManifest, plan: RunPlan) -> list[tuple[str, str]]:
    """The plan's tasks that have no verdict. An inconclusive one may have been the browser's fault."""
    audited = {(it.game, it.task) for it in stored.vettings if it.vetting.verdict != "inconclusive"}
    return [task for task in plan.tasks if task not in audited]


def with_vetting(stored: RunManifest, game: str, task: str, vetting: Vetting) -> RunManifest:
    """The run with this verdict on a task. Verdicts are in the order of the batches."""
    known = {(it.game, it.task): it for it in stored.vettings}
    known[game, task] = TaskVetting(game=game, task=task, vetting=vetting)
    tasks = dict.fromkeys((batch.game, batch.task) for batch in stored.batches)
    return stored.model_copy(update={"vettings": [known[task] for task in tasks if task in known]})


def kept_episodes(path: Path, manifest: RunManifest) -> tuple[list[StoredEpisode], list[Damage]]:
    """The episodes that a resumed run keeps, and the damage to others. None that a fault spoilt is kept.

    Raises `InputError` if the run's seed is no longer the one that dealt them.
    """
    run = with_episodes(path, manifest)
    damage = damage_in(run)
    spoilt = {it.folder for it in damage}
    kept = [it for it in run.episodes if it.folder not in spoilt and is_final(it.result)]
    if kept and not any(_was_dealt_by(manifest, stored) for stored in kept):
        raise InputError(f"The run in {path} cannot be resumed: its episodes do not come from its seed.")
    return kept, damage


def _was_dealt_by(manifest: RunManifest, stored: StoredEpisode) -> bool:
    return stored.record.world == world_of(episode_seeds(manifest.seed or "", *stored.key[1:]))


def _change(manifest: RunManifest, plan: RunPlan, extend: bool) -> str | None:
    if manifest.seed is None:
        return "its episodes were added one at a time"
    if plan.seed not in (None, manifest.seed):
        return "it has another seed. Without --seed, the recorded one is used"
    if manifest.seed_format != SEED_FORMAT:
        return "its episodes' seeds were derived by another release"
    if manifest.mode != plan.mode:
        return f"its mode is {manifest.mode}"
    if manifest.training != plan.training:
        return f"it was made {'with' if manifest.training else 'without'} `gameeval serve --train`"
    if not extend and (change := _size_change(manifest, plan)):
        return f"{change}. {_EXTEND}"
    for game in manifest.games:
        if game.name in plan.inputs.games and (change := game_change(game, plan.inputs.games[game.name])):
            return change
    # An agent that is added must have the budget that the others had.
    budgets = {(batch.game, batch.task): batch.max_steps for batch in manifest.batches}
    for batch in plan.batches:
        if (budget := budgets.get((batch.game, batch.task), batch.max_steps)) != batch.max_steps:
            return f"its budget is {budget} steps, not {batch.max_steps}"
    agents = {agent.name: agent for agent in plan.describe_agents()}
    changes = (_agent_change(agent, agents[agent.name]) for agent in manifest.agents if agent.name in agents)
    return next(filter(None, changes), None)


def _size_change(manifest: RunManifest, plan: RunPlan) -> str | None:
    recorded = {batch.key: batch for batch in manifest.batches}
    wanted = {batch.key: batch for batch in plan.batches}
    parts = {"agent": slice(0, 1), "game": slice(1, 2), "task": slice(1, 3), "episodes of": slice(0, 3)}
    for noun, part in parts.items():
        before, now = ({" ".join(key[part]) for key in keys} for keys in (recorded, wanted))
        if new := now - before:
            return f"it does not have the {noun} {min(new)}"
        if dropped := before - now:
            return f"it also has the {noun} {min(dropped)}"
    for key, batch in recorded.items():
        if batch.episodes != wanted[key].episodes:
            return f"its number of episodes is {batch.episodes}, not {wanted[key].episodes}"
    return None


def _agent_change(before: AgentRecord, now: AgentRecord) -> str | None:
    if before.agent != now.agent:
        return f"the agent {before.name} was {before.agent}"
    if now.scaffold and _scaffold_version(now) != _scaffold_version(before):
        return f"the agent {before.name} began with scaffold {_scaffold_version(before)}"
    # A release that dropped a setting in silence recorded it as used.
    given, wanted = (flat_settings(agent.settings) | agent.unapplied for agent in (before, now))
    for key in sorted((given.keys() | wanted.keys()) - _WAITING_SETTINGS):
        if given.get(key) != wanted.get(key):
            return f"the setting {key} of the agent {before.name} has changed"
    for name in before.files.keys() & now.files.keys():
        if not plays_alike(name, before.files[name], now.files[name]):
            return f"the agent {before.name} has changed, in {name}"
    return None


def _scaffold_version(agent: AgentRecord) -> int:
    return int(agent.scaffold["version"]) if agent.scaffold else 1
