"""Proposes secrets: the parts of the state that differ between levels while the screens are alike."""

import re
from collections.abc import Sequence
from itertools import chain, combinations
from typing import NamedTuple

from gameeval.authoring.candidates import is_token
from gameeval_projections.models import Json
from gameeval_projections.paths import find, generalise, leaves

_MAX_PROPOSED = 6
_HIDDEN = re.compile(r"(^|\.)(is|has)?(mine|bomb|answer|solution|secret)[^.]*$", re.IGNORECASE)


class StepState(NamedTuple):
    """The state at one step, and the name of the screenshot."""

    state: dict[str, Json]
    frame: str | None


class ProposedSecrets(NamedTuple):
    """Paths that differed between levels.

    The `unseen` did so while the screens matched, or have a secret's name. The `unsure` may be on show.
    """

    unseen: Sequence[str] = ()
    unsure: Sequence[str] = ()


def propose_secrets(levels: Sequence[Sequence[StepState]], names: Sequence[str]) -> ProposedSecrets:
    """The secrets under the fields in `names`. Each level has a reading for each step of the same input."""
    unseen: dict[str, None] = {}
    unsure: dict[str, None] = {}
    for first, second in combinations(levels, 2):
        alike = list(names)
        for one, other in zip(first, second, strict=False):
            differing = {name: paths for name in alike if (paths := _differences(name, one, other))}
            is_unseen = one.frame == other.frame
            (unseen if is_unseen else unsure).update(dict.fromkeys(chain(*differing.values())))
            # What differs later may only follow from this, or from what was seen.
            alike = [name for name in alike if name not in differing]
            if not is_unseen:
                break
    # Mines are often laid at the first click, which also changes the screen.
    unseen |= dict.fromkeys(filter(_HIDDEN.search, unsure))
    # A path that matches nothing is an error, and only the start is sure to be played.
    sure = [path for path in unseen if all(find(path, level[0].state) for level in levels if level)]
    doubted = [path for path in unseen | unsure if path not in sure]
    return ProposedSecrets(sure[:_MAX_PROPOSED], doubted[:_MAX_PROPOSED])


def _differences(name: str, one: StepState, other: StepState) -> list[str]:
    ours, theirs = (dict(leaves(reading.state.get(name), (name,))) for reading in (one, other))
    places = (place for place in ours | theirs if ours.get(place) != theirs.get(place))
    return [generalise(place) for place in places if not is_token(ours.get(place))]
