"""The command `gameeval replay`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.concurrency import for_each
from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import say, show, show_json
from gameeval.browser.chromium import Chromium
from gameeval.cli.browser import with_browser
from gameeval.cli.options import JsonFlag
from gameeval.replay.gif import write_gif
from gameeval.replay.verify import Replay, replay_episode
from gameeval.store.folder import (
    EPISODES_FOLDER,
    Damage,
    RunFolder,
    StoredEpisode,
    folder_name,
    is_run_folder,
    read_run,
)
from gameeval.store.revisions import game_change
from gameeval_games.catalogue import Game, load_game
from gameeval_projections.errors import InputError

_AT_ONCE = 3
_GRAVEST_FIRST = ["different", "inconclusive", "identical"]


def command(
    folder: Annotated[
        str, typer.Argument(metavar="RUN_DIR", help="A run folder, or one episode's folder in it.")
    ],
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="Only this agent's episodes.")] = None,
    game: Annotated[str | None, typer.Option(metavar="NAME", help="Only this game's.")] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Only this task's.")] = None,
    episode: Annotated[int | None, typer.Option(metavar="N", help="Only those with this number.")] = None,
    manifests: Annotated[
        list[str] | None,
        typer.Option("--manifest", metavar="PATH", help="Where a game is now, if it has moved."),
    ] = None,
    gif: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write FILE.gif of one episode, or a folder of them.")
    ] = None,
    as_json: JsonFlag = False,
    show_state: Annotated[bool, typer.Option("--show-state", help="Print the values that differ.")] = False,
) -> None:
    """Play a run's recorded actions again, and verify its states and pixels."""
    run, episodes, unreadable = _episodes(Path(folder).expanduser())
    for place, wanted in enumerate([agent, game, task, episode]):
        episodes = [stored for stored in episodes if wanted in (None, stored.key[place])]
    if any(wanted is not None for wanted in (agent, game, task, episode)):
        unreadable = [it for it in unreadable if _is_chosen(it.folder, [agent, game, task], episode)]
    if not (episodes or unreadable):
        raise InputError(f"{folder} holds no {'such ' * bool(run.episodes)}episode.")
    if gif and gif.suffix.lower() == ".gif" and len(episodes) > 1:
        raise InputError(
            f"{gif} can show one episode, not {len(episodes)}. "
            "Choose it with --agent, --game, --task and --episode, or give a folder."
        )
    games = _games(run, episodes, manifests or [])
    replays = with_browser(lambda chromium: _replay(chromium, run, episodes, games, gif and gif.expanduser()))
    verdicts = [replay.verdict for replay in replays]
    verdicts += ["inconclusive"] * len(unreadable)
    verdict = min(verdicts, key=_GRAVEST_FIRST.index)
    if as_json:
        hidden = None if show_state else {"difference": {"values"}}
        listed = [replay.model_dump(exclude=hidden) for replay in replays]
        show_json({"verdict": verdict, "episodes": listed, "unreadable": [it.text for it in unreadable]})
    else:
        for replay in replays:
            label = f"{replay.agent} on {replay.game}/{replay.task} #{replay.episode}"
            show(f"{label}: {_describe(replay, show_state)}")
        for damage in unreadable:
            show(damage.text)
        show(f"{verdicts.count('identical')} of {len(verdicts)} episodes are identical.")
    raise typer.Exit(exit_code(verdict))


def _episodes(path: Path) -> tuple[RunFolder, list[StoredEpisode], list[Damage]]:
    above = (folder := path.resolve()).parents
    if len(above) > 4 and above[3].name == EPISODES_FOLDER and is_run_folder(above[4]):
        run = read_run(above[4])
        episodes = [stored for stored in run.episodes if stored.folder == folder]
        return run, episodes, [damage for damage in run.unreadable if damage.folder == folder]
    run = read_run(path)
    return run, run.episodes, run.unreadable


def _is_chosen(folder: Path, names: list[str | None], number: int | None) -> bool:
    """Whether the flags choose an episode of which only the folder is known."""
    wanted = [name and folder_name(name) for name in names] + [None if number is None else f"{number:04}"]
    return all(part in (None, found) for part, found in zip(wanted, folder.parts[-4:], strict=True))


def _games(run: RunFolder, episodes: list[StoredEpisode], manifests: list[str]) -> dict[str, Game]:
    games = {game.name: game for game in map(load_game, manifests)}
    if strangers := [name for name in games if not run.manifest.game(name)]:
        raise InputError(f"The run has no game named {strangers[0]}.")
    for name in dict.fromkeys(stored.result.game for stored in episodes):
        try:
            games[name] = games.get(name) or run.load_game(name)
        except InputError as error:
            raise InputError(f"{error}\nIf {name} has moved, give its path with --manifest.") from None
        if (recorded := run.manifest.game(name)) and (change := game_change(recorded, games[name])):
            say(f"warning: {change} since the run.")
    return games


async def _replay(
    chromium: Chromium,
    run: RunFolder,
    episodes: list[StoredEpisode],
    games: dict[str, Game],
    gif: Path | None,
) -> list[Replay]:
    replays: dict[Path, Replay] = {}

    async def replay_one(stored: StoredEpisode) -> None:
        game = games[stored.result.game]
        replays[stored.folder], trace = await replay_episode(chromium, run, stored, game, draw=bool(gif))
        if gif and trace.steps:
            name = ".".join(stored.folder.parts[-4:])
            file = gif if gif.suffix.lower() == ".gif" else gif / f"{name}.gif"
            await asyncio.to_thread(write_gif, trace, file)
            say(f"Wrote {file}")

    browser = await chromium.version()
    if others := {stored.record.browser or browser for stored in episodes} - {browser}:
        say(f"warning: the run was on Chromium {min(others)} and this is {browser}. Pixels may differ.")
    await for_each(iter(episodes), replay_one, _AT_ONCE)
    return [replays[stored.folder] for stored in episodes]


def _describe(replay: Replay, show_state: bool) -> str:
    if difference := replay.difference:
        values = difference.values if show_state else []
        outcome = f"{'inconclusive' if replay.error else 'DIFFERENT'} at {difference}"
        outcome += ": it was {!r} and is {!r}".format(*values) if values else ""
    elif replay.error:
        outcome = "inconclusive"
    else:
        outcome = f"identical in {replay.steps} states and {replay.frames} screenshots"
    causes = [f"Unrepeatable: {cause}." for cause in replay.unrepeatable]
    remarks = [replay.damage, replay.error, *causes, replay.fonts]
    return f"{outcome}. {' '.join(filter(None, remarks))}" if any(remarks) else outcome
