"""Tells a library's own bookkeeping from the game's data that is kept inside it."""

import re

from gameeval.scan.comparison import ValueChange
from gameeval.scan.findings import Severity
from gameeval.scan.scripts import Scripts
from gameeval.scan.snapshots import Root, RootKey
from gameeval.scan.values import is_digest, is_identifier, last_name, steps_of

_NAMES_AN_ID = re.compile(r"_*(u?u?id|key|guid)|.*[a-z_]I[dD]|.*_id")
_INPUT = re.compile(r"mouse|key|touch|pointer|moved", re.IGNORECASE)
_REACT_DATA = re.compile(
    r"State\b|Props\b|\.(state|props|stateNode\.(?!current)\w+|_instance|_currentValue|memoizedValue)\b"
)
# Only a path's last steps count, since the shortest way to a game's state may lead through any of these.
_TREE_FIELDS = re.compile(
    r"(Lanes|callbackPriority|(event|[eE]xpiration|actualStart|Pending|Suspended)Times?|(actual|Base|ffect)Duration"
    r"|\.(lanes?|(subtree|patch|shape)?[fF]lags?|tag|globalVersion|entanglements)"
    r"|\.(baseQueue|queue)(\.(pending|interleaved|next))*\.(?!lastRenderedState)\w+"
    r"|\.(__ob__|deps?|newDeps|subs|_watchers?|_debug\w+|callbackNode)(\[\d+\])?\.(?!_?value)\w+"
    r"|(\.depIds|\.newDepIds)\..*|\._(mountOrder|uid))$"
)
# Where jQuery and Angular keep only an element's number.
_NUMBERS_ELEMENTS = re.compile(r'("(jQuery|ng-)"\)\)(\[\d\])?\]|\.ng\d+|\.__ngContext__)$')
_MIN_PREFIX = 5
_NEAR = 2


def is_library_data(key: RootKey, versions: list[Root], path: str, scripts: Scripts) -> bool:
    """Whether a value is in an instance of a library's class, or in its namespace."""
    if code := next((root.classes[path] for root in versions if path in root.classes), None):
        return scripts.is_library(code)
    origin = versions[-1].library
    return origin == "own" or (origin == "added" and scripts.library_assigns(last_name(key.path)))


def is_generated_name(key: RootKey, root: Root, change: ValueChange, scripts: Scripts) -> bool:
    """Whether chance went into a value only to make it unique, as in core-js's `Symbol(src)_1.k3f9x`."""
    texts = [text for text in change.values if text is not None]
    if root.framework:
        return bool(_NAMES_AN_ID.fullmatch(last_name(change.path))) and all(map(is_identifier, texts))
    if _NUMBERS_ELEMENTS.search(change.path) or all(text.startswith('"Symbol(') for text in texts):
        return True
    if key.surface == "built-in" and len(texts) < 2 and is_identifier(last_name(change.path)):
        return True
    if key.surface != "global" or not scripts.only_libraries_name(last_name(key.path)):
        return False
    if len(texts) < 2:
        return is_identifier(change.path[len(key.path) :])
    return texts[0][:_MIN_PREFIX] == texts[1][:_MIN_PREFIX] and all(map(is_identifier, texts))


def severity_in_library(
    key: RootKey, versions: list[Root], change: ValueChange, severity: Severity, scripts: Scripts
) -> Severity | None:
    """How grave a change in a library's data is, or None if it is the library's own business."""
    path, root = change.path, versions[-1]
    texts = [text for version in versions if (text := version.leaves.get(path))]
    is_live = change.behaviour not in ("hidden-state", "seeded-state")
    if root.framework and not is_live:
        return severity
    if is_identifier(path[len(key.path) :]) or any(map(is_digest, texts)):
        return None
    # It fills its caches as it goes, and keeps the last input.
    is_cached = root.library == "own" and None in change.values and not _are_numbers(texts)
    if is_cached or (is_live and (_INPUT.search(last_name(path)) and scripts.library_has(last_name(path)))):
        return None
    # A key that the library's source never mentions was put there by the page.
    if not scripts.library_has(last_name(path)):
        return severity
    if any(map(is_identifier, texts)) or last_name(path).endswith("uid"):
        return None
    is_near = len(steps_of(path)) - len(steps_of(key.path)) <= _NEAR
    if not is_live:
        return severity if is_near or not root.library else "warning"
    is_followed = (
        change.behaviour == "live-state"
        and is_near
        and not root.library
        and None not in change.values
        and "._" not in path
    )
    return severity if is_followed and severity == "error" and _are_numbers(texts) else None


def is_framework_field(key: RootKey, change: ValueChange) -> bool:
    """Whether a value is part of a framework's tree, and not of the props and the state that it carries."""
    if "__react" in key.path and change.behaviour != "hidden-state" and not _REACT_DATA.search(change.path):
        return True
    if _NUMBERS_ELEMENTS.search(change.path):
        return True
    # Another screen is another tree.
    is_reshaped = change.behaviour == "seeded-state" and None in change.values
    return is_reshaped or bool(_TREE_FIELDS.search(change.path))


def _are_numbers(texts: list[str]) -> bool:
    return all(re.fullmatch(r"-?[\d.e-]+", text) for text in texts)
