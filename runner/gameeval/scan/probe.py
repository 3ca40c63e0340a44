"""The host's side of js/probe.js, in one frame."""

import asyncio
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gameeval.browser.bundle import bundle
from gameeval.browser.cdp.connection import Connection, PageHung, ScriptError, as_argument, elements
from gameeval.scan.findings import GLOBAL_SURFACES
from gameeval.scan.json_data import json_root
from gameeval.scan.scripts import Scripts
from gameeval.scan.snapshots import WEBASSEMBLY, Root, RootKey, Snapshot, Subject
from gameeval.scan.state import ScanState
from gameeval.scan.values import words
from gameeval_projections.models import Json

MAX_VALUES = 5_000_000
MAX_CALLS = 3000
CALL_SECONDS = 2
_MAX_SCOPE_READS = 40
_MAX_PROXY_LEVELS = 30
_BOUND = "function () { [native code] }"
_INTERNALS = ("[[Scopes]]", "[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]")

Argument = dict[str, Any]


@cache
def probe_source() -> str:
    """An expression whose value is `scanner` of js/main.js."""
    return bundle(Path(__file__).with_name("js") / "main.js", "scanner")


def value(given: Json) -> Argument:
    return {"value": given}


@dataclass(frozen=True)
class _Call:
    index: int
    root: str
    path: str
    code: str
    depth: int
    # The class of the object that it is in: None for a plain one, and empty in a library's namespace.
    owner: str | None
    forwards: bool
    # Whether it only stands for a field, or for the state of a store.
    is_data: bool


