"""The options of a request, and which of the user's settings a provider's library would leave out of it."""

import warnings
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast, get_args

from PIL import Image
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings, ThinkingEffort
from pydantic_ai.tools import ToolDefinition

from gameeval._util.concurrency import LoopThread
from gameeval._util.images import as_png
from gameeval.agents.llm.conversation import Conversation, Screenshot
from gameeval.agents.llm.http_log import without_secrets
from gameeval.agents.llm.prompts import Briefing, is_claude
from gameeval.agents.llm.providers import Endpoint
from gameeval.agents.llm.wire import SentRequest
from gameeval_projections.errors import InputError

# Its API needs a limit, and under a much higher one the reply comes as a stream, which is hard to read later.
_CLAUDE_REPLY_TOKENS = 16_000


class _Option(NamedTuple):
    """A setting of the user's, under the library's name for it."""

    name: str
    value: Any


@dataclass(frozen=True)
class RequestOptions:
    """All of a request but its messages. `left_out` names the settings that would have no effect."""

    endpoint: Endpoint
    briefing: Briefing
    left_out: frozenset[str] = field(default_factory=frozenset)

    @property
    def given(self) -> dict[str, _Option]:
        """The user's settings by their names, in which one of `model_settings` is model_settings.NAME."""
        settings = self.briefing.settings
        effort = settings.reasoning_effort
        if self.endpoint.is_compatible:
            # The library sends `thinking` only to the models that it knows.
            thinking = _Option("openai_reasoning_effort", effort)
        else:
            thinking = _Option("thinking", effort and effort != "none" and effort)
        given = {
            "temperature": _Option("temperature", settings.temperature),
            "reply_tokens": _Option("max_tokens", settings.reply_tokens),
            "reasoning_effort": thinking,
            "headers": _Option("extra_headers", dict(self.endpoint.headers) or None),
            "extra_body": _Option("extra_body", settings.extra_body or None),
            **{
                f"model_settings.{key}": _Option(key, it)
                for key, it in (settings.model_settings or {}).items()
            },
        }
        return {name: it for name, it in given.items() if it.value is not None and name not in self.left_out}

    async def request(self, model: Model, messages: list[ModelMessage], **changes: Any) -> ModelResponse:
        """Send one request. An option that `changes` gives as None is left out."""
        options = self._defaults(model) | dict(self.given.values()) | changes
        return await model_request(
            model,
            messages,
            model_settings=cast(ModelSettings, {key: it for key, it in options.items() if it is not None}),
            model_request_parameters=self._parameters(model),
            instrument=False,
        )

    def _defaults(self, model: Model) -> dict[str, Any]:
        # The SDKs' own retries would be neither recorded nor left out of real-time mode's charge.
        defaults: dict[str, Any] = {"max_retries": 0}
        if self.briefing.tools:
            defaults["parallel_tool_calls"] = self.briefing.settings.actions_per_reply > 1
        if model.system == "anthropic" or (model.system == "bedrock" and is_claude(model.model_name)):
            defaults["max_tokens"] = _CLAUDE_REPLY_TOKENS
        if self.briefing.settings.scaffold > 1 and not self.endpoint.is_compatible:
            # The conversation marks its own point, since its newest turns will change.
            defaults["cache"] = {"messages": False}
        return {name: value for name, value in defaults.items() if name not in model.unsupported_settings}

    def _parameters(self, model: Model) -> ModelRequestParameters:
        # Claude refuses a strict schema with over 16 unions, whoever serves it.
        if schema := self.briefing.reply_schema(few_unions=is_claude(model.model_name)):
            reply = OutputObjectDefinition(schema, name="reply", strict=not self.endpoint.is_compatible)
            return ModelRequestParameters(output_mode="native", output_object=reply)
        tools = [
            ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)
            for name, description, schema in self.briefing.tools
        ]
        return ModelRequestParameters(function_tools=tools)


class _Interceptor:
    """A listener that keeps a request, and stops it before it leaves."""

    def __init__(self, own_headers: Collection[str]) -> None:
        self.caught: object = None
        # Other headers, such as a signature, differ from one request to the next.
        self._headers = {"anthropic-beta", *map(str.lower, own_headers)}

    def sending(self, request: SentRequest) -> None:
        headers = [value for name, value in request.headers.items() if name.lower() in self._headers]
        self.caught = request.path, headers, request.body
        raise InputError("The request is only a trial.")

    def received(self, status: int, body: bytes) -> None:
        """None ever is."""


def unapplied_settings(options: RequestOptions) -> dict[str, str]:
    """Why each setting that would not be applied is not. Raises `InputError` if no request can be made.

    Libraries drop settings in silence, so a request is built with and without each. None is sent.
    """
    with closing(LoopThread()) as loop, warnings.catch_warnings(action="ignore"):
        return loop.submit(_try_settings(options)).result()


async def _try_settings(options: RequestOptions) -> dict[str, str]:
    endpoint, conversation = options.endpoint, Conversation(options.briefing)
    interceptor = _Interceptor(endpoint.headers)
    conversation.add("Turn", Screenshot(as_png(Image.new("RGB", (8, 8))), "", ""))

    async def built(**changes: Any) -> object:
        interceptor.caught = None
        try:
            await options.request(model, conversation.messages(), **changes)
        except Exception as error:
            if not changes and not interceptor.caught:
                fault = without_secrets(f"{type(error).__name__}: {error}", endpoint.secrets)
                raise InputError(
                    f"No request to {endpoint.model} can be made as it is set up. {fault}"
                ) from None
        return interceptor.caught

    wire = endpoint.wire(interceptor, options.briefing.settings.agent_timeout)
    try:
        model = endpoint.connect(wire)
        whole, reasons = await built(), {}
        for setting, (name, value) in options.given.items():
            if all([await built(**{name: other}) == whole for other in _other_values(value)]):
                reasons[setting] = f"pydantic-ai does not send it to {endpoint.model}"
            elif name == "thinking" and value and f'"{value}"' not in str(whole).lower():
                for effort in get_args(ThinkingEffort):
                    if f'"{effort}"' in str(whole).lower() and await built(thinking=effort) == whole:
                        reasons[setting] = f"{endpoint.model} lacks it, and is sent {effort}"
        return reasons
    finally:
        await wire.close()


def _other_values(value: object) -> list[object]:
    """What to try in a value's place. Leaving it out is not enough, since it may be the default."""
    if isinstance(value, bool):
        return [None, not value]
    return [None, value + 1] if isinstance(value, int | float) else [None]
