"""Looks into closures, through the debugger: which script a function is from, and what it sees."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import Connection, ScriptError, attempt
from gameeval.browser.heap import adopt, has_frames
from gameeval.browser.libraries import Script, path_from
from gameeval.browser.world import HELD, IsolatedWorld, Remote

# Marks a script that the host evaluates among the game's.
HELPER_ADDRESS = "gameeval-helper"
# What js/frames.js calls the runtime in a frame.
_FRAME_RUNTIME = "runtime"
# The parameters are taken apart before the call stops, so each gets a value that fits any pattern.
_CALL_OR_CONSTRUCT = """function () {
  const any = new Proxy([], {
    get: (list, key) => (typeof key === "symbol" ? list[key] : key === "length" ? 9 : any),
  });
  const given = Array(9).fill(any);
  `${this}`.startsWith("class") ? new this(...given) : this(...given)?.next?.();
}"""
_MAX_ENTERED = 8


class Closure(NamedTuple):
    """A function, with a copy of its `scopes` as they were when it was read."""

    function: Remote
    scopes: Remote
    script_id: str


async def _read_closure(connection: Connection, function_id: str) -> Closure | None:
    internals = await connection.properties(function_id)
    if target := internals.get("[[TargetFunction]]"):
        return await _read_closure(connection, target["objectId"])
    if "[[Scopes]]" not in internals or "[[FunctionLocation]]" not in internals:
        return None
    script_id = internals["[[FunctionLocation]]"]["value"]["scriptId"]
    return Closure(Remote(function_id), Remote(internals["[[Scopes]]"]["objectId"]), script_id)


async def read_closures(connection: Connection, function_ids: Sequence[str]) -> list[Closure]:
    """The closure of each function that has one."""
    found = await gather_all(*(_read_closure(connection, function) for function in function_ids))
    return [closure for closure in found if closure]


@asynccontextmanager
async def debugging(world: IsolatedWorld) -> AsyncIterator[dict[str, Script]]:
    """Turns the debugger on. Gives the game's scripts and libraries by their ids, with no source."""
    connection, parsed = world.connection, list[dict[str, Any]]()
    page = await world.call("evaluate", "location.href")
    runtime = await world.hold("evaluate.valueOf")
    ours = [closure.script_id for closure in await read_closures(connection, [runtime.id] if runtime else [])]

    def on_script(event: dict[str, Any]) -> None:
        parsed.append(event)

    connection.session.on("Debugger.scriptParsed", on_script)
    try:
        await connection.send("Debugger.enable")
    finally:
        connection.session.remove_listener("Debugger.scriptParsed", on_script)
    try:
        yield {
            event["scriptId"]: Script(
                path_from(page, event["url"]), int(event["scriptId"]), bool(event.get("isModule"))
            )
            for event in parsed
            if event["scriptId"] not in ours and event["url"] not in (HELPER_ADDRESS, _FRAME_RUNTIME)
        }
    finally:
        await connection.send("Debugger.disable")


async def evaluate_inside(
    world: IsolatedWorld, closures: Sequence[Closure], expression: Callable[[set[str]], str | None]
) -> Remote:
    """The object that an expression gives inside the first of the closures that will do, while `debugging`.

    `expression` is given the function's own names, which hide the closure's, and gives None to pass it over.
    """
    connection = world.connection
    for closure in closures[:_MAX_ENTERED]:
        async with _entered(connection, closure.function) as frame:
            if not frame or not (source := expression(await _local_names(connection, frame))):
                continue
            options = {"callFrameId": frame["callFrameId"], "objectGroup": HELD, "expression": source}
            made = Remote((await connection.evaluate("Debugger.evaluateOnCallFrame", **options))["objectId"])
        return await adopt(world, made) if await has_frames(world) else made
    raise ScriptError("the function cannot be entered, or hides the variable with its own; name another")


async def _local_names(connection: Connection, frame: dict[str, Any]) -> set[str]:
    kinds = [scope["type"] for scope in frame["scopeChain"]]
    own = frame["scopeChain"][: kinds.index("local") + 1] if "local" in kinds else []
    return {name for scope in own for name in await connection.properties(scope["object"]["objectId"])}


@asynccontextmanager
async def _entered(connection: Connection, function: Remote) -> AsyncIterator[dict[str, Any] | None]:
    """The frame of a call to the function, which is stopped before its first statement and never goes on."""
    paused: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def on_pause(event: dict[str, Any]) -> None:
        if not paused.done():
            paused.set_result(event)

    point = await connection.send("Debugger.setBreakpointOnFunctionCall", objectId=function.id)
    connection.session.on("Debugger.paused", on_pause)
    params = {"objectId": function.id, "functionDeclaration": _CALL_OR_CONSTRUCT}
    call = asyncio.ensure_future(connection.session.send("Runtime.callFunctionOn", params))
    try:
        await attempt(asyncio.wait([paused, call], return_when=asyncio.FIRST_COMPLETED), connection.deadline)
        yield paused.result()["callFrames"][0] if paused.done() else None
    finally:
        connection.session.remove_listener("Debugger.paused", on_pause)
        await connection.send("Debugger.removeBreakpoint", **point)
        if paused.done():
            await connection.send("Debugger.resume", terminateOnResume=True)
        with suppress(Exception):  # The call ends in "Execution was terminated".
            await asyncio.wait_for(call, connection.deadline)