class FrameProbe:
    """The scanner's script in one frame. `recorded` says whether it came before the page's first."""

    def __init__(self, connection: Connection, context_id: int, object_id: str, recorded: bool) -> None:
        self.connection = connection
        self.context_id = context_id
        self._object_id = object_id
        self.recorded = recorded
        # What a trial may call, as of the last snapshot.
        self.subjects: list[Subject] = []
        self._has_blank = False

    async def hold(self, method: str, *arguments: Argument, **options: Any) -> dict[str, Any]:
        # No rest or spread, which would go through an iterator that the page can replace.
        names = ",".join(f"a{index}" for index in range(len(arguments)))
        return await self.connection.evaluate(
            "Runtime.callFunctionOn",
            objectId=self._object_id,
            functionDeclaration=f"function ({names}) {{ return this.{method}({names}) }}",
            arguments=arguments,
            silent=True,
            **options,
        )

    async def ask(self, method: str, *arguments: Argument) -> Json:
        return json.loads((await self.hold(method, *arguments, awaitPromise=True)).get("value", "null"))

    async def snapshot(self, state: ScanState, side_channels: bool, canary: int | None) -> Snapshot:
        blank = None if self._has_blank else await asyncio.shield(state.blank)
        await self.ask("survey", value(blank), await self._lexicals(), value(canary))
        self._has_blank = True
        await self._mark_proxies()
        survey = await self.ask("namespaces")
        await state.scripts.fetch(survey["ids"], survey["files"])
        is_library = state.scripts.is_library
        libraries = [space["path"] for space in survey["candidates"] if is_library(*space["samples"])]
        # Hashing part of a graph shows nothing, so it is not tried again.
        values, seconds = 0 if state.is_too_large else MAX_VALUES, self.connection.deadline * 2 / 3
        await self.ask("plant", *map(value, (libraries, values, seconds, side_channels)))
        called: list[_Call] = []
        uncalled: list[_Call] = []
        while fresh := [_Call(*row) for row in await self.ask("walk")]:
            wanted = [call for call in fresh if _is_worth_making(call, state.scripts)]
            fields, others = (
                [call for call in wanted if call.is_data == is_data] for is_data in (True, False)
            )
            room = MAX_CALLS - sum(not call.is_data for call in called)
            if len(others) > room:
                state.add_gap(f"The page has more than {MAX_CALLS} getters and functions to call.")
                wanted = fields + sorted(others, key=lambda call: call.depth)[:room]
            called += wanted
            uncalled += await self._make_calls(wanted, state)
            await self._mark_proxies()
        found = await self.ask("finish")
        if found["outOfRoom"]:
            state.is_too_large = True
            limits = f"{MAX_VALUES:,} values, 30,000 elements or {seconds:.3g} seconds of reading"
            state.add_gap(f"The page is too large: the limit is {limits}.")
        snapshot, keys = _as_snapshot(found, called, uncalled)
        # An async function that fails in the sandbox gives a promise all the same.
        left = {call.index for call in uncalled if call.code not in state.endless}.union(found["unkept"])
        rows = await self.ask(
            "trial", *map(value, ("list", sorted(left), list(map(is_library, found["classes"]))))
        )
        snapshot.subjects = self.subjects = [
            Subject(
                keys[root],
                _is_own(keys[root], code, depth, owner, state.scripts),
                is_library(code),
                number,
                path,
                kind,
                code,
                depth,
                *rest,
            )
            for number, root, path, kind, code, depth, owner, *rest in rows
        ]
        return snapshot

    async def _lexicals(self) -> Argument:
        if not (names := await self.connection.lexical_names(self.context_id)):
            return value([])
        readers = ",".join(f"[{json.dumps(name)}, () => {name}]" for name in names)
        return as_argument(await self.connection.evaluate_in(self.context_id, f"[{readers}]"))

    async def _inside(self, remote: dict[str, Any]) -> dict[str, dict[str, Any]]:
        found = await self.connection.properties(remote["objectId"])
        return {name: held for name, held in found.items() if held}

    async def _mark_proxies(self) -> None:
        """Tell the page's side of the proxies and the bound functions that no recorder saw being made."""
        for _ in range(0 if self.recorded else _MAX_PROXY_LEVELS):
            for remote in elements(await self._inside(await self.hold("unchecked"))):
                if remote.get("subtype") == "proxy":
                    parts = await self._inside(remote)
                    target, handler = parts["[[Target]]"], parts["[[Handler]]"]
                    await self.hold("markProxy", *map(as_argument, (remote, target, handler)))
                elif remote.get("description") == _BOUND and "[[BoundThis]]" in (
                    parts := await self._inside(remote)
                ):
                    await self.hold(
                        "markBound", *map(as_argument, (remote, *(parts[name] for name in _INTERNALS[1:])))
                    )
            if not await self.ask("descend"):
                return

    async def _make_calls(self, calls: list[_Call], state: ScanState) -> list[_Call]:
        """Make each call in a way that leaves the page as it was. Gives those for which there is none."""
        direct = [call for call in calls if not call.forwards and call.code not in state.impure]
        await self._call(direct, state)
        unsafe = state.impure | state.endless
        refused = [call for call in calls if call.forwards or call.code in unsafe]
        return [call for call in refused if call.owner == "" or not await self._call_in_sandbox(call, state)]

    async def _call(self, calls: list[_Call], state: ScanState) -> None:
        if not (calls := [call for call in calls if call.code not in state.endless]):
            return
        indexes = value([call.index for call in calls])
        try:
            results = await self.hold("call", indexes, seconds=CALL_SECONDS, throwOnSideEffect=True)
        except (ScriptError, PageHung) as error:
            # One refusal ends them all, and does not say whose it was.
            if len(calls) > 1:
                size = 1 if isinstance(error, PageHung) else -(-len(calls) // 4)
                for start in range(0, len(calls), size):
                    part = calls[start : start + size]
                    await self._call([call for call in part if call.code not in state.impure], state)
            elif isinstance(error, PageHung):
                _give_up(calls[0], state)
            else:
                state.impure.add(calls[0].code)
        else:
            await self.ask("accept", indexes, as_argument(results))

    async def _call_in_sandbox(self, call: _Call, state: ScanState) -> bool:
        if call.code in state.endless or call.code in state.out_of_reach:
            return False
        try:
            ending = await self.in_sandbox("callInSandbox", value(call.index))
        except PageHung:
            _give_up(call, state)
            return False
        if ending == "out of reach" or (ending == "thrown" and state.scripts.is_library(call.code)):
            state.out_of_reach.add(call.code)
        return ending == "done"

    async def in_sandbox(self, method: str, *arguments: Argument) -> str | None:
        """Call a method that uses a sandbox, looking inside all that it asks for. Gives how it ended."""
        for _ in range(_MAX_SCOPE_READS):
            answer = await self.hold(method, *arguments, seconds=CALL_SECONDS)
            if "objectId" not in answer:
                return str(answer["value"])
            await self.look_inside(answer)
        return None

    async def look_inside(self, remote: dict[str, Any]) -> None:
        """Hand over what only the host can read: a function's scopes, an object's private fields."""
        inside = await self._inside(remote)
        parts = [as_argument(inside.get(name, {})) for name in _INTERNALS]
        for private in (name for name in inside if name.startswith("#")):
            parts += value(private), as_argument(inside[private])
        await self.hold("lookInside", as_argument(remote), *parts)


def _is_worth_making(call: _Call, scripts: Scripts) -> bool:
    """Whether a call may tell something new. An engine has thousands that only restate its fields."""
    if call.is_data or not scripts.is_library(call.code):
        return True
    if call.owner is None or (call.owner and not scripts.is_library(call.owner)):
        return call.depth <= 2
    # A game that is bundled with its engine counts as part of it.
    return call.depth <= 1 and bool(re.search(r"\.(get|snap)\w*\(\)$|state|[^)]$", call.path, re.IGNORECASE))


def _is_own(key: RootKey, code: str, depth: int, owner: str | None, scripts: Scripts) -> bool:
    """Whether a function is the page's. A large bundle counts as a library, but not its globals."""
    if WEBASSEMBLY.match(code):
        return True
    if owner is None:
        return (depth <= 1 and key.surface in GLOBAL_SURFACES) or not scripts.is_library(code)
    return bool(owner) and not scripts.is_library(code or owner)


def _give_up(call: _Call, state: ScanState) -> None:
    state.endless.add(call.code)
    path = call.path[:200]
    state.add_gap(f"{path} did not return within {CALL_SECONDS} seconds, so its value was not seen.")


def _as_snapshot(
    found: Json, called: list[_Call], uncalled: list[_Call]
) -> tuple[Snapshot, dict[str, RootKey]]:
    """A frame's snapshot, and the key of each root by its path."""
    snapshot = Snapshot(shown=found["shown"], choices=found["choices"], looks=words(found["looks"]))
    keys: dict[str, RootKey] = {}
    for entry in found["roots"]:
        key = RootKey(found["frame"], entry["surface"], entry["path"])
        keys.setdefault(key.path, key)
        snapshot.roots[key] = Root(
            leaves={path: text for path, text, _ in entry["leaves"]},
            classes={path: found["classes"][index] for path, _, index in entry["leaves"] if index >= 0},
            aliases=dict(entry.get("aliases", ())),
            framework=entry.get("framework", False),
            library=entry.get("library"),
            drawn=entry.get("drawn", False),
            folded=entry.get("folded", False),
            methods=entry.get("methods") or [],
        )
    for call in called:
        root = snapshot.roots[keys[call.root]]
        root.calls[call.path] = call.code
        root.fields.update([call.path] * call.is_data)
    for call in uncalled:
        snapshot.roots[keys[call.root]].uncalled[call.path] = call.code
    for source, text in found["data"]:
        if parsed := json_root(path := f"JSON.parse({source})", text):
            snapshot.roots[RootKey(found["frame"], "json", path)] = parsed
    return snapshot, keys
