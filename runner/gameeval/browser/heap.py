"""Lists the live objects of a game, in its page and in its frames."""

import secrets
from typing import Any

from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.world import HELD, IsolatedWorld, Remote

_OBJECT, _FUNCTION = "({}).__proto__", "(() => {}).__proto__"
_AWAIT = """function (name) {
  top.document.addEventListener(name, (event) => this.push(event.detail), { once: true });
}"""
_SEND = "function (name) { top.document.dispatchEvent(new CustomEvent(name, { detail: this })) }"


async def objects_inheriting(world: IsolatedWorld, prototype: str) -> Remote:
    """An array of the page's objects that have the value of the expression `prototype` in their chain."""
    if (ancestor := await world.hold("evaluate", prototype)) is None:
        raise ScriptError(f"{prototype} is not an object")
    return await _query(world, ancestor)


async def all_objects(world: IsolatedWorld) -> Remote:
    return await _in_every_window(world, _OBJECT)


async def all_functions(world: IsolatedWorld) -> Remote:
    return await _in_every_window(world, _FUNCTION)


async def adopt(world: IsolatedWorld, held: Remote) -> Remote:
    """An object held in a frame, now held in the page's context. The protocol cannot pass it across."""
    name = secrets.token_hex(8)
    inbox = await _evaluate(world, world.context_id, "[]")
    await _call(world, inbox, _AWAIT, {"value": name})
    await _call(world, held, _SEND, {"value": name})
    return Remote((await _call(world, inbox, "function () { return this[0] }"))["objectId"])


async def has_frames(world: IsolatedWorld) -> bool:
    return bool(await world.call("evaluate", "0 in window"))


async def _in_every_window(world: IsolatedWorld, prototype: str) -> Remote:
    objects = await objects_inheriting(world, prototype)
    # A search of the heap finds only what one context has made.
    for context_id in await _frame_contexts(world) if await has_frames(world) else []:
        inner = await adopt(world, await _query(world, await _evaluate(world, context_id, prototype)))
        append = "function (more) { for (const object of more) this.push(object) }"
        await _call(world, objects, append, {"objectId": inner.id})
    return objects


async def _frame_contexts(world: IsolatedWorld) -> list[int]:
    """The contexts that the game's world has in the frames of its own origin."""
    contexts = {context["id"]: context for context in await world.connection.contexts()}
    own = contexts.pop(world.context_id)
    inner = [number for number, context in contexts.items() if context["name"] == own["name"]]
    return [number for number in sorted(inner) if await _reaches_top(world, number)]


async def _reaches_top(world: IsolatedWorld, context_id: int) -> bool:
    try:
        await world.connection.evaluate_in(context_id, "void top.document")
    except ScriptError:
        return False
    return True


async def _query(world: IsolatedWorld, ancestor: Remote) -> Remote:
    send = world.connection.send
    reply = await send("Runtime.queryObjects", prototypeObjectId=ancestor.id, objectGroup=HELD)
    return Remote(reply["objects"]["objectId"])


async def _evaluate(world: IsolatedWorld, context_id: int, source: str) -> Remote:
    return Remote((await world.connection.evaluate_in(context_id, source, objectGroup=HELD))["objectId"])


async def _call(world: IsolatedWorld, on: Remote, source: str, *arguments: dict[str, Any]) -> dict[str, Any]:
    options = {"objectId": on.id, "functionDeclaration": source, "arguments": list(arguments)}
    return await world.connection.evaluate("Runtime.callFunctionOn", objectGroup=HELD, **options)
