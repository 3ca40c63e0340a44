"""Printing. Text from games, agents and files stays text: it is never markup, and never moves the cursor."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gameeval._util.text import escape
from gameeval_projections.models import Json

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_WHEN_PIPED = 200


def plain(text: object) -> str:
    """The text of a value, with whatever the terminal cannot show safely as escapes."""
    encoding = sys.stdout.encoding or "utf-8"
    escaped = escape(_UNPRINTABLE, str(text))
    return escaped.encode(encoding, "backslashreplace").decode(encoding)


def show(text: object = "") -> None:
    """Print a line of the result, on stdout."""
    print(plain(text))


def say(text: object) -> None:
    """Print a line about the work, on stderr."""
    print(plain(text), file=sys.stderr)


def is_watched() -> bool:
    """Whether stderr is a terminal that somebody watches, where a line can be drawn again."""
    return sys.stderr.isatty() and not os.environ.get("CI") and os.environ.get("TERM") != "dumb"


def show_json(document: Json) -> None:
    print(json.dumps(document, indent=2))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED).print(table)
