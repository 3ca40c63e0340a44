"""Data that is the same in every load and may still give answers away: JSON, and a quiz's questions."""

import re
from collections import defaultdict

from gameeval.scan.exposures import Exposure, common_path, quoted
from gameeval.scan.ranking import name_score
from gameeval.scan.snapshots import RootKey, Snapshot
from gameeval.scan.values import last_name, sounds_like_an_answer, unquoted, words

_QUOTED_VALUES = 3
_IN_LIST = re.compile(r"(.*?)\[\d+\][.[]")
_MIN_QUESTION_WORDS = 3


def unshown_json(key: RootKey, snapshots: list[Snapshot]) -> Exposure | None:
    """The values of some JSON that were not on the screen when it came."""
    snapshot = next(snapshot for snapshot in snapshots if key in snapshot.roots)
    leaves = {path.removeprefix(key.path): text for path, text in snapshot.roots[key].leaves.items()}
    shown, choices = snapshot.words
    # On a button, a text is on show, but not that it is the right one.
    shown += "" if any(map(sounds_like_an_answer, leaves)) else choices
    told = {path: words(unquoted(text)) for path, text in leaves.items() if text not in ("null", "false")}
    if not (unshown := [path for path, text in told.items() if text.strip() and text not in shown]):
        return None
    best = sorted(unshown, key=lambda path: -name_score(path))[:_QUOTED_VALUES]
    listed = ", ".join(f"{path or 'its value'} is {quoted(leaves[path])}" for path in best)
    more = f", and {len(unshown) - len(best)} more" * (len(unshown) > len(best))
    path = common_path(key, [key.path + inner for inner in unshown])
    return Exposure(key, "unshown-data", "warning", at=path, remark=f"Not on the screen: {listed}{more}.")


def answer_key(key: RootKey, snapshots: list[Snapshot]) -> Exposure | None:
    """A list of records that each have an answer, and of which the screen has asked one."""
    root = next(snapshot.roots[key] for snapshot in snapshots if key in snapshot.roots)
    lists: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path, text in root.leaves.items():
        if path not in root.answers and (found := _IN_LIST.match(path, len(key.path))):
            lists[key.path + found[1]][path] = text
    for path, leaves in lists.items():
        answers = {inner: text for inner, text in leaves.items() if _is_an_answer(inner, text)}
        if len(set(answers.values())) < 2:
            continue
        shown = "".join(snapshot.words[0] for snapshot in snapshots)
        others = (words(unquoted(text)) for inner, text in leaves.items() if inner not in answers)
        is_asked = any(len(text.split()) >= _MIN_QUESTION_WORDS and text in shown for text in others)
        is_told = all(text.startswith('"') and words(unquoted(text)) in shown for text in answers.values())
        if is_asked and not is_told:
            inner, text = next(iter(answers.items()))
            return Exposure(key, "answer-key", "error", at=path, remark=f"{inner[-120:]} is {quoted(text)}.")
    return None


def _is_an_answer(path: str, text: str) -> bool:
    # A list, such as `answers`, holds the choices.
    is_single = not text.startswith("[") and not path.endswith("]")
    return is_single and sounds_like_an_answer(last_name(path)) and "target" not in last_name(path).lower()
