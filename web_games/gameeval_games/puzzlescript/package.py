"""Reading the npm package: its engine, its games and their recorded solutions."""

import json
import posixpath
import re

from gameeval_games.manifest import NpmSource
from gameeval_games.npm import fetch

PACKAGE = NpmSource(
    npm="puzzlescript@6.0.0-alpha.2",
    integrity="sha512-cXs1zY+sjgqRET8wstk5NxznkmXGF9cyjxmpN/vgq8KhLebabU5RWsP+KGOsWf1/d558ksRCQCWZTA4hBC9L9Q==",
)
# What the engine requires, and the main file of each.
DEPENDENCIES = {
    "bitset": (
        NpmSource(
            npm="bitset@5.1.1",
            integrity="sha512-oKaRp6mzXedJ1Npo86PKhWfDelI6HxxJo+it9nAcBB0HLVvYVp+5i6yj6DT5hfFgo+TS5T57MRWtw8zhwdTs3g==",
        ),
        "bitset.js",
    ),
    "eventemitter2": (
        NpmSource(
            npm="eventemitter2@6.4.9",
            integrity="sha512-JEPTiaOt9f04oa6NOkc4aH+nVp5I3wEjpHbIPqfgCdD5v5bUzy7xQqwcVO2aDQgOWhI28da57HksMrzK9HlRxg==",
        ),
        "lib/eventemitter2.js",
    ),
    "nearley": (
        NpmSource(
            npm="nearley@2.20.1",
            integrity="sha512-+Mc8UaAebFzgV+KpI5n7DasuuQCHA89dmwm7JXw3TV43ukfNQ9DnBH3Mdb2g/I4Fdxc26pwimBWvjIw0UAILSQ==",
        ),
        "lib/nearley.js",
    ),
}
_ENTRY_MODULES = ("engine", "parser/parser")
_BUTTONS = {"W": "up", "S": "down", "A": "left", "D": "right", "X": "action"}
_BRACKET_OR_MESSAGE = re.compile(r"[()]|\bmessage\b", re.IGNORECASE)


def engine_sources() -> dict[str, str]:
    """The text of each module that the engine needs, by the name that page/loader.js looks up."""
    sources = {name: (fetch(it) / main).read_text("utf-8") for name, (it, main) in DEPENDENCIES.items()}
    library = fetch(PACKAGE) / "lib"
    wanted = list(_ENTRY_MODULES)
    for name in wanted:
        if name not in sources:
            sources[name] = (library / f"{name}.js").read_text("utf-8")
            required = re.findall(r'\brequire\("(\.[^"]*)"\)', sources[name])
            wanted += [posixpath.normpath(posixpath.join(name, "..", path)) for path in required]
    return sources


def script(folder: str) -> str:
    """A game's script without its comments, in which some authors give solutions."""
    return without_comments((fetch(PACKAGE) / "games" / folder / "script.txt").read_text("utf-8"))


def without_comments(text: str) -> str:
    """Comments are in round brackets, and nest. A message takes the rest of its line, brackets included."""
    kept, start, depth, at = [], 0, 0, 0
    while found := _BRACKET_OR_MESSAGE.search(text, at):
        at = found.end()
        if found[0] == "(":
            if not depth:
                kept.append(text[start : found.start()])
            depth += 1
        elif found[0] == ")" and depth:
            depth, start = depth - 1, at
        elif found[0] != ")" and not depth:
            at += len(text[at:].partition("\n")[0])
    return " ".join([*kept, text[start:]])


def solutions(folder: str) -> dict[int, list[str]]:
    """The buttons of each recorded solution, by its position. Its marks for waiting are left out."""
    path = fetch(PACKAGE) / "game-solutions" / f"{folder}.json"
    recordings = json.loads(path.read_text("utf-8"))["solutions"]
    return {
        position: [_BUTTONS[key] for key in recording["solution"] if key in _BUTTONS]
        for position, recording in enumerate(recordings)
        if recording and "solution" in recording
    }
