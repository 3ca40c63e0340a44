"""Plays a provider's tool call in an episode, and makes the result that its API expects back."""

import base64

from gameeval.agents.computer_use.anthropic import AnthropicTranslator
from gameeval.agents.computer_use.openai import OpenAITranslator
from gameeval.agents.computer_use.translator import Fields, Translator, as_fields, was_refused
from gameeval.engine.answers import as_given
from gameeval.engine.view import AgentView
from gameeval_projections.errors import InputError
from gameeval_projections.messages import AgentStep

_OVER = {"type": "text", "text": "The episode is over."}


class Computer:
    """The desktop that a computer-use agent believes it drives, for one episode."""

    def __init__(self, view: AgentView) -> None:
        self._view = view
        self._anthropic = AnthropicTranslator(view.start.viewport)
        self._openai = OpenAITranslator(view.start.viewport)

    async def use(self, call: object) -> Fields:
        fields = as_fields(call)
        if fields.get("type") == "tool_use" and isinstance(fields.get("id"), str):
            return await self._tool_use(fields)
        if fields.get("type") == "computer_call" and isinstance(fields.get("call_id"), str):
            await self._play(self._openai, fields)
            image = self._view.latest.observation.screenshot
            self._send([], image)
            output = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{image}"}
            return {"type": "computer_call_output", "call_id": fields["call_id"], "output": output}
        raise InputError(
            "Expected one of Anthropic's tool_use blocks, or one of OpenAI's computer_call items."
        )

    async def _tool_use(self, call: Fields) -> Fields:
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        result |= {"toolset_name": call["toolset_name"]} if call.get("toolset_name") else {}
        if self._view.outcome:
            return result | {"content": [_OVER], "is_error": True}
        steps = await self._play(self._anthropic, call)
        content, image = self._anthropic.content(call, steps, self._view.latest)
        content = self._send([*content, _OVER] if self._view.outcome else content, image)
        if image:
            source = {"type": "base64", "media_type": "image/png", "data": image}
            content.append({"type": "image", "source": source})
        return result | {"content": content, "is_error": any(map(was_refused, steps))}

    async def _play(self, translator: Translator, call: Fields) -> list[AgentStep]:
        self._view.receive("computer.call", as_given(call))
        steps: list[AgentStep] = []
        for action in translator.translate(call):
            if self._view.outcome or any(map(was_refused, steps[-1:])):
                break
            steps.append(await self._view.step(action))
        return steps

    def _send(self, content: list[Fields], image: str | None) -> list[Fields]:
        frame = image and self._view.store_frame(base64.b64decode(image))
        return list(self._view.send("computer.result", {"content": content, "screenshot": frame})["content"])
