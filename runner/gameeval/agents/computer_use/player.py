"""Lets a Python or cmd: agent answer each step with a computer-use action."""

from collections import deque

from gameeval.agents.computer_use.anthropic import AnthropicTranslator
from gameeval.agents.computer_use.arguments import Fields
from gameeval.agents.computer_use.gemini import GeminiTranslator
from gameeval.agents.computer_use.mouse import UNTRANSLATABLE
from gameeval.agents.computer_use.openai import OpenAITranslator
from gameeval.agents.computer_use.translator import was_refused
from gameeval.agents.player import AgentContext, Player
from gameeval.engine.answers import as_given
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep

TRANSLATORS = {"anthropic": AnthropicTranslator, "openai": OpenAITranslator, "gemini": GeminiTranslator}


class TranslatingPlayer(Player):
    """A player whose answers are computer-use calls.

    A batch takes a step for each action, and stops at one that is refused. The agent sees the last.
    """

    def __init__(self, player: Player, provider: str, context: AgentContext) -> None:
        self._player, self._provider, self._context = player, provider, context
        self._batch: deque[Fields] = deque()
        self._played: Fields = {}

    async def start(self, start: AgentStart) -> None:
        self._translator = TRANSLATORS[self._provider](start.viewport, start.actions)
        await self._player.start(start)

    async def act(self, step: AgentStep) -> object:
        if not self._batch or was_refused(step):
            call = await self._player.act(self._with_reason(step))
            self._context.view.receive("computer.call", as_given(call))
            # Looking must cost a step here, or an agent could look for ever.
            self._batch = deque(self._translator.translate(call) or [{"type": "wait", "ticks": 1}])
        self._played = self._batch.popleft()
        return self._played

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        await self._player.end(last, end)

    async def close(self) -> None:
        await self._player.close()

    def _with_reason(self, step: AgentStep) -> AgentStep:
        """The step, with why the last call was refused. The gate knows only that it was invalid."""
        if UNTRANSLATABLE not in self._played:
            return step
        detail = self._context.view.send("computer.refusal", {"reason": self._played[UNTRANSLATABLE]})
        refusal, *others = step.errors
        return step.model_copy(update={"errors": [refusal.model_copy(update={"detail": detail}), *others]})
