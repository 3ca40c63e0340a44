"""Importing a class or a function from a user's Python file."""

import ast
import hashlib
import importlib.util
import inspect
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from gameeval_projections.errors import InputError


def load_class(file: Path, name: str) -> Any:
    """The class `name` in a Python file. Raises `InputError` if either is missing or broken."""
    if not callable(getattr(found := getattr(_load_module(file), name, None), "act", None)):
        raise InputError(f"{file.resolve()} has no class {name} with a method act.")
    return found


def check_no_arguments(name: str, make: Any) -> None:
    """Raise `InputError` unless an agent can be made with no arguments."""
    try:
        inspect.signature(make).bind()
    except TypeError as error:
        raise InputError(f"{name} must be callable with no arguments: {error}.") from None
    except ValueError:
        pass  # An extension type may have no signature.


def split_function(text: str) -> tuple[str, str]:
    """The two parts of FILE.py:function."""
    file, _, name = text.rpartition(":")
    if not file.lower().endswith(".py"):
        raise InputError(f"{text!r} is not FILE.py:function.")
    return file, name


def load_function(text: str) -> Any:
    """The function that FILE.py:function names. Raises `InputError`."""
    file, name = split_function(text)
    if not callable(found := getattr(_load_module(Path(file).expanduser()), name, None)):
        raise InputError(f"{file} has no function {name}.")
    return found


def _load_module(file: Path) -> ModuleType:
    """A Python file as a module. It may import its neighbours."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    file = file.resolve()
    module_name = "gameeval_user_" + hashlib.sha256(bytes(file) + file.read_bytes()).hexdigest()[:16]
    if module_name not in sys.modules:
        spec = importlib.util.spec_from_file_location(module_name, file)
        if spec is None or spec.loader is None:
            raise InputError(f"{file} is not a Python file.")
        if str(file.parent) not in sys.path and "gameeval_games" not in file.parts:
            sys.path.append(str(file.parent))
        sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except (Exception, SystemExit) as error:
            del sys.modules[module_name]
            raise InputError(f"{file} cannot be imported: {type(error).__name__}: {error}") from error
    return sys.modules[module_name]


def neighbours_named(file: Path) -> list[Path]:
    """A file, and the modules beside it that it or they name in an import. Nothing is run."""
    found = [file]
    for source in found:
        names: list[str] = []
        with suppress(OSError, SyntaxError, ValueError):
            for node in ast.walk(ast.parse(source.read_bytes())):
                if isinstance(node, ast.Import):
                    names += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom) and node.module:
                    names.append(node.module)
        for top in {name.partition(".")[0] for name in names}:
            modules = [file.with_name(f"{top}.py"), *(file.parent / top).rglob("*.py")]
            found += [module for module in modules if module.is_file() and module not in found]
    return found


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
