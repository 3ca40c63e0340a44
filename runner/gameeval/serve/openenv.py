"""OpenEnv's WebSocket protocol, which its own clients speak. A connection plays one episode at a time."""

import json
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from gameeval.engine.reward import step_reward
from gameeval.serve.guard import player_of
from gameeval.service.episode import ServedEpisode
from gameeval.service.players import RemotePlayer
from gameeval.service.refusals import RequestRefused
from gameeval_projections.messages import AgentOutcome, AgentStep
from gameeval_projections.models import Json

_LEFT = "The episode was left unfinished."


async def play_openenv(socket: WebSocket) -> None:
    if (player := player_of(socket.scope)).mode == "live":
        raise RequestRefused("live_only")
    await socket.accept()
    connection = _Connection(player)
    try:
        with suppress(WebSocketDisconnect):
            while (received := await socket.receive())["type"] == "websocket.receive":
                try:
                    socket.scope["caller"].count_request()
                    answer = await connection.answer(received.get("text") or received.get("bytes") or "")
                except RequestRefused as refusal:
                    answer = {"type": "error", "data": refusal.to_json()}
                if answer is None:
                    await connection.leave()
                    await socket.close()
                    break
                await socket.send_text(json.dumps(answer))
    finally:
        await connection.leave()


class _Connection:
    def __init__(self, player: RemotePlayer) -> None:
        self._player = player
        self._episode: ServedEpisode | None = None

    async def answer(self, text: str | bytes) -> Json:
        """The answer to one message, or None if it asks to close."""
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            raise RequestRefused("bad_request") from None
        episode = self._episode
        match message:
            case {"type": "reset"}:
                options = message.get("data") or {}
                if not isinstance(options, dict) or any(value is not None for value in options.values()):
                    raise RequestRefused("no_choice_of_level")
                await self.leave()
                self._episode = episode = await self._player.next_episode()
                return _observation(episode, *await episode.look(), is_first=True)
            case {"type": "step", "data": action}:
                if episode is None:
                    raise RequestRefused("no_episode")
                return _observation(episode, *await episode.step(_without_empty_metadata(action)))
            case {"type": "state"}:
                state = {"episode_id": episode and episode.id, "step_count": episode.steps if episode else 0}
                return {"type": "state", "data": state}
            case {"type": "close"}:
                return None
        raise RequestRefused("bad_request")

    async def leave(self) -> None:
        if self._episode:
            with suppress(RequestRefused):
                await self._episode.end(_LEFT)


def _without_empty_metadata(action: Json) -> Json:
    """OpenEnv's own `Action` adds an empty `metadata` to each."""
    if isinstance(action, dict) and action.get("metadata") == {}:
        return {name: value for name, value in action.items() if name != "metadata"}
    return action


def _observation(
    episode: ServedEpisode, step: AgentStep, outcome: AgentOutcome | None, is_first: bool = False
) -> Json:
    observation: dict[str, Json] = {"start": episode.view.start.model_dump(mode="json")} if is_first else {}
    observation |= {"step": step.model_dump(mode="json"), "outcome": outcome and outcome.model_dump()}
    reward = step_reward(episode.policy, step, outcome)
    data = {"observation": observation, "reward": reward, "done": outcome is not None}
    return {"type": "observation", "data": data}
