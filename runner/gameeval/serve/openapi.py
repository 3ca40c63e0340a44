"""The OpenAPI document of a player's HTTP API. Its schemas come from the models that are sent and read."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from gameeval._util.grouping import grouped
from gameeval.serve.api import MAX_KEY_LENGTH, EpisodeAnswer, StepAnswer
from gameeval.service.players import PlayerSummary
from gameeval.service.refusals import REFUSALS
from gameeval_projections.actions import Action
from gameeval_projections.messages import AgentStart

_ANYWHERE = ["unauthorized", "forbidden_origin", "forbidden_host", "too_large", "too_many_requests"]
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any text of yours. A request that is repeated with it gets the first one's answer.",
    "schema": {"type": "string", "maxLength": MAX_KEY_LENGTH},
}
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"type": "string", "enum": list(REFUSALS)}, "message": {"type": "string"}},
        }
    },
}


@cache
def openapi_document() -> dict[str, Any]:
    models: dict[str, Any] = {
        "action": Action,
        "step": StepAnswer,
        "episode": EpisodeAnswer,
        "player": PlayerSummary,
        "start": AgentStart,
    }
    schemas, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(model)) for name, model in models.items()],
        ref_template="#/components/schemas/{model}",
    )
    action, step, episode, player, start = (schemas[name, "validation"] for name in models)
    of_episode = ["unknown_episode", "env_error"]
    begin = _operation(
        "beginEpisode",
        "Begin your next episode. Each level is dealt once.",
        episode,
        ["no_choice_of_level", "no_more_episodes", "too_many_episodes", "env_error", "unavailable"],
        [_KEY],
    )
    act = _operation(
        "act",
        "Play one action. An invalid one is no error: its receipt says so, and it costs a step.",
        step,
        [*of_episode, "bad_request", "episode_over", "already_played", "live_only", "key_reused"],
        [_ID, _KEY],
    )
    latest = {"anyOf": [step, episode]}
    opening = _operation("getStart", "Get the opening message again.", start, of_episode, [_ID])
    look = _operation("getEpisode", "Get the latest answer again, at no cost.", latest, of_episode, [_ID])
    give_up = _operation("giveUp", "End the episode as truncated.", latest, of_episode, [_ID])
    describe = _operation("getPlayer", "Get your open episodes, and how many are left.", player, [], [])
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "gameeval",
            "version": version("gameeval"),
            "description": "Play browser games from screenshots. A screenshot is a PNG in base64.",
        },
        "security": [{"token": []}],
        "paths": {
            "/v1/player": {"get": describe},
            "/v1/episodes": {"post": begin},
            "/v1/episodes/{id}": {"get": look, "delete": give_up},
            "/v1/episodes/{id}/start": {"get": opening},
            "/v1/episodes/{id}/actions": {"post": act | {"requestBody": {"required": True} | _body(action)}},
        },
        "components": {
            "schemas": _with_tags_required(shared["$defs"]) | {"Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _with_tags_required(schemas: dict[str, Any]) -> dict[str, Any]:
    """A model has a default for its `type`, but no message may leave it out."""
    for schema in schemas.values():
        if "const" in schema.get("properties", {}).get("type", {}):
            schema["required"] = ["type", *schema.get("required", [])]
    return schemas


def _operation(
    name: str, summary: str, answer: dict[str, Any], codes: list[str], parameters: list[Any]
) -> dict[str, Any]:
    responses = {"200": {"description": "Done."} | _body(answer)}
    for status, some in sorted(grouped([*codes, *_ANYWHERE], lambda code: REFUSALS[code].status).items()):
        description = " ".join(f"`{code}`: {REFUSALS[code].message}" for code in some)
        responses[str(status)] = {"description": description} | _body({"$ref": "#/components/schemas/Error"})
    return {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}


def _body(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
