"""Lets a Python or cmd: agent answer each step with a computer-use action."""

from collections import deque

from gameeval.agents.computer_use.anthropic import AnthropicTranslator
from gameeval.agents.computer_use.openai import OpenAITranslator
from gameeval.agents.computer_use.translator import Fields, was_refused
from gameeval.agents.player import AgentContext, Player
from gameeval.engine.answers import as_given
from gameeval_projections.messages import AgentEnd, AgentStart, AgentStep

TRANSLATORS = {"anthropic": AnthropicTranslator, "openai": OpenAITranslator}


class TranslatingPlayer(Player):
    """A player whose answers are computer-use calls.

    A batch takes a step for each action, and stops at one that is refused. The agent sees the last.
    """

    def __init__(self, player: Player, provider: str, context: AgentContext) -> None:
        self._player, self._provider, self._context = player, provider, context
        self._batch: deque[Fields] = deque()

    async def start(self, start: AgentStart) -> None:
        self._translator = TRANSLATORS[self._provider](start.viewport)
        await self._player.start(start)

    async def act(self, step: AgentStep) -> object:
        if not self._batch or was_refused(step):
            call = await self._player.act(step)
            self._context.view.receive("computer.call", as_given(call))
            # Looking must cost a step here, or an agent could look for ever.
            self._batch = deque(self._translator.translate(call) or [{"type": "wait", "ticks": 1}])
        return self._batch.popleft()

    async def end(self, last: AgentStep, end: AgentEnd) -> None:
        await self._player.end(last, end)

    async def close(self) -> None:
        await self._player.close()
