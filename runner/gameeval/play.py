"""Lets an agent play an episode to its end."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from gameeval.agents.player import TICKS_A_SECOND, AgentKind, CapReached, Player, Seat
from gameeval.browser.chromium import Chromium
from gameeval.episode import Episode, EpisodePlan
from gameeval_projections.errors import AgentError, EnvError
from gameeval_projections.limits import MAX_ACTION_TICKS
from gameeval_projections.trace import EpisodeResult, Recorder


async def play_episode(
    chromium: Chromium, plan: EpisodePlan, agent: AgentKind, recorders: Sequence[Recorder] = ()
) -> EpisodeResult:
    """A fault of the game's or the agent's is a result. Only an `InputError` is raised."""
    episode = Episode(chromium, replace(plan, reads_state=agent.reads_state), recorders)
    player = agent.make(
        Seat(
            task=plan.task.id,
            dice=hashlib.sha256(plan.seeds.model_dump_json().encode()).hexdigest(),
            note=episode.note,
            store_frame=episode.store_frame,
            read_state=(lambda: episode.state) if agent.reads_state else None,
        )
    )
    episode.usage = lambda: player.usage
    try:
        await episode.open()
        await _converse(episode, player)
        result = await episode.finish()
    except CapReached as cap:
        result = await episode.finish("truncated", str(cap))
    except AgentError as error:
        result = await episode.finish("agent_error", str(error))
    except EnvError as error:
        result = await episode.finish("env_error", error)
    finally:
        try:
            await player.close()
        finally:
            await episode.close()
    return result


def thinking_ticks(episode: Episode, seconds: float) -> int:
    """The game time that an answer costs. The first is free, since it includes the agent's start-up."""
    if episode.plan.mode != "real-time" or not episode.steps:
        return 0
    return min(round(max(seconds, 0) * TICKS_A_SECOND), MAX_ACTION_TICKS)


async def _converse(episode: Episode, player: Player) -> None:
    await player.start(episode.start)
    try:
        while episode.result is None:
            began, uncharged = time.monotonic(), player.uncharged_seconds
            answer = await player.act(episode.latest)
            seconds = time.monotonic() - began - (player.uncharged_seconds - uncharged)
            await episode.step(answer, thinking_ticks(episode, seconds))
    finally:
        if episode.result is not None:
            # The result stands, whatever the agent does now.
            with suppress(AgentError, EnvError):
                await player.end(episode.latest, episode.gate.end())
