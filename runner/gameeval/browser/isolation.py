"""Shows that the page's own window, and each frame's, has nothing that a blank page's lacks."""

from pathlib import Path
from typing import Any

from gameeval._util.concurrency import gather_all
from gameeval.browser.bundle import script
from gameeval.browser.cdp.connection import Connection
from gameeval.browser.serve.server import ORIGIN

_GLOBALS = Path(__file__).with_name("js") / "globals.js"
# Each place that page script can reach from the global scope, with its names joined by zero bytes.
GlobalNames = dict[str, str]


async def list_frame_globals(connection: Connection) -> list[GlobalNames]:
    """The globals in the own world of each frame."""
    contexts = await connection.contexts()
    top = (await connection.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    in_frames = [
        context["id"]
        for context in contexts
        # A frame that failed to load shows a page of the browser's own.
        if context["auxData"]["isDefault"]
        and context["auxData"]["frameId"] != top
        and context["origin"] == ORIGIN
    ]
    return await gather_all(*(list_globals(connection, context_id) for context_id in in_frames))


async def list_globals(connection: Connection, context_id: int | None = None) -> GlobalNames:
    """The globals of the page's own world, or of another context."""
    evaluating: dict[str, Any] = {"contextId": context_id} if context_id else {}
    naming: dict[str, Any] = {"executionContextId": context_id} if context_id else {}
    found, lexical = await gather_all(
        connection.evaluate(
            "Runtime.evaluate", expression=script(_GLOBALS), returnByValue=True, **evaluating
        ),
        connection.send("Runtime.globalLexicalScopeNames", **naming),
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
