"""Plays with a model. Each request stands alone: the system prompt, and one message with the recent turns."""

import asyncio
import base64
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_ai.messages import (
    BinaryContent,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserContent,
    UserPromptPart,
)

from gameeval._util.images import as_png, open_png
from gameeval._util.text import storable
from gameeval.agents.llm.client import ModelClient
from gameeval.agents.llm.prompts import offered, pointing_size, system_prompt
from gameeval.agents.llm.providers import Endpoint
from gameeval.agents.llm.replies import action_in_call, action_in_text
from gameeval.agents.player import AgentContext, Player
from gameeval.agents.scaling import map_points
from gameeval.agents.settings import AgentSettings
from gameeval.agents.tool_schema import action_tools, as_text, without_screenshot
from gameeval_projections.messages import AgentStart, AgentStep

_MAX_REMEMBERED = 2000


class _Image(NamedTuple):
    """A screenshot as the library takes it, as it is in a request, and by its name in the trace."""

    png: bytes
    base64: str
    frame: str


@dataclass
class _Turn:
    report: str
    # None once it is too old to be shown.
    image: _Image | None
    said: str | None = None


class ModelPlayer(Player):
    def __init__(self, endpoint: Endpoint, settings: AgentSettings, context: AgentContext) -> None:
        self._endpoint, self._settings, self._context = endpoint, settings, context
        self._turns: deque[_Turn] = deque(maxlen=max(settings.history + 1, settings.frames))
        self._client: ModelClient | None = None

    async def start(self, start: AgentStart) -> None:
        self._start = start = offered(start, self._settings)
        self._prompt = system_prompt(start, self._settings)
        tools = action_tools(start) if self._settings.reply == "tools" else []
        self._client = ModelClient(self._endpoint, self._settings, self._context, tools)

    async def act(self, step: AgentStep) -> object:
        assert self._client
        await self._remember(step)
        images = [turn.image for turn in self._turns if turn.image]
        self._client.http_log.frames = {image.base64: image.frame for image in images}
        request = ModelRequest([SystemPromptPart(self._prompt), UserPromptPart(self._content())])
        try:
            response = await self._client.ask([request])
        finally:
            self.usage, self.uncharged_seconds = self._client.usage, self._client.retry_seconds
        words = self._client.http_log.without_key(_words(response))
        self._turns[-1].said = said = f"You replied: {storable(words[-_MAX_REMEMBERED:], _MAX_REMEMBERED)}\n"
        self._context.view.receive("llm.said", said)
        if (action := self._action(response)) is None or action["type"] not in self._start.actions:
            return {"unplayable": words}
        return map_points(action, pointing_size(self._start, self._settings), self._start.viewport)

    async def close(self) -> None:
        if self._client:
            await self._client.http_log.client.aclose()

    async def _remember(self, step: AgentStep) -> None:
        png, encoded, size = step.observation.png, step.observation.screenshot, self._settings.image_size
        if size and size != self._start.viewport:
            png = await asyncio.to_thread(lambda: as_png(open_png(png, size)))
            encoded = base64.b64encode(png).decode()
        report = f"Turn: {as_text(without_screenshot(step))}\n"
        self._turns.append(_Turn(report, _Image(png, encoded, self._context.view.store_frame(png))))
        if len(self._turns) > self._settings.frames:
            self._turns[-self._settings.frames - 1].image = None

    def _content(self) -> list[UserContent]:
        content: list[UserContent] = []
        for turn in self._turns:
            content.append(turn.report)
            if turn.image:
                content.append(BinaryContent(turn.image.png, media_type="image/png"))
            content.append(turn.said or "Choose your action.")
        return content

    def _action(self, response: ModelResponse) -> dict[str, Any] | None:
        if calls := response.tool_calls:
            return action_in_call(calls[0].tool_name, calls[0].args) if len(calls) == 1 else None
        # A reply that was cut short may end in a move that it was still weighing.
        if response.finish_reason == "length":
            return None
        return action_in_text(response.text or "", self._start.controls)


def _words(response: ModelResponse) -> str:
    calls = [
        f"{call.tool_name}({call.args if isinstance(call.args, str) else as_text(call.args or {})})"
        for call in response.tool_calls
    ]
    return "\n".join(filter(None, [response.text, *calls]))
