"""From `llm:PROVIDER:MODEL` to a client. Only the SDK of the provider that is named is imported."""

import importlib
import os
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx2
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.usage import RequestUsage

from gameeval.agents.settings import AgentSettings
from gameeval_games.files import validate
from gameeval_projections.errors import InputError


class _Vendor(NamedTuple):
    key_variables: tuple[str, ...]
    url_variable: str


_VENDORS = {
    "openai": _Vendor(("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "anthropic": _Vendor(("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL"),
    "google": _Vendor(("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL"),
}
PROVIDERS = ["openai", "openai-chat", "openai-responses", "anthropic", "google"]
# The SDKs insist on a key, and local servers need none.
_NO_KEY = "no-key-is-set"


@dataclass(frozen=True)
class Endpoint:
    """A model, and the server and key with which it is reached."""

    provider: str
    model: str
    base_url: str | None
    key: str = field(repr=False)

    @property
    def vendor(self) -> str:
        return self.provider.partition("-")[0]

    def connect(self, http: httpx2.AsyncClient) -> Model:
        if self.provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            anthropic = AnthropicProvider(api_key=self.key, base_url=self.base_url, http_client=http)
            return AnthropicModel(self.model, provider=anthropic)
        if self.provider == "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            google = GoogleProvider(api_key=self.key, base_url=self.base_url, http_client=http)
            return GoogleModel(self.model, provider=google)
        return self._connect_openai(http)

    def _connect_openai(self, http: httpx2.AsyncClient) -> Model:
        from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile
        from pydantic_ai.providers.openai import OpenAIProvider

        openai = OpenAIProvider(api_key=self.key, base_url=self.base_url, http_client=http)
        if self.provider == "openai-responses" or (self.provider == "openai" and not self.base_url):
            return OpenAIResponsesModel(self.model, provider=openai)
        if self.provider == "openai-chat":
            return OpenAIChatModel(self.model, provider=openai)
        # Some compatible servers silently ignore max_completion_tokens.
        compatible = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
        return OpenAIChatModel(self.model, provider=openai, profile=compatible)

    def price(self, usage: RequestUsage) -> float | None:
        """The cost in US dollars, at the vendor's list prices. None for a model that has none."""
        response = ModelResponse([], usage=usage, model_name=self.model, provider_name=self.vendor)
        try:
            return float(response.cost().total_price)
        except (LookupError, ValueError):
            return None


def find_endpoint(name: str, provider: str, model: str, settings: AgentSettings) -> Endpoint:
    if provider not in PROVIDERS or not model.strip() or not model.isprintable():
        raise InputError(
            f"{name!r} is not llm:PROVIDER:MODEL, where PROVIDER is one of {', '.join(PROVIDERS)}. "
            "For vLLM, Ollama or another compatible server, use llm:openai:MODEL with --base-url."
        )
    vendor = provider.partition("-")[0]
    importlib.import_module(f"pydantic_ai.models.{vendor}")
    key_variables, url_variable = _VENDORS[vendor]
    base_url = settings.base_url
    if not base_url and (from_environment := os.environ.get(url_variable, "").strip()):
        base_url = validate(AgentSettings, {"base_url": from_environment}, url_variable).base_url
    key = next(filter(None, (os.environ.get(variable, "").strip() for variable in key_variables)), None)
    if not key and not base_url:
        raise InputError(f"{name} needs an API key in {key_variables[0]}, or a --base-url that needs none.")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{key_variables[0]} holds a character that no API key has.")
    endpoint = Endpoint(provider, model, base_url, key or _NO_KEY)
    if settings.cost_cap and endpoint.price(RequestUsage(input_tokens=1)) is None:
        raise InputError(f"No price is known for {model}, so a cost cap cannot be kept. Use --token-cap.")
    return endpoint
