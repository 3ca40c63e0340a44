"""One flag for each field of `AgentSettings`."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from gameeval.agents.settings import AgentSettings
from gameeval_games.files import read_text, validate

_PANEL = "Agent settings"
_METAVARS = {
    "agent_timeout": "SECONDS",
    "base_url": "URL",
    "prompt": "TEXT",
    "image_size": "WxH",
    "observation_size": "WxH",
    "cost_cap": "DOLLARS",
    "parser": "FILE.py:FUNCTION",
    "reasoning_effort": "EFFORT",
    "model_settings": "JSON",
    "extra_body": "JSON",
    "headers": "'NAME: VALUE'",
    "prices": "IN,OUT[,CACHED[,WRITTEN]]",
    "sandbox_paths": "PATH",
    "sandbox_env": "NAME",
}
_DISPLAY = ("observation_size", "grey", "resize")
# The flags that may be given several times.
_REPEATED = {"headers": "--header", "sandbox_paths": "--sandbox-path", "sandbox_env": "--sandbox-env"}


def _flag(name: str, description: str | None, metavar: str, default: object = None) -> inspect.Parameter:
    is_switch, is_repeated = isinstance(default, bool), name in _REPEATED
    option = typer.Option(
        _REPEATED.get(name, f"--{name.replace('_', '-')}"),
        help=description,
        metavar=metavar,
        rich_help_panel=_PANEL,
        show_default=default is not None and not (is_switch or is_repeated) and str(default),
    )
    kind: Any = bool if is_switch else list[str] if is_repeated else str
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _flags() -> list[inspect.Parameter]:
    flags = []
    for name, field in AgentSettings.model_fields.items():
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        metavar = "|".join(choices) or _METAVARS.get(name, "N")
        flags.append(_flag(name, field.description, metavar, field.default))
        if name == "prompt":
            flags.append(_flag("prompt_file", "Read the system prompt from a file.", "FILE"))
    return flags


def with_agent_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces the parameter `settings` with flags. Its `model_fields_set` tells which were given."""
    return _with_flags(command, _flags())


def with_display_options(command: Callable[..., None]) -> Callable[..., None]:
    """The same, with only the flags that say how an agent gets the screen."""
    return _with_flags(command, [flag for flag in _flags() if flag.name in _DISPLAY])


def _with_flags(command: Callable[..., None], flags: list[inspect.Parameter]) -> Callable[..., None]:
    @functools.wraps(command)
    def with_settings(**arguments: Any) -> None:
        given = {flag.name: value for flag in flags if (value := arguments.pop(flag.name)) is not None}
        if "prompt_file" in given:
            if "prompt" in given:
                raise typer.BadParameter("Give --prompt or --prompt-file, not both.")
            given["prompt"] = read_text(Path(given.pop("prompt_file")).expanduser())
        command(**arguments, settings=validate(AgentSettings, given, "The agent's settings"))

    own = [param for param in inspect.signature(command).parameters.values() if param.name != "settings"]
    with_settings.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    with_settings.__annotations__ = {param.name: param.annotation for param in [*own, *flags]}
    return with_settings
