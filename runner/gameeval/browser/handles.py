"""Reaches what a game gives no global name: a module, an instance, or a variable in a closure."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from gameeval.browser.cdp import Connection, ScriptError, together
from gameeval.browser.world import Remote, World
from gameeval_games.manifest import Handle

_MAX_CANDIDATES = 60


async def bind(world: World, name: str, handle: Handle) -> None:
    """Put `name` in scope for the manifest's JavaScript. Raises `ScriptError` if it cannot be found."""
    if handle.module is not None:
        await world.call("bindModule", name, handle.module.replace("\\", "/"))
    elif handle.instance_of is not None:
        await _bind_instance(world, name, handle.instance_of)
    elif handle.closure is not None:
        owner = await _find_owner(world, handle.closure, handle.of)
        await world.call("bindAccessor", name, await _accessor(world.connection, owner, handle.closure))


async def objects_inheriting(world: World, prototype: str) -> Remote:
    """An array of every live object that has the value of the expression `prototype` in its chain."""
    if (held := await world.hold("evaluate", prototype)) is None:
        raise ScriptError(f"{prototype} is not an object")
    reply = await world.connection.send("Runtime.queryObjects", prototypeObjectId=held.id)
    return Remote(reply["objects"]["objectId"])


async def _bind_instance(world: World, name: str, class_name: str) -> None:
    try:
        objects, by_name = await objects_inheriting(world, f"({class_name}).prototype"), None
    except ScriptError:
        # The class has no global name either.
        objects, by_name = await objects_inheriting(world, "({}).__proto__"), class_name
    await world.call("bindInstance", name, objects, by_name)
    await world.connection.send("Runtime.releaseObject", objectId=objects.id)


async def properties(connection: Connection, object_id: str) -> dict[str, dict[str, Any]]:
    """The own and internal properties of a remote object, by name. No getter is called."""
    reply = await connection.send("Runtime.getProperties", objectId=object_id, ownProperties=True)
    return {it["name"]: it.get("value", {}) for it in reply["result"] + reply.get("internalProperties", [])}


def elements(found: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    return [value for name, value in found.items() if re.fullmatch(r"\d+", name)]


async def _script_holding(connection: Connection, function_id: str, variable: str) -> tuple[int, str] | None:
    """The number of the function's script and the function itself, if `variable` is in its closure."""
    internals = await properties(connection, function_id)
    if target := internals.get("[[TargetFunction]]"):
        return await _script_holding(connection, target["objectId"], variable)
    if "[[Scopes]]" not in internals:
        return None
    for scope in elements(await properties(connection, internals["[[Scopes]]"]["objectId"])):
        if scope.get("description") != "Global" and variable in await properties(
            connection, scope["objectId"]
        ):
            return int(internals["[[FunctionLocation]]"]["value"]["scriptId"]), function_id
    return None


async def _find_owner(world: World, variable: str, function_source: str | None) -> str:
    if function_source is None:
        functions = await objects_inheriting(world, "(() => {}).__proto__")
        naming = await world.hold("functionsNaming", functions, variable, _MAX_CANDIDATES)
        await world.connection.send("Runtime.releaseObject", objectId=functions.id)
        candidates = (
            [it["objectId"] for it in elements(await properties(world.connection, naming.id))]
            if naming
            else []
        )
    else:
        candidates = [held.id] if (held := await world.hold("evaluate", function_source)) else []
    found = await together(*(_script_holding(world.connection, it, variable) for it in candidates))
    if not any(found):
        where = f"the closure of {function_source}" if function_source else "the closure of any function"
        raise ScriptError(f"there is no variable {variable} in {where}")
    # A game loads after its libraries, which may use the same name.
    owner: str = max(filter(None, found), key=lambda script_and_function: script_and_function[0])[1]
    return owner


async def _accessor(connection: Connection, function_id: str, variable: str) -> Remote:
    """A getter and setter made inside the closure. What `[[Scopes]]` shows is only a copy.

    The function is called, stopped before its first statement, and never goes on.
    """
    paused: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def on_pause(event: dict[str, Any]) -> None:
        if not paused.done():
            paused.set_result(event)

    await connection.send("Debugger.enable")
    connection.session.on("Debugger.paused", on_pause)
    await connection.send("Debugger.setBreakpointOnFunctionCall", objectId=function_id)
    call = asyncio.ensure_future(
        connection.session.send(
            "Runtime.callFunctionOn", {"objectId": function_id, "functionDeclaration": _CALL_OR_CONSTRUCT}
        )
    )
    try:
        await asyncio.wait([paused, call], timeout=connection.deadline, return_when=asyncio.FIRST_COMPLETED)
        connection.session.remove_listener("Debugger.paused", on_pause)
        if not paused.done():
            raise ScriptError(f"the function that holds {variable} cannot be entered; name another with `of`")
        try:
            pair = await connection.evaluate(
                "Debugger.evaluateOnCallFrame",
                callFrameId=paused.result()["callFrames"][0]["callFrameId"],
                expression=f"[() => {variable}, (...$given) => {{ {variable} = $given[0] }}]",
            )
        finally:
            await connection.send("Debugger.resume", terminateOnResume=True)
        return Remote(pair["objectId"])
    finally:
        await connection.send("Debugger.disable")
        with suppress(Exception):  # The call ends in "Execution was terminated".
            await call


_CALL_OR_CONSTRUCT = 'function () { `${this}`.startsWith("class") ? new this() : this()?.next?.() }'
