"""Exposures that only the page's source shows. What never moved in a scan may move in play, as `won` does."""

import re
from functools import cached_property

from gameeval.scan.exposures import Exposure, common_path, quoted
from gameeval.scan.findings import Severity
from gameeval.scan.libraries import is_library_data
from gameeval.scan.ranking import name_score
from gameeval.scan.scripts import Scripts
from gameeval.scan.snapshots import Load, Root, RootKey
from gameeval.scan.source_analysis import SourceAnalysis
from gameeval.scan.trials import EVENT_HANDLER
from gameeval.scan.values import CLOCK, last_name, unquoted, without_clocks, words

_PENDING = ("false", "0", "null")
_MAX_GETTER = 400
_EMPTY = (*_PENDING, '""', "[]", "undefined")
# Where React, Vue, Alpine, Redux and jQuery keep a component's state, and their own fields among it.
_COMPONENT_STATE = re.compile(
    r"\.memoizedState(\.next)*\.(memoized|base)State|\.lastRenderedState|\.stateNode\.state\b|\.setupState"
    r'|(component|_instance)\.data\b|\.[_$]data\b|\._value\b|_x_dataStack|\.getState\(\)|"jQuery"\)\)(\[1\])?\]\.(?!events)'
)
_FRAMEWORK_FIELDS = re.compile(r"__ob__|__v_|\.(deps?|effect|subs)\b|\.(tag|flags|globalVersion|isSSR)$")


class SourceRules:
    """With `is_single`, `load` has the only snapshot, so chance in the source counts as well as writes."""

    def __init__(self, load: Load, scripts: Scripts, is_single: bool) -> None:
        self._load, self._scripts, self._is_single = load, scripts, is_single

    @cached_property
    def _source(self) -> SourceAnalysis:
        return SourceAnalysis([script.source for script in self._scripts.own])

    def is_outbox(self, key: RootKey) -> bool:
        """Whether it is a list that the page only adds its own constants to, as analytics' `dataLayer` is."""
        start, root = self._load.seed.start, self._load.snapshots[-1].roots.get(key, Root({}))
        leaves = {path: text for path, text in root.leaves.items() if not path.endswith(".length")}
        texts = (without_clocks(text, start) for text in leaves.values())
        is_list = leaves and all(path.startswith(f"{key.path}[") for path in leaves)
        if not is_list or not self._source.is_only_added_to(last_name(key.path)):
            return False
        return all(CLOCK in text or self._scripts.has_string(unquoted(text)) for text in texts)

    def is_loop_variable(self, key: RootKey) -> bool:
        return self._source.is_loop_variable(last_name(key.path))

    def of_global(self, key: RootKey, root: Root) -> Exposure | None:
        start = self._load.seed.start
        leaves = {
            path: text
            for path, text in root.leaves.items()
            if text != "undefined" and ".prototype" not in path and without_clocks(text, start) == text
            if path not in root.answers and not is_library_data(key, [root], path, self._scripts)
        }
        for call, code in root.calls.items():
            result = {path: leaves[path] for path in leaves if path.startswith((call, f"(await {call})"))}
            is_own = result and not self._scripts.is_library(code)
            if is_own and (found := self._from_function(key, call, code, result)):
                return found
        data = {path: text for path, text in leaves.items() if not path.startswith(("(await", *root.calls))}
        if not self._is_single:
            data = {path: text for path, text in data.items() if text in _PENDING}
        if why := data and self._source.variable(last_name(key.path), self._is_unseen(data)):
            return _writable(key, common_path(key, list(data)), why, is_error=self._is_single)
        return self._from_untried(key) if self._is_single else None

    def of_framework(self, key: RootKey, root: Root) -> Exposure | None:
        """With one snapshot: a component's state that is not on the screen, in a page that uses chance."""
        if not self._is_single or not self._source.uses_chance:
            return None
        shown = "".join(self._load.snapshots[0].words)
        held = [
            (path, text)
            for path, text in root.leaves.items()
            if _COMPONENT_STATE.search(path) or path.startswith(tuple(root.fields))
            if text not in _EMPTY
            and not _FRAMEWORK_FIELDS.search(path)
            and words(unquoted(text)) not in shown
            if not self._scripts.starts_as(text)
        ]
        if not held:
            return None
        path, text = max(held, key=lambda leaf: name_score(leaf[0]))
        why = f"the page uses chance, the date or a request, and {quoted(text)} is not on the screen"
        return _writable(key, path, why, is_error=True)

    def _from_function(self, key: RootKey, call: str, code: str, result: dict[str, str]) -> Exposure | None:
        is_compound = call not in result or result[call].startswith("[")
        hands_out = (is_compound or self._is_single) and set(result.values()) != {"[]"}
        if not hands_out and not set(result.values()).issubset(_PENDING):
            return None
        if why := self._source.function(code, last_name(key.path), self._is_unseen(result)):
            # A long one more likely builds something new, such as a level.
            is_getter = self._is_single or len(code) <= _MAX_GETTER
            return _writable(key, call, why, is_error=hands_out and is_getter)
        return None

    def _from_untried(self, key: RootKey) -> Exposure | None:
        """A function that only a trial could call, and that answers from state."""
        for subject in self._load.snapshots[0].subjects:
            may_tell = subject.root == key and (subject.returns or subject.calls_back)
            if (
                not may_tell
                or EVENT_HANDLER.fullmatch(subject.path)
                or self._scripts.is_library(subject.code)
            ):
                continue
            has_source = subject.code and not subject.code.endswith("{ [native code] }")
            if why := has_source and self._source.function(
                subject.code, last_name(key.path), counts_random=True
            ):
                return _writable(key, subject.name, why, is_error=True)
        return None

    def _is_unseen(self, leaves: dict[str, str]) -> bool:
        """Whether chance in the source counts. Where loads were compared, it has been tested already."""
        if not self._is_single:
            return False
        shown = words(self._load.snapshots[0].shown)
        return any(words(unquoted(text)) not in shown for text in leaves.values())


def _writable(key: RootKey, path: str, why: str, is_error: bool) -> Exposure:
    severity: Severity = "error" if is_error else "warning"
    return Exposure(key, "writable-state", severity, at=path, remark=f"By its source, {why}.")
