"""Measures how many games draw, react and repeat when sealed, of those that work in a plain page.

python scripts/sweep.py GAMES OUT [NAME ...] [--reuse-plain | --only-plain]

GAMES holds a folder for each game, with index.html and optionally game.toml and actions.jsonl. OUT gets
results.json and contact sheets. Look at those: an error screen repeats too.
"""

import argparse
import asyncio
import json
import sys
import time
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps
from sweep_play import Entry, PlainPlay

from gameeval._util.images import open_png
from gameeval.authoring.faithful.differences import essence
from gameeval.authoring.wording import describe_difference, describe_notes
from gameeval.browser.chromium import Chromium
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.browser.launch.launcher import Launcher
from gameeval.engine.episode import Episode
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.rollout import Rollout, in_turn
from gameeval.engine.seeds import episode_seeds
from gameeval_projections.errors import InputError

_PAUSES = (0.15, 0, 0.03)
# An empty canvas on a page has a few colours too, so that is blank where the plain page has many.
_FEW_COLOURS, _MANY_COLOURS = 3, 32
_THUMBNAIL, _CAPTION, _GAMES_TO_A_SHEET = (240, 180), 20, 7


@dataclass
class Plain:
    """What a game did in a plain page. `cause` is why it does not work there."""

    colours: int
    exceptions: list[str]
    cause: str | None


@dataclass
class Result:
    name: str
    plain: Plain
    works_plain: bool
    draws: bool = False
    reacts: bool = False
    repeats: bool = False
    # A tab that cannot be cleaned is not used again.
    reused_tab: bool = False
    cause: str | None = None
    notes: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def line(self) -> str:
        words = ("works_plain", "draws", "reacts", "repeats")
        verdicts = " ".join(f"{'+' if getattr(self, word) else '-'}{word}" for word in words)
        return f"{self.name}: {verdicts} {self.plain.cause or self.cause or ''}"


def colours(pngs: list[bytes]) -> int:
    """The most colours that any of these screens has, up to `_MANY_COLOURS`."""
    counts = (open_png(png).getcolors(_MANY_COLOURS) for png in set(pngs))
    return max((len(count) if count else _MANY_COLOURS for count in counts), default=0)


