"""The `gameeval` command. Each subcommand is the function `command` in the module of its name."""

import importlib
import sys
import traceback
from importlib.metadata import version
from typing import Annotated, Any

import typer

from gameeval._util.exit_codes import error_ending, exit_code
from gameeval._util.streams import outlast_readers
from gameeval._util.terminal import say
from gameeval_projections.errors import GameevalError

COMMANDS = [
    "run", "serve", "play", "list", "scan", "audit", "check", "init", "probe", "replay", "report", "export",
    "mcp",
]  # fmt: skip


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gameeval {version('gameeval')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Benchmark agents on browser games, and show that they were never handed the answer."""


def main() -> None:
    """Run the command that the arguments name."""
    outlast_readers()
    try:
        _commands()(prog_name="gameeval")
    except (GameevalError, OSError) as error:
        say(f"error: {error}")
        sys.exit(exit_code(error_ending(error)))
    except Exception:
        # Python's own code for this is 1, which stands for a leak.
        traceback.print_exc()
        sys.exit(exit_code("unfinished"))


def _commands() -> Any:
    app = typer.Typer(no_args_is_help=True, add_completion=False)
    app.callback()(_options)
    # Importing only the one that is asked for keeps the start quick.
    for name in [name for name in COMMANDS if name in sys.argv[1:2]] or COMMANDS:
        app.command(name)(importlib.import_module(f"gameeval.cli.{name}").command)
    group: Any = typer.main.get_command(app)
    for command in group, *group.commands.values():
        for param in command.get_params(typer.Context(command)):
            if getattr(param, "is_flag", False):
                param.metavar = ""  # Or the help would show <bool> beside it.
    return group
