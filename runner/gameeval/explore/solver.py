"""A game's solver, as the chooser of a rollout."""

from gameeval.agents.kinds import find_agent
from gameeval.agents.player import AgentContext, Player
from gameeval.agents.state import state_reader
from gameeval.engine.episode import Episode
from gameeval.engine.rollout import Turn
from gameeval_games.catalogue import Game
from gameeval_projections.errors import AgentError


class SolverChooser:
    """Chooses the solver's moves in one rollout. If the solver fails it stops, and `fault` says why.

    Raises `InputError` if the game has no solver that loads.
    """

    def __init__(self, game: Game) -> None:
        self.fault: str | None = None
        self._agent = find_agent("solver", game)
        self._player: Player | None = None

    async def __call__(self, episode: Episode) -> Turn | None:
        context = AgentContext(episode.view, episode.plan.task.id, "", state_reader(episode, self._agent))
        self._player = self._player or self._agent.make(context)
        try:
            return Turn(await self._player.act(episode.view.latest))
        except AgentError as error:
            self.fault = f"It raised {error.__cause__!r}."
            return None
