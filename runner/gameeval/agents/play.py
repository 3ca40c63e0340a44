"""Lets an agent play an episode to its end."""

import hashlib
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace

from gameeval.agents.player import AgentContext, LoadedAgent
from gameeval.agents.state import state_reader
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode, OwnTwins
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Turn, drive
from gameeval_projections.errors import AgentError, EnvError
from gameeval_projections.trace import EpisodeResult, Recorder


async def play_episode(
    chromium: Chromium,
    plan: EpisodePlan,
    agent: LoadedAgent,
    recorders: Sequence[Recorder] = (),
    twins: OwnTwins | None = None,
    allowance: float | None = None,
    is_last_try: bool = True,
) -> EpisodeResult:
    """The result of one episode, in which a fault of the game's or the agent's is a status.

    Only an `InputError` is raised.
    """
    episode = Episode(chromium, replace(plan, reads_state=agent.reads_state), recorders, twins)
    rng_seed = hashlib.sha256(plan.seeds.model_dump_json().encode()).hexdigest()
    read_state = state_reader(episode, agent)
    player = agent.make(
        AgentContext(episode.view, plan.task.id, rng_seed, read_state, allowance, is_last_try)
    )
    episode.usage = lambda: player.usage
    # A player that has failed, or never started, is not told of the end.
    is_listening = False

    async def start(_: Episode) -> None:
        nonlocal is_listening
        if not episode.steps:
            await player.start(episode.view.start)
            is_listening = True

    async def choose(_: Episode) -> Turn:
        nonlocal is_listening
        is_listening, uncharged = False, player.uncharged_seconds
        answer = await player.act(episode.view.latest)
        is_listening = True
        return Turn(answer, episode.thinking_ticks(player.uncharged_seconds - uncharged), as_seen=True)

    async with AsyncExitStack() as cleanup:
        cleanup.push_async_callback(episode.close)
        cleanup.push_async_callback(player.close)
        await drive(episode, choose, watch=start)
        if is_listening:
            # The result stands, whatever the agent does now.
            with suppress(AgentError, EnvError):
                await player.end(episode.view.latest, episode.gate.end())
        return await episode.finish()
