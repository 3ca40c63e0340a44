"""Which episodes are played again. An agent's fault never is, and nor is a game's."""

from pathlib import Path

from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rejudging import is_verdict_spoilt
from gameeval.runs.jobs import EpisodeJob
from gameeval.runs.outcome import unplayed
from gameeval.runs.plan import RunInputs
from gameeval.store.episode_writer import EpisodeWriter
from gameeval.store.records import EpisodeRecord
from gameeval_projections.trace import EpisodeResult


def is_worth_retrying(result: EpisodeResult) -> bool:
    """Whether to play an episode again at once.

    A missed deadline would be waited for again, and a model's service has had its retries.
    """
    return not is_final(result) and result.cause == "browser"


def is_final(result: EpisodeResult) -> bool:
    """Whether a resumed run keeps an episode.

    A win that the browser kept from being judged is played again. A loss stands, or it would be a second try.
    """
    if result.success and is_verdict_spoilt(result):
        return False
    return result.status != "env_error" or result.cause == "game" or result.boundary == "leak"


async def record_lost_episode(job: EpisodeJob, inputs: RunInputs, error: str) -> EpisodeRecord:
    """Write a trace with no steps, for an episode whose own went with its worker."""
    batch = job.batch
    result = unplayed(batch, job.episode, job.mode, error, "inconclusive", ["The episode's trace was lost."])
    result = result.model_copy(update={"cause": "browser"})
    return await write_stepless(job.draft, batch.agent, job.plan(inputs), result)


async def write_stepless(draft: Path, agent: str, plan: EpisodePlan, result: EpisodeResult) -> EpisodeRecord:
    """Write a trace that has only its header and this result."""
    async with EpisodeWriter(draft) as writer:
        writer.add(plan.header)
        writer.add(result.model_copy(update={"separation": plan.separation, "training": plan.training}))
    return writer.summary(agent)
