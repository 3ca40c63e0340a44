"""Tells a game's own scripts from its libraries, where both have a variable of the same name."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_FOLDER = re.compile(r"(^|/)(node_modules|bower_components|vendors?|third[-_]?party)/", re.IGNORECASE)
_FILE = re.compile(
    r"(^|[/~-])(vendors?|polyfills?|jquery|zepto|lodash|underscore|backbone|angular|react|react-dom|redux|vue|"
    r"phaser|pixi|three|babylon|p5|matter|howler|createjs|easeljs|gsap|bootstrap|modernizr)"
    r"([.-](min|slim|esm|module|core|global|prod|production|development|runtime|browser|umd|ui|(?=\w*\d)\w+))*"
    r"\.m?js$",
    re.IGNORECASE,
)
_HINT = re.compile(r"(^|/)(libs?|librar(y|ies)|plugins?)[/.]|\.min\.js$", re.IGNORECASE)
_GLOBAL = re.compile(
    r"(?:\b(?:window|self|globalThis|global|root)\.(?=[\w$]+\s*=[^=])"
    r"|^(?:var|let|const|function|class) )([\w$]{2,})",
    re.MULTILINE,
)
_INPUT = re.compile(r"key(down|up|press)|click|(mouse|pointer)(down|up|move)|touchstart", re.IGNORECASE)


class Script(NamedTuple):
    """A script of the page. `path` starts from the page's folder, and `order` is that of loading."""

    path: str
    order: int
    is_module: bool
    source: str = ""

    @property
    def is_library(self) -> bool:
        """Whether its path leaves no doubt."""
        return bool(_FOLDER.search(self.path) or _FILE.search(self.path))


def path_from(page: str, address: str) -> str:
    folder = urlsplit(page).path.rpartition("/")[0] + "/"
    return unquote(urlsplit(address).path.removeprefix(folder)) or "the page"


def the_games(scripts: Sequence[Script], variable: str) -> Script | None:
    """The script whose `variable` is the game's, or None if that cannot be told."""
    plain = [script for script in scripts if not _HINT.search(script.path)] or scripts
    for script in plain:
        if all(_outranks(script, other, variable) for other in plain if other is not script):
            return script
    return None


def _outranks(script: Script, other: Script, variable: str) -> bool:
    if script.is_module and other.is_module:
        # A game's own modules import each other too, so that alone says nothing.
        is_imported = other.path.rpartition("/")[2] in script.source
        return is_imported and _assignments(script, variable) > 1 >= _assignments(other, variable)
    # A game calls its libraries, and they do not know its names.
    if _uses(script, other) != _uses(other, script):
        return _uses(script, other)
    is_deaf = not _INPUT.search(script.source) and _INPUT.search(other.source)
    return script.order > other.order and not is_deaf


def _assignments(script: Script, variable: str) -> int:
    """How often the variable or a field of it is given a value, counting its declaration."""
    name = rf"(?<![\w$.]){re.escape(variable)}(?![\w$])"
    pattern = rf"(?:\+\+|--){name}|{name}(?:\.[\w$]+|\[[^\]]*\])*\s*(?:\+\+|--|[-+*/%|&?]*=(?![=>]))"
    return len(re.findall(pattern, script.source))


def _uses(script: Script, other: Script) -> bool:
    offered = set(_GLOBAL.findall(other.source)) - set(_GLOBAL.findall(script.source))
    return not offered.isdisjoint(re.findall(r"(?<![\w$.])([\w$]+)\s*[.(]", script.source))
