"""Whether a folder holds this very run, and which of its episodes still stand."""

import mmap
from pathlib import Path

from gameeval.engine.seeds import SEED_FORMAT
from gameeval.runs.faults import is_final
from gameeval.runs.plan import RunPlan
from gameeval.store.folder import StoredEpisode, episode_folders, read_episode
from gameeval.store.records import AgentRecord, RunManifest
from gameeval.store.revisions import game_change
from gameeval.store.traces import AGENT_FILE, HOST_FILE
from gameeval_projections.errors import InputError
from gameeval_projections.trace import EpisodeResult

# These decide how long to wait, and not what is played.
_WAITING_SETTINGS = {"agent_timeout", "retries"}


def check_same_run(path: Path, manifest: RunManifest, plan: RunPlan) -> None:
    if change := _change(manifest, plan):
        raise InputError(f"The run in {path} cannot be resumed: {change}. Choose another --out.")


def kept_episodes(path: Path) -> list[StoredEpisode]:
    """The episodes that a resumed run keeps: all but those that are damaged, or that a fault spoilt."""
    kept = []
    for folder in episode_folders(path):
        try:
            episode = read_episode(folder)
        except InputError:
            continue
        if is_final(episode.result) and _has_whole_trace(folder):
            kept.append(episode)
    return kept


def _has_whole_trace(folder: Path) -> bool:
    """Whether a trace has its end, which a copy that was broken off lacks. Only the end is read."""
    try:
        with (
            (folder / HOST_FILE).open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
        ):
            EpisodeResult.model_validate_json(text[text.rfind(b"\n", 0, len(text) - 1) + 1 :])
    except (OSError, ValueError):
        return False
    return (folder / AGENT_FILE).is_file()


def _change(manifest: RunManifest, plan: RunPlan) -> str | None:
    if manifest.seed is None:
        return "its episodes were added one at a time"
    if plan.seed not in (None, manifest.seed):
        return "it has another seed. Without --seed, the recorded one is used"
    if manifest.seed_format != SEED_FORMAT:
        return "its episodes' seeds were derived by another release"
    if manifest.mode != plan.mode:
        return f"its mode is {manifest.mode}"
    recorded = {batch.key: batch for batch in manifest.batches}
    wanted = {batch.key: batch for batch in plan.batches}
    for noun, part in ("agent", slice(0, 1)), ("game", slice(1, 2)), ("task", slice(1, 3)):
        before, now = ({" ".join(key[part]) for key in keys} for keys in (recorded, wanted))
        if new := now - before:
            return f"it does not have the {noun} {min(new)}"
        if dropped := before - now:
            return f"it also has the {noun} {min(dropped)}"
    for game in manifest.games:
        if change := game_change(game, plan.inputs.games[game.name]):
            return change
    for key, batch in recorded.items():
        if batch.max_steps != wanted[key].max_steps:
            return f"its budget is {batch.max_steps} steps, not {wanted[key].max_steps}"
        if batch.episodes != wanted[key].episodes:
            return f"its number of episodes is {batch.episodes}, not {wanted[key].episodes}"
    agents = {agent.name: agent for agent in plan.describe_agents()}
    return next(filter(None, (_agent_change(agent, agents[agent.name]) for agent in manifest.agents)), None)


def _agent_change(before: AgentRecord, now: AgentRecord) -> str | None:
    if before.agent != now.agent:
        return f"the agent {before.name} was {before.agent}"
    for key in sorted((before.settings.keys() | now.settings.keys()) - _WAITING_SETTINGS):
        if before.settings.get(key) != now.settings.get(key):
            return f"the setting {key} of the agent {before.name} has changed"
    for name in before.files.keys() & now.files.keys():
        if before.files[name] != now.files[name]:
            return f"the agent {before.name} has changed, in {name}"
    return None
