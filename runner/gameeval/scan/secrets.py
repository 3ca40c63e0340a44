"""Looks for a manifest's declared secrets among the values of a page, which finds constant ones too."""

import base64
import re
from collections.abc import Iterator
from urllib.parse import quote

from gameeval.scan.exposures import Exposure
from gameeval.scan.findings import severity_on
from gameeval.scan.json_data import compact, parts
from gameeval.scan.snapshots import Load, Root, RootKey, Snapshot
from gameeval.scan.values import last_name, steps_of, unquoted
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.models import Json
from gameeval_projections.paths import find, leaves
from gameeval_projections.policy import Secret

# A shorter text turns up by accident.
_MIN_TEXT = 4


def find_secrets(secrets: list[Secret], loads: list[Load]) -> Iterator[Exposure]:
    """The places that hold a secret in every load. A list of all the possible words does not."""
    for secret in secrets:
        places = [found for load in loads if (found := _places(secret, load)) is not None]
        reported = set()
        for key, path in places[0] if places else ():
            if key not in reported and all((key, path) in others for others in places):
                reported.add(key)
                roots = (snapshot.roots[key] for snapshot in loads[0].snapshots if key in snapshot.roots)
                severity = "error" if any(root.framework for root in roots) else severity_on(key.surface)
                yield Exposure(key, "declared-secret", severity, at=path, remark=f"It holds {secret.path}.")


def _places(secret: Secret, load: Load) -> dict[tuple[RootKey, str], None] | None:
    """Where the secret is, in the first snapshot in which there is one to keep."""
    for snapshot in load.snapshots:
        if (value := _unrevealed(secret, snapshot.state, snapshot.tick)) not in (None, "", [], {}):
            return dict.fromkeys(_holders(snapshot, value, last_name(secret.path)))
    return None


def _unrevealed(secret: Secret, state: Json, tick: int) -> Json:
    def is_revealed(item: Json) -> bool:
        try:
            return expression(secret.revealed_when).holds(state, tick, item)
        except ConditionError:
            return False

    matches = find(secret.path, state)
    if all(is_revealed(match.item) for match in matches):
        return None
    return [match.value for match in matches] if "[*]" in secret.path else matches[0].value


def _holders(snapshot: Snapshot, secret: Json, name: str) -> Iterator[tuple[RootKey, str]]:
    plain = secret if isinstance(secret, str) else compact(secret)
    data = plain.encode(errors="replace")
    forms = {plain, quote(data), base64.b64encode(data).decode().rstrip("="), data.hex()}
    pattern = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, forms))})(?![^\W_])", re.IGNORECASE)
    is_long = len(plain) >= _MIN_TEXT and not isinstance(secret, bool)
    is_compound = isinstance(secret, dict | list) and len(list(leaves(secret))) > 1
    for key, root in snapshot.roots.items():
        if root.drawn or root.library == "own":
            continue
        for path, text in root.leaves.items():
            is_equal = text == compact(secret) and (is_long or last_name(path).casefold() == name.casefold())
            is_searched = is_long and len(text) < 200 + 3 * len(plain) and text[0] == '"'
            if is_equal or (is_searched and pattern.search(unquoted(text))):
                yield key, path
        yield from ((key, path) for path in _checks(root, secret))
        if is_compound and len(root.leaves) > 1:
            yield from ((key, path) for path in _containers(root.leaves, secret))


def _checks(root: Root, secret: Json) -> Iterator[str]:
    """The functions that hold for the secret, and for no other argument."""
    for name in root.attempts:
        holding = [
            path for path in root.answers if path.startswith(f"{name}(") and root.leaves[path] == "true"
        ]
        if f"{name}({compact(secret)})" in holding and len({path.casefold() for path in holding}) == 1:
            yield name


def _containers(found: dict[str, str], secret: Json) -> Iterator[str]:
    """The objects that have every part of a compound secret at its own place, or one field further in."""
    wanted = list(parts(secret))
    first_step, first_text = wanted[0]
    for path, text in found.items():
        if text != first_text:
            continue
        steps = steps_of(path)
        for field in ("", steps[-1]):
            if path.endswith(first_step + field):
                base = path.removesuffix(first_step + field)
                if all(found.get(base + step + field) == part for step, part in wanted):
                    yield base
