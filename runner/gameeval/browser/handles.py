"""Reaches what a game gives no global name: an object, a React component, or a closure's variables."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gameeval._util.text import first_few
from gameeval.browser.bundle import bundle
from gameeval.browser.cdp.connection import ScriptError, as_argument
from gameeval.browser.closures import HELPER_ADDRESS, Closure, debugging, evaluate_inside, read_closures
from gameeval.browser.heap import all_functions, all_objects, objects_inheriting
from gameeval.browser.libraries import Script, the_games
from gameeval.browser.world import HELD, IsolatedWorld, Remote

_LOOKUP = Path(__file__).with_name("js") / "lookup.js"
_MAX_FUNCTIONS = 300
_MAX_LISTED = 6
_VARIABLE = re.compile(r"(?!\d|(this|arguments|eval|await|yield)$)[\w$]+")
_CHOOSE = "Choose one with `scope`, the start of a function's source, or with `of`"


async def helper(world: IsolatedWorld, source: str) -> IsolatedWorld:
    """The world, reached through the methods of the object that `source` gives. It lasts while it is held."""
    source += f"\n//# sourceURL={HELPER_ADDRESS}"
    made = await world.connection.evaluate_in(world.context_id, source, objectGroup=HELD)
    return IsolatedWorld(world.connection, world.context_id, Remote(made["objectId"]))


async def _lookup(world: IsolatedWorld) -> IsolatedWorld:
    return await helper(world, bundle(_LOOKUP, "lookup"))


async def bind_instance(world: IsolatedWorld, name: str, class_name: str) -> None:
    try:
        objects, by_name = await objects_inheriting(world, f"({class_name}).prototype"), None
    except ScriptError:
        # The class has no global name either.
        objects, by_name = await all_objects(world), class_name
    await world.call("bindInstance", name, objects, by_name)


async def bind_object(world: IsolatedWorld, name: str, keys: list[str]) -> None:
    objects = await all_objects(world)
    lookup = await _lookup(world)
    await world.call("bindInstance", name, await lookup.hold("objectsWithKeys", objects, keys), None)


async def bind_component(world: IsolatedWorld, name: str, component: str) -> None:
    lookup = await _lookup(world)
    await world.call("bindAccessor", name, await lookup.hold("componentAccessor", component))


def _accessors(variable: str) -> str:
    """A getter and a setter, to be made inside the closure. js/oracle.js knows them by $given."""
    return f"($given) => {variable}, (...$given) => {{ {variable} = $given[0] }}"


async def _functions_starting(world: IsolatedWorld, lookup: IsolatedWorld, start: str) -> list[str]:
    functions = await all_functions(world)
    if not (found := await world.element_ids(await lookup.hold("functionsStarting", functions, start))):
        raise ScriptError(f"no function's source starts with {json.dumps(start)}")
    return found


async def bind_scope(world: IsolatedWorld, name: str, start: str) -> None:
    """Bind an object of all the variables that one function sees. Its source starts with `start`."""
    lookup = await _lookup(world)
    closures = await read_closures(world.connection, await _functions_starting(world, lookup, start))
    if len(closures) != 1:
        raise ScriptError(f"that function has {len(closures)} closures; name one variable with `closure` too")
    variables = set(filter(_VARIABLE.fullmatch, await lookup.call("variableNames", closures[0].scopes)))

    def expression(hidden: set[str]) -> str:
        return "[" + ", ".join(f'["{it}", {_accessors(it)}]' for it in sorted(variables - hidden)) + "]"

    async with debugging(world):
        accessors = await evaluate_inside(world, closures, expression)
    await world.call("bindAccessor", name, await lookup.hold("scopeAccessor", accessors))


class _Holder(NamedTuple):
    """A function that sees a variable. Those whose scopes differ in `shape` see different variables."""

    closure: Closure
    shape: str
    value: str
    source: str

    @property
    def variable(self) -> tuple[str, str]:
        # All scripts share the one scope of top-level let and const.
        return ("", "") if self.shape.startswith("Script ") else (self.closure.script_id, self.shape)


async def bind_closure(
    world: IsolatedWorld, name: str, variable: str, of: str | None = None, start: str | None = None
) -> None:
    """Bind a variable: the one that the function `of` sees, or one whose source has this `start`, or any."""
    lookup = await _lookup(world)
    if of is not None:
        functions = [named.id] if (named := await world.hold("evaluate", of)) else []
    elif start is not None:
        functions = await _functions_starting(world, lookup, start)
    else:
        everything = await all_functions(world)
        naming = await world.hold("functionsNaming", everything, variable, _MAX_FUNCTIONS)
        functions = await world.element_ids(naming)
    holders = await _holders(lookup, functions, variable)
    async with debugging(world) as scripts:
        if not (holders := [holder for holder in holders if holder.closure.script_id in scripts]):
            raise ScriptError(
                f"there is no variable {variable} in the closure of {of or start or 'any function'}"
            )
        if of is None and start is None:
            holders = await _of_the_game(world, holders, scripts, variable)
        accessor = await evaluate_inside(
            world,
            [holder.closure for holder in holders],
            lambda hidden: None if variable in hidden else f"[{_accessors(variable)}]",
        )
    if len(holders) > 1 and not await _is_shared(lookup, accessor, holders, variable):
        raise _ambiguous(variable, holders, scripts)
    await world.call("bindAccessor", name, accessor)


async def _holders(lookup: IsolatedWorld, functions: list[str], variable: str) -> list[_Holder]:
    closures = await read_closures(lookup.connection, functions)
    held = await lookup.hold("listOf", *(closure.function for closure in closures))
    seen = await lookup.call("describeHolders", variable, held, *(closure.scopes for closure in closures))
    return [_Holder(closure, *found) for closure, found in zip(closures, seen, strict=True) if found]


async def _of_the_game(
    world: IsolatedWorld, holders: list[_Holder], scripts: dict[str, Script], variable: str
) -> list[_Holder]:
    """The holders of the game's own variable. Raises `ScriptError` if it cannot be told from the others."""
    own = [holder for holder in holders if not scripts[holder.closure.script_id].is_library]
    if not own:
        raise ScriptError(f"only a library has a variable {variable}: {_listed(holders, scripts)}. {_CHOOSE}")
    if len({holder.variable for holder in own}) == 1:
        return own
    read = {}
    for script_id in {holder.closure.script_id for holder in own}:
        reply = await world.connection.send("Debugger.getScriptSource", scriptId=script_id)
        read[script_id] = scripts[script_id]._replace(source=reply["scriptSource"])
    games = the_games(list(read.values()), variable)
    chosen = [holder for holder in own if read[holder.closure.script_id] is games]
    if len({holder.variable for holder in chosen}) != 1:
        raise _ambiguous(variable, chosen or own, scripts)
    return chosen


