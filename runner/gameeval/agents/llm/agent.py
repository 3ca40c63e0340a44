"""A model as a run sees it: how it is checked, recorded, estimated and made ready to play."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from pydantic_ai.usage import RequestUsage

from gameeval.agents.llm.estimate import episode_usage
from gameeval.agents.llm.options import RequestOptions, unapplied_settings
from gameeval.agents.llm.player import ModelPlayer
from gameeval.agents.llm.prices import cost_of
from gameeval.agents.llm.prompts import Briefing, is_shrunk_by_server, template
from gameeval.agents.llm.providers import find_endpoint
from gameeval.agents.llm.reading.reader import NATIVE_SYNTAXES
from gameeval.agents.loading import load_function
from gameeval.agents.player import AgentDescription, PlayerFactory
from gameeval.agents.settings import AgentSettings, display_of
from gameeval.agents.tool_schema import expected_start
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.errors import InputError
from gameeval_projections.trace import Usage


@dataclass(frozen=True)
class ModelAgent:
    """Its methods raise `InputError` for all that is wrong before the server is asked."""

    provider: str
    model: str
    settings: AgentSettings

    def __post_init__(self) -> None:
        if not self.model.strip() or not self.model.isprintable():
            raise InputError(
                f"{f'llm:{self.provider}:{self.model}'!r} is not llm:PROVIDER:MODEL. For vLLM, llama.cpp or "
                "another compatible server, use llm:openai:MODEL with --base-url."
            )

    @property
    def has_price(self) -> bool:
        return (
            cost_of(RequestUsage(input_tokens=1), self.provider, self.model, self.settings.prices) is not None
        )

    def factory(self, game: Game) -> PlayerFactory:
        self._check(game)
        options = self._options(game)
        # One that is only sent as something else still has to be sent.
        left_out = frozenset(unapplied_settings(options)) - {"reasoning_effort"}
        return partial(ModelPlayer, options.endpoint, self.settings, left_out)

    def describe(self, games: Collection[Game]) -> AgentDescription:
        settings = self.settings
        unapplied = unapplied_settings(self._options(next(iter(games))))
        warnings = [f"The setting {name} is not applied: {why}." for name, why in unapplied.items()]
        for game in games:
            briefing = self._briefing(game, game.tasks[0])
            width, height = briefing.image_size
            if is_shrunk_by_server(self.model, briefing.image_size):
                warnings.append(
                    f"Claude's server may shrink {width}x{height} images, and points would then miss."
                )
            elif not settings.image_size and briefing.image_size != briefing.start.viewport:
                warnings.append(
                    f"{game.name} is shown at {width}x{height}, which Claude's server does not shrink."
                )
        parser = settings.parser or (settings.reply if settings.reply in NATIVE_SYNTAXES else "gameeval")
        scaffold = {"version": settings.scaffold, "prompt": template(settings), "parser": parser}
        return AgentDescription(scaffold, list(unapplied), list(dict.fromkeys(warnings)))

    def estimate(self, game: Game, task: Task, max_steps: int) -> Usage:
        return episode_usage(self._briefing(game, task, max_steps), self.provider, self.model)

    def _check(self, game: Game) -> None:
        settings = self.settings
        if settings.parser:
            load_function(settings.parser)
        if settings.cost_cap and not self.has_price:
            fault = f"No price is known for {self.model}, so a cost cap cannot be kept"
            raise InputError(f"{fault}. Give --prices, or use --token-cap.")
        is_native = settings.reply in NATIVE_SYNTAXES
        if is_native and settings.inputs == "controls":
            raise InputError(
                f"The syntax of {settings.reply} has no named controls, so inputs cannot be controls."
            )
        for task in game.tasks if is_native or settings.inputs != "all" else ():
            if set(self._briefing(game, task).start.actions) <= {"wait"}:
                lacking = "named controls" if settings.inputs == "controls" else "raw input"
                cause = f"reply is {settings.reply}" if is_native else f"inputs is {settings.inputs}"
                raise InputError(f"{cause}, but {game.name} offers no {lacking} in {task.id}.")

    def _briefing(self, game: Game, task: Task, max_steps: int | None = None) -> Briefing:
        start = expected_start(game, task, max_steps, display_of(self.settings))
        return Briefing.of(start, self.settings, self.model)

    def _options(self, game: Game) -> RequestOptions:
        endpoint = find_endpoint(self.provider, self.model, self.settings)
        return RequestOptions(endpoint, self._briefing(game, game.tasks[0]))
