"""Asks a model once, however many tries that takes."""

import asyncio
import random
from dataclasses import replace
from typing import NamedTuple

from pydantic_ai import exceptions
from pydantic_ai.messages import ModelResponse

from gameeval._util.deadlines import Deadline, running_time
from gameeval._util.text import storable
from gameeval.agents.llm.conversation import Conversation
from gameeval.agents.llm.estimate import request_usage
from gameeval.agents.llm.faults import Fault, complaint, sort_fault
from gameeval.agents.llm.http_log import HttpLog
from gameeval.agents.llm.meter import Meter
from gameeval.agents.llm.options import RequestOptions
from gameeval.agents.player import AgentContext
from gameeval_projections.errors import AccountError, AgentError, EnvError

_MAX_BACK_OFF_SECONDS = 60
_MAX_RETRY_AFTER_SECONDS = 300
_SPOILT = {
    Fault.MALFORMED: "Its tool call was so malformed that the server could not read it.",
    Fault.NO_ANSWER: "It was stopped before it gave an action.",
}


class ModelAnswer(NamedTuple):
    """A model's response, and why it cannot be played if the server has already found that."""

    response: ModelResponse
    spoilt: str | None = None


class ModelClient:
    """The client of one model, for one episode."""

    def __init__(self, options: RequestOptions, context: AgentContext) -> None:
        self._options, self._settings, self._view = options, options.briefing.settings, context.view
        self.meter = Meter(options.endpoint, self._settings, context.allowance)
        self.log = HttpLog(context.view, options.endpoint.secrets)
        self.wire = options.endpoint.wire(self.log, self._settings.agent_timeout)
        self.retry_seconds = 0.0
        self._endpoint, self._model = options.endpoint, options.endpoint.connect(self.wire)

    async def ask(self, conversation: Conversation) -> ModelAnswer:
        """The model's answer. A conversation that is too long for it is shortened.

        Raises `CapReached`, `AgentError` if no request fits, and `EnvError` for the service or the account.
        """
        retries = 0
        while True:
            self.meter.check_caps()
            began = running_time()
            outcome = await self._try(conversation)
            response = outcome if isinstance(outcome, ModelResponse) else ModelResponse([])
            fault = sort_fault(outcome, self.log.reply)
            self.meter.count(response.usage, is_answer=fault is None or fault in _SPOILT)
            if fault is None or fault in _SPOILT:
                self.meter.add(requests=1, seconds=running_time() - began)
                if response.parts:
                    self.meter.check_counted(response.usage)
                return ModelAnswer(response, fault and _SPOILT[fault])
            told, pause = self._describe(outcome), 0.0
            if fault is not Fault.PASSING:
                self._mend(fault, conversation, told)
            elif retries == self._settings.retries:
                raise EnvError(f"The model gave no reply after {retries} retries: {told}")
            else:
                pause, retries = _pause(outcome, retries), retries + 1
            self.meter.add(retries=1)
            self._view.receive("llm.retry", {"fault": told, "pause": round(pause, 3)})
            await asyncio.sleep(pause)
            self.retry_seconds += running_time() - began

    async def _try(self, conversation: Conversation) -> ModelResponse | Exception:
        self.log.frames, self.log.reply = {image.base64: image.frame for image in conversation.images}, None
        try:
            async with Deadline(self._settings.agent_timeout):
                return await self._options.request(self._model, conversation.messages())
        except TimeoutError as error:
            self.log.give_up()
            self.meter.count_towards_caps(request_usage(self._options.briefing, len(conversation.turns)))
            return error
        # Not only the library's own errors: a body that is no reply at all fails in many ways.
        except Exception as error:
            return error

    def _mend(self, fault: Fault, conversation: Conversation, told: str) -> None:
        """Change the request so that it may be taken, or raise the error that ends the episode."""
        if fault is Fault.ACCOUNT:
            raise AccountError(f"The provider refused the key, the quota or the model's name: {told}")
        if fault is Fault.WANTS_MAX_COMPLETION_TOKENS and self._endpoint.takes_max_tokens:
            self._endpoint = replace(self._endpoint, takes_max_tokens=False)
            self._model = self._endpoint.connect(self.wire)
        elif fault is Fault.TOO_MANY_IMAGES:
            if not conversation.show_fewer_images():
                raise AgentError(f"The model takes not even one screenshot: {told}")
        elif fault is Fault.OVERFLOW:
            if not conversation.shorten():
                raise AgentError(
                    f"The request does not fit the model's context, even with no history: {told}"
                )
        # A shorter request was taken, so this may be an overflow in words that we do not know.
        elif not conversation.shorten():
            raise EnvError(f"The model's server refused the request: {told}")

    def _describe(self, outcome: ModelResponse | Exception) -> str:
        if isinstance(outcome, TimeoutError):
            return f"it stalled for {self._settings.agent_timeout:g} seconds."
        text = complaint(self.log.reply)
        if self.log.reply and (text or isinstance(outcome, ModelResponse)):
            text = f"HTTP {self.log.reply[0]}, {text or 'with an empty reply'}"
        return storable(self.log.without_secrets(text or str(outcome) or type(outcome).__name__))


def _pause(outcome: ModelResponse | Exception, retries: int) -> float:
    asked = outcome.retry_after if isinstance(outcome, exceptions.ModelAPIError) else None
    seconds = min(2.0**retries, _MAX_BACK_OFF_SECONDS)
    if asked is not None:
        # A Retry-After of 0 must not spend every retry at once.
        seconds = max(seconds / 4, min(asked, _MAX_RETRY_AFTER_SECONDS))
    return seconds * random.uniform(1, 1.25)
