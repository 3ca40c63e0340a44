"""Why a player's request is turned down. A player learns the code and its fixed message, and nothing more."""

from typing import NamedTuple

from gameeval_projections.models import Json


class _Reason(NamedTuple):
    status: int
    message: str


REFUSALS = {
    "bad_request": _Reason(400, "That is not a request of this protocol."),
    "no_choice_of_level": _Reason(400, "The host deals the levels. A reset takes no seed and no options."),
    "unauthorized": _Reason(401, "The token is missing or wrong."),
    "forbidden_origin": _Reason(403, "Pages of other origins may not use this server."),
    "forbidden_host": _Reason(403, "The server does not answer to that name. See --allow-host."),
    "not_found": _Reason(404, "There is nothing at that address."),
    "unknown_episode": _Reason(404, "You have no episode with that id."),
    "unknown_tool": _Reason(404, "There is no tool of that name."),
    "method_not_allowed": _Reason(405, "That address does not take that method."),
    "too_slow": _Reason(408, "The request's body did not arrive in time."),
    "episode_over": _Reason(409, "The episode is over."),
    "episode_not_over": _Reason(409, "The current episode must be played to its end first."),
    "no_episode": _Reason(409, "No episode is being played. Begin one first."),
    "already_played": _Reason(409, "That action has been played, and so have later ones."),
    "live_only": _Reason(409, "This server plays live, through its page."),
    "not_live": _Reason(409, "This server does not play live."),
    "no_more_episodes": _Reason(410, "All the episodes have been played."),
    "too_large": _Reason(413, "The request is over the limit on size."),
    "key_reused": _Reason(422, "That Idempotency-Key was used for another action."),
    "too_many_requests": _Reason(429, "You are over the limit on requests."),
    "too_many_episodes": _Reason(429, "You are at the limit on open episodes. Finish one first."),
    "server_error": _Reason(500, "The server failed."),
    "no_mcp": _Reason(501, "The server was installed without MCP."),
    "env_error": _Reason(502, "The game has stopped, through no fault of yours."),
    "unavailable": _Reason(503, "The server cannot begin an episode now. No level was used."),
}


class RequestRefused(Exception):
    """A request that is turned down. `code` is a key of `REFUSALS`."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code, self.status = code, REFUSALS[code].status

    def to_json(self) -> dict[str, Json]:
        return {"code": self.code, "message": REFUSALS[self.code].message}
