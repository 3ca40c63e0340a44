"""Finds the values in a running game that an oracle could read."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import urlsplit

from gameeval._util.concurrency import gather_all
from gameeval.browser import handles
from gameeval.browser.bundle import runtime_source, script
from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.world import IsolatedWorld, Remote
from gameeval.engine.setup import bind_handle
from gameeval_games.manifest import Handle
from gameeval_projections.models import Json

_SURVEY = Path(__file__).with_name("js") / "survey.js"
_MAX_FUNCTIONS = 120


class Source(NamedTuple):
    """Where a value is. `root` is a variable, a class, a module's path or a selector."""

    kind: Literal["global", "module", "instance_of", "closure", "text", "number"]
    root: str
    path: tuple[str, ...] = ()

    @property
    def is_on_page(self) -> bool:
        return self.kind in ("text", "number")

    @property
    def handle(self) -> Handle | None:
        needs_none = self.kind == "global" or self.is_on_page
        return None if needs_none else Handle.model_validate({self.kind: self.root})

    @property
    def variable(self) -> str:
        """What the manifest's JavaScript calls the root."""
        if self.kind == "module":
            return camel_case(self.root.rpartition("/")[2].partition(".")[0] + " module")
        return f"the{self.root[0].upper()}{self.root[1:]}" if self.kind == "instance_of" else self.root

    def expression(self, may_be_absent: bool = False) -> str:
        if self.is_on_page:
            text = f'document.querySelector("{self.root}")?.textContent'
            return f'{text}.trim() ?? ""' if self.kind == "text" else rf"+({text}.match(/\d+/)?.[0] ?? 0)"
        if not may_be_absent:
            return ".".join((self.variable, *self.path))
        first = f"(typeof {self.root} == 'undefined' ? null : {self.root})" if self.kind == "global" else None
        return "?.".join((first or self.variable, *self.path)) + " ?? null"


Survey: TypeAlias = dict[Source, Json]


def camel_case(text: str) -> str:
    """A name that is valid in both JavaScript and CEL."""
    words: list[str] = re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*", text) or ["value"]
    return words[0].lower() + "".join(word.capitalize() for word in words[1:])


async def survey(world: IsolatedWorld) -> Survey:
    held = await world.hold("evaluate", script(_SURVEY))
    assert held, "survey.js gives an object"
    surveyor = IsolatedWorld(world.connection, world.context_id, held)
    for address in await surveyor.call("moduleAddresses"):
        with suppress(ScriptError):
            source = Source("module", urlsplit(address).path.lstrip("/"))
            await bind_handle(world, source.variable, Handle(module=source.root))
            await surveyor.call("addModule", source.root, await world.hold("evaluate", source.variable))
    objects = await handles.objects_inheriting(world, "({}).__proto__")
    await surveyor.call("addScopes", *await _scopes(surveyor, objects))
    found = await surveyor.call("values", await world.connection.lexical_names(world.context_id), objects)
    await world.connection.send("Runtime.releaseObject", objectId=objects.id)
    return {Source(kind, root, tuple(path)): json.loads(text) for kind, root, path, text in found}


async def _scopes(surveyor: IsolatedWorld, objects: Remote) -> list[Remote]:
    connection, ours = surveyor.connection, runtime_source() + script(_SURVEY)
    likely = await surveyor.hold("likelyFunctions", objects, _MAX_FUNCTIONS, ours)
    internals = await gather_all(*map(connection.properties, await surveyor.element_ids(likely)))
    return [Remote(fields["[[Scopes]]"]["objectId"]) for fields in internals if "[[Scopes]]" in fields]
