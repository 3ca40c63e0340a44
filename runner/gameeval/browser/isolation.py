"""Shows that the page's own window has nothing that a blank page's lacks."""

from gameeval.browser.bundle import script
from gameeval.browser.cdp import Connection, together


async def global_names(connection: Connection) -> frozenset[str]:
    """Each name that page script can reach from the global scope, as an expression."""
    listing, lexical = await together(
        connection.evaluate("Runtime.evaluate", expression=script("globals.js"), returnByValue=True),
        connection.send("Runtime.globalLexicalScopeNames"),
    )
    lines = (line.partition(" ") for line in listing["value"].split("\n\0"))
    return frozenset(
        f"{owner}.{name}" for owner, _, names in lines for name in names.split("\0") if name
    ).union(lexical["names"])
