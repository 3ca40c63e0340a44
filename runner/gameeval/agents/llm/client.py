"""Asks a model once, however many tries that takes, and keeps count of what it spends."""

import asyncio
import random
import time
from collections.abc import Sequence

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from gameeval._util.text import storable
from gameeval.agents.llm.http_log import HttpLog
from gameeval.agents.llm.providers import Endpoint
from gameeval.agents.player import AgentContext
from gameeval.agents.settings import AgentSettings
from gameeval.agents.tool_schema import ActionTool
from gameeval.engine.rollout import CapReached
from gameeval_projections.errors import EnvError
from gameeval_projections.trace import Usage

_MAX_BACK_OFF_SECONDS = 60
_MAX_RETRY_AFTER_SECONDS = 300
# Its API needs a limit, and under a much higher one the reply comes as a stream, which is hard to read later.
_ANTHROPIC_REPLY_TOKENS = 16_000
_PASSING_STATUSES = (408, 409, 425, 429)
# The server worked, and the model gave nothing to play.
_NO_ANSWER = (exceptions.ContentFilterError, exceptions.OutputTokenLimitExceeded)


class ModelClient:
    """The client of one model, for one episode."""

    def __init__(
        self, endpoint: Endpoint, settings: AgentSettings, context: AgentContext, tools: list[ActionTool]
    ) -> None:
        self.usage = Usage()
        self.retry_seconds = 0.0
        self.http_log = HttpLog(context, endpoint.key, settings.agent_timeout)
        self._endpoint, self._settings, self._context = endpoint, settings, context
        self._model = endpoint.connect(self.http_log.client)
        definitions = [
            ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)
            for name, description, schema in tools
        ]
        self._parameters = ModelRequestParameters(function_tools=definitions)
        # The SDKs' own retries would be neither recorded nor left out of real-time mode's charge.
        self._options = ModelSettings(max_retries=0)
        if tools and endpoint.provider != "google":
            self._options["parallel_tool_calls"] = False
        if settings.temperature is not None:
            self._options["temperature"] = settings.temperature
        if settings.reply_tokens:
            self._options["max_tokens"] = settings.reply_tokens
        elif endpoint.provider == "anthropic":
            self._options["max_tokens"] = _ANTHROPIC_REPLY_TOKENS

    async def ask(self, messages: Sequence[ModelMessage]) -> ModelResponse:
        """The model's reply.

        Raises `CapReached`, or `EnvError` if the server refuses or the retries run out.
        """
        self._check_caps()
        retries = 0
        while True:
            began = time.monotonic()
            try:
                response = await self._try(messages)
            # Not only the library's own errors: a body that is no reply at all fails in many ways.
            except Exception as error:
                fault = self._describe(error)
                if not _may_pass(error):
                    raise EnvError(f"The model's server refused the request: {fault}") from None
                if retries == self._settings.retries:
                    raise EnvError(f"The model gave no reply after {retries} retries: {fault}") from None
                pause = _pause(error, retries)
            else:
                self._count(response, time.monotonic() - began)
                return response
            retries += 1
            self.usage = self.usage.model_copy(update={"retries": self.usage.retries + 1})
            self._context.view.receive("llm.retry", {"fault": fault, "pause": round(pause, 3)})
            await asyncio.sleep(pause)
            self.retry_seconds += time.monotonic() - began

    async def _try(self, messages: Sequence[ModelMessage]) -> ModelResponse:
        try:
            async with asyncio.timeout(self._settings.agent_timeout):
                return await model_request(
                    self._model,
                    messages,
                    model_settings=self._options,
                    model_request_parameters=self._parameters,
                    instrument=False,
                )
        except _NO_ANSWER:
            return ModelResponse([])

    def _describe(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"it stalled for {self._settings.agent_timeout:g} seconds."
        text = str(error) or type(error).__name__
        if isinstance(error, exceptions.ModelHTTPError):
            text = f"HTTP {error.status_code}, {error.body}"
        return storable(self.http_log.without_key(text))

    def _count(self, response: ModelResponse, seconds: float) -> None:
        before, used = self.usage, response.usage
        if response.parts and not used.total_tokens and (self._settings.token_cap or self._settings.cost_cap):
            raise EnvError("The model's server does not count tokens, so the cap cannot be kept.")
        price = self._endpoint.price(used)
        self.usage = Usage(
            requests=before.requests + 1,
            retries=before.retries,
            input_tokens=before.input_tokens + used.input_tokens,
            output_tokens=before.output_tokens + used.output_tokens,
            seconds=round(before.seconds + seconds, 3),
            cost=before.cost if price is None else (before.cost or 0) + price,
        )

    def _check_caps(self) -> None:
        usage, token_cap, cost_cap = self.usage, self._settings.token_cap, self._settings.cost_cap
        if token_cap and usage.input_tokens + usage.output_tokens >= token_cap:
            raise CapReached(f"The cap of {token_cap} tokens was reached.")
        if cost_cap and (usage.cost or 0) >= cost_cap:
            raise CapReached(f"The cap of ${cost_cap:g} was reached.")


def _may_pass(error: Exception) -> bool:
    if isinstance(error, exceptions.UserError):
        return False
    if isinstance(error, exceptions.ModelHTTPError):
        return error.status_code in _PASSING_STATUSES or not 300 <= error.status_code < 500
    return True


def _pause(error: Exception, retries: int) -> float:
    if isinstance(error, exceptions.ModelAPIError) and error.retry_after is not None:
        return min(max(error.retry_after, 0), _MAX_RETRY_AFTER_SECONDS)
    return min(2.0**retries, _MAX_BACK_OFF_SECONDS) * random.uniform(1, 1.25)
