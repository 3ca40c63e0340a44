"""Plays a provider's tool call in an episode, and makes the result that its API expects back."""

import base64
from typing import NamedTuple

from gameeval.agents.computer_use.anthropic import AnthropicTranslator
from gameeval.agents.computer_use.arguments import Fields, as_fields
from gameeval.agents.computer_use.gemini import GeminiTranslator, function_call
from gameeval.agents.computer_use.mouse import UNTRANSLATABLE
from gameeval.agents.computer_use.openai import OpenAITranslator
from gameeval.agents.computer_use.translator import Translator, was_refused
from gameeval.agents.tool_schema import as_text, without_screenshot
from gameeval.engine.answers import as_given
from gameeval.engine.view import AgentView
from gameeval_projections.errors import InputError
from gameeval_projections.messages import AgentStep

_OVER = "The episode is over."
# Gemini's browser environment refuses a response with no address. This one is the same for every game.
_ADDRESS = "http://game.localhost/"


class _Played(NamedTuple):
    """What came of a call. `refusal` says why it stopped short, and `notice` is any other news."""

    steps: list[AgentStep]
    refusal: str | None
    notice: str | None


class Computer:
    """The desktop that a computer-use agent believes it drives, for one episode."""

    def __init__(self, view: AgentView) -> None:
        self._view = view
        self._anthropic = AnthropicTranslator(view.start.viewport, view.start.actions)
        self._openai = OpenAITranslator(view.start.viewport, view.start.actions)
        self._gemini = GeminiTranslator(view.start.viewport, view.start.actions)

    async def use(self, call: object) -> Fields:
        fields = as_fields(call)
        if fields.get("type") == "tool_use" and isinstance(fields.get("id"), str):
            return await self._tool_use(fields)
        if fields.get("type") == "computer_call" and isinstance(fields.get("call_id"), str):
            return await self._computer_call(fields)
        if _is_geminis(inner := function_call(fields)):
            response = await self._function_call(inner)
            return response if inner is fields else {"function_response": response}
        raise InputError(
            "Expected Anthropic's tool_use block, OpenAI's computer_call item or Gemini's function call."
        )

    async def _tool_use(self, call: Fields) -> Fields:
        steps, refusal, notice = await self._play(self._anthropic, call)
        texts = [as_text(without_screenshot(step)) for step in steps]
        # The API takes no image in an error.
        png = None if refusal else self._view.latest.observation.png
        if png and not steps:
            seen = self._anthropic.look(call, png)
            texts, png = ([seen], None) if isinstance(seen, str) else ([], seen)
        texts += filter(None, [refusal, notice])
        content = self._send([{"type": "text", "text": text} for text in texts], png)
        if png:
            source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png).decode()}
            content.append({"type": "image", "source": source})
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        result |= {"toolset_name": call["toolset_name"]} if call.get("toolset_name") else {}
        return result | {"content": content, "is_error": refusal is not None}

    async def _computer_call(self, call: Fields) -> Fields:
        await self._play(self._openai, call)
        seen = self._view.latest.observation
        self._send([], seen.png)
        output = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{seen.screenshot}"}
        return {"type": "computer_call_output", "call_id": call["call_id"], "output": output}

    async def _function_call(self, call: Fields) -> Fields:
        steps, refusal, notice = await self._play(self._gemini, call)
        told = {"steps": list(map(without_screenshot, steps)), "error": refusal, "notice": notice}
        seen = self._view.latest.observation
        [response] = self._send([{"url": _ADDRESS} | {key: told[key] for key in told if told[key]}], seen.png)
        image = {"mime_type": "image/png", "data": seen.screenshot}
        if call.get("type") == "function_call":
            result = [{"type": "text", "text": as_text(response)}, {"type": "image", **image}]
            step = {"type": "function_result", "call_id": call["id"], "name": call["name"]}
            return step | {"result": result, "is_error": refusal is not None}
        labels = {key: call[key] for key in ("id", "name") if call.get(key)}
        return labels | {"response": response, "parts": [{"inline_data": image}]}

    async def _play(self, translator: Translator, call: Fields) -> _Played:
        self._view.receive("computer.call", as_given(call))
        if self._view.outcome:
            return _Played([], _OVER, None)
        steps: list[AgentStep] = []
        refusal = None
        for action in translator.translate(call):
            steps.append(step := await self._view.step(action))
            if was_refused(step):
                refusal = action.get(UNTRANSLATABLE) or step.errors[0].message
            if refusal or self._view.outcome:
                break
        return _Played(steps, refusal, _OVER if self._view.outcome else translator.notice)

    def _send(self, content: list[Fields], png: bytes | None) -> list[Fields]:
        frame = png and self._view.store_frame(png)
        return list(self._view.send("computer.result", {"content": content, "screenshot": frame})["content"])


def _is_geminis(call: Fields) -> bool:
    """Whether it is a function call of `generate_content`, which has no type, or of the Interactions API."""
    # OpenAI has a function_call too, whose arguments are text.
    is_step = call.get("type") == "function_call" and not isinstance(call.get("arguments"), str)
    is_bare = "type" not in call and "input" not in call
    return isinstance(call.get("name"), str) and (is_bare or (is_step and "id" in call))