def keep(folder: Path, side: str, pngs: list[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(f"{side}-*.png"):
        old.unlink()
    for index, png in enumerate(pngs):
        (folder / f"{side}-{index}.png").write_bytes(png)


async def play_plain(launcher: Launcher, entry: Entry, folder: Path) -> Plain:
    play = PlainPlay(entry)
    await play.play(launcher)
    plain = Plain(colours(play.pngs), list(dict.fromkeys(play.exceptions)), play.error)
    if plain.colours < 2:
        plain.cause = plain.cause or "The plain page is blank."
    elif plain.exceptions and len(set(play.pngs)) == 1:
        plain.cause = plain.cause or f"The plain page throws, and never changes: {plain.exceptions[0]}"
    keep(folder, "plain", play.pngs)
    (folder / "plain.json").write_text(json.dumps(asdict(plain)), encoding="utf-8")
    return plain


def why_not_drawn(first: Rollout, pngs: list[bytes], plain: Plain) -> str | None:
    if first.error:
        return str(first.error)
    known = list(filter(None, map(essence, plain.exceptions)))
    for note in first.notes:
        if note.kind == "error" and not any(text in essence(note.text) for text in known):
            return f"Only sealed, the game threw: {note.text}"
    return (
        "It is blank." if colours(pngs) <= (_FEW_COLOURS if plain.colours == _MANY_COLOURS else 1) else None
    )


def why_not_repeated(first: Rollout, again: Rollout) -> str | None:
    if (step := first.parts_from(again)) is not None:
        return f"At step {step}, {describe_difference(first, again, step)}."
    return f"The second play stopped: {again.error}" if again.error else None


async def play_sealed(chromium: Chromium, entry: Entry, result: Result, folder: Path) -> None:
    game, task, tabs = entry.game, entry.game.tasks[0], set()
    plan = EpisodePlan(game, task, episode_seeds("sweep", game.name, task.id, 0), max_steps=len(entry.steps))

    async def note_tab(episode: Episode) -> None:
        tabs.add(episode.controller.tab)

    first = await Rollout().play(chromium, plan, entry.chooser(), note_tab)
    pngs = [first.png(step) for step in entry.shown if step < len(first.steps) and first.steps[step].frame]
    keep(folder, "sealed", pngs)
    result.notes = describe_notes(first.notes, first.missing_files)
    result.cause = why_not_drawn(first, pngs, result.plain)
    result.draws = not result.cause
    if first.error:
        return
    again = await Rollout().play(chromium, plan, in_turn(first.turns, _PAUSES), note_tab)
    difference = why_not_repeated(first, again)
    result.repeats, result.reused_tab = not difference, len(tabs) == 1
    keep(
        folder, "differs", [it.png(step) for step in first.screen_differs(again)[:1] for it in (first, again)]
    )
    waits = [{"type": "wait", "ticks": action.ticks} for action in first.actions if action]
    idle = await Rollout().play(chromium, plan, in_turn(waits), until=first.screen_differs)
    result.reacts = bool(first.screen_differs(idle))
    result.cause = result.cause or difference or (None if result.reacts else "Input changes nothing.")


def write_latest(results: list[Result], out: Path) -> None:
    """Write results.json and the last sheet. Each row is four plain screens, then the same steps sealed."""
    (out / "results.json").write_text(json.dumps(list(map(asdict, results)), indent=1), encoding="utf-8")
    (width, height), gap, earlier = _THUMBNAIL, 16, (len(results) - 1) // _GAMES_TO_A_SHEET
    rows = results[earlier * _GAMES_TO_A_SHEET :]
    sheet = Image.new("RGB", (8 * width + gap, len(rows) * (height + _CAPTION)), "silver")
    for row, result in enumerate(rows):
        top = row * (height + _CAPTION)
        ImageDraw.Draw(sheet).text((2, top + 2), result.line.partition("\n")[0], "black", font_size=14)
        for left, side in (0, "plain"), (4 * width + gap, "sealed"):
            for index, file in enumerate(sorted((out / "games" / result.name).glob(f"{side}-*.png"))):
                picture = ImageOps.contain(open_png(file.read_bytes()), (width - 2, height))
                sheet.paste(picture, (left + index * width, top + _CAPTION))
    sheet.save(out / f"sheet-{earlier + 1:02}.png")


async def sweep(entries: list[Entry], out: Path, reuse_plain: bool, only_plain: bool) -> list[Result]:
    results, launcher = [], Launcher(OFFLINE_FLAGS)
    for old in out.glob("sheet-*.png"):
        old.unlink()
    async with Chromium() as chromium, AsyncExitStack() as stack:
        stack.push_async_callback(launcher.close)
        for entry in entries:
            started, folder = time.monotonic(), out / "games" / entry.name
            if reuse_plain and (folder / "plain.json").exists():
                plain = Plain(**json.loads((folder / "plain.json").read_bytes()))
            else:
                plain = await play_plain(launcher, entry, folder)
            results.append(result := Result(entry.name, plain, not plain.cause))
            for side in "sealed", "differs":
                keep(folder, side, [])
            try:
                if not only_plain:
                    await play_sealed(chromium, entry, result, folder)
            except InputError as error:
                result.cause = str(error)
            result.seconds = round(time.monotonic() - started, 1)
            print(f"{entry.name}: {plain.cause or 'works'}" if only_plain else result.line, flush=True)
            write_latest(results, out)
    return results


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("games", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="the games to play, such as 'unity-*' (default: all)")
    plain = parser.add_mutually_exclusive_group()
    plain.add_argument("--reuse-plain", action="store_true", help="take the plain results that OUT has")
    plain.add_argument("--only-plain", action="store_true", help="play nothing sealed")
    args = parser.parse_intermixed_args()
    folders = [it for it in sorted(args.games.glob("*")) if it.is_dir()]
    chosen = [it for it in folders if any(fnmatch(it.name, name) for name in args.names or ["*"])]
    if not chosen:
        parser.error(f"{args.games} has no such game.")
    results = asyncio.run(sweep(list(map(Entry.read, chosen)), args.out, args.reuse_plain, args.only_plain))
    working = [it for it in results if it.works_plain]
    good = [it for it in working if it.draws and it.repeats]
    print(f"{len(working)} of {len(results)} games work in a plain page.")
    if not args.only_plain:
        print(f"Sealed, {len(good)} of those draw and repeat, and {sum(it.reacts for it in good)} react too.")
    return args.only_plain or good == working


if __name__ == "__main__":
    sys.exit(not main())
