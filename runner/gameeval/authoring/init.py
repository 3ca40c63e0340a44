"""Writes a first manifest for a game, from what the game does when it is played."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from gameeval.authoring.candidates import StateCandidate, Surveys, rank
from gameeval.authoring.choosers import one_round, without_input
from gameeval.authoring.draft import Draft
from gameeval.authoring.survey import Survey, survey
from gameeval.browser.bundle import script
from gameeval.browser.cdp.connection import ScriptError
from gameeval.browser.chromium import Chromium
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Chooser, Rollout, Turn, Watcher, in_turn
from gameeval.engine.seeds import episode_seeds
from gameeval.engine.setup import bind_handle
from gameeval.explore.explorer import ActionExplorer
from gameeval_projections.errors import EnvError, InputError

_LAYOUT = Path(__file__).with_name("js") / "layout.js"
_BUILD_FOLDERS = ("dist", "build", "public", "docs", "www")
_PAGE_SUFFIXES = (".html", ".htm")
_LARGEST_VIEWPORT = (1280, 1024)
_ACTIONS = 20
_MAX_CHOSEN = 12
_MAX_OTHERS = 16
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
    return Draft(path.absolute(), name, _root_as_written(root, path), quote(file))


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
    """Write the manifest, once the game has been played with it."""
    await chromium.version()  # A browser that cannot start is no fault of the game's.
    draft = replace(draft, viewport=await _fitting_viewport(chromium, draft))
    explored, surveys = await _explore(chromium, draft)
    ranked = rank(surveys)[: _MAX_CHOSEN + _MAX_OTHERS]
    readable = await _readable(chromium, draft, ranked, explored)
    # Each value has been read by itself. Should the manifest fail even so, one with no state still loads.
    for chosen in (readable[:_MAX_CHOSEN], []):
        draft = replace(draft, chosen=chosen, others=readable[len(chosen) :])
        played = await _play(chromium, draft, in_turn(explored.turns))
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


async def _play(
    chromium: Chromium, draft: Draft, choose: Chooser, watch: Watcher | None = None, level: int = 0
) -> Rollout:
    game = draft.game
    plan = EpisodePlan(game, game.task(), episode_seeds("init", game.name, "play", level))
    return await Rollout().play(chromium, plan, choose, watch)


def _raise_fault(played: Rollout) -> None:
    if played.error:
        raise EnvError(f"The game did not run, so nothing was written. {played.error}")


async def _fitting_viewport(chromium: Chromium, draft: Draft) -> tuple[int, int]:
    wanted = draft.viewport

    async def measure(episode: Episode) -> None:
        nonlocal wanted
        wanted = await episode.world.call("evaluate", script(_LAYOUT))

    _raise_fault(await _play(chromium, draft, in_turn([{"type": "wait", "ticks": 30}]), measure))
    width, height = map(min, map(max, wanted, draft.viewport), _LARGEST_VIEWPORT)
    return width, height


async def _explore(chromium: Chromium, draft: Draft) -> tuple[Rollout, Surveys]:
    async def survey_after(choose: Chooser, level: int = 0) -> tuple[Rollout, Survey]:
        found: Survey = {}

        async def choose_then_survey(episode: Episode) -> Turn | None:
            if (action := await choose(episode)) is None:
                found.update(await survey(episode.world))
            return action

        _raise_fault(played := await _play(chromium, draft, choose_then_survey, level=level))
        return played, found

    explorer = ActionExplorer(draft.game.action_space(draft.game.task()))
    explored, acted = await survey_after(one_round(explorer.mixed, _ACTIONS))
    _, idle = await survey_after(without_input(explored))
    _, start = await survey_after(in_turn([]))
    _, reseeded = await survey_after(in_turn([]), level=1)
    return explored, Surveys(start, acted, idle, reseeded)


async def _readable(
    chromium: Chromium, draft: Draft, candidates: Sequence[StateCandidate], explored: Rollout
) -> list[StateCandidate]:
    """The candidates that a manifest can reach at the start, and read at every step."""
    kept = list(candidates)
    bound: set[str] = set()

    async def read_all(episode: Episode) -> None:
        world = episode.world
        for candidate in list(kept):
            source = candidate.source
            try:
                if source.handle and source.variable not in bound and not episode.steps:
                    await bind_handle(world, source.variable, source.handle)
                    bound.add(source.variable)
                value = json.loads(await world.call("readJson", "state", candidate.expression))
            except ScriptError:
                kept.remove(candidate)
                continue
            # A closure's name may belong to another variable too.
            if not episode.steps and candidate.value not in (None, value) and source.kind == "closure":
                kept.remove(candidate)

    await _play(chromium, draft, in_turn(explored.turns), read_all)
    return kept
