"""Plays with a model: reports each step to it, and plays the actions in its replies."""

import asyncio
import base64
from collections import deque

from pydantic_ai.messages import ModelResponse

from gameeval._util.images import as_png, open_png
from gameeval._util.text import count, storable
from gameeval.agents.llm.client import ModelClient
from gameeval.agents.llm.conversation import Conversation, FirstConversation, Screenshot
from gameeval.agents.llm.options import RequestOptions
from gameeval.agents.llm.prompts import Briefing
from gameeval.agents.llm.providers import Endpoint
from gameeval.agents.llm.reading.calls import Fields, Unreadable
from gameeval.agents.llm.reading.reader import ModelReply, Reading, ReplyReader
from gameeval.agents.player import AgentContext, Player
from gameeval.agents.settings import AgentSettings
from gameeval.agents.tool_schema import as_text, without_screenshot
from gameeval.engine.scaling import map_points
from gameeval.engine.view import Unplayable
from gameeval_projections.limits import MAX_LINE_BYTES
from gameeval_projections.messages import AgentStart, AgentStep
from gameeval_projections.trace import MODEL_QUEUED


class ModelPlayer(Player):
    def __init__(
        self, endpoint: Endpoint, settings: AgentSettings, left_out: frozenset[str], context: AgentContext
    ) -> None:
        self._endpoint, self._settings, self._left_out, self._context = endpoint, settings, left_out, context
        self._client: ModelClient | None = None
        self._steps = 0
        self._queue: deque[Fields] = deque()
        self._last_action: Fields = {}
        # What the model has yet to hear.
        self._news: list[str] = []

    async def start(self, start: AgentStart) -> None:
        self._briefing = briefing = Briefing.of(start, self._settings, self._endpoint.model)
        self._conversation = (FirstConversation if self._settings.scaffold == 1 else Conversation)(briefing)
        self._reader = ReplyReader(briefing.start, self._settings)
        self._client = ModelClient(RequestOptions(self._endpoint, briefing, self._left_out), self._context)

    async def act(self, step: AgentStep) -> object:
        self._hear(step)
        if self._queue:
            self._context.view.receive(MODEL_QUEUED, {"actionsLeft": len(self._queue)})
        elif refusal := await self._ask(step):
            return refusal
        self._last_action = self._queue.popleft()
        return map_points(self._last_action, self._briefing.pointing_size, self._briefing.start.viewport)

    async def close(self) -> None:
        if self._client:
            self._client.log.give_up()
            await self._client.wire.close()

    def _hear(self, step: AgentStep) -> None:
        self._steps += 1
        self._news.append(f"Turn: {as_text(without_screenshot(step))}")
        if step.receipt and step.receipt.accepted:
            self._reader.played(self._last_action)
        elif self._queue:
            self._news.append(f"So the {count(len(self._queue), 'action')} after it went unplayed.")
            self._queue.clear()

    async def _ask(self, step: AgentStep) -> Unplayable | None:
        """Fill the queue from the model's next reply, or say why that has no action."""
        assert self._client
        if self._settings.scaffold > 1:
            self._news.append(f"This is step {self._steps} of {self._briefing.start.max_steps}.")
        self._conversation.add("\n".join(self._news) + "\n", await self._screenshot(step))
        self._news = []
        try:
            response, spoilt = await self._client.ask(self._conversation)
        finally:
            self.usage, self.uncharged_seconds = self._client.meter.usage, self._client.retry_seconds
        reply = self._as_reply(response)
        reading = Reading(refusal=Unreadable(spoilt)) if spoilt else self._reader.read(reply)
        said = self._conversation.replied(response, reply.words, bool(reading.refusal), self._notes(reading))
        self._context.view.receive("llm.said", said)
        self._queue.extend(reading.actions)
        if not (refusal := reading.refusal):
            return None
        reason = self._client.log.without_secrets(refusal.reason)
        if self._settings.scaffold > 1:
            self._news.append(self._context.view.send("llm.refused", f"Your reply was refused. {reason}"))
        return Unplayable(reply.words, storable(f"The reply was refused. {reason} {refusal.detail}".strip()))

    async def _screenshot(self, step: AgentStep) -> Screenshot:
        png, encoded, size = step.observation.png, step.observation.screenshot, self._briefing.image_size
        if size != self._briefing.start.viewport:
            png = await asyncio.to_thread(lambda: as_png(open_png(png, size)))
            encoded = base64.b64encode(png).decode()
        return Screenshot(png, encoded, self._context.view.store_frame(png))

    def _as_reply(self, response: ModelResponse) -> ModelReply:
        assert self._client
        calls = [(call.tool_name, call.args) for call in response.tool_calls]
        written = [
            f"{name}({given if isinstance(given, str) else as_text(given or {})})" for name, given in calls
        ]
        words = self._client.log.without_secrets("\n".join(filter(None, [response.text, *written])))
        is_cut_short = response.finish_reason in ("length", "content_filter")
        return ModelReply(response.text or "", calls, is_cut_short, storable(words, MAX_LINE_BYTES))

    def _notes(self, reading: Reading) -> str | None:
        """What the notebook now holds, if the reply changes it. Notes that do not fit are never cut."""
        most = self._briefing.notebook_length
        if reading.notebook is None or not most:
            return None
        if len(reading.notebook) > most:
            self._news.append(f"Your notebook was not changed: it holds at most {most} characters.")
            return None
        return storable(reading.notebook, most)
