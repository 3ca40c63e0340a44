"""Reads a page's source for state that was not seen to move. It goes by text, so it is the last resort."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

_NAME = r"[A-Za-z_$][\w$]*"
_NOISE = re.compile(r"""//[^\n]*|/\*.*?\*/|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')""", re.DOTALL)
_RANDOMNESS = re.compile(
    r"Math\s*\.\s*random|getRandomValues|randomUUID|Date\s*\.\s*now|new Date\b(?!\([^)])|\bfetch\s*\("
)
_METHOD = re.compile(
    rf"(?<=[{{,])\s*(?:{_NAME}\s*:\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|{_NAME})\s*=>)|(?:\w+\s+)?{_NAME}\s*\([^()]*\)\s*{{)"
)
_IS_FUNCTION = re.compile(rf"\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|{_NAME})\s*=>)")
_DELIMITER = re.compile(r"[][(){};,]|(?<=[\w)\]}'])[ \t]*\n(?!\s*[.?:+|&*])")
_STEPS = rf"((?:\.{_NAME}|\[[^\]\n]*\])*)"
_CHANGE = r"\s*(?:\+\+|--|(?:[-+*/%|&^]|\|\||&&)=)|\.(?:push|pop|shift|unshift|splice)\("
_NEVER_FOLLOWED = {
    "window", "self", "globalThis", "document", "this", "Math", "Object", "JSON", "function", "return",
    "const", "let", "var", "if", "else", "for", "new", "true", "false", "null",
}  # fmt: skip
_MAX_DEFINITION = 20_000
_MAX_SOURCE = 3_000_000
_MAX_NAMES = 40


def _without_noise(source: str) -> str:
    """A source with no comments, and each string reduced to a number that tells it from others."""
    return _NOISE.sub(lambda found: f"'{abs(hash(found[1][1:-1]))}'" if found[1] else " ", source)


def _expression(text: str, start: int, is_block: bool = False) -> str:
    """The expression at `start`, or with `is_block`, all up to the end of the first braces."""
    depth = 0
    for found in _DELIMITER.finditer(text, start, start + _MAX_DEFINITION):
        mark = found[0][-1]
        depth += (mark in "([{") - (mark in ")]}")
        if is_block and depth == 0 and mark == "}":
            return text[start : found.end()]
        if depth < 0 or (depth == 0 and not is_block and mark in ";,\n"):
            return text[start : found.start()]
    return text[start : start + _MAX_DEFINITION]


def _data_of(definition: str) -> str:
    """An object literal without its methods, which do not decide its values."""
    while definition.lstrip().startswith("{") and (found := _METHOD.search(definition)):
        end = found.start() + max(1, len(_expression(definition, found.start())))
        definition = definition[: found.start()] + definition[end:]
    return definition


