"""The arguments that several commands take."""

from typing import Annotated

import typer


def option(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


SeedOption = Annotated[str | None, option("--seed", "S", "Any text. Random by default, and recorded.")]
TargetArgument = Annotated[
    str, typer.Argument(metavar="GAME|SUITE", help="A bundled game or suite, or the path of its file.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
GameArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="A bundled game, or the path of a manifest.")
]
