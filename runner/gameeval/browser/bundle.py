"""Joins the modules in js/ into one expression. Served as modules, the game could import them too."""

import re
from functools import cache
from pathlib import Path

_RUNTIME = Path(__file__).with_name("js") / "main.js"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[\w./-]+\.js)";$', re.MULTILINE)
_FUNCTIONS = [
    "addEventListener", "clearTimeout", "crypto", "dispatchEvent", "fetch", "getComputedStyle", "navigation",
    "reportError", "scrollTo", "setTimeout", "structuredClone",
]  # fmt: skip


def _in_order(file: Path, seen: set[Path]) -> list[str]:
    if (file := file.resolve()) in seen:
        return []
    seen.add(file)
    source = file.read_text(encoding="utf-8")
    needed = [text for module in _IMPORT.findall(source) for text in _in_order(file.parent / module, seen)]
    return [*needed, re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)]


@cache
def _bundled(entry: Path, value: str) -> str:
    """A function of a global object, which runs the module `entry` and gives what it exports as `value`."""
    source = "\n".join(_in_order(entry, set()))
    code = re.sub(r'//.*|/\*[\s\S]*?\*/|"[^"\n]*"', "", source)
    # A bare name means the browser's own, whatever the game or the runtime later puts on the global object.
    natives = ", ".join(sorted({*re.findall(r"(?<![\w$.])[A-Z]\w*", code), *_FUNCTIONS}))
    # js/frames.js starts `bundled` again in each frame, and hands down what js/realm.js shares.
    body = f'(() => {{ "use strict";\n{source}\nreturn {value}; }})()'
    return f"(function bundled({{ {natives} }}, handedDown) {{ return {body} }})"


def bundle(entry: Path, value: str) -> str:
    """An expression that runs the module `entry`, and gives what it exports as `value`."""
    return f"{_bundled(entry, value)}(globalThis)"


def runtime_function() -> str:
    return _bundled(_RUNTIME, "runtime")


def runtime_source() -> str:
    return bundle(_RUNTIME, "runtime")


def worker_source() -> str:
    return bundle(Path(__file__).with_name("js") / "worker-main.js", "listen()")


@cache
def script(file: Path) -> str:
    """The expression in a file that stands alone."""
    return file.read_text(encoding="utf-8").rstrip().removesuffix(";")
