"""A rough count of the tokens that a model will use, for a dry run and for a request that stalled."""

import math

from pydantic_ai.usage import RequestUsage

from gameeval.agents.llm.conversation import turns_after_trimming
from gameeval.agents.llm.prices import cost_of
from gameeval.agents.llm.prompts import Briefing
from gameeval.agents.tool_schema import as_text
from gameeval_projections.trace import Usage

_CHARACTERS_PER_TOKEN = 4
_PIXELS_PER_TOKEN = 750
_REPORT_TOKENS = 70
_REPLY_TOKENS, _REASONED_REPLY_TOKENS = 150, 1500
ASSUMPTIONS = [
    "Every episode uses its whole budget or its cap, at one request a step. One that ends early costs less.",
    f"A token is {_CHARACTERS_PER_TOKEN} characters, or {_PIXELS_PER_TOKEN} pixels of a screenshot.",
    f"A reply has {_REPLY_TOKENS} tokens, or {_REASONED_REPLY_TOKENS:,} with a reasoning effort, "
    "and never more than reply_tokens. A model that reasons by default may use far more.",
    "Nothing is read from a cache, and no request is retried.",
]


def request_usage(briefing: Briefing, turns: int) -> RequestUsage:
    """The tokens of a request with this many turns, and of its reply."""
    settings = briefing.settings
    opening = briefing.system_prompt + as_text([briefing.tools, briefing.reply_schema()])
    reply = _REPLY_TOKENS if settings.reasoning_effort in (None, "none") else _REASONED_REPLY_TOKENS
    reply = min(reply, settings.reply_tokens or reply)
    images = min(turns, settings.frames) * math.ceil(math.prod(briefing.image_size) / _PIXELS_PER_TOKEN)
    sent = len(opening) // _CHARACTERS_PER_TOKEN + turns * _REPORT_TOKENS + (turns - 1) * reply + images
    return RequestUsage(input_tokens=sent, output_tokens=reply)


def episode_usage(briefing: Briefing, provider: str, model: str) -> Usage:
    """The most that one episode is likely to use, under `ASSUMPTIONS`."""
    settings = briefing.settings
    most = max(settings.history + 1, settings.frames)
    known: dict[int, tuple[RequestUsage, float | None]] = {}
    requests = turns = sent = written = 0
    cost: float | None = None
    while requests < (briefing.start.max_steps or 0):
        if sent + written >= (settings.token_cap or math.inf) or (cost or 0) >= (
            settings.cost_cap or math.inf
        ):
            break
        turns = turns_after_trimming(turns + 1, most, most if settings.scaffold == 1 else settings.frames)
        if turns not in known:
            usage = request_usage(briefing, turns)
            known[turns] = usage, cost_of(usage, provider, model, settings.prices)
        usage, price = known[turns]
        requests, sent, written = requests + 1, sent + usage.input_tokens, written + usage.output_tokens
        cost = None if price is None else (cost or 0) + price
    return Usage(requests=requests, input_tokens=sent, output_tokens=written, cost=cost)
