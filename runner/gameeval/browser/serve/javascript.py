"""The changes that sealing makes to a script. It is parsed only if it may need one."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_JAVASCRIPT = Language(tree_sitter_javascript.language())
# Starting with a literal makes the search quick.
_MAY_CALL_IMPORT = re.compile(rb"import(?<![\w$]import)(?=\s*(?:\(|/[*/]))")

# In the page's own world there is no enterModule, so a module that got there stops before its first line.
# A worklet has no runtime, and no way to the page.
_MODULE_GUARD = (
    'if(typeof document=="object"&&typeof WorkerGlobalScope=="undefined"||Function.enterModule)'
    "Function.enterModule(import.meta.url);"
)


class _Imports(NamedTuple):
    """Where a script imports: the offset of each `import()`, and the span of each static specifier."""

    calls: list[int]
    specifiers: list[tuple[int, int]]


def _specifiers(program: Node) -> Iterator[tuple[int, int]]:
    for statement in program.children:
        is_import = statement.type in ("import_statement", "export_statement")
        if is_import and (source := statement.child_by_field_name("source")):
            yield source.start_byte, source.end_byte


def _is_call(program: Node, offset: int) -> bool:
    """Whether the word at `offset` is the keyword of a call, and not text, a name or a statement's."""
    word = program.descendant_for_byte_range(offset, offset + len("import"))
    return bool(word and word.type == "import" and word.parent and word.parent.type != "import_statement")


@lru_cache(maxsize=32)
def _find_imports(source: bytes) -> _Imports:
    program = Parser(_JAVASCRIPT).parse(source).root_node
    offsets = (found.start() for found in _MAY_CALL_IMPORT.finditer(source))
    return _Imports([offset for offset in offsets if _is_call(program, offset)], list(_specifiers(program)))


def _mapped(specifier: str, address: str, imports: Mapping[str, str]) -> str | None:
    wanted = urljoin(address, specifier) if re.match(r"\.{0,2}/", specifier) else specifier
    folders = [name for name in imports if name.endswith("/") and wanted.startswith(name)]
    name = wanted if wanted in imports else max(folders, key=len, default="")
    return imports[name] + wanted[len(name) :] if name else None


def _rewritten(source: str, address: str, imports: Mapping[str, str]) -> str:
    code = source.encode()
    if not _MAY_CALL_IMPORT.search(code) and not (imports and re.search(rb"import|export", code)):
        return source
    found = _find_imports(code)
    edits = [(at, at + len("import"), "Function.trackImport") for at in found.calls]
    for start, end in found.specifiers if imports else ():
        if target := _mapped(code[start + 1 : end - 1].decode(), address, imports):
            edits.append((start, end, json.dumps(target)))
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [code[done:start], replacement.encode()]
        done = end
    return b"".join([*pieces, code[done:]]).decode()


def classic_source(source: str) -> str:
    """A script in which each `import()` goes through the runtime."""
    return _rewritten(source, "", {})


def module_source(source: str, address: str, imports: Mapping[str, str]) -> str:
    """A module with its guard, and with `imports` applied, since an isolated world has no import map."""
    return _MODULE_GUARD + _rewritten("//" + source if source.startswith("#!") else source, address, imports)
