"""Writes a first manifest for a game, from what the game does when it is played."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from gameeval.authoring.candidates import StateCandidate
from gameeval.authoring.draft import DATE_RANGE, Draft
from gameeval.authoring.exploration import explore, play, raise_fault
from gameeval.authoring.secrets import StepState, propose_secrets
from gameeval.browser.bundle import script
from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.chromium import Chromium
from gameeval.browser.world import IsolatedWorld
from gameeval.engine.episode import Episode
from gameeval.engine.rollout import Rollout, in_turn
from gameeval.engine.setup import bind_handle
from gameeval_projections.errors import InputError
from gameeval_projections.models import Json

_LAYOUT = Path(__file__).with_name("js") / "layout.js"
_BUILD_FOLDERS = ("dist", "build", "public", "docs", "www")
_PAGE_SUFFIXES = (".html", ".htm")
_LARGEST_VIEWPORT = (1280, 1024)
_LEVELS = 3
_MAX_CHOSEN = 12
_ELSEWHERE = "Name another file with --out."


class WrittenManifest(NamedTuple):
    """A manifest that `init` wrote, and a rollout of the game with it."""

    draft: Draft
    played: Rollout


def plan_draft(target: Path, entry: str | None, out: Path | None) -> Draft:
    """A draft with no state yet, for the page in a folder. Raises `InputError` if the manifest exists."""
    if not os.path.exists(target):  # noqa: PTH110 (Path raises on a name that is too long)
        raise InputError(f"There is no folder {target}.")
    folder = target if target.is_dir() else target.parent
    path = out or folder / "game.toml"
    _refuse_to_overwrite(path)
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
    root, file = _find_page(folder, entry if target.is_dir() else target.name)
    name = "".join(filter(str.isprintable, folder.resolve().name)).strip()[:100] or "game"
    return Draft(path.absolute(), name, _root_as_written(root, path), quote(os.fsencode(file)))


def _refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} is there already, and was left as it is. {_ELSEWHERE}")


def _root_as_written(root: Path, manifest: Path) -> str:
    """The manifest's `root`. It is relative where the two are near enough to be moved together."""
    root, start = root.resolve(), manifest.parent.resolve()
    is_near = any(map(root.is_relative_to, [start, *start.parents[:-1][:2]]))
    return Path(os.path.relpath(root, start) if is_near else root).as_posix()


def _find_page(folder: Path, entry: str | None) -> tuple[Path, str]:
    """The root to serve, and the page's path in it."""
    if entry is not None:
        file = (folder / entry.replace("\\", "/")).resolve()
        if not file.is_file() or file.suffix.lower() not in _PAGE_SUFFIXES:
            raise InputError(f"{folder / entry} is not an HTML file.")
        if not file.is_relative_to(folder.resolve()):
            raise InputError(f"{entry} is not inside {folder}.")
        return folder, file.relative_to(folder.resolve()).as_posix()
    # Beside a build, index.html is the bundler's input and does not run.
    is_source = (folder / "package.json").is_file()
    built = [folder / name for name in _BUILD_FOLDERS]
    for root in [*built[:2], folder, *built[2:]] if is_source else [folder, *built]:
        if (root / "index.html").is_file():
            return root, "index.html"
    files = sorted(folder.glob("*")) + sorted(folder.glob("*/*"))
    pages = [file.relative_to(folder).as_posix() for file in files if file.suffix.lower() in _PAGE_SUFFIXES]
    if len(pages) == 1:
        return folder, pages[0]
    if not pages:
        raise InputError(f"{folder} holds no HTML page. If the game must be built, build it first.")
    raise InputError(f"{folder} holds no index.html. Name the page with --entry: {', '.join(pages[:10])}.")


async def start_manifest(chromium: Chromium, draft: Draft) -> WrittenManifest:
    """Write the manifest, once the game has been played with it on several levels."""
    await chromium.version()  # A browser that cannot start is no fault of the game's.
    draft = replace(draft, viewport=await _fitting_viewport(chromium, draft))
    draft, explored, ranked, _ = await explore(chromium, draft)
    if any(candidate.is_dated for candidate in ranked[:_MAX_CHOSEN]):
        draft = replace(draft, dates=DATE_RANGE)
    readable, levels = await _read_levels(chromium, draft, ranked, explored)
    # Each value has been read by itself. Should the manifest fail even so, one with no state still loads.
    for chosen in (readable[:_MAX_CHOSEN], []):
        secrets = propose_secrets(levels, [candidate.name for candidate in chosen])
        draft = replace(draft, chosen=chosen, others=readable[len(chosen) :], secrets=secrets)
        played = await play(chromium, draft, in_turn(explored.turns), level=_LEVELS, screenshots=False)
        if not played.error:
            break
    _write(draft)
    return WrittenManifest(draft, played)


def _write(draft: Draft) -> None:
    text = draft.text.encode()
    try:
        with draft.path.open("xb") as file:
            file.write(text)
    except FileExistsError:
        _refuse_to_overwrite(draft.path)
    except OSError as error:
        raise InputError(f"Cannot write {draft.path}: {error.strerror}. {_ELSEWHERE}") from None


async def _fitting_viewport(chromium: Chromium, draft: Draft) -> tuple[int, int]:
    wanted = draft.viewport

    async def measure(episode: Episode) -> None:
        nonlocal wanted
        wanted = await episode.world.call("evaluate", script(_LAYOUT))

    raise_fault(await play(chromium, draft, in_turn([{"type": "wait", "ticks": 30}]), measure))
    width, height = map(min, map(max, wanted, draft.viewport), _LARGEST_VIEWPORT)
    return width, height


async def _read_levels(
    chromium: Chromium, draft: Draft, candidates: Sequence[StateCandidate], explored: Rollout
) -> tuple[list[StateCandidate], list[list[StepState]]]:
    """The candidates that a manifest can read at every step of several levels, and what they held."""
    kept = list(candidates)
    states: list[dict[str, Json]] = []
    worlds: list[IsolatedWorld] = []
    bound: dict[str, IsolatedWorld] = {}

    async def read(world: IsolatedWorld, wanted: Sequence[StateCandidate]) -> dict[str, Json]:
        for candidate in wanted:
            if (handle := candidate.source.handle) and bound.get(candidate.variable) is not world:
                await bind_handle(world, candidate.variable, handle)
                bound[candidate.variable] = world
        fields = ", ".join(f"{candidate.name}: {candidate.expression}" for candidate in wanted)
        return dict(json.loads(await world.call("readJson", "state", f"({{{fields}}})")))

    async def read_all(episode: Episode) -> None:
        worlds.append(world := episode.world)
        try:
            state = await read(world, kept)
        except ScriptError:
            state = {}
            for candidate in list(kept):
                try:
                    state |= await read(world, [candidate])
                except ScriptError:
                    # On a later page the last state stands, as it does in an episode.
                    if world is worlds[0]:
                        kept.remove(candidate)
        states.append(state)

    levels = []
    for level in range(_LEVELS if candidates else 0):
        states.clear()
        worlds.clear()
        played = await play(chromium, draft, in_turn(explored.turns), read_all, level)
        levels.append(
            [StepState(state, step.frame) for state, step in zip(states, played.steps, strict=False)]
        )
    # A value is described as the manifest reads it, which for a list may be a few of its fields.
    first, last = (levels[0][0].state, levels[0][-1].state) if levels and levels[0] else ({}, {})
    return [replace(it, value=first.get(it.name), later=last.get(it.name)) for it in kept], levels
