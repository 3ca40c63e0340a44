"""Where a value is in a game, and the JavaScript and the handle that read it."""

import json
import re
from typing import Literal, NamedTuple, TypeAlias

from gameeval_games.manifest import Handle

_NAME = re.compile(r'(?!\d)[\w$]+(\(\))?|eval\("[\w$]+"\)')
_READABLE = re.compile(r"[A-Za-z]\w{2,}")
# The steps that values.js takes into a framework's state.
_REACTIVE = {"value", "v", "getState()"}
_HandleKind: TypeAlias = Literal["module", "instance_of", "keys", "react", "scope", "closure"]
_KNOWN_OBJECTS = {"getState": "store", "_modules": "store", "_s": "pinia", "isBooted": "phaser"}


class Source(NamedTuple):
    """Where a value is.

    `root` is a variable, a frame, a class, a module's path, keys, a component, the start of a function or a
    selector. A selector's `path` is the frame that it is in, if any.
    `words` are the names on the `path` that the game's author chose. A label only lends its root as a name.
    """

    kind: Literal["global", "frame", "text", "number", "label"] | _HandleKind
    root: str
    path: tuple[str, ...] = ()
    words: tuple[str, ...] = ()

    @property
    def is_on_page(self) -> bool:
        return self.kind in ("text", "number")

    @property
    def is_reactive(self) -> bool:
        """Whether a framework keeps it as state, which few things but a game's own state are."""
        return self.kind == "react" or not _REACTIVE.isdisjoint(self.path[:2])

    @property
    def names(self) -> list[str]:
        """The names on the way to the value. Minified code may leave none."""
        has_name = self.is_on_page or self.kind in ("module", "instance_of", "label")
        has_name |= self.kind == "global" and (len(self.root) > 2 or not self.words)
        return [camel_case(word) for word in (*[self.root] * has_name, *self.words)]

    @property
    def handle(self) -> Handle | None:
        if self.kind in ("global", "frame") or self.is_on_page:
            return None
        if self.kind == "closure":
            return Handle(closure=self.path[0], scope=self.root)
        return Handle.model_validate({self.kind: self.root.split(",") if self.kind == "keys" else self.root})

    @property
    def variable(self) -> str:
        """A name for the handle, or the global's own."""
        if self.kind == "module":
            return camel_case(self.root.rpartition("/")[2].partition(".")[0] + " module")
        if self.kind == "instance_of" or (self.kind == "react" and _READABLE.fullmatch(self.root)):
            return f"the{self.root[0].upper()}{self.root[1:]}"
        if self.kind == "keys":
            return camel_case("the " + _KNOWN_OBJECTS.get(self.root.partition(",")[0], "object"))
        names = {"react": "theComponent", "scope": "theScope", "closure": "theVariable"}
        return names.get(self.kind, self.root)

    def expression(self, variable: str, may_be_absent: bool = False) -> str:
        """The JavaScript that reads it, where its root is called `variable`."""
        if self.is_on_page:
            text = "?.".join([*self.path, f'document.querySelector("{self.root}")?.textContent'])
            return f'{text}.trim() ?? ""' if self.kind == "text" else rf"+({text}.match(/\d+/)?.[0] ?? 0)"
        if may_be_absent and self.kind == "global":
            variable = f"(typeof {variable} == 'undefined' ? null : {variable})"
        steps = self.path[1:] if self.kind == "closure" else self.path
        return variable + "".join(_step(step, "?." if may_be_absent else "") for step in steps)


def _step(key: str, optional: str) -> str:
    if _NAME.fullmatch(key):
        return f"{optional or '.'}{key}"
    return f"{optional}[{key if key.isascii() and key.isdecimal() else as_script(key)}]"


def as_script(value: object) -> str:
    """A value as JavaScript in ASCII, with no quote mark that could end the TOML string around it."""
    return json.dumps(value).replace("'", r"\u0027").replace("\x7f", r"\u007f")


def camel_case(text: str) -> str:
    """A name that is valid in both JavaScript and CEL."""
    words: list[str] = re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*", text) or ["value"]
    return words[0].lower() + "".join(word.capitalize() for word in words[1:])
