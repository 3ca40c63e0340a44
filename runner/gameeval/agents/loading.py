"""Importing a class or a function from a user's Python file."""

import hashlib
import importlib.util
import inspect
import sys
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
