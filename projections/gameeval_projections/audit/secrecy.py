"""Which secrets are still hidden. Each function raises `ConditionError` if a `revealed_when` fails."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from gameeval_projections.conditions import expression
from gameeval_projections.host import HostStep
from gameeval_projections.models import Json
from gameeval_projections.paths import Location, Match, find
from gameeval_projections.policy import Policy, Secret


def is_hidden(secret: Secret, host: HostStep, item: Json = None) -> bool:
    return not expression(secret.revealed_when).holds(host.state, host.tick, item)


def hides_anything(policy: Policy, host: HostStep) -> bool:
    """Whether anything is hidden at this step.

    Where no secret is declared, any part of the state may be one.
    """
    return not policy.secrets or any(
        is_hidden(secret, host, match.item)
        for secret in policy.secrets
        for match in find(secret.path, host.state)
    )


def is_public(secret: Secret, location: Location, host: HostStep) -> bool:
    matches = (match for match in find(secret.path, host.state) if match.location == location)
    return any(not is_hidden(secret, host, match.item) for match in matches)


def hidden_difference(secret: Secret, first: HostStep, second: HostStep) -> Location | None:
    """A place where two worlds differ in `secret`, and neither has revealed it."""
    ours, theirs = (_by_location(find(secret.path, host.state)) for host in (first, second))
    for location in ours | theirs:
        sides = [
            (host, side[location]) for host, side in ((first, ours), (second, theirs)) if location in side
        ]
        same = len(sides) == 2 and sides[0][1].value == sides[1][1].value
        if not same and all(is_hidden(secret, host, match.item) for host, match in sides):
            return location
    return None


def redrawn_at(policy: Policy, hosts: Sequence[HostStep], after_reveal: bool) -> int | None:
    """The first step at which a hidden secret takes a new value, at all or `after_reveal`."""
    for secret in policy.secrets:
        found = [_by_location(find(secret.path, host.state)) for host in hosts]
        changes = {
            step: [
                match
                for place, match in now.items()
                if place not in before or before[place].value != match.value
            ]
            for step, (before, now) in enumerate(pairwise(found), 1)
        }
        counting = not after_reveal
        for step, changed in changes.items() if any(changes.values()) else ():
            before = found[step - 1].values()
            counting = counting or not all(is_hidden(secret, hosts[step - 1], match.item) for match in before)
            if counting and any(is_hidden(secret, hosts[step], match.item) for match in changed):
                return step
    return None


def _by_location(matches: Iterable[Match]) -> dict[Location, Match]:
    return {match.location: match for match in matches}
