"""The state, as the host gives it to a solver or a fair player."""

from collections.abc import Awaitable, Callable

from gameeval.agents.player import LoadedAgent
from gameeval.engine.episode import Episode
from gameeval_projections.conditions import ConditionError
from gameeval_projections.errors import GameError
from gameeval_projections.models import Json
from gameeval_projections.redaction import without_secrets


def state_reader(episode: Episode, agent: LoadedAgent) -> Callable[[], Awaitable[Json]] | None:
    """What reads the state for an agent, or None if it may have none."""

    async def read() -> Json:
        return await fair_state(episode) if agent.is_fair else episode.state

    return read if agent.reads_state else None


async def fair_state(episode: Episode) -> Json:
    """The state without its unrevealed secrets, and with the value of `oracle.visible` if there is one."""
    game = episode.plan.game
    try:
        state = without_secrets(game.policy, episode.state, episode.controller.tick)
    except ConditionError as error:
        raise GameError(f"A secret's revealed_when {error}.") from None
    if (source := game.manifest.oracle.visible) is None:
        return state
    if not isinstance(state, dict) or "visible" in episode.state:
        raise GameError("oracle.visible needs a state that is an object, and has no key named visible.")
    return state | {"visible": await episode.controller.read_json("oracle.visible", source)}
