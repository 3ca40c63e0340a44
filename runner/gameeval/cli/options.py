"""The arguments that several commands take."""

from typing import Annotated

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
GameArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="A bundled game, or the path of a manifest.")
]
