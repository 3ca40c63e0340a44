"""Reaches what a game gives no global name: an instance, or a variable in a closure."""

import asyncio
from contextlib import suppress
from typing import Any, NamedTuple

from gameeval._util.concurrency import gather_all
from gameeval.browser.cdp.connection import Connection, ScriptError, as_argument, elements
from gameeval.browser.world import HELD, IsolatedWorld, Remote

_MAX_CANDIDATES = 60
_CALL_OR_CONSTRUCT = 'function () { `${this}`.startsWith("class") ? new this() : this()?.next?.() }'


async def objects_inheriting(world: IsolatedWorld, prototype: str) -> Remote:
    """An array of every live object that has the value of the expression `prototype` in its chain."""
    if (ancestor := await world.hold("evaluate", prototype)) is None:
        raise ScriptError(f"{prototype} is not an object")
    send = world.connection.send
    reply = await send("Runtime.queryObjects", prototypeObjectId=ancestor.id, objectGroup=HELD)
    return Remote(reply["objects"]["objectId"])


async def bind_instance(world: IsolatedWorld, name: str, class_name: str) -> None:
    try:
        objects, by_name = await objects_inheriting(world, f"({class_name}).prototype"), None
    except ScriptError:
        # The class has no global name either.
        objects, by_name = await objects_inheriting(world, "({}).__proto__"), class_name
    await world.call("bindInstance", name, objects, by_name)


class _Holder(NamedTuple):
    """A function that sees a variable. `place` is its script, line and column; `value` a remote object."""

    function_id: str
    place: tuple[int, int, int]
    value: dict[str, Any]


async def _holder(connection: Connection, function_id: str, variable: str) -> _Holder | None:
    """The function as a holder of `variable`, or None if that is not in its closure."""
    internals = await connection.properties(function_id)
    if target := internals.get("[[TargetFunction]]"):
        return await _holder(connection, target["objectId"], variable)
    if "[[Scopes]]" not in internals:
        return None
    for scope in elements(await connection.properties(internals["[[Scopes]]"]["objectId"])):
        seen = {} if scope.get("description") == "Global" else await connection.properties(scope["objectId"])
        if variable in seen:
            at = internals["[[FunctionLocation]]"]["value"]
            place = int(at["scriptId"]), at["lineNumber"], at["columnNumber"]
            return _Holder(function_id, place, seen[variable])
    return None


async def bind_closure(world: IsolatedWorld, name: str, variable: str, function_source: str | None) -> None:
    owner, *others = await _find_owners(world, variable, function_source)
    accessor = await _accessor(world.connection, owner, variable)
    if others and not await _is_shared(world, accessor, others, variable):
        raise ScriptError(f"several closures each have a variable {variable}; choose one with `of`")
    await world.call("bindAccessor", name, accessor)


async def _is_shared(world: IsolatedWorld, accessor: Remote, functions: list[str], variable: str) -> bool:
    """Whether they all see the accessor's variable. To tell, it is given a mark for a moment."""
    connection = world.connection

    async def call(source: str, arguments: list[dict[str, Any]]) -> dict[str, Any]:
        return await connection.evaluate(
            "Runtime.callFunctionOn", objectId=accessor.id, functionDeclaration=source, arguments=arguments
        )

    before = await call("function () { const old = this[0](); try { this[1]({}) } catch {} return old }", [])
    try:
        holders = await gather_all(*(_holder(connection, function, variable) for function in functions))
        values = [as_argument(holder.value) for holder in holders]
        same = await call("function (...all) { return all.every((it) => Object.is(it, this[0]())) }", values)
        return bool(same["value"])
    finally:
        await call("function (old) { try { this[1](old) } catch {} }", [as_argument(before)])


async def _find_owners(world: IsolatedWorld, variable: str, function_source: str | None) -> list[str]:
    """Every closure of one function that sees `variable`, in no fixed order."""
    if function_source is None:
        functions = await objects_inheriting(world, "(() => {}).__proto__")
        naming = await world.hold("functionsNaming", functions, variable, _MAX_CANDIDATES)
        candidates = await world.element_ids(naming)
    else:
        candidates = [named.id] if (named := await world.hold("evaluate", function_source)) else []
    holders = await gather_all(*(_holder(world.connection, function, variable) for function in candidates))
    if not (found := [holder for holder in holders if holder]):
        where = f"the closure of {function_source}" if function_source else "the closure of any function"
        raise ScriptError(f"there is no variable {variable} in {where}")
    # A game loads after its libraries, which may use the same name.
    latest = max(found, key=lambda holder: holder.place[0])
    return [holder.function_id for holder in found if holder.place == latest.place]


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
    params = {"objectId": function_id, "functionDeclaration": _CALL_OR_CONSTRUCT}
    call = asyncio.ensure_future(connection.session.send("Runtime.callFunctionOn", params))
    try:
        await asyncio.wait([paused, call], timeout=connection.deadline, return_when=asyncio.FIRST_COMPLETED)
        connection.session.remove_listener("Debugger.paused", on_pause)
        if not paused.done():
            raise ScriptError(f"the function that holds {variable} cannot be entered; name another with `of`")
        try:
            pair = await connection.evaluate(
                "Debugger.evaluateOnCallFrame",
                callFrameId=paused.result()["callFrames"][0]["callFrameId"],
                objectGroup=HELD,
                # js/oracle.js knows these two by $given.
                expression=f"[($given) => {variable}, (...$given) => {{ {variable} = $given[0] }}]",
            )
        finally:
            await connection.send("Debugger.resume", terminateOnResume=True)
        return Remote(pair["objectId"])
    finally:
        await connection.send("Debugger.disable")
        with suppress(Exception):  # The call ends in "Execution was terminated".
            await call
