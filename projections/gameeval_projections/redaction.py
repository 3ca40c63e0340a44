"""The state as a fair player may have it."""

from gameeval_projections.conditions import expression
from gameeval_projections.models import Json
from gameeval_projections.paths import Location, find
from gameeval_projections.policy import Policy


def without_secrets(policy: Policy, state: Json, tick: int) -> Json:
    """A copy of `state` with no unrevealed secret. Raises `ConditionError` if a `revealed_when` fails.

    A hidden key is left out. A hidden element of a list is None, so that the others keep their places, and
    is left out at the list's end, so that the length tells nothing.
    """
    hidden: set[Location] = set()
    for secret in policy.secrets:
        reveal, matches = expression(secret.revealed_when), find(secret.path, state)
        if reveal.uses_item:
            hidden |= {match.location for match in matches if not reveal.holds(state, tick, match.item)}
        elif matches and not reveal.holds(state, tick, None):
            hidden |= {match.location for match in matches}
    return _pick(state, (), hidden)


def _pick(value: Json, location: Location, hidden: set[Location]) -> Json:
    if isinstance(value, dict):
        places = {key: (*location, key) for key in value}
        return {key: _pick(value[key], place, hidden) for key, place in places.items() if place not in hidden}
    if isinstance(value, list):
        known = {
            index: _pick(element, (*location, index), hidden)
            for index, element in enumerate(value)
            if (*location, index) not in hidden
        }
        return [known.get(index) for index in range(max(known, default=-1) + 1)]
    return value
