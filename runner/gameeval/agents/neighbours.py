"""The modules beside a user's Python file, which are a part of its source."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path


def neighbours_named(file: Path) -> list[Path]:
    """A file, and the modules beside it that it or they name in an import. Nothing is run."""
    return _with_imports(file.parent, [file])


def modules_run_by(folder: Path, name: str) -> list[Path]:
    """The modules in a folder that `python -m NAME` runs there, with those that they name."""
    return _with_imports(folder, _modules_along(folder, [*name.split("."), "__main__"]))


def _with_imports(folder: Path, found: list[Path]) -> list[Path]:
    for source in found:
        with suppress(OSError, SyntaxError, ValueError, RecursionError, IndexError):
            for node in ast.walk(ast.parse(source.read_bytes())):
                for level, name in _imports(node):
                    modules = _modules_along(source.parents[level - 1] if level else folder, name.split("."))
                    found += [module for module in modules if module not in found]
    return found


def _imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """The number of leading dots and the dotted name of each module that a statement may import."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)


def _modules_along(folder: Path, parts: Sequence[str]) -> list[Path]:
    """The files that importing a dotted name runs: each package on the way, and the module."""
    files = []
    for part in filter(str.isidentifier, parts):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return list(filter(os.path.isfile, files))


def imported_neighbours(file: Path) -> list[Path]:
    """The modules that this process has imported from beside `file`, and from packages there."""
    folder, found = file.resolve().parent, []
    libraries = [Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib")]
    for name, module in list(sys.modules.items()):
        source = Path(vars(module).get("__file__") or "") if hasattr(module, "__dict__") else Path()
        home = folder.joinpath(*name.split("."))
        is_beside = source in (home.with_name(f"{home.name}.py"), home / "__init__.py")
        if is_beside and not any(map(source.is_relative_to, libraries)):
            found.append(source)
    return found
