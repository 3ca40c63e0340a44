"""Finds the values in a running game that an oracle could read."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from gameeval.authoring.scopes import View, choose_views
from gameeval.authoring.sources import Source
from gameeval.browser import handles
from gameeval.browser.bundle import bundle
from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.closures import debugging, read_closures
from gameeval.browser.heap import all_objects
from gameeval.browser.world import IsolatedWorld, Remote
from gameeval_projections.models import Json

_SURVEY = Path(__file__).with_name("js") / "survey.js"
_MAX_FUNCTIONS = 1200
_MAX_VIEWS = 250


@dataclass
class Survey:
    """A game's values at one moment. The objects in a `partial` list have their scalar fields alone."""

    values: dict[Source, Json] = field(default_factory=dict)
    partial: set[Source] = field(default_factory=set)


@dataclass
class Surveyor:
    """Reads one page's values, under the roots that it had when this was opened."""

    world: IsolatedWorld
    views: list[View]
    _script: IsolatedWorld
    _viewers: list[tuple[View, str]]

    @classmethod
    async def open(cls, world: IsolatedWorld, views: list[View] | None = None) -> Self:
        """Find the roots. With the `views` of an earlier play, closures are read as they were there."""
        objects = await all_objects(world)
        script = await handles.helper(world, bundle(_SURVEY, "surveyor"))
        for address in await script.call("moduleAddresses"):
            with suppress(ScriptError):
                path = urlsplit(address).path.lstrip("/")
                await world.call("bindModule", "$module", path)
                await script.call("addModule", path, await world.hold("evaluate", "$module"))
        await script.call("findRoots", objects, await world.connection.lexical_names(world.context_id))
        in_frames = await script.element_ids(await script.hold("functionsInFrames"))
        closures = await read_closures(world.connection, in_frames)
        await script.call("noteFrameScopes", *(closure.scopes for closure in closures))
        if views is None:
            views = await _find_views(script, world, objects)
        found = await script.hold("functionsStarting", objects, [view.start for view in views])
        viewers = dict(zip(await script.element_ids(found), views, strict=True))
        closures = await read_closures(world.connection, list(viewers))
        await world.connection.send("Runtime.releaseObject", objectId=objects.id)
        return cls(world, views, script, [(viewers[it.function.id], it.function.id) for it in closures])

    async def survey(self) -> Survey:
        closures = await read_closures(self.world.connection, [function for _, function in self._viewers])
        views = [view for view, _ in self._viewers]
        survey = Survey()
        found = await self._script.call("values", views, *(closure.scopes for closure in closures))
        for kind, root, path, words, text, is_whole in found:
            source = Source(kind, root, tuple(path), tuple(words))
            survey.values[source] = json.loads(text)
            if not is_whole:
                survey.partial.add(source)
        return survey


async def count_kinds(world: IsolatedWorld) -> int:
    """How many different functions and classes are in use. A game that starts brings many more."""
    try:
        objects = await all_objects(world)
        script = await handles.helper(world, bundle(_SURVEY, "surveyor"))
        return int(await script.call("kindsAlive", objects))
    finally:
        await world.release_held()


async def _find_views(script: IsolatedWorld, world: IsolatedWorld, objects: Remote) -> list[View]:
    likely = await script.element_ids(await script.hold("likelyFunctions", objects, _MAX_FUNCTIONS))
    closures = await read_closures(world.connection, likely)
    async with debugging(world) as scripts:
        own = {script_id for script_id, found in scripts.items() if not found.is_library}
    pairs = [part for it in closures if it.script_id in own for part in (it.function, it.scopes)]
    return choose_views(await script.call("describeScopes", *pairs))[:_MAX_VIEWS]