def _listed(holders: Sequence[_Holder], scripts: dict[str, Script]) -> str:
    first = {(holder.variable, holder.value): holder for holder in reversed(holders)}
    texts = (
        f"{holder.value} in {scripts[holder.closure.script_id].path}, "
        f"seen by {json.dumps(holder.source[:40])}"
        for holder in first.values()
    )
    return first_few(sorted(texts), _MAX_LISTED)


def _ambiguous(variable: str, holders: Sequence[_Holder], scripts: dict[str, Script]) -> ScriptError:
    candidates = _listed(holders, scripts)
    return ScriptError(f"several closures each have a variable {variable}: {candidates}. {_CHOOSE}")


async def _is_shared(lookup: IsolatedWorld, accessor: Remote, holders: list[_Holder], variable: str) -> bool:
    """Whether they all see the accessor's variable. To tell, it is given a mark for a moment."""
    connection = lookup.connection

    async def call(source: str, arguments: list[dict[str, Any]]) -> dict[str, Any]:
        return await connection.evaluate(
            "Runtime.callFunctionOn", objectId=accessor.id, functionDeclaration=source, arguments=arguments
        )

    before = await call("function () { const old = this[0](); try { this[1]({}) } catch {} return old }", [])
    try:
        marked = await read_closures(connection, [holder.closure.function.id for holder in holders])
        return bool(await lookup.call("allSee", accessor, variable, *(closure.scopes for closure in marked)))
    finally:
        await call("function (old) { try { this[1](old) } catch {} }", [as_argument(before)])
