"""Shows that the page's own window has nothing that a blank page's lacks."""

from pathlib import Path

from gameeval._util.concurrency import gather_all
from gameeval.browser.bundle import script
from gameeval.browser.cdp.connection import Connection

_GLOBALS = Path(__file__).with_name("js") / "globals.js"
# Each place that page script can reach from the global scope, with its names joined by zero bytes.
GlobalNames = dict[str, str]


async def list_globals(connection: Connection) -> GlobalNames:
    found, lexical = await gather_all(
        connection.evaluate("Runtime.evaluate", expression=script(_GLOBALS), returnByValue=True),
        connection.send("Runtime.globalLexicalScopeNames"),
    )
    lines = (line.partition(" ") for line in found["value"].split("\n\0"))
    return {f"{owner}.": names for owner, _, names in lines} | {"": "\0".join(lexical["names"])}


def added_names(now: GlobalNames, blank: GlobalNames) -> list[str]:
    """The globals that a blank page lacks, as expressions."""
    return sorted(
        owner + name
        for owner, names in now.items()
        if names != blank.get(owner)
        for name in set(names.split("\0")) - {"", *blank.get(owner, "").split("\0")}
    )
