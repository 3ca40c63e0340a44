"""The public surface as lines of text, one for each thing that a user's program may rely on.

At a release, add the new lines to surface.txt: `python tests/released/surface.py`. Never remove one.
"""

import dataclasses
import importlib
import inspect
import json
import typing
from importlib.metadata import entry_points
from pathlib import Path

import gymnasium
import pytest
import typer
from pydantic import BaseModel

from gameeval.cli import COMMANDS

RELEASED = Path(__file__).with_name("surface.txt")
PACKAGES = ["gameeval", "gameeval.gym", "gameeval_projections"]
PROTOCOLS = ["__enter__", "__exit__", "__aenter__", "__aexit__"]


def exports():
    """Each exported object, by the name that users import."""
    modules = map(importlib.import_module, PACKAGES)
    return {
        f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__
    }


def surface():
    lines = [line for name, value in exports().items() for line in describe(name, value)]
    return {*lines, *commands(), *gymnasium_ids(), *plugin()}


def is_ours(value):
    return getattr(value, "__module__", "").startswith("gameeval")


def describe(name, value):
    yield name
    if not inspect.isclass(value):
        yield from function(name, value)
    elif issubclass(value, Exception):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-2])
    else:
        if not issubclass(value, BaseModel):
            yield from parameters(name, value)
        yield from members(name, value, exported=True)


def function(name, value):
    yield f"{name}() is {'async' if inspect.iscoroutinefunction(value) else 'sync'}"
    yield from parameters(name, value)
    yield from reached(f"{name}()", inspect.signature(value).return_annotation)


def parameters(name, value):
    listed = [it for it in inspect.signature(value).parameters.values() if it.name != "self"]
    named = [it for it in listed if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    yield f"{name}() requires {[it.name for it in named if it.default is it.empty]}"
    for place, parameter in enumerate(listed):
        if parameter.kind is parameter.VAR_KEYWORD:
            [options] = typing.get_args(parameter.annotation)
            yield from (f"{name}({key}=)" for key in options.__annotations__)
        elif parameter in named:
            default = "" if parameter.default is parameter.empty else repr(parameter.default)
            yield f"{name}({parameter.name}={default})"
            if parameter.kind is not parameter.KEYWORD_ONLY:
                yield f"{name}({parameter.name}) is at {place}"


def members(name, cls, exported=False):
    """The fields, properties and methods of a class, and of the classes that only they lead to."""
    if issubclass(cls, BaseModel):
        fields = {key: field.annotation for key, field in cls.model_fields.items()}
        yield from model_fields(name, cls, exported)
    else:
        is_record = dataclasses.is_dataclass(cls) or issubclass(cls, tuple)
        fields = typing.get_type_hints(cls) if is_record else {}
    for key, annotation in fields.items():
        yield f"{name}.{key}"
        yield from reached(f"{name}.{key}", annotation)
    own = {key: value for base in reversed(cls.__mro__) if is_ours(base) for key, value in vars(base).items()}
    for key, value in own.items():
        if key.startswith("_") and key not in PROTOCOLS:
            continue
        if isinstance(value, property):
            yield f"{name}.{key}"
        elif inspect.isfunction(value):
            yield from function(f"{name}.{key}", value)


def model_fields(name, model, exported):
    for key, field in model.model_fields.items():
        yield f"{name}.{key} is written as {field.alias or key}"
        if exported and not field.is_required():
            yield f"{name}({key}={field.default!r})"
    if exported:
        yield f"{name}() requires {[key for key, field in model.model_fields.items() if field.is_required()]}"


def reached(name, annotation):
    """What a value of this type has. The names of classes that are not exported may change."""
    if typing.get_origin(annotation) is typing.Literal:
        yield from (f"{name} may be {choice!r}" for choice in typing.get_args(annotation))
    elif inner := typing.get_args(annotation):
        yield from (line for part in inner for line in reached(name, part))
    elif inspect.isclass(annotation) and is_ours(annotation) and annotation not in exports().values():
        yield from members(name, annotation)


def commands():
    app = typer.Typer(add_completion=False)
    for name in COMMANDS:
        app.command(name)(importlib.import_module(f"gameeval.cli.{name}").command)
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [it for it in command.params if it.param_type_name == "argument"]
        yield f"gameeval {name} requires {sum(it.required for it in command.params)}"
        yield from (
            f"gameeval {name} argument {place} takes {it.nargs}" for place, it in enumerate(arguments)
        )
        for option in (it for it in command.params if it not in arguments):
            kind = "is a switch" if option.is_flag else "repeats" if option.multiple else "takes a value"
            default = json.dumps(option.default, default=str)
            yield from (f"gameeval {name} {flag} {kind}, by default {default}" for flag in option.opts)


def gymnasium_ids():
    for name, spec in gymnasium.registry.items():
        if spec.namespace == "gameeval":
            yield f"gymnasium {name} {spec.entry_point} {spec.kwargs}"


def plugin():
    [entry] = entry_points(group="pytest11", name="gameeval")
    parser = pytest.Parser(_ispytest=True)
    entry.load().pytest_addoption(parser)
    yield f"pytest plugin {entry.value}"
    yield from (f"pytest {flag}" for option in parser.getgroup("gameeval").options for flag in option.names())


if __name__ == "__main__":
    earlier = RELEASED.read_text(encoding="utf-8").splitlines() if RELEASED.exists() else []
    RELEASED.write_text("".join(f"{line}\n" for line in sorted({*earlier, *surface()})), encoding="utf-8")
