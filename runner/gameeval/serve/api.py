"""The HTTP API of a player, and the socket on which it plays live."""

import asyncio
from contextlib import suppress

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from gameeval.serve.guard import player_of
from gameeval.service.episode import ServedEpisode
from gameeval.service.live import LivePlay
from gameeval.service.refusals import RequestRefused
from gameeval_projections.messages import AgentOutcome, AgentStart, AgentStep
from gameeval_projections.models import Record

MAX_KEY_LENGTH = 255
_GAVE_UP = "The player gave up."


class StepAnswer(Record):
    """The latest step of an episode. `outcome` is null until the episode has ended."""

    step: AgentStep
    outcome: AgentOutcome | None


class EpisodeAnswer(StepAnswer):
    """A new episode: its id, its opening message and its first step."""

    id: str
    start: AgentStart


def player_routes() -> list[BaseRoute]:
    return [
        Route("/v1/player", _describe_player),
        Route("/v1/episodes", _begin, methods=["POST"]),
        Route("/v1/episodes/{id}", _look_or_give_up, methods=["GET", "DELETE"]),
        Route("/v1/episodes/{id}/start", _read_start),
        Route("/v1/episodes/{id}/actions", _act, methods=["POST"]),
        WebSocketRoute("/v1/episodes/{id}/live", _play_live),
    ]


async def _describe_player(request: Request) -> Response:
    return _json(player_of(request.scope).summary)


async def _begin(request: Request) -> Response:
    if (await request.body()).strip() not in (b"", b"{}", b"null"):
        raise RequestRefused("no_choice_of_level")
    episode = await player_of(request.scope).next_episode(_key(request))
    return _describe(episode, *await episode.look())


async def _look_or_give_up(request: Request) -> Response:
    episode = _episode(request)
    if request.method == "DELETE":
        await episode.end(_GAVE_UP)
    step, outcome = await episode.look()
    return (
        _json(StepAnswer(step=step, outcome=outcome)) if step.receipt else _describe(episode, step, outcome)
    )


async def _read_start(request: Request) -> Response:
    await (episode := _episode(request)).look()
    return _json(episode.view.start)


async def _act(request: Request) -> Response:
    episode = _episode(request)
    if player_of(request.scope).mode == "live":
        raise RequestRefused("live_only")
    step, outcome = await episode.step(await request.body(), _key(request))
    return _json(StepAnswer(step=step, outcome=outcome))


def _describe(episode: ServedEpisode, step: AgentStep, outcome: AgentOutcome | None) -> Response:
    return _json(EpisodeAnswer(id=episode.id, start=episode.view.start, step=step, outcome=outcome))


def _json(answer: Record) -> Response:
    return Response(answer.model_dump_json(), media_type="application/json")


def _episode(connection: HTTPConnection) -> ServedEpisode:
    return player_of(connection.scope).episode(connection.path_params["id"])


def _key(request: Request) -> str | None:
    if len(key := request.headers.get("idempotency-key", "")) > MAX_KEY_LENGTH:
        raise RequestRefused("bad_request")
    return key or None


async def _play_live(socket: WebSocket) -> None:
    player, episode = player_of(socket.scope), _episode(socket)
    if player.mode != "live":
        raise RequestRefused("not_live")
    await socket.accept("gameeval" if "gameeval" in socket.scope["subprotocols"] else None)
    live = player.live(episode)
    with live.connected():
        tasks = [asyncio.create_task(_send_frames(socket, live)), asyncio.create_task(_listen(socket, live))]
        try:
            [first, *_], _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
    # Starlette raises RuntimeError for a socket that has closed.
    with suppress(WebSocketDisconnect, RuntimeError):
        try:
            first.result()
        except RequestRefused as refusal:
            await socket.send_json({"error": refusal.to_json()})
        await socket.close()


async def _send_frames(socket: WebSocket, live: LivePlay) -> None:
    async for step, outcome in live.frames():
        await socket.send_text(StepAnswer(step=step, outcome=outcome).model_dump_json())


async def _listen(socket: WebSocket, live: LivePlay) -> None:
    while (message := await socket.receive())["type"] == "websocket.receive":
        socket.scope["caller"].count_request()
        live.give(message.get("text") or message.get("bytes") or "")
