"""Plays a provider's tool call in an episode, and makes the result that its API expects back."""

from collections.abc import Awaitable, Callable

from gameeval.agents.computer_use.anthropic import AnthropicTranslator
from gameeval.agents.computer_use.openai import OpenAITranslator
from gameeval.agents.computer_use.translator import Fields, Translator, as_fields, was_refused
from gameeval.answers import as_given
from gameeval.episode import Episode
from gameeval_projections.errors import InputError
from gameeval_projections.messages import AgentStep

_OVER = {"type": "text", "text": "The episode is over."}


class Computer:
    """One for each episode. `step` plays one action."""

    def __init__(self, episode: Episode, step: Callable[[object], Awaitable[AgentStep]]) -> None:
        self._episode, self._step = episode, step
        self._anthropic = AnthropicTranslator(episode.start.viewport)
        self._openai = OpenAITranslator(episode.start.viewport)

    async def use(self, call: object) -> Fields:
        fields = as_fields(call)
        if fields.get("type") == "tool_use" and isinstance(fields.get("id"), str):
            return await self._tool_use(fields)
        if fields.get("type") == "computer_call" and isinstance(fields.get("call_id"), str):
            await self._play(self._openai, fields)
            image = self._episode.latest.observation.screenshot
            self._note([], image)
            output = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{image}"}
            return {"type": "computer_call_output", "call_id": fields["call_id"], "output": output}
        raise InputError(
            "Expected one of Anthropic's tool_use blocks, or one of OpenAI's computer_call items."
        )

    async def _tool_use(self, call: Fields) -> Fields:
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        result |= {"toolset_name": call["toolset_name"]} if call.get("toolset_name") else {}
        if self._episode.result:
            return result | {"content": [_OVER], "is_error": True}
        steps = await self._play(self._anthropic, call)
        content, image = self._anthropic.content(call, steps, self._episode.latest)
        content += [_OVER] if self._episode.result else []
        self._note(content, image)
        if image:
            source = {"type": "base64", "media_type": "image/png", "data": image}
            content = [*content, {"type": "image", "source": source}]
        return result | {"content": content, "is_error": any(map(was_refused, steps))}

    async def _play(self, translator: Translator, call: Fields) -> list[AgentStep]:
        self._episode.note("from_agent", "computer.call", as_given(call))
        steps: list[AgentStep] = []
        for action in translator.translate(call):
            if self._episode.result or any(map(was_refused, steps[-1:])):
                break
            steps.append(await self._step(action))
        return steps

    def _note(self, content: list[Fields], image: str | None) -> None:
        frame = image and self._episode.store_frame(image)
        self._episode.note("to_agent", "computer.result", {"content": content, "screenshot": frame})
