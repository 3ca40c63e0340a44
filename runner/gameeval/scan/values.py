"""Tells what the text of a value is: a clock's reading, an identifier, or something on the screen."""

import datetime as dt
import json
import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

# How far the scanner's clock can have run, with room for a long set-up.
_SPAN_SECONDS = 300
_FRAME_MS = (1000 / 60, 1000 / 30, 1000 / 24, 1000, 15_000)
_UNITS = (0.001, 1, 60, 3600, 86_400)
_TIMER = re.compile(r"\b734\d{6}\b")
_NUMBER = re.compile(r"\d{10}(?:\d{3})?(?!\d)(?:\.\d+)?")
_IDENTIFIER = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|\d{6}|(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{9}", re.IGNORECASE)
_WORD = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d_]+|[^\x00-\x7f\s]")
CLOCK = "<clock>"


@cache
def _dates(start: dt.datetime) -> re.Pattern[str]:
    """The ways in which JavaScript writes the moments just after `start`."""
    forms = set()
    for minutes in range(_SPAN_SECONDS // 60):
        at = start + dt.timedelta(minutes=minutes)
        forms |= {
            f"{at:%Y-%m-%d}",
            f"{at:%a %b %d %Y}",
            f"{at:%a, %d %b %Y}",
            f"{at.month}/{at.day}/{at.year}",
        }
        forms |= {rf"{at:%H:%M}:\d\d(\.\d+)?", rf"{at.hour % 12 or 12}:{at:%M}:\d\d\s[AP]M", f"^{at.year}$"}
    return re.compile("|".join(sorted(forms, key=len, reverse=True)))


def without_clocks(text: str, start: dt.datetime) -> str:
    """`text` with readings of the clock, and timers' ids, made the same for every load."""

    def replace(found: re.Match[str]) -> str:
        number = float(found[0])
        seconds = number / 1000 if number > 1e11 else number
        return CLOCK if -1 <= seconds - start.timestamp() <= _SPAN_SECONDS else found[0]

    return _TIMER.sub(CLOCK, _dates(start).sub(CLOCK, _NUMBER.sub(replace, text)))


def differ_as_dates(one: str | None, other: str | None, apart: dt.timedelta) -> bool:
    """Whether two numbers are exactly as far apart as two dates, in milliseconds or any larger unit."""
    try:
        difference = abs(float(one or "") - float(other or ""))
    except ValueError:
        return False
    return any(math.isclose(difference * unit, apart.total_seconds(), rel_tol=1e-4) for unit in _UNITS)


def is_identifier(text: str) -> bool:
    """Whether this looks like the raw randomness that libraries name and seed things with."""
    return bool(_IDENTIFIER.search(text)) and not re.fullmatch(r"-?[1-9]\d*\.\d+|-0\.\d+", text)


def is_digest(text: str) -> bool:
    return text.startswith("…#")


def is_count(texts: Sequence[str | None]) -> bool:
    """Whether these numbers only ever move one way, as counts of frames and of time do."""
    try:
        numbers = [float(text or "") for text in texts]
    except ValueError:
        return False
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return all(step >= 0 for step in steps) or all(step <= 0 for step in steps)


def rounded(text: str | None) -> str | None:
    """A number without the last digits, in which sums of the same times may differ."""
    return f"{float(text):.7g}" if text and re.fullmatch(r"-?\d+\.\d{9,}", text) else text


def as_drawn(text: str) -> str:
    """A value as an element would show it: no empty places in a list, and numbers as short as in a style."""
    filled = re.sub(r'(?<=[\[,])(null|undefined|"")(?=[,\]])', "", text)
    return re.sub(r"\d+\.\d{5,}", lambda found: f"{float(found[0]):.6g}", filled)


def sounds_like_an_answer(name: str) -> bool:
    return bool(re.search(r"answer|solution|secret|correct|target", name, re.IGNORECASE))


def is_frame_rate(texts: list[str | None]) -> bool:
    """Whether these numbers are all the length or the rate of one of the scanner's frames."""
    try:
        numbers = {float(text or "") for text in texts} - {0}
    except ValueError:
        return False
    known = [form for ms in _FRAME_MS for form in (ms, ms / 1000, 1000 / ms)]
    return numbers != {1} and all(
        any(math.isclose(number, form, rel_tol=0.05) for form in known) for number in numbers
    )


def are_frame_times(texts: list[str | None]) -> bool:
    """Whether these numbers are all times at which the scanner's frames began, and not only round ones."""
    given = [text for text in texts if text not in (None, "undefined", "null")]
    if not is_count(given) or not any(
        float(text or 0) % 1 and float(text or 0) > _FRAME_MS[0] for text in given
    ):
        return False
    halves = (float(text or 0) / (_FRAME_MS[0] / 2) for text in given)
    return all(math.isfinite(count) and abs(count - round(count)) < 0.002 for count in halves)


def unquoted(text: str) -> str:
    """A string's own text, or any other value as it is."""
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        return text


def words(text: str) -> str:
    """A text in a form in which one run of words can be looked for in another."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def steps_of(path: str) -> list[str]:
    """`path` cut before each `.` and `[` that is outside brackets and strings."""
    steps, depth, start = [], 0, 0
    for found in re.finditer(r'"(?:[^"\\]|\\.)*"|/\*.*?\*/|[][().]', path):
        if depth == 0 and found[0] in ".[" and found.start():
            steps.append(path[start : found.start()])
            start = found.start()
        depth += (found[0] in "([") - (found[0] in ")]")
    return [*steps, path[start:]]


def last_name(path: str) -> str:
    """The last key of `path` that is a word, or else its first step."""
    for step in reversed(steps_of(path)):
        if found := re.fullmatch(r'\.?([\w$]+)(?:\(\))*|(?:\[|\.get\()"([^"]*)"[])]', step):
            return found[1] or found[2]
    return path


def root_name(path: str) -> str:
    """The name of the global that `path` starts from."""
    return re.split(r"[.[(]", path.removeprefix("(await ").removeprefix("window."))[0].rstrip(")")
