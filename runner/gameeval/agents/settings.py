"""How an agent is run. A run records these as JSON, in which no header or address keeps its secret."""

import json
import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    PlainSerializer,
    SecretStr,
    model_validator,
)

from gameeval.agents.addresses import checked_address, public_address
from gameeval.engine.display import checked_display
from gameeval_projections.display import Display, Resize
from gameeval_projections.limits import MAX_VIEWPORT_SIDE
from gameeval_projections.models import Settings

# The version of the model agent: its prompt, the form of its requests, and its parser.
SCAFFOLD = 3
# What the model's library takes too, and the setting to give in its place.
_OWN_SETTINGS = {
    "extra_headers": "headers",
    "extra_body": "extra_body",
    "temperature": "temperature",
    "max_tokens": "reply_tokens",
    "max_retries": "retries",
    "timeout": "agent_timeout",
    "request_timeout": "agent_timeout",
}


def _size(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not (found := re.fullmatch(r"\s*(\d+)\s*[xX×,]\s*(\d+)\s*", value)):
        raise ValueError("expected a width and a height, such as 320x240")
    return int(found[1]), int(found[2])


def _table(value: object) -> object:
    """A table that may have been given as JSON text. It must be one that JSON can hold."""
    try:
        table = json.loads(value) if isinstance(value, str) else value
        json.dumps(table, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError):
        raise ValueError('expected a JSON object, such as {"top_p": 0.9}') from None
    return table


def _not_own(table: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name in table.keys() & _OWN_SETTINGS.keys():
        raise ValueError(f"{name} is given with the setting {_OWN_SETTINGS[name]}")
    return table


def _header_lines(value: object) -> object:
    lines = [value] if isinstance(value, str) else value
    if not isinstance(lines, list):
        return value
    if not all(isinstance(line, str) and ":" in line for line in lines):
        raise ValueError("expected NAME: VALUE")
    return {name.strip(): text.strip() for name, _, text in (line.partition(":") for line in lines)}


def _header_names(headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
    if not all(re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) for name in headers):
        raise ValueError("a header's name has only letters, digits and marks such as -")
    return headers


def _price_list(value: object) -> object:
    if not isinstance(value, str | list | tuple):
        return value
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return _table(value)
    prices = [part.strip(" $") for part in value.split(",")] if isinstance(value, str) else value
    if not 2 <= len(prices) <= len(Prices.model_fields):
        raise ValueError("expected US dollars for a million tokens in and out, such as 3,15")
    return dict(zip(Prices.model_fields, prices, strict=False))


Side = Annotated[int, Field(ge=1, le=MAX_VIEWPORT_SIDE)]
Size = Annotated[tuple[Side, Side], BeforeValidator(_size)]
Table = Annotated[dict[str, JsonValue], BeforeValidator(_table)]
Headers = Annotated[dict[str, SecretStr], BeforeValidator(_header_lines), AfterValidator(_header_names)]
Address = Annotated[str, AfterValidator(checked_address), PlainSerializer(public_address, when_used="json")]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Prices(Settings):
    """US dollars for a million tokens. Those read from a cache or written to it cost `input` by default."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None
    cache_write: Dollars | None = None


class AgentSettings(Settings):
    """How an agent is run. The settings from `base_url` on are for models alone.

    Args:
        agent_timeout: The seconds that an agent may take over one answer.
        action_format: "anthropic", "openai" or "gemini" takes that provider's computer-use calls as answers.
        sandbox: Run a program or a FILE.py:Class agent in bubblewrap, out of sight of the run and the game.
        sandbox_paths: Further files and folders that it may read.
        sandbox_env: The names of further environment variables that it gets.
        sandbox_network: Let it use the network.
        observation_size: The width and height of each screenshot, in whose pixels the agent then points.
        grey: Take its screenshots in grey.
        resize: "draw" has the browser draw at that size. "shrink" resizes a whole screenshot, and is slower.
        base_url: The address of the model's server.
        prompt: The system prompt, in which $instructions, $goal and $actions are filled in.
        reply: Whether the model calls "tools", writes its action as "text", is held to "json" by the server,
            or writes in the syntax of "ui-tars", "qwen" or "pyautogui".
        inputs: Whether the model is offered the named "controls", "raw" keys and mouse, or "all".
        history: The most earlier turns in one request.
        frames: The number of screenshots in each request, the newest included.
        image_size: The width and height to which screenshots are resized. Points are mapped back.
        coordinates: Whether the model points in "pixels", or on a "grid" from 0 to 999.
        temperature: The sampling temperature.
        reply_tokens: The most tokens in one reply.
        token_cap: Truncates an episode that has used this many tokens.
        cost_cap: Truncates an episode that has cost this many US dollars.
        retries: The number of further tries after a rate limit, a 5xx or a stall.
        parser: "FILE.py:function", which is given each reply and returns its action, in place of ours.
        actions_per_reply: The most actions in one reply. Each costs a step.
        notebook: The most characters in the model's notebook, which outlasts the history. 0 for none.
        reasoning_effort: How hard the model thinks, from "none" to "max".
        model_settings: Any other of pydantic-ai's model settings, by name.
        extra_body: Fields to add to the body of each request.
        headers: Headers to add to each request. `${NAME}` in a value is that environment variable.
        prices: US dollars for a million tokens of "input" and "output", and if they differ, "cached" and
            "cache_write". They replace the list prices.
        scaffold: The version of the prompt and the parser. A stored run resumes with its own.

    Example:
        >>> gameeval.AgentSettings(history=5, image_size="320x240").image_size
        (320, 240)
    """

    agent_timeout: float = Field(
        120, gt=0, le=86_400, description="Seconds that an agent may take over one answer."
    )
    action_format: Literal["gameeval", "anthropic", "openai", "gemini"] = Field(
        "gameeval", description="Take a provider's computer-use actions from a Python or cmd: agent."
    )
    sandbox: bool = Field(False, description="Run a cmd: or FILE.py:Class agent in bubblewrap.")
    sandbox_paths: tuple[str, ...] = Field((), description="A further file or folder that it may read.")
    sandbox_env: tuple[str, ...] = Field((), description="A further environment variable that it gets.")
    sandbox_network: bool = Field(False, description="Let it use the network.")
    observation_size: Size | None = Field(
        None, description="Take screenshots at WIDTHxHEIGHT. The agent points in their pixels."
    )
    grey: bool = Field(False, description="Take screenshots in grey.")
    resize: Resize = Field("draw", description="Draw at --observation-size, or shrink a whole screenshot.")
    base_url: Address | None = Field(
        None, repr=False, description="The address of the model's server, such as http://localhost:8000/v1."
    )
    prompt: str | None = Field(
        None,
        description="The system prompt. $instructions, $goal and $actions in it are filled in.",
    )
    reply: Literal["tools", "text", "json", "ui-tars", "qwen", "pyautogui"] = Field(
        "tools", description="How the model gives its action. With json, the server holds it to the schema."
    )
    inputs: Literal["all", "controls", "raw"] = Field(
        "all", description="Offer the model named controls, raw keys and mouse, or all."
    )
    history: int = Field(20, ge=0, le=1000, description="The most earlier turns in one request.")
    frames: int = Field(3, ge=1, le=100, description="Screenshots in each request, the newest included.")
    image_size: Size | None = Field(
        None, description="Resize screenshots to WIDTHxHEIGHT. Coordinates are mapped back."
    )
    coordinates: Literal["pixels", "grid"] = Field(
        "pixels", description="Whether the model points in pixels or on a 0-999 grid."
    )
    temperature: float | None = Field(None, ge=0, le=2, description="The sampling temperature.")
    reply_tokens: int | None = Field(None, ge=1, description="The most tokens in one reply.")
    token_cap: int | None = Field(
        None, ge=1, description="Truncate an episode that has used this many tokens."
    )
    cost_cap: float | None = Field(
        None, gt=0, allow_inf_nan=False, description="Truncate an episode that has cost this many US dollars."
    )
    retries: int = Field(6, ge=0, le=100, description="Further tries after a rate limit, a 5xx or a stall.")
    parser: str | None = Field(None, description="Your own function from a reply's text to its action.")
    actions_per_reply: int = Field(
        1, ge=1, le=100, description="The most actions in one reply. Each costs a step."
    )
    notebook: int = Field(
        4000, ge=0, le=100_000, description="The most characters in the model's notebook. 0 for none."
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = Field(
        None, description="How hard the model thinks: none, minimal, low, medium, high, xhigh or max."
    )
    model_settings: Annotated[Table, AfterValidator(_not_own)] | None = Field(
        None, description='Any other of pydantic-ai\'s model settings, such as {"top_p": 0.9}.'
    )
    extra_body: Table | None = Field(None, description="Fields to add to the body of each request.")
    headers: Headers | None = Field(
        None, description="A header for each request. ${NAME} in it is that variable. Never stored."
    )
    prices: Annotated[Prices, BeforeValidator(_price_list)] | None = Field(
        None, description="US dollars for a million tokens, in place of the list prices."
    )
    scaffold: int = Field(
        SCAFFOLD, ge=1, le=SCAFFOLD, description="The version of the prompt and the parser."
    )

    @model_validator(mode="after")
    def _grants_need_sandbox(self) -> Self:
        if not self.sandbox and (self.sandbox_paths or self.sandbox_env or self.sandbox_network):
            raise ValueError("a path, a variable or the network is granted, but sandbox is not on")
        return self

    @model_validator(mode="after")
    def _within_scaffold(self) -> Self:
        is_plain = self.reply in ("tools", "text") and self.actions_per_reply == 1 and not self.parser
        if self.scaffold == 1 and not is_plain:
            raise ValueError("scaffold 1 takes one action a reply, as tools or text, with its own parser")
        return self


def has_basic_input(settings: AgentSettings) -> bool:
    """Whether a model's scaffold knows no held input, no keys with the pointer and no path."""
    return settings.scaffold < 3


def display_of(settings: AgentSettings) -> Display | None:
    """The form in which the agent gets the screen, or None for the plain screenshot."""
    return checked_display(settings.observation_size, settings.grey, settings.resize)