class SourceAnalysis:
    def __init__(self, sources: list[str]) -> None:
        self._text = _without_noise("\n;".join(sources)[:_MAX_SOURCE])
        self._assignments = cache(self._find_assignments)
        self._is_written = cache(self._find_writes)

    @cached_property
    def uses_chance(self) -> bool:
        """Whether anything in the source comes from chance, the date or a request."""
        return bool(_RANDOMNESS.search(self._text))

    def is_only_added_to(self, name: str) -> bool:
        """Whether the source pushes to the list `name`, and does nothing else with it but make it."""
        uses = [
            found[1]
            for found in _matches(re.compile(rf"{_start(name)}\s*(\.push\(|=(?!=)|\|\||)"), self._text, name)
        ]
        return ".push(" in uses and all(uses)

    def is_loop_variable(self, name: str) -> bool:
        """Whether `name` is set only by `for (name in …)` or `for (name of …)`."""
        loop = re.search(rf"\bfor\s*\(\s*(?:var\s+)?{re.escape(name)}\s+(?:in|of)\b", self._text)
        return bool(loop) and not self._assignments(name) and not self._is_written(name)

    def variable(self, name: str, counts_random: bool) -> str | None:
        """Why the value of the variable `name` is state, if it is. With `counts_random`, a random one is."""
        return self._follow([name], counts_random)

    def function(self, code: str, owner: str, counts_random: bool) -> str | None:
        """The same for what a function returns. `owner` is the global that it hangs from."""
        code = _without_noise(code)
        return self._follow([owner] * ("this" in code) + _free_names(code), counts_random)

    def _follow(self, names: list[str], counts_random: bool) -> str | None:
        # With each name, whether a variable keeps its value. A function that rolls a die holds no state.
        queue = [(name, False) for name in dict.fromkeys(names) if name not in _NEVER_FOLLOWED]
        for name, is_kept in islice(queue, _MAX_NAMES):
            if self._is_written(name):
                return f"the page's code writes to {name}"
            for text in map(_data_of, self._definitions(name)):
                keeps = is_kept or not _IS_FUNCTION.match(text)
                if keeps and counts_random and _RANDOMNESS.search(text):
                    return "it comes from chance, the date or a request"
                further = (used for used in dict.fromkeys(_free_names(text)) if used not in _NEVER_FOLLOWED)
                queue += [(used, keeps) for used in further if (used, keeps) not in queue]
        return None

    def _find_assignments(self, name: str) -> list[tuple[str, str]]:
        """Each assignment to `name`, as the steps after the name and what is assigned."""
        pattern = re.compile(rf"{_start(name)}{_STEPS}\s*=(?![=>])\s*")
        matches = _matches(pattern, self._text, name)
        return [(found[1], _expression(self._text, found.end())) for found in matches]

    def _definitions(self, name: str) -> Iterator[str]:
        for steps, text in self._assignments(name):
            if not (steps and _IS_FUNCTION.match(text)):
                yield text
        for keyword in "function", "class":
            for found in re.finditer(rf"{keyword}\s+{re.escape(name)}(?![\w$])", self._text):
                yield keyword + _expression(self._text, found.end(), is_block=True)

    def _find_writes(self, name: str) -> bool:
        change = re.compile(rf"{_start(name)}{_STEPS}(?:{_CHANGE})")
        increment = rf"[+-](?:(?<=\+)\+|(?<=-)-)(?:window\.)?{re.escape(name)}(?![\w$])"
        if any(_matches(change, self._text, name)) or re.search(increment, self._text):
            return True
        definitions = " ".join(self._definitions(name))
        if re.search(rf"\bthis{_STEPS}(?:{_CHANGE})", definitions):
            return True
        given: dict[str, set[str]] = {}
        for steps, text in self._assignments(name):
            if not _IS_FUNCTION.match(text) and not re.match(rf"(?:window\.)?{re.escape(name)}\s*\|\|", text):
                given.setdefault(steps, set()).add(text.strip())
        for steps, texts in given.items():
            key = steps.rpartition(".")[2]
            first = re.finditer(rf"(?<![\w$]){re.escape(key)}\s*:\s*", definitions) if key else ()
            if len(texts | {_expression(definitions, found.end()).strip() for found in first}) > 1:
                return True
        return False


def _free_names(text: str) -> list[str]:
    """The variables that `text` takes from outside. Those of an IIFE outlive it, and count too."""
    declared = re.findall(rf"\b(?:var|let|const)\s+({_NAME})|({_NAME})\s*=>", text)
    local = set() if text.rstrip().endswith(("()", "())")) else {one or other for one, other in declared}
    for parameters in re.findall(r"(?<!if )(?<!if)(?<!while )(?<!switch )\(([\w$,\s]*)\)\s*(?:=>|{)", text):
        local.update(re.findall(_NAME, parameters))
    used = re.findall(rf"(?<![\w$'])(?<![^.]\.){_NAME}(?![\w$]|\s*:)", re.sub(r"\bwindow\.", "", text))
    return [name for name in used if name not in local]


def _start(name: str) -> str:
    return rf"(?:(?<![\w$.])|(?<=window\.)|(?<=globalThis\.)|(?<=self\.)){re.escape(name)}(?![\w$])"


def _matches(pattern: re.Pattern[str], text: str, name: str) -> Iterator[re.Match[str]]:
    """The matches that start at `name`. It is found first, because a leading look-behind is slow."""
    places = (found.start() for found in re.finditer(re.escape(name), text))
    return filter(None, (pattern.match(text, place) for place in places))
